"""The covariance of the estimates, or why Newton's method did not end at a trustworthy optimum."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpotrf, dpotri

from symirt.keywords import keyword
from symirt.likelihood.marginal import Marginal
from symirt.reading.words import listed
from symirt.responses import Responses
from symirt.runtime.types import Array

from .degeneracy.group_sds import collapsed_groups
from .degeneracy.ridges import ridge
from .degeneracy.spikes import is_lost_to_spike, spike
from .newton import NewtonResult

HIGHEST_CORRELATION = 0.998  # of two traits; closer still, the grid would grow without limit
INFLATION = 1e7  # of a variance over what it would be with all else known: it is not identified
NO_INFORMATION = 1e-100  # stands for 0, so that it can be divided by
BLAMED_SHARE = 0.3  # of the largest entry of a direction, from which a parameter is named
MOST_BLAMED = 10
FEW_PERSONS = 200  # below this, slopes are apt to run off by chance
FAR_OUT = 4.0  # on a working scale
LEVELLING_GAIN = 0.1  # a step that gains less, yet is long, is on its way to infinity


def traits_coincide(marginal: Marginal) -> bool:
    return abs(marginal.population.correlation) > HIGHEST_CORRELATION


def is_degenerate(marginal: Marginal, responses: Responses) -> bool:
    """Whether going on would only cost ever larger grids."""
    is_lost = is_lost_to_spike(marginal, responses) or traits_coincide(marginal)
    return is_lost or bool(collapsed_groups(marginal))


def _remedy(marginal: Marginal) -> str:
    specification, count = marginal.specification, marginal.sample.n_persons
    has_scalars = any(model.parameters for model in specification.models)
    if not has_scalars or specification.parameters.prior_precision.any():
        return ""
    cause = f"{count} persons are few for this model, and " * (count < FEW_PERSONS)
    return f"; {cause}{keyword('priors')} would keep the items' estimates finite"


def _is_far_out(marginal: Marginal) -> NDArray[np.bool_]:
    return abs(marginal.specification.parameters.free_values(marginal.point)) >= FAR_OUT


def covariance_and_faults(result: NewtonResult, responses: Responses) -> tuple[Array, list[str]]:
    """The covariance of the free parameters, which is NaN where there is none, and any faults."""
    marginal, information = result.marginal, result.information
    parameters = marginal.specification.parameters
    unknown = np.full_like(information, np.nan)

    def blamed(sizes: Array) -> str:
        sizes = np.nan_to_num(sizes, nan=1.0)
        order = np.argsort(-sizes, kind="stable")
        named = order[sizes[order] >= BLAMED_SHARE * sizes.max()]
        return listed([parameters.labels[at].words for at in named], MOST_BLAMED)

    if found := spike(marginal, responses):
        return unknown, [f"{found}; choose a model with fewer parameters"]
    if traits_coincide(marginal):
        return unknown, ["the correlation of the traits runs to ±1; choose a model with one trait"]
    if not np.isfinite(information).all():
        return unknown, ["the likelihood overflowed, so some estimate runs to infinity"]
    # Each parameter is judged against the information on it if the traits were known.
    complete = abs(marginal.complete_information().diagonal()) + NO_INFORMATION
    remedy = _remedy(marginal)
    if result.step is None:
        flattest = np.linalg.eigh(information / np.sqrt(np.outer(complete, complete)))[1][:, 0]
        return unknown, [f"the data do not identify {blamed(abs(flattest))}{remedy}"]
    covariance = np.triu(dpotri(dpotrf(information.T)[0], overwrite_c=True)[0])
    covariance += np.triu(covariance, 1).T
    # Far out the scores vanish too, but there the estimates run off, which is another fault.
    is_near = result.is_optimum or not _is_far_out(marginal).any()
    parts = ridge(marginal, responses, covariance, complete) if is_near else None
    if parts is not None and (
        result.is_optimum or np.sort(parts)[-2:].min() > BLAMED_SHARE * parts.max()
    ):
        return unknown, [f"the data do not identify {blamed(parts)}, which trade off exactly"]
    if not result.is_optimum:
        is_levelling = result.gain < LEVELLING_GAIN
        cause = "runs off without reaching a maximum" if is_levelling else "was still moving"
        # One that has run so far that its gradient has vanished no longer shows in the step. Its
        # standard error tells it from one that is merely large.
        has_run_off = _is_far_out(marginal) & (covariance.diagonal() > FAR_OUT**2)
        sizes = np.maximum(abs(result.step), abs(result.step).max() * has_run_off)
        return covariance, [f"the estimate of {blamed(sizes)} {cause}{remedy}"]
    inflation = covariance.diagonal() * np.maximum(complete, 1) * (parameters.prior_precision == 0)
    if inflation.max() > INFLATION:
        return unknown, [f"the data do not identify {blamed(np.sqrt(inflation))}{remedy}"]
    return covariance, []

"""Why a climb did not end at a trustworthy optimum."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri

from symirt.reading.words import listed
from symirt.responses import Responses
from symirt.runtime.types import Array

from . import normal
from .marginal import Marginal
from .newton import Summit
from .spikes import is_lost_to_spike, spike

INFLATION = 1e7  # of a variance over what it would be with everything else known


def traits_coincide(marginal: Marginal) -> bool:
    """Closer still, the grid would grow without limit."""
    return abs(normal.moments(marginal.space.split(marginal.point)[1])[2]) > 0.998


def is_degenerate(marginal: Marginal, responses: Responses) -> bool:
    """Whether climbing on would only cost ever larger grids."""
    return is_lost_to_spike(marginal, responses) or traits_coincide(marginal)


def covariance_and_faults(summit: Summit, responses: Responses) -> tuple[Array, list[str]]:
    """The covariance of the free values, which is NaN where there is none, and any faults."""
    marginal, information = summit.marginal, summit.information
    space = marginal.space
    unknown = np.full_like(information, np.nan)

    def largest(sizes: Array) -> str:
        labels = space.labels(responses.names)
        sizes = np.nan_to_num(sizes, nan=1.0)
        order = np.argsort(-sizes, kind="stable")
        return listed([labels[space.free[at]] for at in order if sizes[at] >= 0.3 * sizes.max()])

    if found := spike(marginal, responses):
        return unknown, [f"{found}; choose a model with fewer parameters"]
    if traits_coincide(marginal):
        return unknown, ["the correlation of the traits runs to ±1; choose a model with one trait"]
    if not np.isfinite(information).all():
        return unknown, ["the likelihood overflowed, so some estimate runs to infinity"]
    known = abs(marginal.known_information().diagonal()[space.free]) + 1e-100
    if summit.step is None:
        flattest = np.linalg.eigh(information / np.sqrt(np.outer(known, known)))[1][:, 0]
        return unknown, [f"the data do not identify {largest(abs(flattest))}"]
    covariance = np.triu(dpotri(dpotrf(information.T)[0], overwrite_c=True)[0])
    covariance += np.triu(covariance, 1).T
    if not summit.is_optimum:
        cause = "runs off without reaching a maximum" if summit.gain < 0.1 else "was still moving"
        return covariance, [f"the estimate of {largest(abs(summit.step))} {cause}"]
    inflation = covariance.diagonal() * np.maximum(known, 1) * (space.prior[1][space.free] == 0)
    if inflation.max() > INFLATION:
        return unknown, [f"the data do not identify {largest(np.sqrt(inflation))}"]
    return covariance, []

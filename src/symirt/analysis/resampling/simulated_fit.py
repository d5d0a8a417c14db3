"""A test of each item against data simulated from the fit, which is run only on request."""

from dataclasses import replace
from functools import partial

import numpy as np

from symirt.analysis.residuals import residuals, scores_by_row
from symirt.estimation.estimate import Estimate
from symirt.estimation.faults import is_degenerate
from symirt.estimation.newton import maximise
from symirt.likelihood import threads
from symirt.likelihood.integration import integrate, on_planned_grid
from symirt.likelihood.marginal import Marginal
from symirt.likelihood.statistics import summarise
from symirt.responses import Responses
from symirt.runtime.types import Array
from symirt.seeds import Seed

from .design import require_fixed_design
from .parallel import replicate
from .simulation import resimulate

SIGNS = 3
COARSENESS = 1.3  # of the grid, which then errs by at most 2e-5 a person
BANDS = 6  # of persons by score, across which an item's residuals should show no trend


def simulated_p(
    estimate: Estimate, responses: Responses, simulations: int, rng: Seed, n_jobs: int | None
) -> Array:
    """For each item, the share of data sets in which its worst sign of misfit is as extreme."""
    require_fixed_design(estimate, responses)
    simulated = replicate(partial(_replication, estimate, responses), simulations, rng, n_jobs)
    rows = np.array([_signs(estimate, responses), *simulated]).transpose(2, 0, 1)
    distances = _studentized(rows[..., :SIGNS], rows[..., SIGNS:][..., : simulations // 6])
    distances[..., :2] = abs(distances[..., :2])
    worst = distances.max(axis=2)
    return np.asarray((worst >= worst[:, :1]).mean(axis=1))


@np.errstate(all="ignore")
def _studentized(signs: Array, estimates: Array) -> Array:
    """Item × data set × sign, less the part that the item's own estimates predict.

    The simulations' estimates scatter about the real ones. Left in, that part would put the real
    data in the middle of them, and hide misfit.
    """
    signs, estimates = (np.nan_to_num(part, posinf=0, neginf=0) for part in (signs, estimates))
    design = np.concatenate([np.ones_like(signs[..., :1]), estimates - estimates[:, :1]], axis=2)
    solver = np.linalg.pinv(design)
    leverage = np.einsum("jsp,jps->js", design, solver)[..., None]
    left = (signs - design @ (solver @ signs)) / np.sqrt(1 - leverage)
    return np.nan_to_num(left / np.sqrt(np.nanmean(left**2, axis=1, keepdims=True)))


def _replication(estimate: Estimate, responses: Responses, rng: np.random.Generator) -> Array:
    return _signs(estimate, resimulate(estimate, responses, rng))


def _refitted(marginal: Marginal, covariance: Array, responses: Responses) -> Marginal:
    """Fitting absorbs some misfit, so simulated data is fitted too: in large samples, in a step."""
    near = 0.002 * len(covariance)  # of the half per parameter that a whole fit gains
    for steps in range(3):
        gradient = marginal.gradient(2)
        step = covariance @ gradient
        if gradient @ step / 2 < near:
            return marginal
        if steps == 2 or abs(step).max() > 1:
            break
        point = marginal.after(step)
        moved = integrate(marginal.specification, marginal.grid, point, marginal.value - 1)
        if not moved.value > marginal.value:
            break
        marginal = moved
    should_stop = partial(is_degenerate, responses=responses)
    return maximise(marginal, 8, gain_left=near, should_stop=should_stop).marginal


@threads.engine()
def _signs(estimate: Estimate, responses: Responses) -> Array:
    """By item: log outfit, log infit, the residuals' trend along the trait, and the estimates."""
    specification = estimate.specification
    sample = summarise(specification.item_sets, responses)
    marginal = on_planned_grid(specification, sample, estimate.point, COARSENESS)
    if len(specification.parameters) and not estimate.faults:
        marginal = _refitted(marginal, estimate.covariance, responses)
    scores = sample.by_person(marginal.posteriors.mean)
    found = residuals(replace(estimate, point=marginal.point), responses, scores)
    chi2, count, squares, variances = found.sums(axis=1)
    first = scores_by_row(responses, scores)[0]
    cuts = np.nanquantile(first, np.arange(1, BANDS) / BANDS)
    bands = np.eye(BANDS)[np.searchsorted(cuts, first)]
    totals, spreads = np.stack(
        [
            np.nan_to_num([own.deviation, own.variance]) @ bands[rows]
            for rows, own in map(found.of_item, range(specification.n_items))
        ],
        axis=1,
    )
    trend = np.nansum(totals**2 / spreads, axis=1)
    signs = np.log(chi2 / count), np.log(squares / variances), np.cbrt(trend)
    scalars = np.zeros((max(len(m.parameters) for m in specification.models), len(trend)))
    for item_set in specification.item_sets:
        own = item_set.table(marginal.point)[: len(item_set.model.parameters)]
        scalars[: len(own), item_set.positions] = own
    return np.array([*signs, *scalars])

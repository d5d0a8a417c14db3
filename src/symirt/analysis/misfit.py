"""Which items misfit, judged against data simulated from the fit."""

from functools import partial

import numpy as np

from symirt.estimation import threads
from symirt.estimation.estimate import Estimate
from symirt.estimation.marginal import at_point, integrate
from symirt.estimation.sample import summarise
from symirt.responses import Responses
from symirt.runtime.types import Array

from .parallel import replicate
from .residuals import residuals, scores_by_row
from .simulation import resimulate

LEVEL = 0.05
BANDS = 6  # of persons by score, across which an item's residuals should show no trend


def simulated_p(
    estimate: Estimate, responses: Responses, simulations: int, rng: object, n_jobs: int | None
) -> Array:
    """For each item, the share of data sets in which its worst sign of misfit is as extreme."""
    simulated = replicate(partial(_replication, estimate, responses), simulations, rng, n_jobs)
    signs = np.array([_signs(estimate, responses), *simulated])
    with np.errstate(all="ignore"):
        # The real data is scaled along with the rest, so that under the model all are alike.
        distances = (signs - signs.mean(axis=0)) / signs.std(axis=0)
    distances[:, :2] = abs(distances[:, :2])
    worst = np.nan_to_num(distances).max(axis=1)
    return np.asarray((worst >= worst[0]).mean(axis=0))


def _replication(estimate: Estimate, responses: Responses, rng: np.random.Generator) -> Array:
    return _signs(estimate, resimulate(estimate, responses, rng))


@threads.engine()
def _signs(estimate: Estimate, responses: Responses) -> Array:
    """Sign × item: log outfit, log infit, and the trend of the residuals along the trait.

    One Newton step stands in for refitting, which absorbs part of any misfit in the real data.
    """
    space, sample = estimate.space, summarise(estimate.model, responses)
    marginal = at_point(space, sample, estimate.point, 1.3)
    if len(space.free) and not estimate.faults:
        step = estimate.covariance @ marginal.gradient(2)
        for share in (1.0, 0.3):
            point = marginal.after(share * step / max(abs(step).max() / 2, 1))
            moved = integrate(space, marginal.grid, point, marginal.value - 1)
            if moved.value > marginal.value:
                marginal = moved
                break
    scores = sample.by_person(marginal.moments[0])
    found = residuals(
        Estimate(space, estimate.layout, marginal.point, estimate.covariance), responses, scores
    )
    chi2, count, squares, variances = found.sums(axis=1)
    first = scores_by_row(responses, scores)[0]
    cuts = np.nanquantile(first, np.arange(1, BANDS) / BANDS)
    bands = np.eye(BANDS)[np.searchsorted(cuts, first)]
    totals, spreads = (np.nan_to_num(part) @ bands for part in (found.deviation, found.variance))
    trend = np.nansum(totals**2 / spreads, axis=1)
    return np.array([np.log(chi2 / count), np.log(squares / variances), np.cbrt(trend)])

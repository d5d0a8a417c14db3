"""The size of a difference between groups, on the scale of the answers."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from symirt.analysis.slopes import slopes_by_row
from symirt.estimation.estimate import Estimate
from symirt.runtime.types import Array

POSITIONS = 89  # quantiles of the trait, over which an effect is averaged
LATTICE_STEP = 55  # between a second trait's quantiles; two Fibonacci numbers fill a square evenly
SINGULAR = 1e-8  # an eigenvalue of a standardised covariance that is taken for 0


class Test(NamedTuple):
    chi2: float
    df: int
    effect: float
    """As a share of the item's range."""


def spread_traits(estimate: Estimate) -> Array:
    """(n_traits, n_positions): persons who are spread evenly over the population."""
    mean, sd, _ = estimate.specification.population.overall(estimate.point)
    ranks = np.arange(POSITIONS) * LATTICE_STEP ** np.arange(len(mean))[:, None] % POSITIONS
    return mean[:, None] + sd[:, None] * ndtri((ranks + 0.5) / POSITIONS)


def curves(estimate: Estimate, point: Array) -> Array:
    """(n_items, n_positions): those persons' expected answers, as shares of the range. In a diary
    they are the expected changes, after each answer."""
    specification, traits = estimate.specification, spread_traits(estimate)
    laws = (specification.law(point, traits, at, censored=False) for at in specification.contexts)
    return np.hstack([law.moments()[0] for law in laws]) / estimate.tops[:, None]


def curve_slopes(estimate: Estimate) -> Array:
    """(n_free, n_positions): how each free parameter moves its item's curve."""
    specification = estimate.specification
    by_row = slopes_by_row(estimate, lambda moved: curves(moved, moved.point))
    slopes = np.zeros((len(estimate.point), by_row.shape[-1]))
    for item_set in specification.item_sets:
        item_set.table(slopes)[...] = by_row[: len(item_set.rows), item_set.positions]
    return slopes[specification.parameters.first_values]


def largest_distance(by_group: Sequence[Array | float]) -> float:
    """The mean distance between the two curves that differ most."""
    return max(float(np.mean(np.abs(a - b))) for a, b in combinations(by_group, 2))


def inverse_root(matrix: Array, smallest: float) -> Array:
    """R, with R·Rᵀ the matrix's inverse in the directions whose eigenvalues exceed `smallest`."""
    values, axes = np.linalg.eigh(matrix)
    return axes[:, values > smallest] / np.sqrt(values[values > smallest])


def cautious_test(standardised: Array, variance: Array, effect: float) -> Test:
    """From a vector whose variance is the identity by the model, and `variance` by the persons'
    scores. The two differ with weights or clusters, and where the model misfits.

    Using all of `variance` (Boos 1992) rejects too often in small groups, and using only its mean
    diagonal (Rao & Scott 1981) does where its eigenvalues differ. So the smaller statistic counts.
    """
    robust = standardised @ inverse_root(variance, SINGULAR)
    scaled = standardised @ standardised / max(variance.trace() / max(len(variance), 1), 1)
    return Test(float(min(robust @ robust, scaled)), len(robust), effect)

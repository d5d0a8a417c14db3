"""Derivatives of what a fit expects of each item, and standard errors by the delta method."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from symirt.estimation.estimate import Estimate
from symirt.runtime.types import Array

STEP = 1e-5  # of the central differences, which then err by about 1e-10

type OfItems = Callable[[Estimate], Array]
"""Its result ends in (n_items, n_positions), and each item's part depends on that item alone."""


def _positions(estimate: Estimate) -> np.ndarray:
    """(n_rows, n_items): where each item's values lie in a point; −1 past an item's last."""
    item_sets = estimate.specification.item_sets
    positions = np.full((max(len(s.rows) for s in item_sets), len(estimate.names)), -1)
    for item_set in item_sets:
        table = item_set.table(np.arange(len(estimate.point)))
        positions[: len(table), item_set.positions] = table
    return positions


@np.errstate(all="ignore")
def slopes_by_row(estimate: Estimate, function: OfItems) -> Array:
    """By each item's first working value, its second, and so on. All items move at once."""
    slopes = []
    for row in _positions(estimate):
        move = np.zeros(len(estimate.point))
        move[row[row >= 0]] = STEP
        up, down = (function(replace(estimate, point=estimate.point + s * move)) for s in (1, -1))
        slopes.append(np.nan_to_num((up - down) / (2 * STEP)))
    return np.array(slopes)


def standard_errors(estimate: Estimate, function: OfItems, items: np.ndarray) -> Array:
    """Of a result that is (len(items), n_positions), from the covariance of all the estimates."""
    slopes, blocks = slopes_by_row(estimate, function), _positions(estimate).T[items]
    # Past an item's last value the slope is 0, so the block's entries there do not count.
    covariances = estimate.specification.parameters.covariance_blocks(estimate.covariance, blocks)
    return np.sqrt(abs(np.einsum("pjq,jpr,rjq->jq", slopes, covariances, slopes)))

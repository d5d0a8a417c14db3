"""Other local maxima of single items, looked for with the posteriors held.

An unfolding item can fit nearly as well from either side of the persons, and Newton's method does
not cross from one side to the other. So each item is refitted from several starts: first roughly,
on a few nodes, and then in full if that has led somewhere new. Values are those of Q (see
`likelihood.item_term`).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.likelihood.integration import integrate
from symirt.likelihood.marginal import Marginal
from symirt.runtime.types import Array

from .refit import ItemRefit
from .starts import QUICK_STEPS, SCREENING_NODES, SCREENING_STEPS, refits_of, tables_of

SECOND_NODES = 4  # along a second trait, which moves an item's maxima but seldom reorders them
WORTH_MOVING = 0.1  # the gain for which an item moves to another maximum
NEARLY_AS_HIGH = 2.0  # the loss that the persons' moving might make up for


class RunnerUp(NamedTuple):
    """Another maximum of one item."""

    loss: float
    positions: NDArray[np.intp]
    """Of the item's values in a point."""
    values: Array


def _screened(
    refit: ItemRefit, starts: Array, current: Array, apart_from: Array | None = None
) -> Array:
    """Each item's best maximum on a few nodes. What may not move keeps its `current` value."""
    own_starts = np.where(refit.is_movable, tables_of(refit.statistics.item_set, starts), current)
    coarse = refit.binned((SCREENING_NODES, SECOND_NODES))
    return coarse.best_of(own_starts, SCREENING_STEPS, apart_from)


def with_better_items(marginal: Marginal, starts: Array) -> Marginal | None:
    """With each item moved to a better maximum of its own; None if no item has one."""
    point, has_moved = marginal.point.copy(), False
    for refit in refits_of(marginal, keeps_ties=True):
        item_set = refit.statistics.item_set
        current = item_set.table(point)
        rivals = _screened(refit, starts, current)
        items = np.flatnonzero(refit.differ(rivals, current, np.arange(current.shape[1])))
        if items.size:
            rivals, values = refit.maximise(rivals[:, items], items, QUICK_STEPS, WORTH_MOVING / 2)
            is_better = values > refit.value(current[:, items], items) + WORTH_MOVING
            current[:, items[is_better]] = rivals[:, is_better]
            has_moved |= bool(is_better.any())
    return integrate(marginal.specification, marginal.grid, point) if has_moved else None


def runners_up(marginal: Marginal, starts: Array) -> list[RunnerUp]:
    """Items' other maxima that are nearly as high as their own, best first. The posteriors favour
    the maximum that they were made with, so only a full maximisation can tell which is higher."""
    found = []
    for refit in refits_of(marginal, keeps_ties=True):
        item_set = refit.statistics.item_set
        current, each = item_set.table(marginal.point), np.arange(len(item_set.items))
        rivals = _screened(refit, starts, current, apart_from=current)
        rivals, values = refit.maximise(rivals, each, SCREENING_STEPS, WORTH_MOVING / 10)
        losses = refit.value(current, each) - values
        positions = item_set.table(np.arange(len(marginal.point)))
        for item in np.flatnonzero(refit.differ(rivals, current, each) & (losses < NEARLY_AS_HIGH)):
            found.append(RunnerUp(losses[item], positions[:, item], rivals[:, item]))
    return sorted(found, key=lambda runner_up: runner_up.loss)

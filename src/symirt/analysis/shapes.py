"""What the estimates say of items' shapes: true peaks, flat and falling curves, unused steps."""

from dataclasses import replace

import numpy as np
import pandas as pd

from symirt.estimation.estimate import Estimate
from symirt.runtime.types import Array

from .curves import Curves
from .slopes import standard_errors

RANGE = 1.645  # SDs either side of the trait's mean. Nine persons in ten lie within it
POSITIONS = 67
LEAST_FALL = 0.05  # of the scale, on each side of a peak
CLEAR = 1.645  # standard errors: a one-sided test at 5%
FLAT = 0.1  # of the scale: a curve that varies by less over the range says next to nothing


def _over_range(estimate: Estimate) -> Curves:
    mean, sd, _ = estimate.specification.population.overall(estimate.point)
    positions = mean[0] + sd[0] * np.linspace(-RANGE, RANGE, POSITIONS)
    return Curves(estimate, np.arange(len(estimate.names)), 0, positions)


@np.errstate(all="ignore")
def turns(estimate: Estimate) -> dict[int, float]:
    """By item, the top of each curve that clearly falls from it towards both ends of the range."""
    curves = _over_range(estimate)
    top = curves.answer.argmax(axis=1)

    def falls(moved: Estimate) -> Array:
        answer = replace(curves, estimate=moved).answer
        return answer[curves.items, top][:, None] - answer[:, [0, -1]]

    sizes, errors = falls(estimate), standard_errors(estimate, falls, curves.items)
    is_large = sizes > LEAST_FALL * estimate.tops[:, None]
    has_turn = np.all(is_large & (sizes > CLEAR * errors), axis=1)
    return {int(item): curves.positions[top[item]] for item in np.flatnonzero(has_turn)}


def with_heights_in_codes(table: pd.DataFrame, estimate: Estimate) -> pd.DataFrame:
    """The item table, with an unfolding item's height on the user's scale."""
    if not estimate.specification.is_unfolding or "height" not in table:
        return table
    items = estimate.layout.items
    return table.assign(
        height=[float(item.decoded(at)) for item, at in zip(items, table["height"], strict=True)],
        height_se=table["height_se"] * [item.support.unit for item in items],
    )


def has_order(estimate: Estimate) -> np.ndarray:
    """By item. Categories that have parameters besides their intercepts have no order."""
    item_sets = estimate.specification.item_sets
    parts = [np.full(len(s.items), not s.model.vectors) for s in item_sets]
    return estimate.specification.by_item(parts)


@np.errstate(all="ignore")
def directions(estimate: Estimate) -> Array:
    """1 for an item that rises over the range as it is keyed, −1 if it falls, 0 with no order."""
    answer = _over_range(estimate).answer
    return np.asarray(np.sign(answer[:, -1] - answer[:, 0]) * has_order(estimate))


@np.errstate(all="ignore")
def is_flat(estimate: Estimate) -> np.ndarray:
    spread = np.ptp(_over_range(estimate).answer, axis=1)
    return np.asarray((spread < FLAT * estimate.tops) & has_order(estimate))


def disordered(table: pd.DataFrame, estimate: Estimate) -> dict[str, list[float]]:
    """By item, the answers that are never the likeliest since their thresholds are out of order.

    That reading holds where a threshold compares adjacent categories, whose log odds are linear.
    """
    thresholds = table.filter(regex=r"^threshold_\d+$").to_numpy()
    if thresholds.shape[1] < 2:
        return {}
    found, is_reversed = {}, directions(estimate)[:, None] * np.diff(thresholds) < 0
    for at, item in enumerate(estimate.layout.items):
        if is_reversed[at].any() and estimate.specification.find(at)[0].model.linear:
            found[item.name] = sorted(item.decoded(1 + np.flatnonzero(is_reversed[at])).tolist())
    return found

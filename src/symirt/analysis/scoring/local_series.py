"""A costly function of each unit's one trait, replaced near its start by a Chebyshev series.

Units that start close together share the nodes of their series. The items are then evaluated at
those few nodes, and not at every unit's own position in every step. The series of a smooth function
converges geometrically, so that its last coefficients show its error.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from symirt.runtime.types import Array

N_NODES = 16
REACH = 1.5  # widths of the posterior, by which a series extends past its units' starts
NARROWEST = 0.3  # SDs of the starts, of an interval that shares nodes, however long the test is
TOLERANCE = 1e-8  # of the last two coefficients; beyond it a unit keeps the exact function
FEWEST_UNITS = 25  # that share their nodes, for a series to save time
MOST_CELLS = 2_000_000  # item × unit, at a time

type Units = NDArray[np.intp]
type Evaluate = Callable[[Array, Units], Array]


class LocalSeries:
    """`exact` takes a position for each unit, (1, n_units), and gives (n_units,). `on_nodes` takes
    positions that the units share, (1, n_nodes), and gives (n_nodes, n_units)."""

    def __init__(
        self, exact: Evaluate, on_nodes: Evaluate, start: Array, widths: Array, n_items: int
    ) -> None:
        self._exact = exact
        self._centres, self._radii = np.zeros(len(start)), np.full(len(start), np.nan)
        self._coefficients = np.zeros((N_NODES, len(start)))
        nodes = chebyshev.chebpts1(N_NODES)
        to_coefficients = np.linalg.inv(chebyshev.chebvander(nodes, N_NODES - 1))
        interval = max(np.median(widths), NARROWEST * start.std())
        for units in _neighbours(start, interval, max(MOST_CELLS // n_items, 1)):
            low, high = start[units].min(), start[units].max()
            centre, radius = (low + high) / 2, (high - low) / 2 + REACH * np.median(widths[units])
            with np.errstate(all="ignore"):
                coefficients = to_coefficients @ on_nodes(centre + radius * nodes[None], units)
            is_accurate = abs(coefficients[-2:]).max(axis=0) < TOLERANCE
            self._centres[units], self._radii[units[is_accurate]] = centre, radius
            self._coefficients[:, units] = coefficients

    def __call__(self, traits: Array, units: Units) -> Array:
        places = (traits[0] - self._centres[units]) / self._radii[units]
        is_covered, values = abs(places) <= 1, np.empty(len(units))
        coefficients = self._coefficients.take(units[is_covered], axis=1)
        values[is_covered] = chebyshev.chebval(places[is_covered], coefficients, tensor=False)
        if not is_covered.all():
            values[~is_covered] = self._exact(traits[:, ~is_covered], units[~is_covered])
        return values


def _neighbours(start: Array, width: float, most: int) -> list[Units]:
    """Sets of up to `most` units whose starts lie in one interval of this width."""
    intervals = np.floor(start / width)
    order = np.argsort(intervals, kind="stable")
    sets = np.split(order, 1 + np.flatnonzero(np.diff(intervals[order])))
    return [
        part
        for units in sets
        if len(units) >= FEWEST_UNITS
        for part in np.array_split(units, 1 + len(units) // most)
    ]

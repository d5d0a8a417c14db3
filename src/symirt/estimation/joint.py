"""Each person's joint density with the traits, and posterior, on the nodes of a grid."""

import numpy as np

from symirt.runtime.types import Array

from . import normal
from .grid import Box, Grid
from .links import Links
from .space import Space
from .table import ItemTable

# Weights below e^−36 of a person's largest are made exactly zero: they are below its rounding
# error, would slow the products as denormals, and might meet a derivative of any size.
CUT = -36.0
_FLOOR = np.exp(np.full(8, CUT))[0]  # by the same vector code as the weights, to the last bit


class Joint:
    def __init__(self, space: Space, grid: Grid, point: Array) -> None:
        self.space, self.grid, self.point = space, grid, point
        sample = self.sample = grid.sample
        working, trait = space.split(point)
        links = Links(space.model, working, grid.nodes)
        self.table = ItemTable(sample.items, links, sample.totals, sample.needed)
        self.normal = normal.Normal(trait, grid.nodes)
        self._rows = self.table.value[sample.varying].reshape(-1, grid.nodes.shape[1])
        self._base = self.normal.value
        for statistic in sample.constant:
            self._base = self._base + self.table.value[statistic].sum(axis=0)

    def log_joint(self, box: Box, statistics: Array) -> Array:
        """Node × unit, up to a term for each unit."""
        joint = self._rows[:, box.places].T @ statistics
        joint += self._base[box.places, None]
        return joint

    def posteriors(self, box: Box, statistics: Array) -> tuple[Array, Array]:
        """Each unit's weights (node × unit), and the log of what they summed to."""
        weights = self.log_joint(box, statistics)
        top = weights.max(axis=0)
        weights -= top
        np.exp(weights.clip(CUT, 0, out=weights), out=weights)
        weights -= _FLOOR
        sums = weights.sum(axis=0)
        weights *= 1 / sums
        return weights, top + np.log(sums)

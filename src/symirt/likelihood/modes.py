"""The modes of each unit's posterior, as far as a grid shows them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.types import Array

from .grid import Block
from .joint import Joint


class TwoModes(NamedTuple):
    """Each is (n_units,)."""

    best: NDArray[np.intp]
    second: NDArray[np.intp]
    lead: Array
    """How far the second is below the best; ∞ where there is no second."""


def two_best_modes(heights: Array) -> TwoModes:
    """`heights` is (n_nodes, n_units), with the nodes in order along one trait."""
    is_mode = np.ones(heights.shape, bool)
    is_mode[1:] = heights[1:] > heights[:-1]
    is_mode[:-1] &= heights[:-1] >= heights[1:]
    modes, each = np.where(is_mode, heights, -np.inf), np.arange(heights.shape[1])
    best = heights.argmax(axis=0)
    modes[best, each] = -np.inf
    second = np.argmax(modes, axis=0)
    return TwoModes(best, second, heights[best, each] - modes[second, each])


class Modes(NamedTuple):
    position: Array
    """Of each unit's highest node, (n_traits, n_units)."""
    is_inside: NDArray[np.bool_]
    """Whether that is off the grid's edge."""
    lead: Array
    """Its lead in log density over a second mode along the first trait."""


def modes_of(joint: Joint, added: Callable[[Block], Array] | None = None) -> Modes:
    """`added` gives a term (n_nodes, n_units) of a block, to add to the log posterior."""
    nodes, n_units = joint.grid.nodes, joint.sample.n_units
    position, lead = np.empty((len(nodes), n_units)), np.full(n_units, np.inf)
    for block in joint.grid.blocks:
        heights = joint.log_joint(block, block.units.statistics())
        if added:
            heights = np.nan_to_num(heights + added(block), nan=-np.inf)
        own, units = nodes[:, block.nodes], block.units.indices
        position[:, units] = own[:, heights.argmax(axis=0)]
        # With two traits, a unit's second mode is looked for at the level of its first.
        levels = own[1:].sum(axis=0)
        best_levels = position[1:, units].sum(axis=0)
        for level in np.unique(best_levels):
            here = best_levels == level
            lead[units[here]] = two_best_modes(heights[levels == level][:, here]).lead
    is_inside = (position > nodes.min(axis=1)[:, None]) & (position < nodes.max(axis=1)[:, None])
    return Modes(position, is_inside.all(axis=0), lead)

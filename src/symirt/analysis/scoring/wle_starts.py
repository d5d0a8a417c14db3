"""Each unit's highest weighted likelihood on a grid, for models in which it has several maxima."""

import numpy as np
from numpy.typing import NDArray

from symirt.analysis.information import information_by_context, information_in_answers
from symirt.estimation.estimate import Estimate
from symirt.likelihood.grid import Block
from symirt.likelihood.joint import Joint
from symirt.likelihood.marginal import Marginal
from symirt.runtime.types import Array

from .objectives import warm_weight

WIDTH = 2.0  # of the grid, over that of the posteriors' grid, since no prior holds a WLE in
# Its spacing, likewise, by the number of traits. The posteriors' own grid is searched too.
OUTER_SPACING = {1: 1.0, 2: 2.0}
# Information is costly, so it is not computed where the log likelihood is this far below its
# highest. To make up for that, the information's determinant would have to be e²⁰ times as large.
HOPELESS = 10.0


def wle_starts(estimate: Estimate, marginal: Marginal) -> tuple[Array, NDArray[np.bool_]]:
    """The best nodes, (n_traits, n_units), and whether each is off the grid's edge."""
    wide = marginal.grid.scaled(OUTER_SPACING[len(marginal.grid.nodes)], WIDTH)
    inner, inner_heights = _best_nodes(estimate, marginal)
    outer, outer_heights = _best_nodes(
        estimate, Joint(marginal.specification, wide, marginal.point)
    )
    best = np.where(outer_heights > inner_heights, outer, inner)
    low, high = wide.nodes.min(axis=1, keepdims=True), wide.nodes.max(axis=1, keepdims=True)
    return best, ((low < best) & (best < high)).all(axis=0)


def _best_nodes(estimate: Estimate, joint: Joint) -> tuple[Array, Array]:
    """On one grid: each unit's best node, and its log weighted likelihood there."""
    nodes, information = joint.grid.nodes, _InformationOnGrid(estimate, joint)
    best, highest = np.empty((len(nodes), joint.sample.n_units)), np.empty(joint.sample.n_units)
    for block in joint.grid.blocks:
        heights, units = _log_likelihood(joint, block), block.units.indices
        is_hopeful = (heights >= np.fmax.reduce(heights) - HOPELESS).any(axis=1)
        hopeful = np.arange(nodes.shape[1])[block.nodes][is_hopeful]
        heights = heights[is_hopeful] + warm_weight(information.at(hopeful, units))
        heights[np.isnan(heights)] = -np.inf
        best[:, units], highest[units] = nodes[:, hopeful[heights.argmax(axis=0)]], heights.max(0)
    return best, highest


def _log_likelihood(joint: Joint, block: Block) -> Array:
    """(n_nodes, n_units) of a block: the log joint density less the log prior."""
    heights = joint.log_joint(block, block.units.statistics())
    heights -= joint.powers[:, block.nodes].T @ joint.population.coefficients[:, block.units.strata]
    return heights


class _InformationOnGrid:
    """The items' information at a node is computed when it is first asked for."""

    def __init__(self, estimate: Estimate, joint: Joint) -> None:
        self._estimate, self._sample, self._nodes = estimate, joint.sample, joint.grid.nodes
        (n_traits, n_nodes), specification = self._nodes.shape, estimate.specification
        self._is_known = np.zeros(n_nodes, bool)
        shape = len(specification.contexts), n_traits, n_traits, specification.n_items, n_nodes
        self._by_context = np.empty(shape)

    def at(self, nodes: NDArray[np.intp], units: NDArray[np.intp]) -> Array:
        """In all of each unit's answers, (n_traits, n_traits, n_nodes, n_units)."""
        if len(new := nodes[~self._is_known[nodes]]):
            self._by_context[..., new] = information_by_context(self._estimate, self._nodes[:, new])
            self._is_known[new] = True
        return information_in_answers(self._sample, self._by_context[..., nodes], units)

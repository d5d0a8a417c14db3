"""Each unit's highest weighted likelihood on a grid, for models in which it has several maxima."""

import numpy as np
from numpy.typing import NDArray

from symirt.analysis.information import item_information
from symirt.estimation.estimate import Estimate
from symirt.likelihood.grid import Block
from symirt.likelihood.joint import Joint
from symirt.likelihood.marginal import Marginal
from symirt.likelihood.matrices import columns
from symirt.runtime.types import Array

from .objectives import warm_weight

WIDTH = 2.0  # of the grid, over that of the posteriors' grid, since no prior holds a WLE in
# Information is costly, so it is not computed where the log likelihood is this far below its
# highest. To make up for that, the information's determinant would have to be e²⁰ times as large.
HOPELESS = 10.0


def wle_starts(estimate: Estimate, marginal: Marginal) -> tuple[Array, NDArray[np.bool_]]:
    """The best nodes, (n_traits, n_units), and whether each is off the grid's edge."""
    joint = Joint(marginal.specification, marginal.grid.scaled(1.0, WIDTH), marginal.point)
    nodes, information = joint.grid.nodes, _InformationOnGrid(estimate, joint)
    best = np.empty((len(nodes), joint.sample.n_units))
    for block in joint.grid.blocks:
        heights = _log_likelihood(joint, block)
        is_hopeful = (heights >= np.fmax.reduce(heights) - HOPELESS).any(axis=1)
        hopeful = np.arange(nodes.shape[1])[block.nodes][is_hopeful]
        heights = heights[is_hopeful] + warm_weight(information.at(hopeful, block.units.indices))
        heights[np.isnan(heights)] = -np.inf
        best[:, block.units.indices] = nodes[:, hopeful[heights.argmax(axis=0)]]
    is_inside = (best > nodes.min(axis=1)[:, None]) & (best < nodes.max(axis=1)[:, None])
    return best, is_inside.all(axis=0)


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
        shape = n_traits, n_traits, n_nodes, specification.n_items
        self._by_context = [np.empty(shape) for _ in specification.contexts]

    def at(self, nodes: NDArray[np.intp], units: NDArray[np.intp]) -> Array:
        """In all of each unit's answers, (n_traits, n_traits, n_nodes, n_units)."""
        if len(new := nodes[~self._is_known[nodes]]):
            contexts = self._estimate.specification.contexts
            for table, previous in zip(self._by_context, contexts, strict=True):
                table[:, :, new] = item_information(
                    self._estimate, self._nodes[:, new], previous
                ).mT
            self._is_known[new] = True
        n_traits = len(self._nodes)
        total = np.zeros((n_traits**2 * len(nodes), len(units)))
        for statistics in self._sample.by_set:
            for table, n_answers in zip(self._by_context, statistics.exposure, strict=True):
                in_one = table[:, :, nodes][..., statistics.item_set.positions]
                total += in_one.reshape(len(total), -1) @ columns(n_answers, units)
        return total.reshape(n_traits, n_traits, len(nodes), len(units))

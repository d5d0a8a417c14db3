"""Each unit's joint density with the traits, and its posterior, on the nodes of a grid."""

import numpy as np

from symirt.runtime.types import Array, Values
from symirt.specification.specification import Specification

from .grid import Block, Quadrature
from .item_term import ItemTerm
from .links import Links
from .population_term import PopulationTerm, powers_of

# Weights below e^−36 of a person's largest are made exactly zero: they are below its rounding
# error, would slow the products as denormals, and might meet a derivative of any size.
LOG_NEGLIGIBLE = -36.0
# Subtracting this gives that zero. NumPy's exp of a vector may differ in the last bit from that of
# one number, so it is computed as the weights are.
_NEGLIGIBLE: dict[type, Values] = {
    t: np.exp(np.full(16, LOG_NEGLIGIBLE, t))[0] for t in (np.float32, np.float64)
}


class Joint:
    """The terms of the log joint density at one point."""

    def __init__(self, specification: Specification, grid: Quadrature, point: Array) -> None:
        self.specification, self.grid, self.point = specification, grid, point
        self.sample = grid.sample
        self.powers = powers_of(grid.nodes)
        """1, θ_a and θ_a·θ_b at the nodes, (n_powers, n_nodes)."""
        self.population = PopulationTerm(specification.population, point, self.sample.design)
        self.item_terms: list[ItemTerm] = []
        """One for each item set."""
        n_nodes = grid.nodes.shape[1]
        rows, common = [], np.zeros(n_nodes)
        for item_set, statistics in zip(specification.item_sets, self.sample.by_set, strict=True):
            links = Links(item_set.model, item_set.table(point), grid.nodes[item_set.traits])
            term = ItemTerm(item_set.family, links, statistics.totals, statistics.needed)
            self.item_terms.append(term)
            rows.append(term.coefficients[statistics.varying].reshape(-1, n_nodes))
            for constant in statistics.constant:
                common += term.coefficients[constant].sum(axis=0)
        self._has_strata = self.sample.design.stratum_of is not None
        if not self._has_strata:
            common += self.population.coefficients[:, 0] @ self.powers
        self._coefficients = rows[0] if len(rows) == 1 else np.concatenate(rows)
        """(n_varying, n_nodes): of the varying statistics."""
        self._common = common
        """(n_nodes,): what is the same for every unit."""
        self.kept_posteriors: dict[Block, Array] = {}
        """Those of a small sample, which the information would otherwise compute again."""

    def posteriors_of(self, block: Block, statistics: Array) -> Array:
        """The first of `posterior_weights`. It must not be changed."""
        kept = self.kept_posteriors.get(block)
        return self.posterior_weights(block, statistics)[0] if kept is None else kept

    def log_joint(self, block: Block, statistics: Array) -> Array:
        """(n_nodes, n_units) of a block, without the offsets, which no node affects."""
        return self._summed(block, statistics, self._common[block.nodes])

    def _summed(self, block: Block, statistics: Array, common: Array) -> Array:
        dtype = statistics.dtype
        joint = self._coefficients[:, block.nodes].astype(dtype, copy=False).T @ statistics
        joint += common.astype(dtype, copy=False)[:, None]
        if self._has_strata:
            coefficients = self.population.coefficients.take(block.units.strata, axis=1)
            joint += self.powers[:, block.nodes].T @ coefficients
        return joint

    def posterior_weights(self, block: Block, statistics: Array) -> tuple[Array, Array]:
        """Each unit's posterior probability of each node's cell, (n_nodes, n_units), and the log
        of its marginal likelihood without the offsets. A unit's own weight plays no part."""
        weights = self._summed(block, statistics, self._common[block.nodes] + block.log_cells)
        largest = weights.max(axis=0)
        weights -= largest
        np.exp(weights.clip(LOG_NEGLIGIBLE, 0, out=weights), out=weights)
        weights -= _NEGLIGIBLE[weights.dtype.type]
        sums = weights.sum(axis=0)
        weights *= 1 / sums
        return weights, largest + np.log(sums)

"""What a person's MAP and WLE scores maximise."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from symirt.estimation.estimate import Estimate
from symirt.likelihood import threads
from symirt.likelihood.grid import Block
from symirt.likelihood.item_term import ItemTerm
from symirt.likelihood.links import Links
from symirt.likelihood.marginal import Marginal
from symirt.runtime.types import Array

from .information import item_information

CELLS = 100_000  # item × unit, at a time
Units = NDArray[np.intp]


class Objectives:
    """Functions of each unit's own position, (n_traits, n_units)."""

    def __init__(self, estimate: Estimate, marginal: Marginal) -> None:
        self.estimate, self.sample, self.population = estimate, marginal.sample, marginal.population
        specification = estimate.specification
        by_context = zip(*(statistics.exposure for statistics in self.sample.by_set), strict=True)
        self.exposure = {
            previous: specification.by_item(parts)
            for previous, parts in zip(specification.contexts, by_context, strict=True)
        }
        """By the previous answer: the number of answers, (n_items, n_units)."""

    def log_posterior(self, traits: Array, units: Units) -> Array:
        stratum_of = self.sample.design.stratum_of
        strata = slice(None) if stratum_of is None else stratum_of[units]
        prior = self.population.log_density(traits, strata)
        return self._in_parts(self._log_likelihood, traits, units) + prior

    def weighted(self, traits: Array, units: Units) -> Array:
        """Warm's (1989) log likelihood plus half the log determinant of the information."""
        weight = _half_log_determinant(self.information(traits, units))
        return self._in_parts(self._log_likelihood, traits, units) + weight

    def information(self, traits: Array, units: Units) -> Array:
        """(n_units, n_traits, n_traits)."""
        return self._in_parts(self._information, traits, units)

    def weight_on(self, marginal: Marginal) -> Callable[[Block], Array]:
        """What turns a block's log posterior (n_nodes, n_units) into its weighted likelihood."""
        nodes = marginal.grid.nodes
        tables = {at: item_information(self.estimate, nodes, at) for at in self.exposure}

        def weight(block: Block) -> Array:
            total = sum(
                tables[previous][..., block.nodes].mT @ counts[:, block.units.indices]
                for previous, counts in self.exposure.items()
            )
            coefficients = self.population.coefficients[:, block.units.strata]
            prior = marginal.powers[:, block.nodes].T @ coefficients
            return _half_log_determinant(np.transpose(total, (2, 3, 0, 1))) - prior

        return weight

    def _log_likelihood(self, traits: Array, units: Units) -> Array:
        total = np.zeros(len(units))
        for statistics in self.sample.by_set:
            item_set = statistics.item_set
            links = Links(
                item_set.model, item_set.table(self.estimate.point), traits[item_set.traits]
            )
            own = np.array([values[:, units] for values in statistics.values], float)
            term = ItemTerm(item_set.family, links, statistics.totals, own != 0)
            total += np.einsum("cjn,cjn->n", own, term.coefficients)
        return total

    def _information(self, traits: Array, units: Units) -> Array:
        total = np.zeros((len(units), len(traits), len(traits)))
        for previous, counts in self.exposure.items():
            each = item_information(self.estimate, traits, previous)
            total += np.einsum("abjn,jn->nab", each, counts[:, units])
        return total

    def _in_parts(
        self, function: Callable[[Array, Units], Array], traits: Array, units: Units
    ) -> Array:
        size = max(CELLS // self.estimate.specification.n_items, 1)
        runs = [slice(start, start + size) for start in range(0, max(len(units), 1), size)]
        parts = threads.each(
            lambda run: function(traits[:, run], units[run]), runs, is_heavy=True, result_size=size
        )
        return np.concatenate(list(parts))


def _half_log_determinant(matrices: Array) -> Array:
    """NaN where the information is singular but for rounding."""
    determinant, diagonal = (
        np.linalg.det(matrices),
        np.einsum("...aa->...a", matrices).prod(axis=-1),
    )
    return 0.5 * np.log(np.where(determinant > 1e-9 * diagonal, determinant, np.nan))

"""What a person's MAP and WLE scores maximise."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from symirt.estimation import threads
from symirt.estimation.estimate import Estimate
from symirt.estimation.links import Links
from symirt.estimation.marginal import Marginal
from symirt.estimation.normal import Normal
from symirt.runtime.types import Array

from .information import contexts, item_information

CELLS = 100_000  # item × unit, at a time
Units = NDArray[np.intp]


class Objectives:
    """Functions of each unit's own position (trait × unit)."""

    def __init__(self, estimate: Estimate, marginal: Marginal) -> None:
        self.estimate, self.sample = estimate, marginal.sample
        self.exposure = self.sample.items.exposure(self.sample.statistics)

    def log_posterior(self, traits: Array, units: Units) -> Array:
        prior = Normal(self.estimate.trait, traits).value
        return self._in_parts(self._log_likelihood, traits, units) + prior

    def weighted(self, traits: Array, units: Units) -> Array:
        weight = _half_log_determinant(self.information(traits, units))
        return self._in_parts(self._log_likelihood, traits, units) + weight

    def information(self, traits: Array, units: Units) -> Array:
        """Unit × trait × trait."""
        return self._in_parts(self._information, traits, units)

    def weight_on(self, marginal: Marginal) -> Callable[[Units], Array]:
        """What turns the log posterior on a grid (node × unit) into the weighted likelihood."""
        nodes, previous = marginal.grid.nodes, contexts(self.estimate)
        tables = [item_information(self.estimate, nodes, before) for before in previous]

        def weight(units: Units) -> Array:
            pairs = zip(tables, self.exposure, strict=True)
            total = sum(table.swapaxes(2, 3) @ counts[:, units] for table, counts in pairs)
            determinant = _half_log_determinant(np.transpose(total, (2, 3, 0, 1)))
            return determinant - marginal.normal.value[:, None]

        return weight

    def _log_likelihood(self, traits: Array, units: Units) -> Array:
        estimate = self.estimate
        links = Links(estimate.model, estimate.space.split(estimate.point)[0], traits)
        statistics = np.array([s[:, units] for s in self.sample.statistics], float)
        table = self.sample.items.table(
            links.values, links.natural[links.scalars :], statistics != 0
        )
        return np.einsum("cjn,cjn->n", statistics, table.value)

    def _information(self, traits: Array, units: Units) -> Array:
        pairs = zip(contexts(self.estimate), self.exposure, strict=True)
        return sum(  # type: ignore[return-value]
            np.einsum(
                "abjn,jn->nab", item_information(self.estimate, traits, before), counts[:, units]
            )
            for before, counts in pairs
        )

    def _in_parts(
        self, function: Callable[[Array, Units], Array], traits: Array, units: Units
    ) -> Array:
        size = max(CELLS // len(self.estimate.edges), 1)
        runs = [slice(start, start + size) for start in range(0, max(len(units), 1), size)]
        parts = threads.each(lambda run: function(traits[:, run], units[run]), runs, True, size)
        return np.concatenate(list(parts))


def _half_log_determinant(matrices: Array) -> Array:
    """NaN where the information is singular but for rounding."""
    determinant, diagonal = (
        np.linalg.det(matrices),
        np.einsum("...aa->...a", matrices).prod(axis=-1),
    )
    return 0.5 * np.log(np.where(determinant > 1e-9 * diagonal, determinant, np.nan))

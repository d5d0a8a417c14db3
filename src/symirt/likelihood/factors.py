"""The factors F of Louis' expansion for some units, and Σ F·Fᵀ, from dense or sparse statistics.

A factor has a row for each working value and a column for each unit. For one polynomial P,

    F[value, unit] = Σ_q weighted[q, unit] · Σ_c statistic_c[item, unit] · slope_c[value, q]

where q is a node, the value is one of the item's, `weighted` is √(unit's weight) · posterior · P,
and the slope is the derivative of the statistic's coefficient. The population has the last rows.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from symirt.runtime.types import Array, Values

NARROW = 4  # units for each row, below which factors are joined before they are multiplied
PRODUCTS = 200_000  # of sparse entries that are held at a time, which keeps them in the cache


class Slopes(NamedTuple):
    """The derivatives of one statistic's coefficient, by the values that they vary for.

    A derivative that is the same at every node adds nothing to a covariance, and is left out.
    """

    matrix: Array
    """(n_chosen values, n_nodes). The values are whole rows of one item set's table."""
    values: slice
    """Their rows in a factor."""
    statistic: slice | None
    """Its rows in the matrix of statistics, one for each item; None if it is always 1."""
    is_linear: bool
    """In θ, if that is known. It is then orthogonal to every polynomial past the first degree."""


class DenseFactors:
    """Each is (size, n_units), from one matrix product for each statistic."""

    def __init__(self, slopes: list[Slopes], statistics: Array, size: int) -> None:
        self._slopes, self._statistics, self._size = slopes, statistics, size
        self.factors: list[Array] = []

    def lower_precision(self) -> None:
        """For the factors that are yet to come."""
        self._slopes = [s._replace(matrix=s.matrix.astype(np.float32)) for s in self._slopes]
        self._statistics = self._statistics.astype(np.float32)

    def drop_linear(self) -> None:
        self._slopes = [slopes for slopes in self._slopes if not slopes.is_linear]

    def append(self, weighted: Array, of_population: Array) -> Array:
        """Add the factor of one polynomial, and return the diagonal of its F·Fᵀ."""
        weighted = weighted.astype(self._statistics.dtype, copy=False)
        factor = np.zeros((self._size, weighted.shape[1]), weighted.dtype)
        for index, (matrix, values, statistic, _) in enumerate(self._slopes):
            part = np.matmul(matrix, weighted, out=None if index else factor[values])
            if statistic is not None:
                own = self._statistics[statistic]
                part.reshape(-1, *own.shape)[...] *= own
            if index:  # the first was written in its place
                factor[values] += part
        factor[-len(of_population) :] = of_population
        self.factors.append(factor)
        return np.vecdot(factor, factor)


class SparseFactors:
    """Each is a vector of *entries*, unit by unit: the values of the items that the unit answered,
    and then the population's. A unit with k entries costs k², however many items there are."""

    def __init__(self, slopes: list[Slopes], statistics: Values, size: int) -> None:
        self._size, self._factors = size, list[Array]()
        n_units = statistics.shape[1]
        # Each stored statistic gives a term to every value of its item.
        places, slope_rows, multipliers, first_row = [], [], [], 0
        for matrix, values, statistic, _ in slopes:
            own = statistics[statistic].tocoo()
            rows = np.arange(0, len(matrix), own.shape[0])[:, None] + own.row
            places.append((own.col.astype(np.intp) * size + values.start + rows).ravel())
            slope_rows.append(first_row + rows.ravel())
            multipliers.append(np.tile(own.data, len(rows)))
            first_row += len(matrix)
        places, entry_of = np.unique(np.concatenate(places), return_inverse=True)
        terms = csr_array(
            (np.concatenate(multipliers), (entry_of, np.concatenate(slope_rows))),
            shape=(len(places), first_row),
        )
        self._scores = terms @ np.concatenate([each.matrix for each in slopes])
        """(n_entries of items, n_nodes): Σ_c statistic · slope."""
        units, self._values = np.divmod(places, size)
        self._counts = np.bincount(units, minlength=n_units)

    def lower_precision(self) -> None:
        self._scores = self._scores.astype(np.float32)

    def drop_linear(self) -> None:
        """The slopes have been summed already, and nothing would be saved."""

    def append(self, weighted: Array, of_population: Array) -> Array:
        by_entry = weighted.T.astype(self._scores.dtype, order="C").repeat(self._counts, axis=0)
        of_items = np.einsum("eq,eq->e", self._scores, by_entry)
        self._factors.append(np.concatenate([of_items, of_population.T.ravel()]))
        squares = np.bincount(self._values, of_items**2, self._size)
        squares[-len(of_population) :] = np.vecdot(of_population, of_population)
        return squares

    def add_upper_triangle(self, total: Array) -> None:
        """Units with equally many entries are multiplied together, as a stack of small matrices."""
        n_units, n_of_items = len(self._counts), len(self._values)
        entries = np.column_stack(self._factors)
        of_population = np.arange(n_of_items, len(entries)).reshape(n_units, -1)
        last_values = np.arange(self._size - of_population.shape[1], self._size)
        values = np.concatenate([self._values, np.tile(last_values, n_units)])
        firsts = self._counts.cumsum() - self._counts
        for count in np.unique(self._counts):
            units = np.flatnonzero(self._counts == count)
            places = np.hstack([firsts[units, None] + np.arange(count), of_population[units]])
            width = places.shape[1]
            left, right = np.triu_indices(width)
            for part in np.array_split(
                places, min(len(units), len(units) * width**2 // PRODUCTS + 1)
            ):
                own, at = entries[part], values[part]
                products = (
                    (own @ own.mT.copy()).reshape(len(part), -1).take(left * width + right, 1)
                )
                cells = (at * self._size).take(left, axis=1) + at.take(right, axis=1)
                np.add.at(total.reshape(-1), cells.ravel(), products.ravel())


def sum_of_squares(blocks: Iterable[DenseFactors | SparseFactors], size: int) -> Array:
    """Σ F·Fᵀ. Narrow dense factors are joined first, since each product writes the whole result."""
    total, dense = np.zeros((size, size)), []
    for block in blocks:
        if isinstance(block, DenseFactors):
            dense += block.factors
        else:
            block.add_upper_triangle(total)
    for row in () if dense else range(size):
        total[row, :row] = total[:row, row]
    for dtype in (np.float64, np.float32):
        alike = [factor for factor in dense if factor.dtype == dtype]
        if len(alike) > 1 and alike[0].shape[1] < NARROW * size:
            alike = [np.hstack(alike)]
        for factor in alike:
            total += factor @ factor.T
    return total

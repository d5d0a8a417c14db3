"""The factors F of Louis' expansion for some units, and Σ F·Fᵀ, from dense or sparse statistics.

A factor has a row for each working value and a column for each unit. For one polynomial P,

    F[value, unit] = Σ_q weighted[q, unit] · Σ_c statistic_c[item, unit] · slope_c[value, q]

where q is a node, the value is one of the item's, `weighted` is √(unit's weight) · posterior · P,
and the slope is the derivative of the statistic's coefficient. The population has the last rows.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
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

    def of_items(self, weighted: Array) -> Array:
        """A factor with 0 in any rows of the population."""
        weighted = weighted.astype(self._statistics.dtype, copy=False)
        factor = np.zeros((self._size, weighted.shape[1]), weighted.dtype)
        for index, (matrix, values, statistic, _) in enumerate(self._slopes):
            part = np.matmul(matrix, weighted, out=None if index else factor[values])
            if statistic is not None:
                own = self._statistics[statistic]
                part.reshape(-1, *own.shape)[...] *= own
            if index:  # the first was written in its place
                factor[values] += part
        return factor

    def append(self, weighted: Array, of_population: Array) -> Array:
        """Add the factor of one polynomial, and return the diagonal of its F·Fᵀ."""
        factor = self.of_items(weighted)
        factor[-len(of_population) :] = of_population
        self.factors.append(factor)
        return np.vecdot(factor, factor)


class _Stack(NamedTuple):
    """Units whose answers move equally many values, so that their small matrices form one array."""

    units: NDArray[np.intp]
    values: NDArray[np.intp]
    """(n_units, n_moved)."""
    scores: Array
    """(n_units, n_moved, n_nodes): Σ_c statistic · slope."""
    factors: list[Array]
    """Each is (n_units, n_moved + the population's values)."""


class SparseFactors:
    """A unit's column holds only the values of the items that it answered, and the population's.
    With k of them it costs k², however many items there are."""

    def __init__(
        self, slopes: list[Slopes], all_slopes: Array, statistics: Values, size: int
    ) -> None:
        """`all_slopes` has the slopes' matrices, one above another."""
        # Each stored statistic gives a term to every value of its item.
        places, slope_rows, multipliers, first_row = [], [], [], 0
        for matrix, values, statistic, _ in slopes:
            own = statistics[statistic].tocoo()
            rows = np.arange(0, len(matrix), own.shape[0])[:, None] + own.row
            places.append((own.col.astype(np.intp) * size + values.start + rows).ravel())
            slope_rows.append(first_row + rows.ravel())
            multipliers.append(np.tile(own.data, len(rows)))
            first_row += len(matrix)
        # An entry is one value of one unit. They are in the order of the units, then of the values.
        entries, entry_of = np.unique(np.concatenate(places), return_inverse=True)
        terms = csr_array(
            (np.concatenate(multipliers), (entry_of, np.concatenate(slope_rows))),
            shape=(len(entries), first_row),
        )
        counts = np.bincount(entries // size, minlength=statistics.shape[1])
        firsts = counts.cumsum() - counts
        self._size, self._stacks = size, []
        for count in np.unique(counts):
            units = np.flatnonzero(counts == count)
            chosen = firsts[units, None] + np.arange(count)
            scores = (terms[chosen.ravel()] @ all_slopes).reshape(
                *chosen.shape, all_slopes.shape[1]
            )
            self._stacks.append(_Stack(units, entries[chosen] % size, scores, []))

    def lower_precision(self) -> None:
        self._stacks = [s._replace(scores=s.scores.astype(np.float32)) for s in self._stacks]

    def drop_linear(self) -> None:
        """The slopes have been summed already, and nothing would be saved."""

    def append(self, weighted: Array, of_population: Array) -> Array:
        squares = np.zeros(self._size)
        for units, values, scores, factors in self._stacks:
            of_items = (scores @ weighted.T[units, :, None].astype(scores.dtype))[..., 0]
            factors.append(np.hstack([of_items, of_population.T[units]]))
            squares += np.bincount(values.ravel(), of_items.ravel() ** 2, self._size)
        squares[-len(of_population) :] = np.vecdot(of_population, of_population)
        return squares

    def add_upper_triangle(self, total: Array) -> None:
        for units, of_items, _, factors in self._stacks:
            columns, width = np.stack(factors, axis=2), factors[0].shape[1]
            of_population = np.arange(self._size - width + of_items.shape[1], self._size)
            values = np.hstack([of_items, np.tile(of_population, (len(units), 1))])
            left, right = np.triu_indices(width)
            length = max(PRODUCTS // width**2, 1)
            for run in (slice(start, start + length) for start in range(0, len(units), length)):
                products = (columns[run] @ columns[run].mT.copy()).reshape(-1, width**2)
                cells = (values[run] * self._size).take(left, 1) + values[run].take(right, 1)
                upper = products.take(left * width + right, axis=1)
                np.add.at(total.reshape(-1), cells.ravel(), upper.ravel())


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

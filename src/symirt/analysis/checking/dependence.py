"""What pairs of items have in common besides the traits.

Yen's (1984) Q3 is the correlation of two items' residuals at the persons' scores. Scores are made
of the same answers, so under a true model it is not 0. With equal slopes it is near the mean Q3,
and is commonly judged against that. Here each pair is judged by its *excess*: the correlation of
the residuals at the traits themselves, averaged over the posterior,

    Σᵢ E[(x_ij − μ_j(θ))·(x_ik − μ_k(θ)) | i's answers] ≈ Σᵢ (d_ij·d_ik + Σ_traits s_ij·s_ik),

where d is the posterior mean of a residual, and s its change over one posterior SD. That is 0 under
the model whatever the slopes and their signs, and with answers missing at random.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from symirt.runtime.types import Array

from .answers import Answers
from .complete import CompleteRows
from .lattice import Lattice

FEWEST_ROWS = 30  # with both answers, for a pair to be judged
DENSE = 0.1  # the share of filled cells above which dense products are faster than sparse ones


class Correlations(NamedTuple):
    """Between the answers themselves, (n_items, n_items)."""

    observed: Array
    implied: Array


class Dependence:
    """Its matrices are (n_items, n_items), over the rows that have both answers.

    `scores` and `errors` are the posteriors' means and SDs, (n_traits, n_persons). `weights` are by
    person. Vectors named after answers have one entry for each, item after item.
    """

    def __init__(
        self,
        lattice: Lattice,
        answers: Sequence[Answers],
        scores: Array,
        errors: Array,
        weights: Array,
    ) -> None:
        self._sizes = np.array([len(own.rows) for own in answers])
        self._rows, persons, contexts, self._measures = map(
            np.concatenate, zip(*answers, strict=True)
        )
        self._items = np.repeat(np.arange(len(answers)), self._sizes)
        self._weights, self._score = weights[persons], scores[:, persons]
        table = lattice.moments[0]
        offsets = np.ravel_multi_index((contexts, self._items, 0), table.shape)

        def expected(traits: Array) -> Array:
            pairs = zip(*lattice.around(traits), strict=True)
            terms = (table.take(offsets + at[persons]) * share[persons] for at, share in pairs)
            return np.asarray(sum(terms))

        at_score = expected(scores)
        self._residuals = self._measures - at_score
        self._mean_residuals, self._changes = self._residuals, []
        for is_moved in np.eye(len(scores))[..., None]:
            up, down = expected(scores + is_moved * errors), expected(scores - is_moved * errors)
            self._mean_residuals = self._mean_residuals - (up + down - 2 * at_score) / 2
            self._changes.append((up - down) / 2)

    def _sums(self, left: Array, right: Array | float = 1.0, is_weighted: bool = True) -> Array:
        """Σ weight·left_j·right_k. With only `left`, the sum of item j's values where k has one."""
        starts = np.append(0, self._sizes.cumsum())
        shape = len(self._sizes), self._rows.max(initial=0) + 1
        factors = left * self._weights if is_weighted else left, right + np.zeros(len(left))
        if len(left) < DENSE * shape[0] * shape[1]:
            first, second = (sparse.csr_array((f, self._rows, starts), shape) for f in factors)
            return (first @ second.T).toarray()
        dense = np.zeros((2, *shape))
        dense[:, self._items, self._rows] = factors
        return dense[0] @ dense[1].T

    @cached_property
    def counts(self) -> Array:
        return self._sums(1.0 * (self._weights > 0), is_weighted=False)

    @cached_property
    def _total(self) -> Array:
        """Of the weights; NaN for a pair that is not judged."""
        is_judged = self.counts >= FEWEST_ROWS
        return np.where(is_judged, self._sums(np.ones(len(self._weights))), np.nan)

    def _covariance(self, values: Array) -> tuple[Array, Array]:
        """The covariance, and the variance of the row's item among the same rows."""
        mean = self._sums(values) / self._total
        covariance = self._sums(values, values) / self._total - mean * mean.T
        return covariance, self._sums(values**2) / self._total - mean**2

    @cached_property
    def q3(self) -> Array:
        return _correlation(*self._covariance(self._residuals))

    @cached_property
    def _excess(self) -> tuple[Array, Array]:
        covariance, variance = self._covariance(self._mean_residuals)
        for change in self._changes:
            covariance += self._sums(change, change) / self._total
            variance += self._sums(change**2) / self._total
        return covariance, variance

    @cached_property
    def excess(self) -> Array:
        return _correlation(*self._excess)

    @cached_property
    def excess_errors(self) -> Array:
        """Its standard errors, from the spread of the products that it sums."""
        squares = sum((change**2 for change in self._changes), self._mean_residuals**2)
        spread = np.sqrt(self._sums(squares * self._weights, squares)) / self._total
        return _correlation(spread, self._excess[1])

    @cached_property
    def correlations(self) -> Correlations:
        """The implied ones are the observed, less what the residuals add to them."""
        covariance, variance = self._covariance(self._measures)
        implied = _correlation(covariance - self._excess[0], variance)
        return Correlations(_correlation(covariance, variance), implied)

    def loadings(self, trait: int) -> Array:
        """(n_items,): the correlation of each item's answers with the persons' scores."""
        cuts = self._sizes.cumsum()[:-1]
        pairs = zip(np.split(self._measures, cuts), np.split(self._score[trait], cuts), strict=True)
        with np.errstate(all="ignore"):
            return np.nan_to_num([np.corrcoef(x, y)[0, 1] if len(x) > 1 else 0 for x, y in pairs])


@np.errstate(all="ignore")
def _correlation(covariance: Array, variance: Array) -> Array:
    return np.asarray(covariance / np.sqrt(variance * variance.T))


def correlations(rows: CompleteRows) -> Correlations:
    """Of persons who answered everything, and of the population that they come from."""
    lattice = rows.lattice
    mean, variance = (part[0] for part in lattice.moments)
    centred = mean - (mean @ lattice.weights)[:, None]
    implied = centred * lattice.weights @ centred.T + np.diag(variance @ lattice.weights)
    both = rows.moments[1], implied
    return Correlations(*(_correlation(each, each.diagonal()[None]) for each in both))

"""What pairs of items have in common besides the traits.

Yen's (1984) Q3 is the correlation of two items' residuals at the persons' scores. Scores are made
of the same answers, so under a true model it is not 0. With equal slopes it is near the mean Q3,
and is commonly judged against that. Here each pair is judged by its *excess*: the correlation of
the residuals at the traits themselves, averaged over the posterior,

    Σᵢ E[(x_ij − μ_j(θ))·(x_ik − μ_k(θ)) | i's answers] = Σᵢ [d_ij·d_ik + Covᵢ(μ_j, μ_k)],

where d is the posterior mean of a residual. That is 0 under the model whatever the curves' slopes
and shapes, and with answers missing at random.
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
UNEXPLAINED = 1e-3  # the share of the curves' variance that their components may leave
MOST_COMPONENTS = 8
DENSE = 0.1  # the share of filled cells above which dense products are faster than sparse ones


class Correlations(NamedTuple):
    """Between the answers themselves, (n_items, n_items)."""

    observed: Array
    implied: Array


class Components(NamedTuple):
    """The curves as sums of a few shapes: μ_j(θ) ≈ level_j + Σ_c loading_jc · shape_c(θ).

    Then Covᵢ(μ_j, μ_k) needs only the small posterior covariance of the shapes.
    """

    levels: Array
    """(n_contexts, n_items)."""
    loadings: Array
    """(n_contexts, n_items, n_shapes)."""
    means: Array
    """(n_units, n_shapes): of the shapes, over each posterior."""
    covariances: Array
    """(n_shapes, n_units, n_shapes)."""

    @classmethod
    def of(cls, lattice: Lattice, posteriors: np.ndarray) -> Components:
        levels = lattice.moments[0] @ lattice.weights
        curves = (lattice.moments[0] - levels[..., None]).reshape(levels.size, -1)
        vectors, sizes, _ = np.linalg.svd(curves * np.sqrt(lattice.weights), full_matrices=False)
        left = np.cumsum(sizes[::-1] ** 2)
        loadings = vectors[:, left[::-1] >= UNEXPLAINED * left[-1]][:, :MOST_COMPONENTS]
        shapes = (loadings.T @ curves).astype(posteriors.dtype)
        means = (posteriors @ shapes.T).astype(float)
        covariances = posteriors @ (shapes[:, None] * shapes).mT - means.T[..., None] * means
        return cls(levels, loadings.reshape(*levels.shape, -1), means, covariances)


class Dependence:
    """Its matrices are (n_items, n_items), over the rows that have both answers.

    `scores` (n_traits, n_persons), `unit_of` and `weights` are by person. The vectors that it holds
    have an entry for each answer, item after item.
    """

    def __init__(
        self,
        lattice: Lattice,
        answers: Sequence[Answers],
        components: Components,
        *,
        scores: Array,
        unit_of: np.ndarray,
        weights: Array,
    ) -> None:
        self._lattice, self._answers, self._components = lattice, answers, components
        self._scores, self._unit_of = scores, unit_of
        self._sizes = np.array([len(own.rows) for own in answers])
        self._rows = np.concatenate([own.rows for own in answers])
        self._measures = np.concatenate([own.measures for own in answers])
        self._weights = np.concatenate([weights[own.persons] for own in answers])
        self._items = np.repeat(np.arange(len(answers)), self._sizes)

    def _with_loadings(self, by_unit: Array) -> Array:
        """For each answer, its loadings times its unit's row of (n_units, n_shapes)."""
        parts = [
            np.einsum("ac,ac->a", loadings[own.contexts], by_unit[self._unit_of[own.persons]])
            for own, loadings in zip(
                self._answers, self._components.loadings.swapaxes(0, 1), strict=True
            )
        ]
        return np.concatenate(parts)

    def _looked_up(self, table: Array) -> Array:
        """For each answer, its entry in (n_contexts, n_items)."""
        return np.concatenate([table[own.contexts, at] for at, own in enumerate(self._answers)])

    def _sums(self, left: Array, right: Array | float = 1.0, is_weighted: bool = True) -> Array:
        """Σ weight·left_j·right_k. With only `left`, the sum of item j's values where k has one."""
        starts = np.append(0, self._sizes.cumsum())
        shape = len(self._sizes), self._rows.max(initial=0) + 1
        factors = left * self._weights if is_weighted else left, right + np.zeros(len(left))
        if len(left) < DENSE * shape[0] * shape[1]:
            first, second = (sparse.csr_array((f, self._rows, starts), shape) for f in factors)
            return (first @ second.T).toarray()
        if len(left) == shape[0] * shape[1]:
            return factors[0].reshape(shape) @ factors[1].reshape(shape).T
        dense = np.zeros((2, *shape))
        dense[:, self._items, self._rows] = factors
        return dense[0] @ dense[1].T

    @cached_property
    def counts(self) -> Array:
        return self._sums((self._weights > 0).astype(float), is_weighted=False)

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
        corners, shares = self._lattice.around(self._scores)
        expected = [
            (means[own.contexts, corners[:, own.persons]] * shares[:, own.persons]).sum(axis=0)
            for own, means in zip(
                self._answers, self._lattice.moments[0].swapaxes(0, 1), strict=True
            )
        ]
        return _correlation(*self._covariance(self._measures - np.concatenate(expected)))

    @cached_property
    def _excess(self) -> tuple[Array, Array, Array]:
        """The covariance and the variance, and for each answer its residual's expected square."""
        levels, loadings, means, covariances = self._components
        residuals = self._measures - self._looked_up(levels) - self._with_loadings(means)
        covariance, variance = self._covariance(residuals)
        spread = np.zeros(len(residuals))
        for shape, with_shape in enumerate(covariances):
            left, right = self._with_loadings(with_shape), self._looked_up(loadings[..., shape])
            covariance += self._sums(left, right) / self._total
            spread += left * right
        return covariance, variance + self._sums(spread) / self._total, residuals**2 + spread

    @cached_property
    def excess(self) -> Array:
        return _correlation(*self._excess[:2])

    @cached_property
    def excess_errors(self) -> Array:
        """Its standard errors, from the spread of the products that it sums."""
        squares = self._excess[2]
        spread = np.sqrt(np.maximum(self._sums(squares * self._weights, squares), 0)) / self._total
        return _correlation(spread, self._excess[1])

    @cached_property
    def correlations(self) -> Correlations:
        """The implied ones are the observed, less what the residuals add to them."""
        covariance, variance = self._covariance(self._measures)
        implied = _correlation(covariance - self._excess[0], variance)
        return Correlations(_correlation(covariance, variance), implied)

    def loadings(self, trait: int) -> Array:
        """(n_items,): the correlation of each item's answers with the persons' scores."""
        pairs = ((own.measures, self._scores[trait, own.persons]) for own in self._answers)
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

"""The information lost by not knowing the traits: Σ over persons of Cov(score given the responses).

A person's score is a smooth function of the traits. Expanded in polynomials that are orthonormal
under that person's posterior, its covariance is a sum of outer products, one for each polynomial,
and the sum converges in a few degrees. Each term is two matrix products over all persons.
"""

from collections.abc import Iterator

import numpy as np

from symirt.runtime.types import Array

from .grid import Block, Box, Grid
from .space import Space
from .table import ItemTable

# For one statistic: its rows among a block's, or None if it is always 1; the rows of the score
# that it moves; and its slopes. Slopes that are the same at every node move none.
Term = tuple[slice | None, slice, Array]
NEGLIGIBLE = 1e-5  # a node's weight for every person of a block, as a share of the tolerance
HIGHEST_DEGREE = (24, 8)  # for one trait, and for two


class Scores:
    def __init__(
        self, space: Space, grid: Grid, table: ItemTable, trait_slopes: Array, tolerance: float
    ) -> None:
        sample, self.nodes, self.tolerance = grid.sample, grid.nodes, tolerance
        is_free = np.asarray(space.split(space.is_free)[0].any(axis=1))
        top = int(is_free.argmax()) if is_free.any() else len(is_free)
        self.items, self.first = space.items, top * space.items
        self.size = len(space.is_free) - self.first
        self.is_large = sample.units * self.size**2 > 1e7
        self.terms: list[Term] = [(None, slice(-len(trait_slopes), None), trait_slopes)]
        for statistic in sample.constant + sample.varying:
            slopes = table.slopes(statistic)[top:]
            moving = np.flatnonzero((slopes != slopes[..., :1]).any(axis=(1, 2)))
            if moving.size:
                own = None
                if statistic in sample.varying:
                    own = self._span(*[sample.varying.index(statistic)] * 2)
                flat = slopes[moving[0] : moving[-1] + 1].reshape(-1, slopes.shape[2])
                self.terms.append((own, self._span(moving[0], moving[-1]), flat))

    def _span(self, first: int, last: int) -> slice:
        return slice(first * self.items, (last + 1) * self.items)

    def factors(self, block: Block, box: Box, statistics: Array, weights: Array) -> list[Array]:
        """Matrices F whose F·F' sum to the covariance.

        They stop at the degree that adds less than the tolerance to every variance.
        """
        live = weights.max(axis=1) > NEGLIGIBLE * self.tolerance
        places, weights = np.arange(self.nodes.shape[1])[box.places][live], weights[live]
        # A constant adds nothing to a covariance, and without one single precision goes further.
        peak = places[[weights.sum(axis=1).argmax()]]
        terms = [
            (own, rows, slopes[:, places] - slopes[:, peak]) for own, rows, slopes in self.terms
        ]
        root = np.sqrt(weights * (1 / weights.sum(axis=0)))
        scale = root * np.sqrt(block.weights)
        factors, variance = [], np.zeros(self.size)
        for degree, polynomials in enumerate(_polynomials(self.nodes[:, places], root), 1):
            # Only the first term is large enough to need double precision, and only if exact.
            if degree == (1 if self.tolerance > 1e-2 else 2) and self.is_large:
                terms = [(own, rows, slopes.astype(np.float32)) for own, rows, slopes in terms]
                statistics = statistics.astype(np.float32)
            added = np.zeros(self.size)
            for polynomial in polynomials:
                probe = (polynomial * scale).astype(statistics.dtype, copy=False)
                factors.append(self._projected(terms, statistics, probe))
                added += np.vecdot(factors[-1], factors[-1])
            variance += added
            if (added <= self.tolerance * (variance + 1e-3 * variance.mean())).all():
                break
        return factors

    def _projected(self, terms: list[Term], statistics: Array, probe: Array) -> Array:
        """Parameter × unit: each unit's score, summed over the nodes against its probe."""
        score = np.zeros((self.size, probe.shape[1]), probe.dtype)
        for own, rows, slopes in terms:
            part = slopes @ probe
            if own is not None:
                part.reshape(-1, self.items, probe.shape[1])[...] *= statistics[own]
            score[rows] += part
        return score


def sum_of_squares(factors: list[Array]) -> Array:
    """Σ F·F', with narrow factors joined first, since each product writes the whole result."""
    size = len(factors[0])
    total = np.zeros((size, size))
    for dtype in (np.float64, np.float32):
        alike = [factor for factor in factors if factor.dtype == dtype]
        if len(alike) > 1 and alike[0].shape[1] < 4 * size:
            alike = [np.hstack(alike)]
        for factor in alike:
            total += factor @ factor.T
    return total


def _polynomials(nodes: Array, root: Array) -> Iterator[list[Array]]:
    """Degree by degree from 1: each person's orthonormal polynomials, times √weight."""
    centred = [axis[:, None] - axis @ (root * root) for axis in nodes]
    older: list[Array] = []
    last = [root]
    for _ in range(HIGHEST_DEGREE[len(nodes) - 1]):
        newest: list[Array] = []
        for raised in [centred[0] * p for p in last] + [axis * last[-1] for axis in centred[1:]]:
            for other in (*older, *last, *newest):
                raised -= other * np.einsum("qn,qn->n", raised, other)
            norm = np.einsum("qn,qn->n", raised, raised)
            raised *= (norm > 1e-20) / np.sqrt(norm + 1e-300)  # none is left once nodes run out
            newest.append(raised)
        yield newest
        older, last = last, newest

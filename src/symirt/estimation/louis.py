"""The information lost by not knowing the traits: Σ over persons of Cov(score given the responses).

A person's score is a smooth function of the traits. Expanded in polynomials that are orthonormal
under that person's posterior, its covariance is a sum of outer products, one for each polynomial,
and the sum converges in a few degrees. Each term is two matrix products over all persons.
"""

from collections.abc import Iterator

import numpy as np

from symirt.runtime.types import Array, Values

from .sample import Sample
from .space import Space
from .table import ItemTable

NEGLIGIBLE = 1e-10  # a node's weight, for every person of a block
HIGHEST_DEGREE = (24, 8)  # for one trait, and for two


class Scores:
    def __init__(self, space: Space, sample: Sample, table: ItemTable, trait_slopes: Array) -> None:
        is_free = space.split(space.is_free)[0].any(axis=1)
        top = int(is_free.argmax()) if is_free.any() else len(is_free)
        self.items, self.first = space.items, top * space.items
        self.size = len(space.is_free) - self.first
        self.trait_slopes = trait_slopes
        # For each statistic: its rows among a block's, or None if it is always 1; the rows of the
        # score that it moves; and its slopes. Slopes that are the same at every node move none.
        self.terms: list[tuple[slice | None, slice, Array]] = []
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

    def covariance(
        self,
        statistics: Array,
        weights: Array,
        counts: Array,
        places: Values,
        nodes: Array,
        tolerance: float,
    ) -> Array:
        """For one block. It stops at the degree that adds under `tolerance` to every variance."""
        live = weights.max(axis=1) > NEGLIGIBLE
        places, weights = places[live], weights[live]
        terms = [(own, rows, slopes[:, places]) for own, rows, slopes in self.terms]
        trait_slopes = self.trait_slopes[:, places]
        root = np.sqrt(weights * (1 / weights.sum(axis=0)))
        scale = root * np.sqrt(counts)
        total = np.zeros((self.size, self.size))
        score = np.empty((self.size, len(counts)))
        for degree in _polynomials(nodes[:, places], root):
            before = total.diagonal().copy()
            for polynomial in degree:
                probe = polynomial * scale
                score.fill(0)
                for own, rows, slopes in terms:
                    part = slopes @ probe
                    if own is not None:
                        part.reshape(-1, self.items, len(counts))[...] *= statistics[own]
                    score[rows] += part
                score[-len(trait_slopes) :] = trait_slopes @ probe
                total += score @ score.T
            now = total.diagonal()
            if tolerance >= 1 or ((now - before) <= tolerance * (now + 1e-3 * now.mean())).all():
                break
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

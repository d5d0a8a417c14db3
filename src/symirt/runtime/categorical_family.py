"""The categorical family: p(x) ∝ exp(Σ link·f(x) + intercept of x). Binary items are in it too.

A context is the previous response in a series; elsewhere there is just one.

Axes are named as in `einsum` strings: l and m links, k category, g context, j item, q node.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from .categorical import centre, expect, softmax, support
from .family import Series
from .supports import Ordinal, Support
from .types import Array, Values

MOST_NEGATIVE = -1e300  # stands for an intercept of −∞, which a matrix product would multiply by 0
MOST_KEPT = 2_000_000  # probabilities of a series; beyond the cache, they are as quick to compute


class _Laws:
    """Those of some contexts. The derivatives of Σ exposure·(−log Z) are their moments."""

    def __init__(self, contexts: slice, f: Array, p: Array) -> None:
        """`f` has the axes gjkl, and `p` has kgjq."""
        self.contexts, self.f, self.p = contexts, f, p

    @cached_property
    def means(self) -> Array:
        """Of each f, with the axes lgjq."""
        return (self.f.mT @ self.p.transpose(1, 2, 0, 3)).transpose(2, 0, 1, 3)

    def gradient(self, exposure: Array) -> list[Array]:
        weights = -exposure[self.contexts]
        by_link = np.einsum("lgjq,gjq->ljq", self.means, weights)
        return [by_link, np.einsum("kgjq,gjq->kj", self.p, weights)]

    def curvature(self, exposure: Array, with_links: bool) -> list[Array]:
        """By two intercepts; then, if asked, by two links and by a link and an intercept."""
        expected = self.p * exposure[self.contexts]
        products = (expected.transpose(1, 2, 0, 3) @ self.p.transpose(1, 2, 3, 0)).sum(axis=0)
        # Each row must sum to 0, which gives the diagonal without the cancelling of p² − p.
        np.einsum("jkk->jk", products)[...] -= products.sum(axis=2)
        if not with_links:
            return [products]
        deviation = np.subtract(
            self.f.transpose(3, 2, 0, 1)[..., None], self.means[:, None], order="C"
        )
        weighted = deviation * expected
        by_two_links = -np.einsum("lkgjq,mkgjq->lmjq", weighted, deviation)
        return [products, by_two_links, -weighted.sum(axis=2)]


class CategoricalCoefficients:
    """Coefficients of each f(x), which are the links, and of each context, which are −log Z.

    The probabilities of all contexts together are n_categories times the size of that table. Where
    that is too much to keep, they are worked out a context at a time whenever they are needed.
    """

    def __init__(self, f: Array, links: Sequence[Values], intercepts: Array) -> None:
        """`f` has the axes gjkl."""
        n_contexts, n_items, n_categories, n_links = f.shape
        n_nodes = np.broadcast(*links).shape[-1]
        self._f, self._n_links = f, n_links
        self._has_item_parameters = any(np.ndim(link) == 2 for link in links)
        self.value = np.empty((n_links + n_contexts, n_items, n_nodes))
        # The exponent is a matrix product for each context and item: [f, intercept] · [links, 1].
        self._left = np.empty((n_contexts, n_items, n_categories, n_links + 1))
        self._left[..., :-1], self._left[..., -1] = f, np.maximum(intercepts.T, MOST_NEGATIVE)
        self._right = np.ones((n_items, n_links + 1, n_nodes))
        for row, link in enumerate(links):
            self.value[row] = self._right[:, row] = link
        self._kept: _Laws | None = None
        if n_contexts == 1 or self.value.size * n_categories <= MOST_KEPT:
            self._kept = self._normalised(slice(None))
        else:
            for context in range(n_contexts):
                self._normalised(slice(context, context + 1))

    def _exponent(self, contexts: slice) -> Array:
        left = self._left[contexts]
        exponent = np.empty((left.shape[2], len(left), *self.value.shape[1:]))
        np.matmul(left, self._right, out=exponent.transpose(1, 2, 0, 3))
        return exponent

    def _normalised(self, contexts: slice) -> _Laws:
        """Their laws, which also puts their −log Z in `value`."""
        exponent = self._exponent(contexts)
        top = exponent.max(axis=0)
        exponent -= top
        p = np.exp(exponent, out=exponent)
        partition = p.sum(axis=0)
        p /= partition
        np.subtract(-top, np.log(partition), out=self.value[self._n_links :][contexts])
        return _Laws(contexts, self._f[contexts], p)

    def _again(self, context: int) -> _Laws:
        contexts = slice(context, context + 1)
        log_p = self._exponent(contexts)
        log_p += self.value[self._n_links + context]
        return _Laws(contexts, self._f[contexts], np.exp(log_p, out=log_p))

    def _over_contexts(self, method: Callable[..., list[Array]], counts: Array) -> list[Array]:
        """The sums of what a method of `_Laws` returns."""
        exposure = counts[self._n_links :]
        if self._kept:
            return method(self._kept, exposure)
        totals = method(self._again(0), exposure)
        for context in range(1, len(exposure)):
            for total, part in zip(totals, method(self._again(context), exposure), strict=True):
                total += part
        return totals

    def differentiated(self, counts: Array, order: int) -> "CategoricalCoefficients":
        return self

    def slopes(self, statistic: int) -> tuple[dict[int, Values], Array | None]:
        context = statistic - self._n_links
        if context < 0:
            return {statistic: 1.0}, None
        laws, place = (self._kept, context) if self._kept else (self._again(context), 0)
        return dict(enumerate(-laws.means[:, place])), -laws.p[:, place]

    def gradient(self, counts: Array) -> tuple[Array, Array]:
        by_link, by_intercept = self._over_contexts(_Laws.gradient, counts)
        return counts[: self._n_links] + by_link, by_intercept

    def curvature(self, counts: Array) -> tuple[Array, Array, Array]:
        """Where no link holds an item parameter, the links' parts have no use and are left 0."""
        method = partial(_Laws.curvature, with_links=self._has_item_parameters)
        by_two_intercepts, *by_links = self._over_contexts(method, counts)
        by_two_links, crossed = by_links or [
            np.broadcast_to(0.0, (self._n_links, size, *counts.shape[1:]))
            for size in (self._n_links, self._f.shape[2])
        ]
        return by_two_links, crossed, by_two_intercepts


class DiscreteLaw:
    """In a series a response is measured by its distance from the previous one."""

    def __init__(self, p: Array, previous: Values) -> None:
        self.p, self.previous = p, previous
        self.category = support(len(self.p), self.p[0])

    def measure(self, x: Array) -> Array:
        return x if self.previous is None else abs(x - self.previous)

    def moments(self) -> tuple[Array, Array]:
        measure = self.measure(self.category)
        mean = expect(self.p, measure)
        return mean, expect(self.p, (measure - mean) ** 2)

    def below(self, x: Values) -> Array:
        return expect(self.p, 1.0 * (self.category <= x))

    def density(self, x: Values) -> Array:
        return expect(self.p, 1.0 * (self.category == x))

    def quantile(self, probability: Values) -> Array:
        cumulative = self.p.cumsum(axis=0)
        return (cumulative < probability * cumulative[-1]).sum(axis=0)

    def draw(self, rng: np.random.Generator) -> Array:
        return self.quantile(1 - rng.random(self.p.shape[1:]))


class CategoricalLaw(DiscreteLaw):
    def __init__(
        self, f: Sequence[Values], links: Sequence[Values], intercepts: Array, previous: Values
    ) -> None:
        exponent = intercepts[:, :, None]
        for statistic, link in zip(f, links, strict=True):
            exponent = exponent + statistic * link
        super().__init__(softmax(exponent), previous)
        self.f = f

    def information(self) -> Array:
        deviations = [centre(self.p, statistic) for statistic in self.f]
        return np.array([[expect(self.p, a * b) for a in deviations] for b in deviations])


class CategoricalItems:
    def __init__(self, family: "Categorical", top: Array, step: Array, size: int) -> None:
        """`top` and `step` (n_items, 1) are the supports'. Tables have `size` categories."""
        self.family, self.top, self.step, self.size = family, top, step, size
        self.contexts: Sequence[int | None] = range(size) if family.series else (None,)
        category = np.arange(self.size, dtype=float)
        contexts = category if family.series else category[:1]
        f = self._statistics(category[:, None, None, None], contexts[:, None, None])
        shape = (self.size, len(contexts), *self.top.shape)
        self.f = np.array([np.broadcast_to(statistic, shape) for statistic in f], dtype=float)
        self._f_by_context = np.ascontiguousarray(self.f[..., 0].transpose(2, 3, 1, 0))

    def _statistics(self, category: Values, previous: Values) -> list[Values]:
        if (self.step == 1).all():
            return self.family.statistics(category, previous, self.top)
        return self.family.statistics(*(self.step * x for x in (category, previous, self.top)))

    def take(self, items: Values) -> "CategoricalItems":
        return CategoricalItems(self.family, self.top[items], self.step[items], self.size)

    def statistics(self, x: Values, series: Series | None) -> tuple[list[Values], Array]:
        if series is not None:
            return self._of_series(x, *series)
        # A missing response is −1, which looks up the zero added at the end.
        f = np.pad(self.f[:, :, 0, :, 0], ((0, 0), (0, 1), (0, 0))).transpose(0, 2, 1)
        f = f.astype(np.int8) if np.array_equal(f, f.astype(np.int8)) else f
        statistics = np.empty((len(f), *x.shape), f.dtype)
        totals = np.empty((self.size, len(x)))
        for item, answers in enumerate(x):
            codes = answers.astype(np.intp)
            for link, statistic in enumerate(f):
                statistics[link, item] = statistic[item][codes]
            codes += 1
            totals[:, item] = np.bincount(codes, minlength=self.size + 1)[1:]
        return [*statistics, x >= 0], totals

    def _of_series(
        self, x: Values, previous: Values, owner: Values, persons: int
    ) -> tuple[list[Values], Array]:
        size, links = self.size, len(self.f)
        statistics = np.empty((links + size, len(x), persons))
        totals = np.empty((size, len(x)))
        width = size * size + 1  # each person's cells: one for the gaps, then (now, before)
        first_cells = owner * width + 1
        for item, (now, before) in enumerate(zip(x, previous, strict=True)):
            cell = first_cells + np.maximum(now.astype(np.int16) * size + before, -1)
            cells = np.bincount(cell, minlength=persons * width).reshape(persons, width)
            counts = np.ascontiguousarray(cells[:, 1:].T, float).reshape(size, size, persons)
            statistics[:links, item] = np.tensordot(self.f[:, :, :, item, 0], counts, 2)
            statistics[links:, item] = counts.sum(axis=0)
            totals[:, item] = counts.sum(axis=(1, 2))
        return list(statistics), totals

    def exposure(self, statistics: Sequence[Values]) -> list[Values]:
        return list(statistics[len(self.f) :])

    def coefficients(
        self, links: Sequence[Values], intercepts: Array, needed: Values
    ) -> CategoricalCoefficients:
        return CategoricalCoefficients(self._f_by_context, links, self._or_zeros(intercepts))

    def law(self, links: Sequence[Values], intercepts: Array, previous: Values) -> CategoricalLaw:
        f = self._statistics(support(self.size, self.top), previous)
        return CategoricalLaw(f, links, self._or_zeros(intercepts), previous)

    def _or_zeros(self, intercepts: Array) -> Array:
        return intercepts if len(intercepts) else np.zeros((self.size, len(self.top)))


@dataclass(frozen=True)
class Categorical:
    statistics: Callable[[Values, Values, Values], list[Values]]
    """f(category, previous, highest category), one for each link."""
    categories: int | None = None
    series: bool = False
    support: type[Support] = Ordinal
    steps: None = None

    def items(self, supports: Sequence[Support]) -> CategoricalItems:
        top, step = np.array([[each.top, each.step] for each in supports]).T[..., None]
        return CategoricalItems(self, top, step, int(top.max()) + 1)

"""The categorical family: p(x) ∝ exp(Σ link·f(x) + intercept of x). Binary items are in it too.

A context is the previous response in a series; elsewhere there is just one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .categorical import centre, expect, softmax, support
from .categorical_coefficients import CategoricalCoefficients
from .family import Series
from .supports import Ordinal, Support
from .types import Array, Values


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
    def __init__(self, family: Categorical, top: Array, step: Array, size: int) -> None:
        """`top` and `step` (n_items, 1) are the supports'. Tables have `size` categories."""
        self.family, self.top, self.step, self.size = family, top, step, size
        self.contexts: Sequence[int | None] = range(size) if family.series else (None,)
        category = np.arange(self.size, dtype=float)
        contexts = category if family.series else category[:1]
        f = self._statistics(category[:, None, None, None], contexts[:, None, None])
        shape = (self.size, len(contexts), *self.top.shape)
        self.f = np.array([np.broadcast_to(statistic, shape) for statistic in f], dtype=float)
        """(n_links, n_categories, n_contexts, n_items, 1)."""
        self._f_by_context = np.ascontiguousarray(self.f[..., 0].transpose(2, 3, 1, 0))

    def _statistics(self, category: Values, previous: Values) -> list[Values]:
        if (self.step == 1).all():
            return self.family.statistics(category, previous, self.top)
        return self.family.statistics(*(self.step * x for x in (category, previous, self.top)))

    def take(self, items: Values) -> CategoricalItems:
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

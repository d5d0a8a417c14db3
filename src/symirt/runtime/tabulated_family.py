"""Rating laws with a formula, their *term*, for each category or for each step between two.

The statistics are the categories' indicators, and their coefficients the log probabilities, less
the intercepts. A *table* holds an item's vectors, each with a row for every category: the
intercepts, and then any others. Where the terms are steps, the lowest row of the others is idle.

In `einsum` strings: c and d categories, k and l terms, e and f entries of all vectors, m and n rows
of a table, a links, j item, q node.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np

from . import cumulative, sequential, terms, weighted
from .categorical import expect
from .categorical_family import DiscreteLaw
from .family import Series
from .steps import Steps
from .supports import Ordinal, Support
from .types import Array, Values

LAWS = {"cumulative": cumulative, "sequential": sequential, "weighted": weighted}
# A new person may choose a category that had probability 0. What that says of the trait is its
# limit, which an intercept so far below the others gives to six digits.
RARE = -14.0


class _Terms:
    """Those of some items at some positions: (n_terms, n_items, n_positions)."""

    def __init__(self, items: TabulatedItems, links: Sequence[Values], table: Array) -> None:
        self.family, self.n_links = items.family, len(links)
        self.intercepts, *others = table.reshape(-1, items.size, table.shape[1])
        steps = self.family.steps
        leading = steps.entries(self.intercepts) if steps else self.intercepts
        self.first = items.size - len(leading)
        """The category of the first term."""
        entries = [*(vector[self.first :] for vector in others), terms.finite(leading)]
        category = np.arange(self.first, items.size, dtype=float)[:, None, None]
        self._arguments = (category, items.top, *links, *(each[..., None] for each in entries))
        shape = np.broadcast_shapes(*map(np.shape, self._arguments))
        self.u = np.broadcast_to(self.family.term(*self._arguments), shape)
        if np.isinf(leading).any():
            self.u = terms.with_limits(self.u, self.family.sign * leading[..., None])

    @cached_property
    def slopes(self) -> list[Values]:
        """By the links, by the other vectors' entries, and last by the leading vector's."""
        return self.family.term_slopes(*self._arguments)

    @property
    def curvatures(self) -> list[list[Values]]:
        return self.family.term_curvatures(*self._arguments)

    @cached_property
    def shares(self) -> Array:
        assert self.family.steps is not None
        return self.family.steps.shares(self.intercepts)

    @cached_property
    def jacobian(self) -> Array:
        """∂ entry/∂ row of the table, (n_items, n_entries, n_rows)."""
        size, n_items = self.intercepts.shape
        n_vectors, n_terms = len(self.slopes) - self.n_links, len(self.u)
        jacobian = np.zeros((n_items, n_vectors, n_terms, n_vectors, size))
        for vector in range(n_vectors):
            jacobian[:, vector, :, (vector + 1) % n_vectors, self.first :] = np.eye(n_terms)
        if self.family.steps:
            above, below = self.shares
            jacobian[:, -1, :, 0] = self.family.sign * (above - below).transpose(2, 0, 1)
        return jacobian.reshape(n_items, n_vectors * n_terms, -1)

    def by_entries(self, by_u: Array) -> Array:
        return np.concatenate([by_u * slope for slope in self.slopes[self.n_links :]])

    def by_links(self, by_u: Array) -> Array:
        return np.array([(by_u * slope).sum(axis=0) for slope in self.slopes[: self.n_links]])


class TabulatedCoefficients:
    def __init__(self, items: TabulatedItems, links: Sequence[Values], table: Array) -> None:
        self._terms, self._law = _Terms(items, links, table), items.family.module
        intercepts = self._terms.intercepts[..., None]
        logs = self._law.log_probabilities(self._terms.u)
        self.value = np.subtract(logs, intercepts, np.zeros(logs.shape), where=intercepts > -np.inf)

    def differentiated(self, counts: Array, order: int) -> TabulatedCoefficients:
        return self

    def slopes(self, statistic: int) -> tuple[dict[int, Values], Array | None]:
        own = self._terms
        by_u = self._law.gradient(own.u, np.eye(len(self.value))[statistic, :, None, None])
        by_row = (own.jacobian.mT @ own.by_entries(by_u).swapaxes(0, 1)).swapaxes(0, 1)
        by_row[statistic] -= 1
        return dict(enumerate(own.by_links(by_u))), by_row

    def gradient(self, counts: Array) -> tuple[Array, Array]:
        own = self._terms
        by_u = self._law.gradient(own.u, counts)
        by_row = np.einsum("ej,jem->mj", own.by_entries(by_u).sum(axis=2), own.jacobian)
        by_row[: len(counts)] -= counts.sum(axis=2)
        return own.by_links(by_u), by_row

    def curvature(self, counts: Array) -> tuple[Array, Array, Array]:
        own, size = self._terms, len(counts)
        by_u, by_two_u = self._law.gradient(own.u, counts), self._law.hessian(own.u, counts)
        corner, border, inner = terms.blocks(
            by_u, by_two_u, own.slopes, own.curvatures, own.n_links
        )
        by_two_rows = own.jacobian.mT @ inner.sum(axis=3).transpose(2, 0, 1) @ own.jacobian
        if own.family.steps:  # the entries are curved in the intercepts
            by_entry = own.family.sign * (by_u * own.slopes[-1]).sum(axis=2)
            by_side = own.shares * np.array([by_entry, -by_entry])[:, :, None]
            by_two_rows[:, :size, :size] -= np.einsum("skcj,skdj->jcd", by_side, own.shares)
            by_two_rows[:, range(size), range(size)] += by_side.sum(axis=(0, 1)).T
        border = own.jacobian.mT @ border.swapaxes(1, 2)
        return corner, border.swapaxes(1, 2), by_two_rows


class TabulatedLaw(DiscreteLaw):
    @np.errstate(all="ignore")
    def __init__(self, items: TabulatedItems, links: Sequence[Values], table: Array) -> None:
        self._terms, self._law = _Terms(items, links, table), items.family.module
        super().__init__(self._law.probabilities(self._terms.u), None)

    @np.errstate(all="ignore")
    def information(self) -> Array:
        own = self._terms
        scores = [self._law.scores(own.u, slope) for slope in own.slopes[: own.n_links]]
        return np.array([[expect(self.p, a * b) for a in scores] for b in scores])


class TabulatedItems:
    contexts = (None,)

    def __init__(self, family: Tabulated, top: Array, size: int) -> None:
        """`top` (n_items, 1) is each item's highest category. Tables have `size` categories."""
        self.family, self.top, self.size = family, top, size

    def take(self, items: Values) -> TabulatedItems:
        return TabulatedItems(self.family, self.top[items], self.size)

    def statistics(self, x: Values, series: Series | None) -> tuple[list[Values], Array]:
        indicators = [x == category for category in range(self.size)]
        totals = np.zeros((self.family.n_vectors * self.size, len(x)))
        totals[: self.size] = [np.count_nonzero(each, axis=1) for each in indicators]
        return indicators, totals

    def exposure(self, statistics: Sequence[Values]) -> list[Values]:
        return [sum(statistics[1:], statistics[0])]

    def coefficients(
        self, links: Sequence[Values], table: Array, needed: Values
    ) -> TabulatedCoefficients:
        intercepts = table[: self.size]
        is_new = (intercepts == -np.inf) & np.any(needed, axis=2)
        if is_new.any():
            intercepts = np.where(is_new, intercepts.max(axis=0) + RARE, intercepts)
            table = np.concatenate([intercepts, table[self.size :]])
        return TabulatedCoefficients(self, links, table)

    def law(self, links: Sequence[Values], table: Array, previous: Values) -> TabulatedLaw:
        return TabulatedLaw(self, links, table)


@dataclass(frozen=True)
class Tabulated:
    term: Callable[..., Values]
    """Of the category, the highest category, the links and the entries, as are the next two."""
    term_slopes: Callable[..., Any]
    term_curvatures: Callable[..., Any]
    law: str
    categories: int | None = None
    n_vectors: int = 1
    sign: int = 1
    """Whether a term rises or falls with its entry of the leading vector."""
    series: bool = False
    support: type[Support] = Ordinal

    @property
    def module(self) -> ModuleType:
        return LAWS[self.law]

    @property
    def steps(self) -> Steps | None:
        return None if self.module is weighted else Steps(self.module, self.sign)

    def items(self, supports: Sequence[Support]) -> TabulatedItems:
        top = np.array([[each.top] for each in supports])
        return TabulatedItems(self, top, int(top.max()) + 1)

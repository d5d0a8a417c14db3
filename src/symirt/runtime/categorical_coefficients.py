"""The categorical family on a grid. With Z = Σₖ exp(Σ link·f(k) + interceptₖ),

    log p(x) = Σ link·f(x) − log Z + intercept of x,

so the derivatives of log Z are the means and covariances of f and of the categories' indicators.

Axes are named as in `einsum` strings: l and m links, k category, g context, j item, q node.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from .family import MOST_NEGATIVE
from .types import Array, Values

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

    def differentiated(self, counts: Array, order: int) -> CategoricalCoefficients:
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

"""What the families without intercepts share: a table of coefficients with their derivatives."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from .types import Array, Values


class JetCoefficients:
    """`jet(order)` gives the coefficients, (n_statistics, n_items, n_nodes), and then their
    derivatives up to that order, each with a further first axis of links."""

    def __init__(self, jet: Callable[[int], Sequence[Array]], order: int = 0) -> None:
        self._jet, self._order = jet, order

    @cached_property
    def _tables(self) -> Sequence[Array]:
        return self._jet(self._order)

    @property
    def value(self) -> Array:
        return self._tables[0]

    def differentiated(self, counts: Array, order: int) -> JetCoefficients:
        return JetCoefficients(self._jet, order)

    def slopes(self, statistic: int) -> tuple[dict[int, Values], None]:
        return dict(enumerate(self._tables[1][:, statistic])), None

    def gradient(self, counts: Array) -> tuple[Array, Array]:
        return np.einsum("lcjq,cjq->ljq", self._tables[1], counts), np.empty((0, counts.shape[1]))

    def curvature(self, counts: Array) -> tuple[Array, Array, Array]:
        by_links = np.einsum("lmcjq,cjq->lmjq", self._tables[2], counts)
        no_rows = np.empty((len(by_links), 0, *counts.shape[1:]))
        return by_links, no_rows, np.empty((counts.shape[1], 0, 0))

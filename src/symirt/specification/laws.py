"""The law of the answers to items that follow different models."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.family import Law
from symirt.runtime.types import Array, Values


class Part(NamedTuple):
    rows: NDArray[np.intp]
    law: Law


class JoinedLaw:
    """Several laws as one, each for some rows of an (n_items, n_positions) array."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        self._order = np.concatenate([part.rows for part in parts]).argsort()

    def _joined(self, results: Sequence[Array]) -> Array:
        if len(results) == 1:
            return results[0]
        return np.concatenate(results, axis=-2).take(self._order, axis=-2)

    def _each(self, method: Callable[[Law], Callable[[Values], Array]], x: Values) -> Array:
        """`x` has a row for each item, or broadcasts over them."""
        is_by_item = len(self.parts) > 1 and np.shape(x)[-2:-1] == self._order.shape
        return self._joined(
            [method(law)(x[..., rows, :] if is_by_item else x) for rows, law in self.parts]
        )

    def moments(self) -> tuple[Array, Array]:
        means, variances = zip(*(part.law.moments() for part in self.parts), strict=True)
        return self._joined(means), self._joined(variances)

    def measure(self, x: Array) -> Array:
        return self._each(lambda law: law.measure, x)

    def below(self, x: Values) -> Array:
        return self._each(lambda law: law.below, x)

    def density(self, x: Values) -> Array:
        return self._each(lambda law: law.density, x)

    def quantile(self, probability: Values) -> Array:
        return self._each(lambda law: law.quantile, probability)

    def draw(self, rng: np.random.Generator) -> Array:
        return self._joined([part.law.draw(rng) for part in self.parts])

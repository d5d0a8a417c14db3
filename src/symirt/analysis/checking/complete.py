"""The persons who answered every item, whom M2 and S-X² are about."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symirt.estimation.estimate import Estimate
from symirt.runtime.types import Array

from .lattice import Lattice

CELLS = 500_000  # item × person, at a time


@dataclass(frozen=True, eq=False)
class CompleteRows:
    estimate: Estimate
    lattice: Lattice
    """With the population that these persons come from."""
    values: np.ndarray
    """(n_items, n_persons)."""

    def __len__(self) -> int:
        return self.values.shape[1]

    @cached_property
    @np.errstate(all="ignore")
    def moments(self) -> tuple[Array, Array]:
        """The means and the covariance of the answers' measures."""
        law, n_items = self.estimate.law(self.estimate.moments.mean[:, None]), len(self.values)
        sums, products = np.zeros(n_items), np.zeros((n_items, n_items))
        for part in np.array_split(self.values, 1 + self.values.size // CELLS, axis=1):
            measures = law.measure(part.astype(float))
            sums += measures.sum(axis=1)
            products += measures @ measures.T
        mean = sums / len(self)
        return mean, products / len(self) - np.outer(mean, mean)

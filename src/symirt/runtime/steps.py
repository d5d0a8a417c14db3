"""A vector with an entry for each step, as the engine holds it: by an intercept for each category.

The intercepts β are the categories' log probabilities, but for a constant, under the law whose
terms are the entries themselves. So step k has the entry

    dₖ = log Σ_{c ≥ k} e^β_c − log Σ_{c below k} e^β_c,

where the law says what is below. Any β gives entries that are in order, and β = −∞ gives a
category that is never chosen, as in every other rating model. Arrays are (n_categories, ...).
"""

from dataclasses import dataclass
from types import ModuleType

import numpy as np

from .types import Array


@dataclass(frozen=True)
class Steps:
    law: ModuleType
    """`cumulative` or `sequential`."""
    sign: int
    """1 if the curves rise with their entries, as with intercepts; −1 if they fall."""

    def _sides(self, intercepts: Array) -> Array:
        """Side × step × category × ...: the weights above each step, and those below it."""
        size = len(intercepts)
        masks = np.array([1 - np.tri(size - 1, size), self.law.below(size)])
        return np.einsum("skc,c...->skc...", masks, np.exp(intercepts - intercepts.max(axis=0)))

    @np.errstate(all="ignore")
    def entries(self, intercepts: Array) -> Array:
        above, below = self._sides(intercepts).sum(axis=2)
        return self.sign * np.where(above == 0, -np.inf, np.log(above / below))

    @np.errstate(all="ignore")
    def intercepts(self, entries: Array) -> Array:
        """With the lowest used one at 0."""
        logs = self.law.log_probabilities(self.sign * entries)
        return logs - np.take_along_axis(logs, np.isfinite(logs).argmax(axis=0)[None], axis=0)

    def shares(self, intercepts: Array) -> Array:
        """Side × step × category × ...: each side's weights, scaled to sum to 1.

        A side's log sum has the gradient s, and the Hessian diag(s) − s·sᵀ.
        """
        sides = self._sides(intercepts)
        return sides / np.maximum(sides.sum(axis=2, keepdims=True), np.finfo(float).tiny)

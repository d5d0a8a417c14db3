"""The map from free parameters to working values:

    point = offset + design @ free.

A value with no entry in `design` is fixed: an anchor, or a convention that identifies the model.
A column with several entries ties values together. The likelihood is differentiated by the
working values, whatever the ties, and the chain rule through this map comes last.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from symirt.runtime.types import Array


class Label(NamedTuple):
    name: str
    """In tables and saved fits: `alpha[q1]`."""
    words: str
    """In a sentence: `alpha of q1`."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Parameters:
    labels: tuple[Label, ...]
    """Of the free parameters."""
    offset: Array
    """(n_values,)."""
    design: sparse.csc_array
    """(n_values, n_free). Its columns are orthogonal, which makes `free_values` a projection."""
    prior_mean: Array
    prior_precision: Array
    """(n_free,), and 0 where there is no prior."""

    @classmethod
    def none(cls, point: Array) -> Parameters:
        """Every value is fixed."""
        design, empty = sparse.csc_array((len(point), 0)), np.empty(0)
        return cls(labels=(), offset=point, design=design, prior_mean=empty, prior_precision=empty)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def is_fixed(self) -> NDArray[np.bool_]:
        """(n_values,)."""
        return np.bincount(self.design.indices, minlength=len(self.offset)) == 0

    @cached_property
    def is_untied(self) -> NDArray[np.bool_]:
        """(n_values,): whether a value is a free parameter of its own, and so can move alone."""
        is_untied = np.zeros(len(self.offset), bool)
        is_untied[self.first_values[np.diff(self.design.indptr) == 1]] = True
        return is_untied

    @cached_property
    def has_ties(self) -> bool:
        return self.design.nnz > len(self)

    @cached_property
    def first_values(self) -> NDArray[np.intp]:
        """(n_free,): the first value that each free parameter moves."""
        return self.design.indices[self.design.indptr[:-1]].astype(np.intp)

    @cached_property
    def _squared_lengths(self) -> Array:
        return np.add.reduceat(self.design.data**2, self.design.indptr[:-1])

    def move(self, step: Array) -> Array:
        """design @ step. Further axes are carried along, here and in `contract`."""
        if self.has_ties:
            return self.design @ step
        move = np.zeros((len(self.offset), *step.shape[1:]))
        move[self.first_values] = step
        return move

    def contract(self, by_value: Array) -> Array:
        """designᵀ @ by_value: from derivatives by the values to those by the free parameters."""
        if self.has_ties:
            return self.design.T @ by_value
        return by_value.take(self.first_values, axis=0)

    def contract_matrix(self, matrix: Array) -> Array:
        """designᵀ @ matrix @ design."""
        if self.has_ties:
            return np.ascontiguousarray(self.contract(self.contract(matrix).T))
        return self.contract(matrix).take(self.first_values, axis=1)

    def covariance_blocks(self, covariance: Array, blocks: NDArray[np.intp]) -> Array:
        """Blocks of the values' covariance, from that of the free parameters.

        `blocks` (n_blocks, size) has their positions. The result is (n_blocks, size, size).
        """
        if self.has_ties:
            return self.move(self.move(covariance).T)[blocks[:, :, None], blocks[:, None, :]]
        if not len(self):
            return np.zeros((*blocks.shape, blocks.shape[1]))
        free, is_free = (np.cumsum(~self.is_fixed) - 1)[blocks], ~self.is_fixed[blocks]
        found = covariance[free[:, :, None], free[:, None, :]]
        return np.where(is_free[:, :, None] & is_free[:, None, :], found, 0)

    def point(self, free: Array) -> Array:
        return self.offset + self.move(free)

    def free_values(self, point: Array) -> Array:
        """The free parameters whose point is nearest to this one, by least squares."""
        if not self.has_ties:
            return point[self.first_values]
        return self.contract(np.where(self.is_fixed, 0, point)) / self._squared_lengths

    def nearest(self, point: Array) -> Array:
        """The nearest point that keeps the ties and the fixed values."""
        return self.point(self.free_values(point))

    @cached_property
    def has_priors(self) -> bool:
        return bool(self.prior_precision.any())

    def log_prior(self, point: Array) -> tuple[float, Array]:
        """−½ Σ precision·(free − mean)², without constants, and its gradient."""
        if not self.has_priors:
            return 0.0, np.zeros(len(self))
        distance = self.free_values(point) - self.prior_mean
        gradient = -self.prior_precision * distance
        return 0.5 * float(gradient @ distance), gradient

"""The chain rule through a rating law whose *terms* u, one for each category or step, are formulas.

A term depends on some variables that all terms share, and on its own entry of each vector
parameter. `slopes` holds its derivatives by those, the shared ones first, and `curvatures` the
lower triangle of its second derivatives. Terms are on the first axis.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .categorical import diagonal
from .types import Array, Values


def finite(entries: Array) -> Array:
    """An infinite entry marks a step that is certain or impossible, whatever the formula says."""
    is_infinite = np.isinf(entries)
    return np.where(is_infinite, 0.0, entries) if np.count_nonzero(is_infinite) else entries


def with_limits(u: Array, entries: Array) -> Array:
    """The terms, infinite wherever their entry is."""
    is_infinite = np.isinf(entries)
    return np.where(is_infinite, entries, u) if np.count_nonzero(is_infinite) else u


class Blocks(NamedTuple):
    """A Hessian. The entries of all vectors lie one after another."""

    corner: Array
    """Shared × shared."""
    border: Array
    """Shared × entry."""
    inner: Array
    """Entry × entry."""


def blocks(
    by_u: Array,
    by_two_u: Array,
    slopes: Sequence[Values],
    curvatures: Sequence[Sequence[Values]],
    n_shared: int,
) -> Blocks:
    """Σ ∂²f/∂u∂u′·∂u/∂a·∂u′/∂b + Σ ∂f/∂u·∂²u/∂a∂b, from f's gradient and Hessian by the terms."""
    shared, vectors = range(n_shared), range(n_shared, len(slopes))
    first = [np.broadcast_to(slope, by_u.shape) for slope in slopes]
    by_u_and_shared = [np.einsum("kl...,l...->k...", by_two_u, first[a]) for a in shared]

    def through_curvature(a: int, b: int) -> Array:
        return by_u * curvatures[max(a, b)][min(a, b)]

    def by_term(a: int, b: int) -> Array:
        return by_u_and_shared[a] * first[b] + through_curvature(a, b)

    def of_entries(a: int, b: int) -> Array:
        return by_two_u * first[a][:, None] * first[b] + diagonal(through_curvature(a, b))

    return Blocks(
        np.array([[by_term(a, b).sum(axis=0) for b in shared] for a in shared]),
        np.array([np.concatenate([by_term(a, b) for b in vectors]) for a in shared]),
        np.concatenate([np.concatenate([of_entries(a, b) for b in vectors], 1) for a in vectors]),
    )


def hessian(
    by_u: Array,
    by_two_u: Array,
    slopes: Sequence[Values],
    curvatures: Sequence[Sequence[Values]],
    n_shared: int,
) -> Array:
    corner, border, inner = blocks(by_u, by_two_u, slopes, curvatures, n_shared)
    rows = (corner, border), (border.swapaxes(0, 1), inner)
    return np.concatenate([np.concatenate(row, axis=1) for row in rows])

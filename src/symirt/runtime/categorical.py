"""Sums over categories, for generated code. Categories are on the first axis.

Each keeps its relative accuracy when one category holds nearly all the probability.
"""

from collections.abc import Sequence

import numpy as np

from .types import Array, Values


def support(size: int, like: Values) -> Array:
    """0, 1, … on a new first axis, to broadcast against arrays like `like`."""
    return np.arange(size, dtype=float).reshape(size, *[1] * np.ndim(like))


def softmax(exponent: Array, axis: int = 0) -> Array:
    weights = exponent - exponent.max(axis=axis, keepdims=True)
    np.exp(weights, out=weights)
    weights *= 1 / weights.sum(axis=axis, keepdims=True)
    return weights


def _with_places(table: Array, chosen: Values) -> tuple[Array, Values]:
    """The table, broadcast against the responses, and each response's flat index in it.

    A response outside the categories is clipped here, and its result made NaN by the caller.
    """
    shape = np.broadcast(table[0], chosen).shape
    if table.shape[1:] != shape or not table.flags.c_contiguous:
        table = np.broadcast_to(table, (len(table), *shape)).copy()
    size = table[0].size
    rows = chosen.astype(np.intp).clip(0, len(table) - 1)
    return table, np.arange(size).reshape(shape) + size * rows


def log_probability(exponent: Array, chosen: Values) -> Array:
    shifted, places = _with_places(exponent - exponent.max(axis=0), chosen)
    own = shifted.take(places)
    others = np.exp(shifted, out=shifted)
    others.reshape(-1)[places] = 0
    return own - np.log1p(others.sum(axis=0) + np.expm1(own))


def expect(p: Array, statistic: Values) -> Array:
    return np.einsum("k...,k...->...", p, statistic)


def centre(p: Array, statistic: Values) -> Array:
    """statistic − its mean. The second pass recovers what the first one rounds away."""
    deviation = statistic - expect(p, statistic)
    deviation -= expect(p, deviation)
    return deviation


def complement(p: Array) -> Array:
    """1 − p, as the sum of the other categories."""
    others = np.zeros_like(p)
    for k in range(1, len(p)):
        others[k] = others[k - 1] + p[k - 1]
    above = p[-1]
    for k in range(len(p) - 2, -1, -1):
        others[k] += above
        above = above + p[k]
    return others


def indicator_residuals(p: Array, chosen: Values) -> Array:
    """[category = chosen] − p."""
    residuals, places = _with_places(-p, chosen)
    residuals.reshape(-1)[places] = 0
    residuals.reshape(-1)[places] = -residuals.sum(axis=0)
    return residuals


def bordered(corner: list[list[Values]], border: Sequence[Array], p: Array) -> list[list[Values]]:
    """A Hessian: `corner`, then the rows and columns of the intercepts."""
    rest, minus = complement(p), -p
    inner = [[minus[k] * rest[k]] * len(p) for k in range(len(p))]
    for k in range(len(p)):
        for other in range(k):
            inner[k][other] = inner[other][k] = p[k] * p[other]
    top = [[*row, *edge] for row, edge in zip(corner, border, strict=True)]
    return top + [[*(edge[k] for edge in border), *row] for k, row in enumerate(inner)]

"""Sums over categories, for generated code. Categories are on the first axis.

Each keeps its relative accuracy when one category holds nearly all the probability.
"""

import functools
from collections.abc import Sequence

import numpy as np

from .types import Array, Values

SMALL_TABLE = 4096  # up to this many entries, `einsum` takes longer to start than to run


def support(size: int, like: Values) -> Array:
    """0, 1, … on a new first axis, to broadcast against arrays like `like`."""
    return _support(size, like.ndim)


@functools.cache
def _support(size: int, dimensions: int) -> Array:
    categories = np.arange(size, dtype=float).reshape(size, *[1] * dimensions)
    categories.flags.writeable = False
    return categories


@functools.cache
def _ones(size: int) -> Array:
    return np.ones(size)


def total(values: Array) -> Array:
    """The sum over the categories. Where it can be a matrix product, that starts sooner."""
    return _ones(len(values)).dot(values) if values.ndim <= 2 else np.add.reduce(values)


def _below_top(exponent: Array) -> Array:
    if exponent.ndim == 1:  # For one point, a reduction's overhead is most of the cost.
        return exponent - exponent[exponent.argmax()]
    return exponent - np.maximum.reduce(exponent)


def softmax(exponent: Array) -> Array:
    weights = _below_top(exponent)
    np.exp(weights, out=weights)
    weights *= 1.0 / total(weights)
    return weights


def softmax_of_rows(exponent: Array) -> Array:
    """With the categories on the second axis."""
    return softmax(exponent.swapaxes(0, 1)).swapaxes(0, 1)


def _with_places(table: Array, chosen: Values) -> tuple[Array, Values]:
    """The table, broadcast against the responses, and each response's flat index in it.

    A response outside the categories gets a place too, and its result is made NaN by the caller.
    """
    if table.ndim == 1:
        return table, int(chosen) if 0 <= chosen < len(table) else 0
    if table.shape[1:] != chosen.shape or not table.flags.c_contiguous:
        shape = np.broadcast(table[0], chosen).shape
        table = np.broadcast_to(table, (len(table), *shape)).copy()
    first = table[0]
    rows = np.minimum(chosen.astype(np.intp).view(np.uintp), len(table) - 1).view(np.intp)
    return table, np.arange(first.size).reshape(first.shape) + first.size * rows


def log_probability(exponent: Array, chosen: Values) -> Array:
    shifted, places = _with_places(_below_top(exponent), chosen)
    flat = shifted.ravel()
    own = flat[places]
    np.exp(flat, out=flat)
    flat[places] = 0.0
    return own - np.log1p(total(shifted) + np.expm1(own))


def expect(p: Array, statistic: Values) -> Array:
    """Σ p·statistic. Of these three spellings, each is the quickest for its shapes."""
    if statistic.size == len(p) == len(statistic) and p.ndim == statistic.ndim <= 2:
        return statistic.ravel().dot(p)
    if p.size <= SMALL_TABLE and p.shape == statistic.shape:
        return total(p * statistic)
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
    flat = residuals.ravel()
    flat[places] = 0.0
    flat[places] = -total(residuals)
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


def padded(values: Array, before: int, after: int) -> Array:
    """With so many zeros at each end of the first axis."""
    result = np.zeros((before + len(values) + after, *values.shape[1:]))
    result[before : before + len(values)] = values
    return result


def diagonal(values: Array) -> Array:
    """The matrix, on the first two axes, that has these on its diagonal."""
    matrix, k = np.zeros((len(values), *values.shape)), np.arange(len(values))
    matrix[k, k] = values
    return matrix


def of_chosen(table: Array, chosen: Values) -> Array:
    table, places = _with_places(table, chosen)
    return table.ravel()[places]

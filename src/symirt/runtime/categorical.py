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
    weights /= weights.sum(axis=axis, keepdims=True)
    return weights


def log_probability(exponent: Array, chosen: Values) -> Array:
    """`chosen` is the response, as a whole number."""
    shifted = exponent - exponent.max(axis=0)
    lesser = shifted < 0
    others = (np.exp(shifted) * lesser).sum(axis=0) + (len(exponent) - 1 - lesser.sum(axis=0))
    is_chosen = support(len(exponent), others) == chosen
    return np.where(is_chosen, shifted, 0).sum(axis=0) - np.log1p(others)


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
    is_chosen = support(len(p), p[0]) == chosen
    others = p * ~is_chosen
    return is_chosen * others.sum(axis=0) - others


def bordered(corner: list[list[Values]], border: Sequence[Array], p: Array) -> list[list[Values]]:
    """A Hessian: `corner`, then the rows and columns of the intercepts."""
    rest, minus = complement(p), -p
    inner = [[minus[k] * rest[k]] * len(p) for k in range(len(p))]
    for k in range(len(p)):
        for other in range(k):
            inner[k][other] = inner[other][k] = p[k] * p[other]
    top = [[*row, *edge] for row, edge in zip(corner, border, strict=True)]
    return top + [[*(edge[k] for edge in border), *row] for k, row in enumerate(inner)]

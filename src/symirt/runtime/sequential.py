"""A rating law from uₖ = logit P(X ≥ k given X ≥ k − 1), for k = 1, …, K (Tutz 1990).

With p = logistic(u) and q = 1 − p, category k has the probability p₁ ⋯ pₖ·qₖ₊₁. The functions are
those of `cumulative`.
"""

import itertools

import numpy as np

from .categorical import diagonal, padded
from .special import logistic, logistic_slope, softplus
from .types import Array, Values


def below(size: int) -> Array:
    return np.eye(size - 1, size)


def _running(operation: np.ufunc, values: Array) -> Array:
    """`operation.accumulate`, which on long rows is many times slower than this loop."""
    if values.ndim == 1:
        return operation.accumulate(values)
    result = values.astype(float)
    for before, row in itertools.pairwise(result):
        operation(before, row, out=row)
    return result


def _from_each_up(values: Values) -> Array:
    return _running(np.add, values[::-1])[::-1]


def probabilities(u: Array) -> Array:
    result = np.ones((len(u) + 1, *u.shape[1:]))
    result[1:] = _running(np.multiply, logistic(u))
    result[:-1] *= logistic(-u)
    return result


def log_probabilities(u: Array) -> Array:
    result = padded(-_running(np.add, softplus(-u)), 1, 0)
    result[:-1] -= softplus(u)
    return result


def scores(u: Array, slopes: Values) -> Array:
    result = padded(_running(np.add, logistic(-u) * slopes), 1, 0)
    result[:-1] -= logistic(u) * slopes
    return result


def mean_gradient(u: Array) -> Array:
    return logistic(-u) * _from_each_up(_running(np.multiply, logistic(u)))


def gradient(u: Array, counts: Array) -> Array:
    return _from_each_up(counts[1:]) * logistic(-u) - counts[:-1] * logistic(u)


def hessian(u: Array, counts: Array) -> Array:
    return diagonal(-_from_each_up(counts)[:-1] * logistic_slope(u))

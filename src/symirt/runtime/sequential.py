"""A rating law from uₖ = logit P(X ≥ k given X ≥ k − 1), for k = 1, …, K (Tutz 1990).

With p = logistic(u) and q = 1 − p, category k has the probability p₁ ⋯ pₖ·qₖ₊₁. The functions are
those of `cumulative`.
"""

import numpy as np

from .categorical import diagonal, padded
from .special import logistic, logistic_slope, softplus
from .types import Array, Values


def below(size: int) -> Array:
    return np.eye(size - 1, size)


def _from_each_up(values: Values) -> Array:
    return values[::-1].cumsum(axis=0)[::-1]


def log_probabilities(u: Array) -> Array:
    return -padded(softplus(-u).cumsum(axis=0), 1, 0) - padded(softplus(u), 0, 1)


def scores(u: Array, slopes: Values) -> Array:
    passed = (logistic(-u) * slopes).cumsum(axis=0)
    return padded(passed, 1, 0) - padded(logistic(u) * slopes, 0, 1)


def mean_gradient(u: Array) -> Array:
    return logistic(-u) * _from_each_up(np.cumprod(logistic(u), axis=0))


def gradient(u: Array, counts: Array) -> Array:
    return _from_each_up(counts[1:]) * logistic(-u) - counts[:-1] * logistic(u)


def hessian(u: Array, counts: Array) -> Array:
    return diagonal(-_from_each_up(counts)[:-1] * logistic_slope(u))

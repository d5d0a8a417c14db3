"""A rating law from uₖ = logit P(X ≥ k), for k = 1, …, K on the first axis (Samejima 1969).

With p = logistic(u), q = 1 − p and the gap g = uₖ − uₖ₊₁, a category's probability is

    pₖ − pₖ₊₁ = pₖ·qₖ₊₁·(1 − e^−g),

in which nothing cancels. `sequential` and `weighted` have the same functions. In each, ℓ is the
categories' log probabilities, and `counts` is how often each was chosen.
"""

import numpy as np

from .categorical import padded, total
from .special import log1mexp, logistic, logistic_slope, odds, softplus
from .types import Array, Values


def below(size: int) -> Array:
    """Step × category: those that a step compares the categories from it upwards with."""
    return np.tri(size - 1, size)


def _gaps(u: Array) -> Array:
    """Of the inner categories. One between two equal infinities is empty."""
    return np.fmax(u[:-1] - u[1:], 0.0)


def _gap_odds(u: Array) -> Array:
    """The derivative of log(1 − e^−g), or 0 for a category that is empty."""
    gaps = _gaps(u)
    return np.where(gaps > 0, odds(gaps), 0.0)


def probabilities(u: Array) -> Array:
    result = np.ones((len(u) + 1, *u.shape[1:]))
    result[1:-1] = -np.expm1(-_gaps(u))
    result[1:] *= logistic(u)
    result[:-1] *= logistic(-u)
    return result


def log_probabilities(u: Array) -> Array:
    result = padded(log1mexp(_gaps(u)), 1, 1)
    result[1:] -= softplus(-u)
    result[:-1] -= softplus(u)
    return result


def scores(u: Array, slopes: Values) -> Array:
    """The derivative of each ℓ, where u has these slopes."""
    result = padded(logistic(-u) * slopes, 1, 0)
    result[:-1] -= logistic(u) * slopes
    if np.ndim(slopes) == u.ndim and len(slopes) > 1:  # otherwise no gap changes
        result[1:-1] += _gap_odds(u) * (slopes[:-1] - slopes[1:])
    return result


def mean(u: Array) -> Array:
    """The expected response, Σ pₖ."""
    return total(logistic(u))


def mean_gradient(u: Array) -> Array:
    """Of the expected response, by u."""
    return logistic_slope(u)


def gradient(u: Array, counts: Array) -> Array:
    """Of Σ counts·ℓ, by u."""
    inner = counts[1:-1] * _gap_odds(u)
    outer = counts[1:] * logistic(-u) - counts[:-1] * logistic(u)
    return outer + (padded(inner, 0, 1) - padded(inner, 1, 0))


def hessian(u: Array, counts: Array) -> Array:
    """It is tridiagonal, on the first two axes."""
    gap_odds = _gap_odds(u)
    inner = counts[1:-1] * gap_odds * (1 + gap_odds)
    own = (counts[1:] + counts[:-1]) * logistic_slope(u) + padded(inner, 0, 1) + padded(inner, 1, 0)
    matrix, k = np.zeros((len(u), *own.shape)), np.arange(len(u))
    matrix[k, k] = -own
    matrix[k[1:], k[:-1]] = matrix[k[:-1], k[1:]] = inner
    return matrix

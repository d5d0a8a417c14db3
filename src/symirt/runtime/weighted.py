"""A rating law from the log weight u of each category: p ∝ e^u.

The functions are those of `cumulative`.
"""

import numpy as np

from .categorical import centre, complement, softmax, support
from .types import Array, Values


def probabilities(u: Array) -> Array:
    return softmax(u)


def log_probabilities(u: Array) -> Array:
    """The likeliest category is left out of the sum, so that its result keeps its digits."""
    shifted = u - u.max(axis=0)
    is_top = shifted == 0
    return shifted - np.log1p((np.exp(shifted) * ~is_top).sum(axis=0) + (is_top.sum(axis=0) - 1))


def scores(u: Array, slopes: Values) -> Array:
    return centre(softmax(u), np.broadcast_to(slopes, u.shape))


def mean_gradient(u: Array) -> Array:
    p = softmax(u)
    return p * centre(p, support(len(u), u[0]))


def gradient(u: Array, counts: Array) -> Array:
    p = softmax(u)
    return counts * complement(p) - complement(counts) * p


def hessian(u: Array, counts: Array) -> Array:
    p, k = softmax(u), np.arange(len(u))
    expected = p * counts.sum(axis=0)
    matrix = expected * p[:, None]
    matrix[k, k] = -expected * complement(p)
    return matrix

"""Elementary functions that keep their relative accuracy where the plain formula cancels."""

import numpy as np

from .types import Values


def logistic(u: Values) -> Values:
    """1 / (1 + e^−u)."""
    return 1 / (1 + np.exp(-u))


def softplus(u: Values) -> Values:
    """log(1 + e^u), which past u = 40 is u to the last bit."""
    return np.maximum(u, np.log1p(np.exp(np.minimum(u, 40.0))))


def log_two_cosh(u: Values) -> Values:
    """log(e^u + e^−u)."""
    size = abs(u)
    return size + softplus(-2 * size)


def odds(log_p: Values) -> Values:
    """p / (1 − p)."""
    return 1 / np.expm1(abs(log_p))


def log1mexp(log_p: Values) -> Values:
    """log(1 − p)."""
    return -np.log1p(odds(log_p))


def select(x: Values, if_one: Values, if_zero: Values) -> Values:
    """Choose by a binary response, in arithmetic, which is quicker than a branch."""
    return x * if_one + (1 - x) * if_zero

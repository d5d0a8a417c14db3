"""Elementary functions that keep their relative accuracy where the plain formula cancels."""

import numpy as np

from .types import Values


def logistic(u: Values) -> Values:
    """1 / (1 + e^−u)."""
    return 1 / (1 + np.exp(-u))


def logistic_slope(u: Values) -> Values:
    """logistic(u)·logistic(−u)."""
    small = np.exp(-abs(u))
    return small / (1 + small) ** 2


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

"""Elementary functions that keep their relative accuracy where the plain formula cancels."""

import numpy as np

from .types import Values


def logistic(u: Values) -> Values:
    """1 / (1 + e^−u)."""
    return 1 / (1 + np.exp(-u))


def logistic_slope(u: Values) -> Values:
    """logistic(u)·logistic(−u)."""
    return 0.5 / (1.0 + np.cosh(u))


def logistic_entropy(u: Values) -> Values:
    """softplus(u) − u·logistic(u)."""
    size = abs(u)
    small = np.exp(-size)
    return np.log1p(small) + size * small / (1.0 + small)


def softplus(u: Values) -> Values:
    """log(1 + e^u). The plain formula is accurate, and quicker, unless it overflows."""
    value = np.log1p(np.exp(u))
    if isinstance(value, float):
        return value if value < np.inf else u
    if isinstance(value, np.ndarray) and (not value.size or value.item(value.argmax()) < np.inf):
        return value
    return np.maximum(u, 0.0) + np.log1p(np.exp(-abs(u)))


def log_two_cosh(u: Values) -> Values:
    """log(e^u + e^−u)."""
    size = abs(u)
    return size + np.log1p(np.exp(-2.0 * size))


def odds(log_p: Values) -> Values:
    """p / (1 − p)."""
    return 1.0 / np.expm1(abs(log_p))


def log1mexp(log_p: Values) -> Values:
    """log(1 − p)."""
    return -np.log1p(odds(log_p))

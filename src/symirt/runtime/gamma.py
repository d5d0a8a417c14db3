"""The log-gamma function and its derivatives, less the terms that would cancel.

Each shifts its argument s up to y = s + 8 by the recurrence, then uses Stirling's series.
SciPy offers only the whole functions, and its trigamma is many times slower.
"""

from collections.abc import Sequence

import numpy as np

from .special import softplus
from .types import Array, Jet, Values

SHIFT = 8
BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)
LOG_GAMMA_SERIES = [b / (2 * k * (2 * k - 1)) for k, b in enumerate(BERNOULLI, 1)]
DIGAMMA_SERIES = [b / (2 * k) for k, b in enumerate(BERNOULLI, 1)]
HALF_LOG_TWO_PI = 0.5 * np.log(2 * np.pi)
# Past e^±80 each remainder equals its limit to 30 digits, and the products below would overflow.
REACH = 80.0


def _within_reach(log_s: Values) -> Values:
    return np.minimum(np.maximum(log_s, -REACH), REACH)


def _polynomial(coefficients: Sequence[float], u: Values) -> Values:
    total = coefficients[-1] * u
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= u
    return total + coefficients[0]


def _pairs(s: Values) -> tuple[Values, ...]:
    """The products (s + k)(s + 7 − k), which halve the work of the recurrence."""
    first = s * (s + 7)
    return first, first + 6, first + 10, first + 12


def log_gamma_remainder(log_s: Values) -> Values:
    """log Γ(s) − s·log s + s."""
    near = _within_reach(log_s)
    s = np.exp(near)
    inverse = 1 / (s + SHIFT)
    square = inverse * inverse
    a, b, c, d = _pairs(s)
    recurrence = a * b * c * d * (square * square) ** 2 / np.sqrt(inverse)
    series = inverse * _polynomial(LOG_GAMMA_SERIES, square)
    beyond = (log_s - near) * (0.5 + 0.5 * (near < 0))
    return (
        (s * np.log1p(SHIFT / s) - SHIFT) + (HALF_LOG_TWO_PI + series) - np.log(recurrence) - beyond
    )


def digamma_remainder(log_s: Values) -> Values:
    """s·(ψ(s) − log s), which rises from −1 to −½."""
    s = np.exp(_within_reach(log_s))
    inverse = 1 / (s + SHIFT)
    a, b, c, d = _pairs(s)
    recurrence = (2 * s + 7) * (1 / a + 1 / b + 1 / c + 1 / d)
    series = inverse * (0.5 + inverse * _polynomial(DIGAMMA_SERIES, inverse * inverse))
    return s * (np.log1p(SHIFT / s) - series - recurrence)


def trigamma_remainder(log_s: Values) -> Values:
    """s²·ψ₁(s) − s, which falls from 1 to ½."""
    s = np.exp(_within_reach(log_s))
    inverse = 1 / (s + SHIFT)
    square = inverse * inverse
    a, b, c, d = (1 / pair for pair in _pairs(s))
    recurrence = (2 * s + 7) ** 2 * (a * a + b * b + c * c + d * d) - 2 * (a + b + c + d)
    series = square * (0.5 + inverse * _polynomial(BERNOULLI, square))
    return s * (s * (recurrence + series) - SHIFT * inverse)


def log_beta(log_m: Values, log_n: Values, order: int) -> Jet:
    """log B(m, n), with its derivatives by log m and log n."""
    log_mean, log_rest = -softplus(log_n - log_m), -softplus(log_m - log_n)
    log_total = np.maximum(log_m, log_n) - np.maximum(log_mean, log_rest)
    # One call serves all three arguments, since small inputs pay by the call.
    logs = np.empty((3, *np.shape(np.asarray(log_total))))
    logs[0], logs[1], logs[2] = log_m, log_n, log_total
    m = np.exp(log_m)
    m_part, n_part = m * log_mean, np.exp(log_n) * log_rest
    of_m, of_n, of_total = log_gamma_remainder(logs)
    jet = [m_part + n_part + (of_m + of_n - of_total)]
    if order >= 1:
        mean, rest = np.exp(log_mean), np.exp(log_rest)
        of_m, of_n, of_total = digamma_remainder(logs)
        jet += [m_part + (of_m - mean * of_total), n_part + (of_n - rest * of_total)]
    if order >= 2:
        of_m, of_n, of_total = trigamma_remainder(logs)
        shared = m * rest
        jet += [
            jet[1] + shared + (of_m - mean * mean * of_total),
            -shared - mean * rest * of_total,
            jet[2] + shared + (of_n - rest * rest * of_total),
        ]
    return jet


def gamma_differences(s: Array, step: Array) -> tuple[Array, Array, Array]:
    """f(s + step) − f(s) for f = log Γ, ψ and ψ₁: accurate however small the step. s ≥ 1."""
    shifted = s + np.arange(SHIFT)[:, None]
    reciprocal_drop = step / (shifted * (shifted + step))
    y = s + SHIFT
    growth = np.log1p(step / y)
    powers = -np.arange(1.0, 2 * len(BERNOULLI) + 2)[:, None]
    change = np.exp(powers * np.log(y)) * np.expm1(powers * growth)  # (y + step)^−j − y^−j
    log_gamma = (y - 0.5) * growth + step * (np.log(y + step) - 1)
    log_gamma += LOG_GAMMA_SERIES @ change[:-1:2] - np.log1p(step / shifted).sum(0)
    digamma = growth - change[0] / 2 - DIGAMMA_SERIES @ change[1::2] + reciprocal_drop.sum(0)
    trigamma = change[0] + change[1] / 2 + BERNOULLI @ change[2::2]
    trigamma -= (reciprocal_drop * (1 / shifted + 1 / (shifted + step))).sum(0)
    return log_gamma, digamma, trigamma

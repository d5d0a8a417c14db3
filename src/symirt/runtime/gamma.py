"""The log-beta function and its derivatives, with the terms that would cancel taken out first.

Each shifts an argument s up to y = s + 8 by the recurrence, then uses Stirling's series.
SciPy offers only the whole functions, and its trigamma is many times slower.
"""

from collections.abc import Callable, Sequence

import numpy as np

from .types import Array, Jet, Values

SHIFT = 8
BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)
LOG_GAMMA_SERIES = [b / (2 * k * (2 * k - 1)) for k, b in enumerate(BERNOULLI, 1)]
DIGAMMA_SERIES = [b / (2 * k) for k, b in enumerate(BERNOULLI, 1)]
CONSTANT = 0.5 * np.log(2 * np.pi) - SHIFT
# (s + k)(s + 7 − k) is s(s + 7) plus one of these, which halves the work of the recurrence.
PAIRS = (6.0, 10.0, 12.0)


def _polynomial(coefficients: Sequence[float], u: Values) -> Values:
    total = coefficients[-1] * u
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= u
    total += coefficients[0]
    return total


def _each(function: Callable[[Values], Values], *arguments: Values) -> Values:
    """Small arrays pay by the call, so they share one."""
    whole = arguments[-1]
    if isinstance(whole, np.ndarray) and whole.size <= 4096:
        together = np.empty((len(arguments), *whole.shape))
        for row, argument in zip(together, arguments, strict=True):
            row[...] = argument
        return function(together)
    return map(function, arguments)


def _stirling(s: Values) -> Values:
    """log Γ(y) − (y − ½)·log y + y − ½·log 2π."""
    inverse = 1 / (s + SHIFT)
    return inverse * _polynomial(LOG_GAMMA_SERIES, inverse * inverse)


def _rising(s: Values) -> Values:
    """(s + 1)(s + 2)…(s + 7)."""
    product = s + 7.0
    first = s * product
    for offset in PAIRS:
        product *= first + offset
    return product


def digamma_remainder(s: Values) -> Values:
    """log(s + 8) − ψ(s)."""
    last = s + 7.0
    first = s * last
    total = 1 / first
    for offset in PAIRS:
        total += 1 / (first + offset)
    total *= s + last
    inverse = 1 / (s + SHIFT)
    total += inverse * (0.5 + inverse * _polynomial(DIGAMMA_SERIES, inverse * inverse))
    return total


def trigamma_remainder(s: Values) -> Values:
    """s²·ψ₁(s) − s, which falls from 1 to ½. It is written in 1/s, to hold at s = ∞."""
    u = 1 / s
    first, square = 1 + 7 * u, u * u
    plain = 1 / first
    squares = plain * plain
    for offset in PAIRS:
        pair = 1 / (first + offset * square)
        plain += pair
        squares += pair * pair
    share = 1 / (1 + SHIFT * u)
    inverse = u * share
    series = share * (0.5 + inverse * _polynomial(BERNOULLI, inverse * inverse)) - SHIFT
    return (first + 1) ** 2 * squares - 2 * plain + share * series


def log_beta(log_m: Values, log_n: Values, order: int, value: bool = True) -> Jet:
    """log B(m, n), or 0 if its `value` is not wanted, and its derivatives by log m and log n."""
    m, n = np.exp(log_m), np.exp(log_n)
    total = m + n
    gain_m, gain_n = np.log1p(n / (m + SHIFT)), np.log1p(m / (n + SHIFT))
    jet: Jet = [0.0]
    if value:
        of_m, of_n, of_total = _each(_rising, m, n, total)
        powers = (SHIFT - 0.5) * (np.log(total + SHIFT) - gain_m - gain_n) - m * gain_m - n * gain_n
        recurrence = np.log(total * (of_total / of_m / of_n)) - log_m - log_n
        of_m, of_n, of_total = _each(_stirling, m, n, total)
        jet[0] = powers + recurrence + (of_m + of_n - of_total + CONSTANT)
    if order >= 1:
        of_m, of_n, of_total = _each(digamma_remainder, m, n, total)
        jet += [m * (of_total - of_m - gain_m), n * (of_total - of_n - gain_n)]
    if order >= 2:
        of_m, of_n, of_total = _each(trigamma_remainder, m, n, total)
        mean, rest = m / total, n / total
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

"""The log-beta function and its derivatives, with the terms that would cancel taken out first.

Each shifts an argument s up to y = s + 8 by the recurrence, then uses Stirling's series.
SciPy offers only the whole functions, and its trigamma is many times slower.
Arithmetic is in place where it can be, since large arrays pay for each temporary.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import gammaln

from .types import Array, Jet, Values

SHIFT = 8.0
BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510, 43867 / 798)
LOG_GAMMA_SERIES = [b / (2 * k * (2 * k - 1)) for k, b in enumerate(BERNOULLI, 1)]
DIGAMMA_SERIES = [b / (2 * k) for k, b in enumerate(BERNOULLI, 1)]
CONSTANT = 0.5 * np.log(2 * np.pi) - SHIFT
# (s + k)(s + 7 − k) is s(s + 7) plus one of these, which halves the work of the recurrence.
PAIRS = (6.0, 10.0, 12.0)
STACKED = 4096  # arrays up to this size pay by the call, so the three shapes share one
# Up to this m + n, log Γ(m) + log Γ(n) − log Γ(m + n) loses at most about 1e-12 by cancelling.
# Up to this many points it is also quicker than the series.
MODERATE_TOTAL, FEW_SHAPES = 500.0, 1024


def _economised(series: Sequence[float]) -> Callable[[Values], Values]:
    """A series in 1/y² as five terms, which Chebyshev's method makes as good as seven for y ≥ 8."""
    shorter = Polynomial(series).convert([0, SHIFT**-2], Chebyshev).truncate(5)
    highest, *middle, lowest = shorter.convert(kind=Polynomial).coef[::-1].tolist()

    def at(inverse: Values) -> Values:
        square = inverse * inverse
        total = highest * square
        for coefficient in middle:
            total += coefficient
            total *= square
        total += lowest
        total *= inverse
        return total

    return at


# Each is Σ coefficient/y^(2k − 1), as a function of 1/y.
_log_gamma_tail, _digamma_tail, _trigamma_tail = map(
    _economised, (LOG_GAMMA_SERIES, DIGAMMA_SERIES, BERNOULLI)
)


def _stirling(s: Values) -> Values:
    """log Γ(y) − (y − ½)·log y + y − ½·log 2π."""
    return _log_gamma_tail(1.0 / (s + SHIFT))


def _rising(s: Values) -> Values:
    """(s + 1)(s + 2)…(s + 7)."""
    product = s + 7.0
    first = s * product
    for offset in PAIRS:
        product *= first + offset
    return product


def _reciprocals(s: Values) -> Values:
    """1/s + 1/(s + 1) + … + 1/(s + 7)."""
    first = s + 7.0
    first *= s
    total = 2.0 / first
    for offset in PAIRS:
        total += 2.0 / (first + offset)
    total *= s + 3.5
    return total


def digamma_remainder(s: Values) -> Values:
    """log(s + 8) − ψ(s)."""
    inverse = 1.0 / (s + SHIFT)
    total = _digamma_tail(inverse)
    total += 0.5
    total *= inverse
    del inverse
    total += _reciprocals(s)
    return total


def trigamma_remainder(s: Values) -> Values:
    """s²·ψ₁(s) − s, which falls from 1 to ½. It is written in 1/s, to hold at s = ∞."""
    u = 1.0 / s
    first, square = 1.0 + 7.0 * u, u * u
    plain = 1.0 / first
    squares = plain * plain
    for offset in PAIRS:
        pair = 1.0 / (first + offset * square)
        plain += pair
        pair *= pair
        squares += pair
    first += 1.0
    squares *= first * first
    squares -= 2.0 * plain
    share = 1.0 / (1.0 + SHIFT * u)
    return squares + share * (share * (0.5 + _trigamma_tail(u * share)) - SHIFT)


def _together(m: Values, n: Values, total: Values) -> Values:
    """The three arguments of Γ, in the form that `_each` is quickest on."""
    if isinstance(total, np.ndarray) and total.size <= STACKED:
        together = np.empty((3, *total.shape))
        together[0], together[1], together[2] = m, n, total
        return together
    if isinstance(total, float) and m and n:  # Python's own floats refuse to divide by zero.
        return float(m), float(n), float(total)
    return m, n, total


def _each(function: Callable[[Values], Values], shapes: Values) -> Values:
    if isinstance(shapes, tuple):
        return map(function, shapes)
    values = function(shapes)
    return values[0], values[1], values[2]


def moderate_log_beta(m: Values, n: Values) -> Values | None:
    """log B(m, n) by its definition, where that is accurate and quick. Otherwise None."""
    total = m + n
    if not 0 < getattr(total, "size", 0) <= FEW_SHAPES:  # a wide number has no size
        return None
    largest = total.item(total.argmax()) if total.ndim else total
    return gammaln(m) + gammaln(n) - gammaln(total) if largest <= MODERATE_TOTAL else None


def log_beta(log_m: Values, log_n: Values, order: int, value: bool = True) -> Jet:
    """log B(m, n), or 0 if its `value` is not wanted, and its derivatives by log m and log n."""
    m, n = np.exp(log_m), np.exp(log_n)
    total = m + n
    shapes = _together(m, n, total)
    gain_m, gain_n = np.log1p(n / (m + SHIFT)), np.log1p(m / (n + SHIFT))
    jet: Jet = [0.0]
    if value:
        of_m, of_n, of_total = _each(_rising, shapes)
        powers = (SHIFT - 0.5) * (np.log(total + SHIFT) - gain_m - gain_n) - m * gain_m - n * gain_n
        recurrence = np.log(total * (of_total / of_m / of_n)) - log_m - log_n
        of_m, of_n, of_total = _each(_stirling, shapes)
        jet[0] = powers + recurrence + (of_m + of_n - of_total + CONSTANT)
    if order >= 1:
        of_m, of_n, of_total = _each(digamma_remainder, shapes)
        jet += [m * (of_total - of_m - gain_m), n * (of_total - of_n - gain_n)]
    if order >= 2:
        of_m, of_n, of_total = _each(trigamma_remainder, shapes)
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

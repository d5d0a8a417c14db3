"""Elementary functions that keep their relative accuracy where the plain formula cancels."""

import math

import numpy as np
from scipy.special import erfcx, expit, log_ndtr, ndtr

from .types import Values
from .wide import Wide, where

# Up to this size one call of SciPy's function is quicker than several of NumPy's vectorised ones.
SMALL = 256
NEGLIGIBLE = -40.0  # e to this power changes no digit of 1
EXPREL_TERMS = 18  # of its series within ±1, where the next is below 1e-17
# Below this, u + φ(u)/Φ(u) would lose over two digits, and so many terms of a fraction lose none.
MILLS_FRACTION_BELOW, MILLS_TERMS = -10.0, 16


def logistic(u: Values) -> Values:
    """1 / (1 + e^−u)."""
    if getattr(u, "size", math.inf) <= SMALL:  # a wide number has no size
        return expit(u)
    return 1.0 / (1.0 + np.exp(-u))


def logistic_slope(u: Values) -> Values:
    """logistic(u)·logistic(−u)."""
    return 0.5 / (1.0 + np.cosh(u))


def logistic_entropy(u: Values) -> Values:
    """softplus(u) − u·logistic(u)."""
    size = abs(u)
    small = np.exp(-size)
    return np.log1p(small) + size * small / (1.0 + small)


def _has_not_overflowed(value: Values) -> bool:
    """False for wide numbers too, whose results are more exact by the longer formulas."""
    if type(value) is np.ndarray:
        return value.size > 0 and value.item(value.argmax()) < math.inf
    return isinstance(value, float) and value < math.inf


def softplus(u: Values) -> Values:
    """log(1 + e^u). The plain formula is accurate, and quicker, unless it overflows."""
    if _has_not_overflowed(value := np.log1p(np.exp(u))):
        return value
    return np.maximum(u, 0.0) + np.log1p(np.exp(-abs(u)))


def log_two_cosh(u: Values) -> Values:
    """log(e^u + e^−u), likewise."""
    half = np.cosh(u)
    if _has_not_overflowed(value := np.log(half + half)):
        return value
    size = abs(u)
    return size + np.log1p(np.exp(-2.0 * size))


def odds(log_p: Values) -> Values:
    """p / (1 − p)."""
    return np.reciprocal(np.expm1(abs(log_p)))


def log1mexp(log_p: Values) -> Values:
    """log(1 − p)."""
    return -np.log1p(odds(log_p))


def log_add_exp(a: Values, b: Values) -> Values:
    """log(e^a + e^b)."""
    return np.maximum(a, b) + np.log1p(np.exp(-abs(a - b)))


def asinh(u: Values) -> Values:
    """log(u + √(u² + 1))."""
    size = abs(u)
    value = np.log1p(size + size * (size / (1.0 + np.sqrt(1.0 + size * size))))
    return where(u < 0, -value, value)


def log_softplus(u: Values) -> Values:
    """log log(1 + e^u)."""
    return where(u < NEGLIGIBLE, u, np.log(softplus(u)))


def log_softplus_slope(u: Values) -> Values:
    """logistic(u) / softplus(u)."""
    return where(u < NEGLIGIBLE, 1.0, logistic(u) / softplus(u))


def log_gumbel_cdf(u: Values) -> Values:
    """log(1 − exp(−e^u))."""
    return where(u < NEGLIGIBLE, u, log1mexp(-np.exp(u)))


def log_gumbel_slope(u: Values) -> Values:
    """e^u / (exp(e^u) − 1)."""
    growth = np.exp(u)
    return where(u < NEGLIGIBLE, 1.0, np.exp(u - growth) / -np.expm1(-growth))


def _exprel(u: Values, order: int) -> Values:
    """Eₙ(u) = ∫₀¹ tⁿ·e^(ut) dt: near 0 Σ uᵏ/(k!·(k + n + 1)), and elsewhere (eᵘ − n·Eₙ₋₁)/u."""
    series, recurrence = 0.0, np.expm1(u) / u
    for k in reversed(range(EXPREL_TERMS)):
        series = series * u + 1 / (math.factorial(k) * (k + order + 1))
    for n in range(1, order + 1):
        recurrence = (np.exp(u) - n * recurrence) / u
    return where(abs(u) < 1, series, recurrence)


def exprel(u: Values) -> Values:
    """(e^u − 1) / u, which is 1 at 0."""
    return _exprel(u, 0)


def exprel_slope(u: Values) -> Values:
    """Its first derivative."""
    return _exprel(u, 1)


def exprel_bend(u: Values) -> Values:
    """Its second derivative."""
    return _exprel(u, 2)


def _normal_tail(u: Values) -> tuple[Values, Values]:
    """Φ(−|u|)·e^(u²/2), and u²/2. Wide numbers take a tail in these two parts, which fit floats."""
    return 0.5 * erfcx(abs(u) * math.sqrt(0.5)), 0.5 * u * u


def log_normal_cdf(u: Values) -> Values:
    """log Φ(u)."""
    if not isinstance(u, Wide):
        return log_ndtr(u)
    scaled, fall = _normal_tail(u)
    return where(u < 0, np.log(scaled) - fall, np.log1p(-scaled * np.exp(-fall)))


def normal_cdf(u: Values) -> Values:
    """Φ(u)."""
    return np.exp(log_normal_cdf(u)) if isinstance(u, Wide) else ndtr(u)


def inverse_mills(u: Values) -> Values:
    """φ(u) / Φ(u)."""
    if not isinstance(u, Wide):
        return math.sqrt(2 / math.pi) / erfcx(u * -math.sqrt(0.5))
    scaled, fall = _normal_tail(u)
    height = np.exp(-fall)
    return where(u < 0, 1.0 / scaled, height / (1.0 - scaled * height)) / math.sqrt(2 * math.pi)


def mills_excess(u: Values) -> Values:
    """u + φ(u)/Φ(u). Far left it is Laplace's continued fraction 1/(t + 2/(t + 3/…)), t = −u."""
    direct, is_far = u + inverse_mills(u), u < MILLS_FRACTION_BELOW
    if not np.count_nonzero(is_far):
        return direct
    fraction = 0.0
    for k in range(MILLS_TERMS, 0, -1):
        fraction = k / (fraction - u)
    return where(is_far, fraction, direct)

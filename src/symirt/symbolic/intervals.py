"""Interval arithmetic: bounds that are certain to hold an expression's value at a point."""

from collections.abc import Callable, Mapping
from functools import reduce
from math import factorial, prod
from typing import Any

import sympy as sp
from mpmath.ctx_iv import MPIntervalContext

from .symbols import Expr, normal_cdf

type Interval = Any
"""An mpmath interval, with the ends `a` and `b`. mpmath ships no types."""

iv = MPIntervalContext()
iv.prec = 400  # bits, or 120 digits
LARGEST_EXPONENT = 10**12  # the exponential of much more would not fit in memory
SERIES_FROM, SERIES_TERMS = 30, 10  # these hold a polygamma to about 25 digits
NORMAL_SERIES_TO = 12  # there the series for Φ still leaves 80 digits of a tail
# mpmath's functions can round the last bit the wrong way, as its gamma does at 1/7.
SLACK = iv.mpf([-1, 1]) * iv.mpf(2) ** (16 - iv.prec)
CONSTANTS = {sp.pi: iv.pi, sp.E: iv.e, sp.EulerGamma: iv.euler}


class _NoBounds(Exception):
    """The value may not be a real number, or its function has no rule here."""


def enclosure(expression: Expr, point: Mapping[Expr, Expr]) -> Interval | None:
    """Bounds on the value, or None unless it is certainly real. `point` gives rationals."""
    known: dict[Expr, Interval] = {}

    def bounds(part: Expr) -> Interval:
        part = point.get(part, part)
        if part not in known:
            known[part] = _bounds(part, bounds)
        return known[part]

    try:
        return bounds(expression)
    except _NoBounds:
        return None


def _bounds(part: Expr, bounds: Callable[[Expr], Interval]) -> Interval:
    if part.is_Rational:
        return iv.mpf(part.p) / part.q
    if part in CONSTANTS:
        return +CONSTANTS[part]
    if part.is_Pow and part.exp.is_Integer:
        base = bounds(part.base)
        if part.exp < 0 and 0 in base:
            raise _NoBounds
        return base ** int(part.exp)
    if isinstance(part, sp.polygamma) and part.args[0].is_Integer and part.args[0] >= 0:
        return _polygamma(int(part.args[0]), _above_zero(bounds(part.args[1])))
    if isinstance(part, sp.Piecewise):
        return bounds(next((v for v, test in part.args if _holds(test, bounds)), sp.nan))
    if part.func not in RULES:
        raise _NoBounds
    return RULES[part.func](*map(bounds, part.args))


def _holds(condition: Expr, bounds: Callable[[Expr], Interval]) -> bool:
    if condition is sp.true:
        return True
    if isinstance(condition, sp.And | sp.Or):
        combine = all if isinstance(condition, sp.And) else any
        return combine(_holds(each, bounds) for each in condition.args)
    if not condition.is_Relational:
        raise _NoBounds
    gap = bounds(condition.lhs) - bounds(condition.rhs)
    if 0 in gap and gap.delta != 0:
        raise _NoBounds
    return bool(condition.func(int(gap.a > 0) - int(gap.b < 0), 0))


def _above_zero(x: Interval) -> Interval:
    if not x.a > 0:
        raise _NoBounds
    return x


def _exp(x: Interval) -> Interval:
    if abs(x).b > LARGEST_EXPONENT:
        raise _NoBounds
    return iv.exp(x) * (1 + SLACK)


def _log(x: Interval) -> Interval:
    return iv.log(_above_zero(x)) * (1 + SLACK)


def _power(base: Interval, exponent: Interval) -> Interval:
    if base.a == base.b == 0 and exponent.a > 0:
        return base
    return _exp(exponent * _log(base))


def _log_gamma(x: Interval) -> Interval:
    return iv.loggamma(_above_zero(x)) * (1 + SLACK) + SLACK


def _polygamma(order: int, x: Interval) -> Interval:
    """ψₙ(x), by ψₙ(x) = ψₙ(x + 1) − (−1)ⁿ·n!/xⁿ⁺¹ and then Stirling's series.

    For x > 0 that series errs by less than the first term left out (DLMF 5.11(ii) and 5.15).
    """
    n, y = order, x + SERIES_FROM
    lead = factorial(n - 1) / y**n if n else -_log(y)
    steps = sum(factorial(n) / (x + k) ** (n + 1) for k in range(SERIES_FROM))
    *terms, left_out = (
        iv.mpf(weight.p) / weight.q / y ** (2 * k + n)
        for k in range(1, SERIES_TERMS + 2)
        for weight in [sp.bernoulli(2 * k) * factorial(2 * k + n - 1) / factorial(2 * k)]
    )
    series = lead + factorial(n) / (2 * y ** (n + 1)) + sum(terms) + left_out * iv.mpf([-1, 1])
    return (-1) ** (n + 1) * (series + steps)


def _normal_cdf(x: Interval) -> Interval:
    """Φ(x) = ½ + φ(x)·Σ x^(2k+1)/(2k + 1)!! (DLMF 7.6.2). Once each term is under half of the one
    before, the rest is smaller than the last. Far out, φ(x)·x/(1 + x²) < Φ(−x) < φ(x)/x.
    """
    density, size = _exp(-(x**2) / 2) / iv.sqrt(2 * iv.pi), abs(x)
    if size.b > NORMAL_SERIES_TO:
        tail = density / (_above_zero(size) + iv.mpf([0, 1]) / size)
        return tail if x.b < 0 else 1 - tail
    total, term, k = x, x, 1
    while k < 2 * NORMAL_SERIES_TO**2 or abs(term).b > SLACK.b:
        k += 2
        term *= x**2 / k
        total += term
    return 0.5 + density * (total + term * iv.mpf([-1, 1]))


RULES: dict[type, Callable[..., Interval]] = {
    sp.Add: lambda *terms: sum(terms),
    sp.Mul: lambda *factors: prod(factors),
    sp.Pow: _power,
    sp.exp: _exp,
    sp.log: _log,
    sp.Abs: abs,
    sp.Max: lambda *values: reduce(lambda x, y: (x + y + abs(x - y)) / 2, values),
    sp.Min: lambda *values: reduce(lambda x, y: (x + y - abs(x - y)) / 2, values),
    sp.sign: lambda x: x / _above_zero(abs(x)),
    sp.sin: iv.sin,
    sp.cos: iv.cos,
    sp.atan: lambda x: iv.atan2(x, iv.mpf(1)) * (1 + SLACK),
    normal_cdf: _normal_cdf,
    sp.loggamma: _log_gamma,
    sp.gamma: lambda x: _exp(_log_gamma(x)),
    sp.factorial: lambda x: _exp(_log_gamma(x + 1)),
    sp.beta: lambda m, n: _exp(_log_gamma(m) + _log_gamma(n) - _log_gamma(m + n)),
}

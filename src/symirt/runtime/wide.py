"""Floating point with float64's precision and an exponent of up to 10^300.

A formula whose value fits a float64 can still overflow on the way, as e^800 / e^799 does.
Generated code runs again on these numbers wherever its first result is not finite.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from .types import Array, Values

LOG_TWO = np.log(2.0)
FARTHEST = 1e300  # exponents are whole floats; zero gets the lowest, so that sums ignore it
EXACT = 1e15  # larger exponents are rounded: such a number is only known to be huge, or is 0
CANCELLED = 1e-12  # a sum of two such exponents that is this share of them is rounding error
SAFE = 1000  # binary exponents within this fit a float64 with all their digits


class Wide(np.lib.mixins.NDArrayOperatorsMixin):
    """An array of mantissa · 2^exponent."""

    def __init__(self, value: Values, exponent: Values = 0.0) -> None:
        self.mantissa, shift = np.frexp(np.asarray(value, dtype=float))
        self.exponent = np.where(self.mantissa == 0, -2 * FARTHEST, shift + exponent)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return np.asarray(_scale(self.mantissa, self.exponent))

    def __getitem__(self, index: Any) -> Wide:
        return Wide(self.mantissa[index], self.exponent[index])

    def __setitem__(self, index: Any, value: Values) -> None:
        value = _lift(value)
        self.mantissa[index], self.exponent[index] = value.mantissa, value.exponent

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if ufunc in _COMPARISONS:
            return ufunc(_add(_lift(inputs[0]), -_lift(inputs[1])).mantissa, 0)
        if ufunc in _RULES:
            return _RULES[ufunc](*map(_lift, inputs))
        return Wide(ufunc(*map(np.asarray, inputs)))


def retried(formula: Callable[..., Any]) -> Callable[..., Any]:
    """A formula for the engine, run again on wide numbers if any of its results is NaN or ±∞."""

    def each(change: Callable[[Values], Values], result: Any) -> Any:
        if isinstance(result, dict):
            return {key: change(entry) for key, entry in result.items()}
        return (
            [each(change, entry) for entry in result]
            if isinstance(result, list)
            else change(result)
        )

    @functools.wraps(formula)
    def function(*arguments: Values) -> Any:
        result, sums = formula(*arguments), list[Values]()
        each(lambda entry: sums.append(np.sum(entry)), result)
        return (
            result if np.isfinite(sums).all() else each(np.asarray, formula(*map(Wide, arguments)))
        )

    return function


def _lift(value: Values) -> Wide:
    return value if isinstance(value, Wide) else Wide(value)


def _scale(mantissa: Array, exponent: Array) -> Array:
    return np.ldexp(mantissa, np.clip(np.nan_to_num(exponent), -3 * SAFE, 3 * SAFE).astype(np.intc))


def _choose(condition: Values, a: Wide, b: Wide) -> Wide:
    return Wide(
        np.where(condition, a.mantissa, b.mantissa), np.where(condition, a.exponent, b.exponent)
    )


def where(condition: Values, a: Values, b: Values) -> Values:
    """`np.where`, which keeps wide numbers wide."""
    if isinstance(a, Wide) or isinstance(b, Wide):
        return _choose(condition, _lift(a), _lift(b))
    return np.asarray(np.where(condition, a, b))[()]


def _add(a: Wide, b: Wide) -> Wide:
    top = np.maximum(a.exponent, b.exponent)
    return Wide(_scale(a.mantissa, a.exponent - top) + _scale(b.mantissa, b.exponent - top), top)


def _multiply(a: Wide, mantissa: Array, exponent: Array) -> Wide:
    """NaN where two rounded exponents cancel, since their difference is not known."""
    total = a.exponent + exponent
    is_lost = (abs(a.exponent) > EXACT) & (abs(total) < abs(a.exponent) * CANCELLED)
    return Wide(np.where(is_lost & (mantissa != 0), np.nan, mantissa), total)


def _exp(a: Wide) -> Wide:
    value = np.asarray(a)
    is_far = (abs(value) >= SAFE * LOG_TWO) & (value > -EXACT) & (value < FARTHEST)
    twos = np.where(is_far, np.rint(value / LOG_TWO), 0)
    return Wide(np.exp(np.where(is_far, np.clip(value - twos * LOG_TWO, -1, 1), value)), twos)


def _log(a: Wide) -> Wide:
    far = np.log(a.mantissa) + a.exponent * LOG_TWO
    return Wide(np.where(abs(a.exponent) < SAFE, np.log(np.asarray(a)), far))


def _power(a: Wide, b: Wide) -> Wide:
    power = np.asarray(b)
    whole = (power == np.rint(power)) & (abs(power) < SAFE)
    return _choose(whole, Wide(a.mantissa**power, a.exponent * power), _exp(b * _log(a)))


def _log1p(a: Wide) -> Wide:
    ordinary = _choose(a.exponent > SAFE, _log(a), Wide(np.log1p(np.asarray(a))))
    return _choose(a.exponent < -SAFE, a, ordinary)


def _expm1(a: Wide) -> Wide:
    ordinary = _choose(np.asarray(a) > SAFE * LOG_TWO, _exp(a), Wide(np.expm1(np.asarray(a))))
    return _choose(a.exponent < -SAFE, a, ordinary)


_COMPARISONS = {np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal}
_RULES: dict[np.ufunc, Callable[..., Wide]] = {
    np.add: _add,
    np.subtract: lambda a, b: _add(a, -b),
    np.negative: lambda a: Wide(-a.mantissa, a.exponent),
    np.absolute: lambda a: Wide(abs(a.mantissa), a.exponent),
    np.multiply: lambda a, b: _multiply(a, a.mantissa * b.mantissa, b.exponent),
    np.divide: lambda a, b: _multiply(a, a.mantissa / b.mantissa, -b.exponent),
    np.reciprocal: lambda a: 1.0 / a,
    np.maximum: lambda a, b: _choose(a < b, b, a),
    np.minimum: lambda a, b: _choose(a > b, b, a),
    np.power: _power,
    np.cosh: lambda a: (_exp(a) + _exp(-a)) * 0.5,
    np.sqrt: lambda a: _power(a, Wide(0.5)),
    np.exp: _exp,
    np.expm1: _expm1,
    np.log: _log,
    np.log1p: _log1p,
}

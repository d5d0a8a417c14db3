"""Where each kind of argument is valid. Every test fails for NaN."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from .types import Values

Domain: TypeAlias = Callable[[Values], Values]


def real(value: Values) -> Values:
    return value == value


def positive(value: Values) -> Values:
    return value > 0


def nonnegative(value: Values) -> Values:
    return value >= 0


def proportion(value: Values) -> Values:
    return (value >= 0) & (value < 1)


def unit(value: Values) -> Values:
    return (value >= 0) & (value <= 1)


def censor(value: Values) -> Values:
    return (value >= 0) & (value < 0.5)


def binary(value: Values) -> Values:
    return (value == 0) | (value == 1)


def category(value: Values) -> Values:
    return (value >= 0) & (value == np.floor(value))


def intercepts(value: Values) -> Values:
    """Categories are on the first axis. −∞ marks an unused one."""
    return np.isfinite(value.max(axis=0))

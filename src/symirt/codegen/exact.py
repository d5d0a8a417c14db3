"""Expressions and their derivatives in mpmath, at a precision that makes them exact to a float."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import mpmath as mp
import numpy as np
import sympy as sp
from numpy.typing import NDArray

from symirt.symbolic.primitives import asinh, defined, expm1, log1p, log_add_exp, log_normal_cdf
from symirt.symbolic.symbols import Expr

type Exact = Any
"""An mpmath number. mpmath ships no types."""
type Exacts = NDArray[np.object_]

# A forward difference errs by about STEP, and a second one also by 10^−DIGITS / STEP².
DIGITS = 90
STEP = mp.mpf(2) ** -80
TRIAL_CATEGORIES = 4  # where a model takes any number
# mpmath would not finish exp(exp(exp(40))). An exponent is cut off here, beyond the largest float.
LARGEST_EXPONENT = mp.mpf(10) ** 400
FAR_TAIL = -1e50  # below it, 1/u² is beyond DIGITS


def _cut_off(u: Exact) -> Exact:
    return u if abs(u) < LARGEST_EXPONENT else mp.sign(u) * LARGEST_EXPONENT


def exp(u: Exact) -> Exact:
    return mp.exp(_cut_off(u))


def log_ncdf(u: Exact) -> Exact:
    """log Φ(u). Far out, where mpmath's `ncdf` overflows, Φ(u) is φ(u)/|u| to every digit."""
    if u > 0:
        return mp.log1p(-exp(log_ncdf(-u)))
    return mp.log(mp.ncdf(u)) if u > FAR_TAIL else -(u**2) / 2 - mp.log(-u * mp.sqrt(2 * mp.pi))


def _log_add_exp(a: Exact, b: Exact) -> Exact:
    return max(a, b) + mp.log1p(exp(-abs(a - b)))


# The primitives whose definitions would cancel at any precision.
IN_MPMATH = {
    log1p: mp.log1p,
    expm1: lambda u: mp.expm1(_cut_off(u)),
    asinh: mp.asinh,
    log_add_exp: _log_add_exp,
    log_normal_cdf: log_ncdf,
}


def exact_function(
    variables: Sequence[Expr], results: Sequence[Expr], steps: dict[Expr, Expr] | None = None
) -> Callable[[Sequence[Exact] | Exacts], list[Exact]]:
    """The results as a function of a list of the variables. They may use the named `steps`."""
    steps = steps or {}
    safe = {symbol: sp.Symbol(f"v{k}") for k, symbol in enumerate([*variables, *steps])}

    def plain(expression: Expr) -> Expr:
        return defined(expression, keep=tuple(IN_MPMATH)).xreplace(safe)

    lines = [(safe[name], plain(value)) for name, value in steps.items()]
    names = {primitive.__name__: twin for primitive, twin in IN_MPMATH.items()}
    names |= {"exp": exp, "normal_cdf": lambda u: exp(log_ncdf(u)), "when_zero": operator.not_}
    function: Callable[[Sequence[Exact] | Exacts], list[Exact]] = sp.lambdify(
        [[safe[variable] for variable in variables]],
        [plain(result) for result in results],
        [names, "mpmath"],
        cse=lambda expressions: (lines, expressions),
        docstring_limit=0,
    )
    return function


def slopes(function: Callable[[Exacts], Sequence[Exact]], point: Exacts) -> Exacts:
    """Result × variable: first derivatives, by forward differences."""
    value = np.array(function(point))
    return np.transpose([(function(point + move) - value) / STEP for move in _moves(point)])


def jet(
    function: Callable[[Exacts], Sequence[Exact]], point: Exacts
) -> tuple[Exacts, Exacts, Exacts]:
    """The results; result × variable; and result × variable × variable. By forward differences."""
    moves, value = _moves(point), np.array(function(point))
    changes = [function(point + move) - value for move in moves]
    second = np.empty((len(value), len(point), len(point)), object)
    for row, column in zip(*np.tril_indices(len(point)), strict=True):
        both = function(point + moves[row] + moves[column]) - value
        second[:, row, column] = second[:, column, row] = both - changes[row] - changes[column]
    return value, np.transpose(changes) / STEP, second / STEP**2


def _moves(point: Exacts) -> Exacts:
    return np.eye(len(point), dtype=object) * STEP

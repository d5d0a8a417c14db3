"""Roots and quotients that cancel, rewritten in primitives wherever they stand in a formula."""

import itertools
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import sympy as sp

from symirt.symbolic import Equal
from symirt.symbolic import primitives as stable
from symirt.symbolic.prover import is_zero
from symirt.symbolic.symbols import Expr, logistic

SMOOTH = (stable.asinh, stable.exprel)


class Smoothed(NamedTuple):
    expression: Expr
    steps: list[Equal]
    """Each part beside what took its place. They are small, and so easy to prove."""


@lru_cache(maxsize=256)
def smoothed(expression: Expr) -> Smoothed:
    steps = []

    def step(rewrite: Callable[[Expr], Expr], part: Expr) -> Expr:
        if (new := rewrite(part)) != part:
            steps.append(Equal(stable.defined(part), stable.defined(new)))
        return new

    for rewrite in (_as_exprel, _as_asinh):
        expression = expression.replace(lambda e: e.is_Add or e.is_Mul, partial(step, rewrite))
    return Smoothed(expression, steps)


def generalised(*expressions: Expr) -> list[Expr]:
    """With a symbol for each smooth call. What holds for any value of it holds for the call."""
    symbols: dict[Expr, Expr] = {}

    def symbol_for(call: Expr) -> Expr:
        signs = (1, -1) if isinstance(call, stable.asinh) else (1,)  # it is odd
        for (known, symbol), sign in itertools.product(symbols.items(), signs):
            if known.func == call.func and is_zero(known.args[0] - sign * call.args[0]):
                return sign * symbol
        symbols[call] = sp.Dummy(type(call).__name__, real=True, positive=call.is_positive)
        return symbols[call]

    return [e.replace(lambda part: isinstance(part, SMOOTH), symbol_for) for e in expressions]


def _as_exprel(product: Expr) -> Expr:
    """(e^(g·w) − 1)/g is w·exprel(g·w), which holds at g = 0 too."""
    for factor in product.args if product.is_Mul else ():
        for sign in (1, -1):
            if isinstance(growth := sign * factor + 1, sp.exp):
                u, rest = growth.args[0], product / factor
                if sp.denom(sp.factor_terms(u) * rest) != sp.denom(rest) and not rest.is_number:
                    return sign * sp.factor_terms(u) * rest * stable.exprel(u)
    return product


def _as_asinh(part: Expr) -> Expr:
    """With r = √(u² + c) and a = asinh(u/√c): u + r is √c·eᵃ, and u/r is 2·logistic(2a) − 1."""
    for root in (p for p in part.args if p.is_Pow and abs(p.exp) == sp.S.Half):
        c, square = root.base.as_coeff_Add()
        powers = square.as_powers_dict().items()
        if not (c.is_positive and all(base.is_number or k.is_even for base, k in powers)):
            continue
        size = sp.Mul(*(base ** (k / 2) for base, k in powers))
        for u in () if size.is_positive and size.has(sp.exp) else (size, -size):
            a = stable.asinh(u / sp.sqrt(c))
            if part.is_Add and root.exp > 0:
                rest, smooth = sp.expand(part - root - u), sp.sqrt(c) * sp.exp(a)
            elif part.is_Mul and root.exp < 0:
                rest = sp.factor_terms(part / root) / sp.factor_terms(u)
                smooth = 2 * logistic(2 * a) - 1
            else:
                break
            if not rest.free_symbols & u.free_symbols:
                return part.func(rest, smooth)
    return part

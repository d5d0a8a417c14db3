"""Gathering the terms of a logarithm, so that what would cancel in numbers cancels in algebra."""

import sympy as sp

from symirt.symbolic.primitives import (
    log_add_exp,
    log_two_cosh,
    logistic,
    logistic_entropy,
    softplus,
)
from symirt.symbolic.symbols import Expr

z = sp.Dummy("z", real=True)


def tidy(value: Expr) -> Expr:
    """Gather like terms, with each log of a sum in the form that leaves least to cancel."""
    best = _gathered(value)
    for total in sorted(_outermost(best), key=sp.default_sort_key):
        best = min((_gathered(best.xreplace({total: form})) for form in _forms(total)), key=_terms)
    return best


def _outermost(value: Expr) -> set[Expr]:
    """The calls that only arithmetic is done on."""
    return {value} if value.is_Function else set().union(*map(_outermost, value.args))


def _forms(call: Expr) -> list[Expr]:
    if isinstance(call, softplus):
        [u] = call.args
        return [call, u + softplus(-u), u / 2 + log_two_cosh(u / 2)]
    if isinstance(call, log_add_exp):
        a, b = call.args
        return [call, a + softplus(tidy(b - a)), b + softplus(tidy(a - b))]
    return [call]


def _terms(value: Expr) -> tuple[int, int]:
    """How many it has, and how many it would have if multiplied out."""
    held = value.xreplace({call: sp.Dummy() for call in _outermost(value)})
    return len(sp.Add.make_args(value)), len(sp.Add.make_args(sp.expand_mul(held)))


def _gathered(value: Expr) -> Expr:
    held = {f: sp.Dummy() for f in sorted(_outermost(value), key=sp.default_sort_key)}
    variables = [*held.values(), z]
    parts = sp.collect(sp.expand_mul(value.xreplace(held)), variables, evaluate=False)
    total = sp.Add(*(_compact(weight) * variable for variable, weight in parts.items()))
    return total.xreplace({dummy: f for f, dummy in held.items()})


def _compact(weight: Expr) -> Expr:
    return min((weight, sp.factor(weight)), key=sp.count_ops)


def without_cancelling(slope: Expr) -> Expr:
    """Take softplus(u) − u·logistic(u) as one: the derivative of softplus(βz)/β by β holds it."""
    for plus in sorted(slope.atoms(softplus), key=sp.default_sort_key):
        u = plus.args[0]
        joined = sp.expand_mul(slope.xreplace({plus: logistic_entropy(u) + u * logistic(u)}))
        if not joined.has(logistic(u)):
            slope = joined
    return slope

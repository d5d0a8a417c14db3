"""Symbols with domains. A parameter's domain is an assumption of every proof about it."""

from typing import Any, Literal

import sympy as sp

from symirt.errors import DerivationError

Expr = Any
"""A SymPy expression. SymPy ships no types."""

theta = sp.Symbol("theta", real=True)
eta = sp.Symbol("eta", real=True)
category = sp.Symbol("x", integer=True, nonnegative=True)
previous = sp.Symbol("previous", integer=True, nonnegative=True)
highest = sp.Symbol("highest", integer=True, positive=True)
RESPONSE = (category, previous, highest)


class Proportion(sp.Symbol):
    """A symbol in [0, 1). SymPy's assumptions have no upper bounds, so the prover adds this one."""


def real(names: str) -> Expr:
    """One symbol, or a tuple of them for names separated by spaces."""
    return sp.symbols(names, real=True)


def positive(names: str) -> Expr:
    return sp.symbols(names, positive=True)


def nonnegative(names: str) -> Expr:
    return sp.symbols(names, nonnegative=True)


def proportion(names: str) -> Expr:
    """At least 0 and below 1."""
    return sp.symbols(names, cls=Proportion, nonnegative=True)


def domain(symbol: Expr) -> Literal["real", "positive", "nonnegative", "proportion"]:
    if isinstance(symbol, Proportion):
        return "proportion"
    return "positive" if symbol.is_positive else "nonnegative" if symbol.is_nonnegative else "real"


def exact(value: Any) -> Expr:
    """0.5 becomes ½, since no proof may rest on rounded numbers."""
    try:
        expression = sp.sympify(value, strict=True)
    except sp.SympifyError:
        expression = None
    if not isinstance(expression, sp.Expr):
        raise DerivationError(f"{value!r} is not a number or an expression in symbols")
    floats = expression.atoms(sp.Float)
    return expression.xreplace({f: sp.nsimplify(f, rational=True) for f in floats})


def off_the_edges(expression: Expr) -> Expr:
    """The expression with 0 taken out of the domain of each of its continuous symbols."""
    edged = (s for s in expression.free_symbols if s.is_nonnegative and not s.is_integer)
    return expression.xreplace({s: type(s)(s.name, positive=True) for s in edged})


def logistic(u: Expr) -> Expr:
    return sp.exp(u) / (1 + sp.exp(u))


def logit(p: Expr) -> Expr:
    """log(p / (1 − p)), with the exponentials in p undone."""
    p = sp.sympify(p)
    held = {e: sp.Dummy(positive=True) for e in sorted(p.atoms(sp.exp), key=sp.default_sort_key)}
    odds = sp.factor((p / (1 - p)).xreplace(held))
    restored = odds.xreplace({dummy: e for e, dummy in held.items()})
    return sp.expand_log(sp.log(restored))

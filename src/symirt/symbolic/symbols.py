"""Symbols with domains. A parameter's domain is an assumption of every proof about it."""

from typing import Any, Literal

import sympy as sp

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


def logistic(u: Expr) -> Expr:
    return sp.exp(u) / (1 + sp.exp(u))


def logit(p: Expr) -> Expr:
    """log(p / (1 − p)), with the exponentials in p undone."""
    p = sp.sympify(p)
    held = {e: sp.Dummy(positive=True) for e in sorted(p.atoms(sp.exp), key=sp.default_sort_key)}
    odds = sp.factor((p / (1 - p)).xreplace(held))
    restored = odds.xreplace({dummy: e for e, dummy in held.items()})
    return sp.expand_log(sp.log(restored))

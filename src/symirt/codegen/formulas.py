"""Expressions as people write them, for docstrings and for the page of derivations."""

import sympy as sp

from symirt.symbolic.symbols import Expr


def formula(expression: Expr) -> str:
    """An expression as a person would type it."""
    plain = expression.xreplace({d: sp.Symbol(d.name) for d in expression.atoms(sp.Dummy)})
    return str(sp.sstr(as_written(plain)))


def as_written(expression: Expr) -> Expr:
    """Exponentials joined, and e^(a·log b) as the power that it is."""

    def power(exponent: Expr) -> Expr:
        terms = sp.Add.make_args(exponent)
        logs = [t for t in terms if sum(isinstance(f, sp.log) for f in sp.Mul.make_args(t)) == 1]
        split = [term.as_independent(sp.log, as_Add=False) for term in logs]
        powers = (sp.Pow(sp.exp(log), weight) for weight, log in split)
        return sp.Mul(*powers) * sp.exp(exponent - sp.Add(*logs))

    return sp.powsimp(expression, combine="exp").replace(sp.exp, power)

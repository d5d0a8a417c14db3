"""Expressions as people write them, for docstrings and for the page of derivations."""

import sympy as sp

from symirt.symbolic.symbols import Expr
from symirt.symbolic.typeset import as_written


def formula(expression: Expr) -> str:
    """An expression as a person would type it."""
    plain = expression.xreplace({d: sp.Symbol(d.name) for d in expression.atoms(sp.Dummy)})
    return str(sp.sstr(as_written(plain)))

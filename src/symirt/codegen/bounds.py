"""The facts that make a model's expressions a law, for every value of its parameters."""

from contextlib import suppress

import sympy as sp

from symirt.errors import DerivationError
from symirt.symbolic import Facts, Model
from symirt.symbolic.symbols import Expr, domain, off_the_edges

from .families import family_of
from .smoothing import generalised


def bounds(model: Model) -> Facts:
    """No fit reaches the edge of a parameter's domain, so a curve may touch 0 or 1 there.

    Where a real parameter divides, as g does in (exp(g·z) − 1)/g, its 0 stands for the limit.
    """
    family = family_of(model)
    if family.expressions != model.expressions:
        smooth = generalised(*map(off_the_edges, family.expressions.values()))
        facts = family.bounds(dict(zip(family.expressions, smooth, strict=True)))
        if all(fact.prove() for fact in facts):  # otherwise a counterexample needs the definition
            return facts
    inside = {key: off_the_edges(e) for key, e in model.expressions.items()}
    divisors = {p.base for e in inside.values() for p in e.atoms(sp.Pow) if p.exp.is_negative}
    cases = [inside]
    for g in (p for p in model.parameters if p in divisors and domain(p) == "real"):
        away = {g: sp.Symbol(g.name, real=True, nonzero=True)}
        cases = [
            *({key: e.xreplace(away) for key, e in case.items()} for case in cases),
            *({key: _limit_at_zero(e, g) for key, e in case.items()} for case in cases),
        ]
    return [fact for case in cases for fact in family.bounds(case)]


def _limit_at_zero(expression: Expr, g: Expr) -> Expr:
    """From the inside out, since the limit of one quotient is quick and sure."""
    if not expression.has(g) or expression.is_Atom:
        return expression.subs(g, 0)
    infinite = (sp.nan, sp.zoo, sp.oo, -sp.oo)
    with suppress(DerivationError):
        limit = expression.func(*(_limit_at_zero(part, g) for part in expression.args))
        if not limit.has(*infinite):
            return limit
    with suppress(ValueError, NotImplementedError):
        if not (limit := sp.limit(expression, g, 0, "+-")).has(sp.Limit, *infinite):
            return limit
    raise DerivationError(f"the formula has no limit at {g} = 0; make {g} positive()")

"""Stage 1: rewrite a model's expressions as links, in primitives that do not cancel.

Overflow needs no rewriting: the runtime retries such points on wide numbers.
"""

from dataclasses import dataclass, replace

import sympy as sp

from symirt.symbolic import Model
from symirt.symbolic.symbols import Expr, domain

from .smoothing import smoothed
from .tidy import z

logit = sp.Dummy("logit", real=True)


@dataclass(frozen=True)
class Links:
    definitions: dict[Expr, Expr]
    """Named quantities, each in terms of the traits, the parameters and earlier ones."""
    links: tuple[Expr, ...]
    statistics: tuple[Expr, ...] = ()
    """For discrete responses, what each link multiplies in a category's exponent."""
    term: Expr = None
    """Or else the formula that makes one category's term from the links."""

    def written_out(self, expression: Expr) -> Expr:
        for name, definition in reversed(self.definitions.items()):
            expression = expression.xreplace({name: definition})
        return expression


def with_named_arguments(links: Links) -> Links:
    """Give a step to each argument that itself holds a call, which keeps derivatives short."""
    definitions: dict[Expr, Expr] = {}
    names: dict[Expr, Expr] = {}

    def name_of(argument: Expr) -> Expr:
        if not argument.has(sp.Function) or argument.as_coeff_Mul()[1].is_Function:
            return argument
        if argument.could_extract_minus_sign():
            return -name_of(-argument)
        if argument not in names:
            names[argument] = sp.Dummy("argument", real=True)
            definitions[names[argument]] = argument
        return names[argument]

    for symbol, value in links.definitions.items():
        short = value.replace(lambda e: e.is_Function, lambda e: e.func(*map(name_of, e.args)))
        definitions[symbol] = short
    return replace(links, definitions=definitions)


def abbreviated(model: Model) -> tuple[dict[str, Expr], dict[Expr, Expr]]:
    """The model's expressions in z = θ − δ and its other named quantities, and their values."""
    expressions, definitions = map(dict, model.shorthand or (model.expressions, {}))
    location = _location(model)
    if location and not any(value.has(location) for value in definitions.values()):
        definitions[z] = model.traits[0] - location
        expressions = {key: _in_z(e, model, location) for key, e in expressions.items()}
    return {key: smoothed(e).expression for key, e in expressions.items()}, definitions


def _location(model: Model) -> Expr:
    """The parameter δ, if there is one, such that only z = θ − δ matters."""
    for parameter in model.parameters:
        shifted = (_in_z(e, model, parameter) for e in model.expressions.values())
        if domain(parameter) == "real" and not any(e.has(parameter) for e in shifted):
            return parameter
    return None


def _in_z(expression: Expr, model: Model, location: Expr) -> Expr:
    shifted = expression.subs(model.traits[0], z + location)
    return sp.expand_mul(shifted) if shifted.has(location) else shifted

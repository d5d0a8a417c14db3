"""Stage 1: rewrite a model's expressions as links, in primitives that do not cancel.

Overflow needs no rewriting: the runtime retries such points on wide numbers.
"""

from dataclasses import dataclass
from functools import reduce

import sympy as sp

from symirt.symbolic import Model
from symirt.symbolic.primitives import (
    expm1,
    log1mexp,
    log1p,
    log_two_cosh,
    logistic,
    logistic_entropy,
    softplus,
)
from symirt.symbolic.prover import is_positive
from symirt.symbolic.symbols import Expr, domain, off_the_edges

z, logit = (sp.Dummy(name, real=True) for name in ("z", "logit"))


@dataclass(frozen=True)
class Links:
    definitions: dict[Expr, Expr]
    """Named quantities, each in terms of the traits, the parameters and earlier ones."""
    links: tuple[Expr, ...]
    statistics: tuple[Expr, ...] = ()
    """For discrete responses, what each link multiplies in a category's exponent."""

    def written_out(self, expression: Expr) -> Expr:
        for name, definition in reversed(self.definitions.items()):
            expression = expression.xreplace({name: definition})
        return expression


def abbreviated(model: Model) -> tuple[dict[str, Expr], dict[Expr, Expr]]:
    """The model's expressions in z = θ − δ and its other named quantities, and their values."""
    expressions, definitions = map(dict, model.shorthand or (model.expressions, {}))
    location = _location(model)
    if location and not any(value.has(location) for value in definitions.values()):
        definitions[z] = model.traits[0] - location
        expressions = {key: _in_z(e, model, location) for key, e in expressions.items()}
    return expressions, definitions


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


def _has_logarithm(value: Expr) -> bool:
    """It may be 0 at the edge of a parameter's domain, where its logarithm is rightly −∞."""
    return is_positive(off_the_edges(value))


def stable_curve(p: Expr) -> Expr:
    """A curve that keeps its digits near 0, if it or its complement is a positive product."""
    if p.is_Mul and is_positive(p):
        return exp_of(tidy(log_of(p)))
    if p.is_Add and not (1 - p).is_Add and is_positive(1 - p):
        log_rest = tidy(log_of(1 - p))
        return complement(exp_of(log_rest)) or -expm1(log_rest)
    return pointwise(p)


def log_of(value: Expr) -> Expr:
    """The logarithm of a positive expression, without forming the expression."""
    if isinstance(value, sp.exp):
        return pointwise(value.args[0])
    if value.is_Pow and is_positive(value.base):
        return pointwise(value.exp) * log_of(value.base)
    if value.is_Mul:
        factors = [f if _has_logarithm(f) else -f for f in value.args if f != -1]
        if all(map(_has_logarithm, factors)):
            return sp.Add(*map(log_of, factors))
    return _log_of_sum(value) if value.is_Add else sp.log(pointwise(value))


def _log_of_sum(value: Expr) -> Expr:
    rest = value - 1
    if not value.has(sp.exp) and all(power.exp.is_Number for power in value.atoms(sp.Pow)):
        return log1p(rest) if sp.S.One in value.args else sp.log(value)
    if all(map(is_positive, value.args)):
        return reduce(lambda a, b: a + softplus(tidy(b - a)), map(log_of, value.args))
    if sp.S.One in value.args and rest.is_Mul and is_positive(-rest):
        return log1mexp(tidy(log_of(-rest)))
    if parts := _positive_parts(value):
        if len(parts) == 1:
            return sum(map(log_of, parts[0]))
        return sp.log(sum(weight * exp_of(tidy(log_of(curve))) for weight, curve in parts))
    if (ratio := sp.together(value)).is_Mul:
        return log_of(ratio)
    return sp.log(pointwise(value))


def _positive_parts(value: Expr) -> list[tuple[Expr, Expr]]:
    """A ratio of exponentials as weights times curves, all positive; empty if it is not one.

    So c + (d − c)·logistic(u) becomes c·logistic(−u) + d·logistic(u), in which nothing cancels.
    """
    held: dict[Expr, Expr] = {}

    def hold(u: Expr) -> Expr:
        sign = -1 if u.could_extract_minus_sign() else 1
        return sp.Pow(held.setdefault(sign * u, sp.Dummy(positive=True)), sign)

    top, bottom = sp.fraction(sp.cancel(value.replace(sp.exp, hold)))
    if not held or any(u.has(*held.values()) for u in held):
        return []
    top, bottom = (top, bottom) if is_positive(bottom) else (-top, -bottom)
    restored = {dummy: sp.exp(u) for u, dummy in held.items()}
    if not (is_positive(bottom) and top.is_polynomial(*restored)):
        return []
    parts = [
        (sp.factor(weight), (growth / sp.factor(bottom)).xreplace(restored))
        for growth, weight in sp.collect(top, list(restored), evaluate=False).items()
    ]
    is_split = not any(weight.has(*restored) for weight, _ in parts)
    return parts if is_split and all(_has_logarithm(weight) for weight, _ in parts) else []


def pointwise(expression: Expr) -> Expr:
    """Put primitives in the place of the patterns that cancel."""
    if isinstance(expression, sp.log) and is_positive(expression.args[0]):
        return log_of(expression.args[0])
    if expression.is_Pow and expression.exp.is_negative:
        if isinstance(growth := expression.base - 1, sp.exp):
            return logistic(-pointwise(growth.args[0])) ** -expression.exp
    elif expression.is_Add:
        for sign in (1, -1):
            if isinstance(growth := sign * expression + 1, sp.exp):
                return sign * expm1(pointwise(growth.args[0]))
    return expression.func(*map(pointwise, expression.args)) if expression.args else expression


def exp_of(value: Expr) -> Expr:
    """The exponential of a logarithm made by `log_of`, undoing what can be undone."""
    undone, rest = sp.S.One, sp.S.Zero
    for term in sp.Add.make_args(value):
        if isinstance(-term, softplus):
            undone *= logistic(-(-term).args[0])
        elif isinstance(term, log1p):
            undone *= 1 + term.args[0]
        elif isinstance(term, log1mexp):
            undone *= -expm1(term.args[0])
        else:
            rest += term
    return undone * sp.exp(rest)


def without_cancelling(slope: Expr) -> Expr:
    """Take softplus(u) − u·logistic(u) as one: the derivative of softplus(βz)/β by β holds it."""
    for plus in sorted(slope.atoms(softplus), key=sp.default_sort_key):
        u = plus.args[0]
        joined = sp.expand_mul(slope.xreplace({plus: logistic_entropy(u) + u * logistic(u)}))
        if not joined.has(logistic(u)):
            slope = joined
    return slope


def complement(p: Expr) -> Expr:
    """1 − c·logistic(u) as a sum of positive terms; None if p has another form."""
    for factor in sp.Mul.make_args(p):
        if isinstance(factor, logistic) and not (scale := p / factor).has(sp.Function):
            return 1 - scale + scale * logistic(-factor.args[0])
    return None


def tidy(value: Expr) -> Expr:
    """Gather like terms, with each softplus in the form that leaves least to cancel."""
    best = _gathered(value)
    for plus in sorted(best.atoms(softplus), key=sp.default_sort_key):
        u = plus.args[0]
        forms = (plus, u + softplus(-u), u / 2 + log_two_cosh(u / 2))
        best = min((_gathered(best.xreplace({plus: form})) for form in forms), key=_terms)
    return best


def _terms(value: Expr) -> int:
    return len(sp.Add.make_args(value))


def _gathered(value: Expr) -> Expr:
    held = {f: sp.Dummy() for f in sorted(value.atoms(sp.Function), key=sp.default_sort_key)}
    variables = [*held.values(), z]
    parts = sp.collect(sp.expand_mul(value.xreplace(held)), variables, evaluate=False)
    total = sp.Add(*(_compact(weight) * variable for variable, weight in parts.items()))
    return total.xreplace({dummy: f for f, dummy in held.items()})


def _compact(weight: Expr) -> Expr:
    return min((weight, sp.factor(weight)), key=sp.count_ops)

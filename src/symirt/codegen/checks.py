"""The claims that every model gets without asking."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import sympy as sp
from sympy.core.function import Application

from symirt.errors import DerivationError
from symirt.symbolic import Equal, Facts, Model, Positive, category, intercept
from symirt.symbolic.claims import Claim
from symirt.symbolic.models import Nesting
from symirt.symbolic.primitives import defined
from symirt.symbolic.symbols import Expr, domain, off_the_edges

from .stabilise import log_m, log_n, logit, stabilise

SUPPORTED = (sp.exp, sp.log, sp.Abs)


def require_well_formed(model: Model) -> None:
    """Refuse what cannot be turned into code, before any algebra is tried on it."""
    labels = [str(symbol) for symbol in (*model.traits, *model.parameters)]
    labels += [str(intercept)] * model.has_intercepts + list(model.summaries)
    if not all(isinstance(p, sp.Symbol) and p.is_real for p in model.parameters):
        raise DerivationError(
            f"{model.name}: make each parameter with real(), positive(), nonnegative() "
            "or proportion()"
        )
    if twice := sorted({label for label in labels if labels.count(label) > 1}):
        raise DerivationError(f"{model.name} has two things named {twice[0]}; rename one")
    if not model.traits or not (model.parameters or model.has_intercepts):
        raise DerivationError(
            f"{model.name} needs an item parameter and a trait: theta or eta from symirt.symbolic"
        )
    for parameter, prior in model.priors.items():
        _require_prior(model, parameter, prior)
    for key, expression in [*model.expressions.items(), *model.processes.items()]:
        _require_known(model, key, expression, model.known_symbols)
    for key, expression in model.summaries.items():
        _require_known(model, key, expression, set(model.parameters))


def _require_prior(model: Model, parameter: Expr, prior: Any) -> None:
    if parameter not in model.parameters:
        raise DerivationError(
            f"{model.name} has a prior on {parameter!r}, which is not a parameter's symbol"
        )
    try:
        mean, sd = map(float, prior)
    except (TypeError, ValueError):
        mean = sd = math.nan
    if not (math.isfinite(mean) and 0 < sd < math.inf):
        raise DerivationError(
            f"{model.name}: the prior on {parameter} must be a mean and a positive SD, not {prior}"
        )


def _require_known(model: Model, key: str, expression: Expr, known: set[Expr]) -> None:
    if not (key.isidentifier() and key.isascii()):
        raise DerivationError(f"{model.name}: {key!r} cannot name a function; use letters and _")
    if unknown := sorted(map(str, expression.free_symbols - known)):
        raise DerivationError(
            f"{model.name}: {key} uses the undeclared symbol {', '.join(unknown)}; "
            "add it to parameters, or remove it"
        )
    for call in sorted(expression.atoms(Application, sp.Integral, sp.Sum), key=sp.default_sort_key):
        # A kink is harmless in a statistic, which is never differentiated.
        kinked = isinstance(call, sp.Abs) and call.has(*model.traits, *model.parameters)
        if kinked or not isinstance(call, (*SUPPORTED, intercept)):
            raise DerivationError(
                f"{model.name}: {key} uses the unsupported function {type(call).__name__}; write "
                "it with exp, log, powers and arithmetic (and Abs, in a statistic of the response)"
            )


def model_claims(model: Model) -> Iterator[Claim]:
    def made(name: str, statement: str, build: Callable[[], Facts]) -> Claim:
        return Claim(f"{model.name}.{name}", "symirt", statement, build)

    bounds = {
        "beta": "Both shapes are positive, so the density integrates to 1 and the curve is in 0-1.",
        "binary": "The curve lies strictly between 0 and 1.",
        "rating": "Every category has a positive weight, so dividing by their sum gives a law.",
    }
    yield made("bounds", bounds[model.family], partial(_bounds, model))
    statement = "The stable links that code is generated from equal the definition."
    yield made("rewrite", statement, partial(_rewrite, model))
    if model.protection and model.adjusted:
        name = model.protection.name
        statement = f"Where its second trait, {name}, is 0, the adjusted model is {model.name}."
        yield made("adjustment", statement, partial(_adjustment, model, model.adjusted))
        statement = "The stable links of the adjusted model equal its definition."
        yield made("adjusted_rewrite", statement, partial(_rewrite, model.adjusted))
    for nesting in model.nestings:
        given = ", ".join(f"{symbol} → {value}" for symbol, value in nesting.substitution.items())
        statement = f"{model.name} is {nesting.parent.name} with {given}."
        yield made(f"within_{nesting.parent.name}", statement, partial(_nested, model, nesting))


def _bounds(model: Model) -> Facts:
    """No fit reaches the edge of a parameter's domain, so a curve may touch 0 or 1 there.

    Where a real parameter divides, as g does in (exp(g·z) − 1)/g, its 0 stands for the limit.
    """
    inside = {key: off_the_edges(e) for key, e in model.expressions.items()}
    divisors = {p.base for e in inside.values() for p in e.atoms(sp.Pow) if p.exp.is_negative}
    cases = [inside]
    for g in (p for p in model.parameters if p in divisors and domain(p) == "real"):
        away = {g: sp.Symbol(g.name, real=True, nonzero=True)}
        cases = [
            *({key: e.xreplace(away) for key, e in case.items()} for case in cases),
            *({key: _limit_at_zero(e, g) for key, e in case.items()} for case in cases),
        ]
    return [fact for case in cases for fact in _within_bounds(model, case)]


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


def _within_bounds(model: Model, inside: Mapping[str, Expr]) -> list[Positive]:
    if model.family == "beta":
        return [Positive(shape, key) for key, shape in inside.items()]
    if model.family == "binary":
        return [Positive(inside["p"], "p"), Positive(1 - inside["p"], "1 − p")]
    return [Positive(sp.exp(inside["exponent"]), "the weight")]


def _rewrite(model: Model) -> Facts:
    links = stabilise(model)

    def value(link: Expr) -> Expr:
        return defined(links.written_out(link))

    if model.family == "beta":
        m, n = model.expressions.values()
        pairs = ((log_m, m), (log_n, n), (logit, m / n))
        return [Equal(sp.exp(value(link)), raw) for link, raw in pairs]
    if model.family == "binary":
        p = model.expressions["p"]
        raws = (p / (1 - p),) if links.kind == "logistic" else (p, 1 - p)
        return [Equal(sp.exp(value(k)), raw) for k, raw in zip(links.links, raws, strict=True)]
    stable = sp.Add(*(value(k) * f for k, f in zip(links.links, links.statistics, strict=True)))
    stable += intercept(category) if model.has_intercepts else 0
    raw = model.expressions["exponent"]
    return Equal(stable - stable.subs(category, 0), raw - raw.subs(category, 0))


def _adjustment(model: Model, adjusted: Model) -> Facts:
    return _nested(model, Nesting(adjusted, {adjusted.second_trait: 0}))


def _nested(model: Model, nesting: Nesting) -> Facts:
    return [
        Equal(expression.subs(nesting.substitution, simultaneous=True), model.expressions[key])
        for key, expression in nesting.parent.expressions.items()
    ]

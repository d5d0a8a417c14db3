"""The claims that every model gets without asking."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import sympy as sp
from sympy.core.function import Application

from symirt.errors import DerivationError
from symirt.symbolic import Equal, Facts, Model, category, normal_cdf
from symirt.symbolic.claims import Claim
from symirt.symbolic.nesting import Nesting
from symirt.symbolic.symbols import RESPONSE, Expr, is_vector, when_zero

from .bounds import bounds
from .families import family_of
from .smoothing import generalised, smoothed
from .tidy import z

SUPPORTED = (sp.exp, sp.log, normal_cdf, sp.Abs, when_zero)


def require_well_formed(model: Model) -> None:
    """Refuse what cannot be turned into code, before any algebra is tried on it."""
    labels = [str(symbol) for symbol in (*model.traits, *model.parameters)]
    labels += [*map(str, model.vectors), *model.summaries]
    if not all(isinstance(p, sp.Symbol) and p.is_real for p in model.parameters):
        raise DerivationError(
            f"{model.name}: make each parameter with real(), positive(), nonnegative() "
            "or proportion()"
        )
    if twice := sorted({label for label in labels if labels.count(label) > 1}):
        raise DerivationError(f"{model.name} has two things named {twice[0]}; rename one")
    if not model.traits or not (model.parameters or model.vectors):
        raise DerivationError(
            f"{model.name} needs an item parameter and a trait: theta or eta from symirt.symbolic"
        )
    if model.vectors and model.response_symbols != RESPONSE:
        raise DerivationError(f"{model.name} has a vector, which only a rating model can have")
    for parameter, prior in model.priors.items():
        _require_prior(model, parameter, prior)
    for key, expression in [*model.expressions.items(), *model.processes.items()]:
        own = [vector(category) for vector in model.vectors if key in model.expressions]
        _require_known(model, key, expression, {*model.known_symbols, *own})
    entries = [vector(category - back) for vector in model.vectors for back in (0, 1)]
    for key, expression in model.summaries.items():
        known = [*entries, category] * (key in model.step_summaries)
        _require_known(model, key, expression, {*model.parameters, *known})


def _require_prior(model: Model, parameter: Expr, prior: Any) -> None:
    if parameter not in model.parameters:
        raise DerivationError(
            f"{model.name} has a prior on {parameter!r}, which is not a parameter's symbol"
        )
    try:
        mean, sd = map(float, prior)
    except TypeError, ValueError:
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
        if is_vector(call.func):
            if call not in known:
                raise DerivationError(
                    f"{model.name}: {key} cannot use {call}; a rating's law takes the entry for "
                    f"its own answer, as {call.func}(category)"
                )
        elif kinked or not (isinstance(call, SUPPORTED) or _is_of_a_count(model, call)):
            raise DerivationError(
                f"{model.name}: {key} uses the unsupported function {type(call).__name__}; write "
                "it with exp, log, normal_cdf, powers and arithmetic (and Abs, in a statistic of "
                "the response)"
            )


def _is_of_a_count(model: Model, call: Expr) -> bool:
    is_factorial = isinstance(call, sp.factorial) and call.free_symbols == {category}
    return is_factorial and model.family == "counts"


def model_claims(model: Model) -> Iterator[Claim]:
    def made(name: str, statement: str, build: Callable[[], Facts]) -> Claim:
        return Claim(f"{model.name}.{name}", "symirt", statement, build)

    yield made("bounds", family_of(model).bounds_statement, partial(bounds, model))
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


def _rewrite(model: Model) -> Facts:
    steps = [step for e in model.expressions.values() for step in smoothed(e).steps]
    family, trait = family_of(model), model.traits[0]
    # What holds for every z = θ − δ holds for every θ, and has fewer symbols to multiply out.
    centred = {trait: z + trait - family.links.definitions.get(z, z)}
    sides = (
        (fact.left.xreplace(centred), fact.right.xreplace(centred)) for fact in family.rewrite()
    )
    facts = [Equal(*generalised(*pair)) for pair in sides]
    return [*dict.fromkeys(steps), *facts]


def _adjustment(model: Model, adjusted: Model) -> Facts:
    return _nested(model, Nesting(adjusted, {adjusted.second_trait: 0}))


def _nested(model: Model, nesting: Nesting) -> Facts:
    return [
        Equal(expression.subs(nesting.substitution, simultaneous=True), model.expressions[key])
        for key, expression in nesting.parent.expressions.items()
    ]

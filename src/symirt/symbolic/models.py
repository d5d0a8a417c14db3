"""A model is a family plus scalar expressions."""

import keyword
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import sympy as sp

from symirt.errors import DerivationError

from .maxent import MaxEnt, intercept
from .symbols import RESPONSE, Expr, domain, eta, exact, previous, theta

HYPERBOLIC = (sp.cosh, sp.sinh, sp.tanh)


@dataclass(frozen=True)
class Nesting:
    parent: "Model"
    substitution: Mapping[Expr, Expr]

    @property
    def interior(self) -> bool:
        """Whether the smaller model stays off the edges of the larger, as a χ² test needs."""
        for symbol, value in self.substitution.items():
            inside = domain(symbol) == "real" or (value.is_nonnegative and value != 0)
            if symbol in self.parent.traits or not inside:
                return False
        return True


@dataclass(frozen=True, eq=False)
class Model:
    """Make one with `beta_model`, `binary_model` or `rating_model`, or `restrict` another.

    All four take these as keywords:

    description
        One line, for the generated module and the docs.
    priors
        A normal's (mean, SD) by parameter: on the log scale if it is positive or nonnegative,
        on the logit scale if it is a proportion.
    processes
        Curves to plot beside the response curve, by name.
    summaries
        Functions of the item parameters to report with standard errors, by name.
    starts_from
        The name of a simpler built-in model whose fit gives starting scores.
    """

    name: str
    family: Literal["beta", "binary", "rating"]
    expressions: Mapping[str, Expr]
    parameters: Sequence[Expr]
    categories: int | None = None
    description: str = ""
    priors: Mapping[Expr, tuple[Expr, Expr]] = field(default_factory=dict)
    processes: Mapping[str, Expr] = field(default_factory=dict)
    summaries: Mapping[str, Expr] = field(default_factory=dict)
    starts_from: str | None = None
    nestings: tuple[Nesting, ...] = ()
    shorthand: tuple[Mapping[str, Expr], Mapping[Expr, Expr]] | None = None
    """The expressions with each constrained parameter under its name, and what it stands for."""

    def __post_init__(self) -> None:
        name = self.name
        is_word = isinstance(name, str) and name.isidentifier() and name.isascii()
        if not is_word or keyword.iskeyword(name) or name in ("runtime", "__init__"):
            raise DerivationError(
                f"{name!r} cannot name a module; start with a letter, use letters, digits and _, "
                "and avoid Python's keywords"
            )
        given = self.parameters
        object.__setattr__(self, "parameters", [*given] if isinstance(given, Iterable) else [given])
        for part in ("expressions", "processes", "summaries"):
            object.__setattr__(self, part, _exact(getattr(self, part)))

    def has(self, symbol: Expr) -> bool:
        return any(expression.has(symbol) for expression in self.expressions.values())

    @property
    def traits(self) -> tuple[Expr, ...]:
        return tuple(trait for trait in (theta, eta) if self.has(trait))

    @property
    def series(self) -> bool:
        return self.has(previous)

    @property
    def has_intercepts(self) -> bool:
        return self.has(intercept)

    @property
    def known_symbols(self) -> set[Expr]:
        return {*self.traits, *self.parameters, *(RESPONSE if self.family == "rating" else ())}

    def restrict(self, name: str, substitution: Mapping[Expr, Expr], **changes: Any) -> "Model":
        """The model in which some parameters are replaced, by numbers or by expressions."""
        substitution = _exact(substitution)
        if unknown := set(substitution) - {*self.parameters, *self.traits}:
            raise DerivationError(
                f"{self.name} has no parameter {min(map(str, unknown))} with that domain; "
                "import the symbol from the file that defines the model"
            )
        expressions = _substituted(self.expressions, substitution)
        used = set().union(*(e.free_symbols for e in expressions.values()))
        renamed = {s.name: s for value in substitution.values() for s in value.free_symbols}
        candidates = (renamed.get(p.name, p) for p in self.parameters)
        kept = [p for p in candidates if p in used]
        added = sorted(used & set(renamed.values()) - {*kept, theta, eta, *RESPONSE}, key=str)
        parameters = changes.get("parameters", kept + added)
        named = {s: e for s, e in substitution.items() if e.args and s not in used}
        others = {s: e for s, e in substitution.items() if s not in named and s not in self.traits}
        is_plain = len(named) + len(others) == len(substitution) and not any(
            symbol.name in renamed or value.has(*self.traits) for symbol, value in named.items()
        )
        inherited: dict[str, Any] = {
            "shorthand": (_substituted(self.expressions, others), named) if is_plain else None,
            "parameters": parameters,
            "description": f"A restriction of {self.name}.",
            "priors": {p: prior for p, prior in self.priors.items() if p in parameters},
            "processes": _substituted(self.processes, substitution),
            "summaries": _substituted(self.summaries, substitution),
            "nestings": (Nesting(self, substitution),),
        }
        return replace(self, name=name, expressions=expressions, **(inherited | changes))

    def nested_in(self, parent: "Model", substitution: Mapping[Expr, Expr]) -> "Model":
        """Claim that `parent` with this substitution is this model."""
        if (parent.family, parent.categories or self.categories) != (self.family, self.categories):
            raise DerivationError(f"{self.name} and {parent.name} take different kinds of response")
        return replace(self, nestings=(*self.nestings, Nesting(parent, _exact(substitution))))

    def ancestors(self) -> dict[str, bool]:
        """Each model that holds this one, and whether it does so away from its edges."""
        found: dict[str, bool] = {}
        for nesting in self.nestings:
            for name, inside in {nesting.parent.name: True, **nesting.parent.ancestors()}.items():
                found[name] = found.get(name, False) or (inside and nesting.interior)
        return found


def _exact(expressions: Mapping[Any, Expr]) -> dict[Any, Expr]:
    """With exact numbers, and with hyperbolic functions as the exponentials that they are."""
    return {
        key: exact(value).replace(lambda e: e.func in HYPERBOLIC, lambda e: e.rewrite(sp.exp))
        for key, value in expressions.items()
    }


def _substituted(expressions: Mapping[str, Expr], values: Mapping[Expr, Expr]) -> dict[str, Expr]:
    """Leave out what no longer exists, such as the peak of a curve that now only rises."""
    results = {k: sp.sympify(e).subs(values, simultaneous=True) for k, e in expressions.items()}
    return {key: e for key, e in results.items() if not e.has(sp.I, sp.nan, sp.zoo)}


def beta_model(name: str, m: Expr, n: Expr, parameters: Sequence[Expr], **extras: Any) -> Model:
    """A slider's response is Beta(m, n) on 0-1."""
    return Model(name, "beta", {"m": m, "n": n}, parameters, **extras)


def binary_model(name: str, curve: Expr, parameters: Sequence[Expr], **extras: Any) -> Model:
    """A response is 1 with probability `curve`."""
    return Model(name, "binary", {"p": curve}, parameters, categories=2, **extras)


def rating_model(name: str, law: MaxEnt, parameters: Sequence[Expr] = (), **extras: Any) -> Model:
    """A response follows a maximum-entropy law. `parameters` leaves out the intercepts."""
    if not (isinstance(law, MaxEnt) and law.support.discrete):
        raise DerivationError(f"{name} needs a MaxEnt on categories(); sliders take beta_model")
    count = int(law.support.upper) + 1 if law.support.upper.is_Integer else None
    if count is None and not law.counts:
        raise DerivationError(f"{name} needs counts=True, or a fixed support such as categories(5)")
    return Model(name, "rating", {"exponent": law.exponent}, parameters, categories=count, **extras)

"""A model's definition: a family of response laws, and expressions for that law's parameters."""

import hashlib
import keyword
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sympy as sp

from symirt.errors import DerivationError

from .formulas import BY_FAMILY, Formulas
from .nesting import Nesting
from .prover import is_positive, is_zero
from .symbols import (
    RESPONSE,
    Expr,
    category,
    domain,
    eta,
    exact,
    is_vector,
    previous,
    theta,
    vectors_in,
)
from .typeset import DELTA, LAWS, displayed, in_z

type Shorthand = tuple[Mapping[str, Expr], Mapping[Expr, Expr]]
"""The expressions with each constrained parameter under its name, and what it stands for."""
DIGEST_LENGTH = 12  # hexadecimal digits


@dataclass(frozen=True)
class Adjustment:
    """A second trait: a difference between people that would otherwise pass for the model's own.

    Parameters
    ----------
    name
        What tables call the second trait.
    by
        How it enters, as whichever of `theta` and `eta` the model does not use. This is a
        substitution for parameters, such as `{alpha: alpha * exp(eta)}`, or a whole model with
        both traits. Where the second trait is 0, it must give the model itself.
    description
        What the second trait is, in a few words.
    independent
        Whether its correlation with the first trait is fixed at 0.
    """

    name: str
    by: Model | Mapping[Expr, Expr]
    description: str = ""
    independent: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Make one with `binary_model`, `rating_model`, `beta_model`, `slider_model` or `count_model`,
    or `restrict` another.

    All of them take these as keywords:

    description
        One line, for the generated module and the docs.
    priors
        A normal's (mean, SD) by parameter: on the log scale if it is positive or nonnegative,
        on the logit scale if it is a proportion.
    processes
        Curves to plot beside the response curve, by name.
    summaries
        Functions of the item parameters to report with standard errors, by name. One that uses
        a vector at `category`, or at `category - 1`, is reported for each step.
    starts_from
        The name of a simpler built-in model whose fit gives starting scores.
    shared
        The parameters that have one value for all items; `intercept` for the category parameters.
    adjustment
        An `Adjustment`. Without one, a beta or logit-normal model with one trait gets `precision`.
    """

    name: str
    family: str
    """Its key in `codegen.families.FAMILIES`."""
    expressions: Mapping[str, Expr]
    parameters: Sequence[Expr]
    categories: int | None = None
    description: str = ""
    priors: Mapping[Expr, tuple[Expr, Expr]] = field(default_factory=dict)
    processes: Mapping[str, Expr] = field(default_factory=dict)
    summaries: Mapping[str, Expr] = field(default_factory=dict)
    starts_from: str | None = None
    shared: Sequence[Expr] = ()
    adjustment: Adjustment | None = None
    nestings: tuple[Nesting, ...] = ()
    shorthand: Shorthand | None = None
    response_symbols: tuple[Expr, ...] = ()
    """The symbols of the response that the expressions may use."""
    precision_powers: Mapping[str, Expr] = field(default_factory=dict)
    """The power of e^precision that multiplies each expression, if the family has a precision."""
    second_trait: Expr = None
    """Set only in `adjusted`, where it is the symbol of the adjustment's trait."""

    def __post_init__(self) -> None:
        name = self.name
        is_word = isinstance(name, str) and name.isidentifier() and name.isascii()
        if not is_word or keyword.iskeyword(name) or name in ("runtime", "__init__"):
            raise DerivationError(
                f"{name!r} cannot name a module; start with a letter, use letters, digits and _, "
                "and avoid Python's keywords"
            )
        for part in ("parameters", "shared"):
            given = getattr(self, part)
            is_several = isinstance(given, Iterable) and not isinstance(given, str)
            object.__setattr__(self, part, [*given] if is_several else [given])
        object.__setattr__(self, "parameters", [p for p in self.parameters if not is_vector(p)])
        for part in ("expressions", "processes", "summaries"):
            object.__setattr__(self, part, _exact(getattr(self, part)))
        for symbol in self.shared:
            if symbol not in [*self.parameters, *self.vectors]:
                raise DerivationError(
                    f"{name} shares {symbol!r}, which is not a parameter's symbol"
                )
        if self.adjustment is not None:
            _require_second_trait(self)

    def __repr__(self) -> str:
        names = ", ".join(map(str, [*self.traits, *self.parameters, *self.vectors]))
        return f"<{self.family} model {self.name}({names})>"

    def _repr_latex_(self) -> str:
        law = self.latex()
        has_z = DELTA in self.parameters and r"\delta" not in law
        return displayed([law, r"z = \theta - \delta"] if has_z else [law])

    def latex(self) -> str:
        """Its law, typeset, with z for θ − δ."""
        expressions, named = self.shorthand or (self.expressions, {})
        law = LAWS[self.family].format(**{key: in_z(e) for key, e in expressions.items()})
        where = [f"{in_z(symbol)} = {in_z(sp.factor(value))}" for symbol, value in named.items()]
        return r", \qquad ".join([law, *where])

    def curve(self, categories: int | None = None) -> Expr:
        """The expected response. `categories` fixes their number, which steps need."""
        return self._formulas(categories).curve()

    def log_likelihood(self, categories: int | None = None) -> Expr:
        """Of one uncensored answer: `category`, or for a slider `UNIT_INTERVAL.variable`."""
        return self._formulas(categories).log_likelihood()

    def information(self, categories: int | None = None) -> Expr:
        """Fisher information on the trait; for two traits, a matrix."""
        entry = self._formulas(categories).information
        matrix = sp.Matrix([[entry(one, other) for other in self.traits] for one in self.traits])
        return matrix if len(self.traits) > 1 else matrix[0]

    def _formulas(self, categories: int | None) -> Formulas:
        return BY_FAMILY[self.family](self.expressions, self.categories or categories)

    def has(self, symbol: Expr) -> bool:
        return any(expression.has(symbol) for expression in self.expressions.values())

    @property
    def traits(self) -> tuple[Expr, ...]:
        own = [trait for trait in (theta, eta) if self.has(trait)]
        return (*own, self.second_trait) if self.second_trait else tuple(own)

    @property
    def series(self) -> bool:
        """Whether it is a diary's model, in which an answer depends on the one before."""
        return self.has(previous)

    @cached_property
    def vectors(self) -> list[Expr]:
        """The parameters that have an entry for each category. The last plays the intercepts."""
        return vectors_in(*self.expressions.values())

    @property
    def step_summaries(self) -> dict[str, Expr]:
        return {key: e for key, e in self.summaries.items() if vectors_in(e)}

    @property
    def item_summaries(self) -> dict[str, Expr]:
        return {key: e for key, e in self.summaries.items() if not vectors_in(e)}

    @property
    def known_symbols(self) -> set[Expr]:
        return {*self.traits, *self.parameters, *self.response_symbols}

    @cached_property
    def digest(self) -> str:
        """A hash of the formula. Its name, priors and shared parameters do not enter."""
        parameters = [(parameter.name, domain(parameter)) for parameter in self.parameters]
        formula = (self.family, self.categories, self.traits, parameters, dict(self.expressions))
        return hashlib.sha256(sp.sstr(formula).encode()).hexdigest()[:DIGEST_LENGTH]

    @cached_property
    def protection(self) -> Adjustment | None:
        """The adjustment that the model declares, or else that of its family."""
        if self.adjustment or len(self.traits) != 1 or not self.precision_powers:
            return self.adjustment
        [other] = {theta, eta} - {*self.traits}

        def sharpened(parts: Mapping[str, Expr]) -> dict[str, Expr]:
            return {k: sp.exp(self.precision_powers.get(k, 0) * other) * parts[k] for k in parts}

        shorthand = self.shorthand and (sharpened(self.shorthand[0]), self.shorthand[1])
        by = replace(self, expressions=sharpened(self.expressions), shorthand=shorthand)
        return Adjustment(
            "precision", by, "how closely answers follow their curves", independent=True
        )

    @cached_property
    def adjusted(self) -> Model | None:
        """The model with its adjustment's trait, which comes second and has the trait's name."""
        if self.protection is None:
            return None
        label = self.protection.name
        while label in [str(symbol) for symbol in (theta, eta, *self.parameters)]:
            label += "_"
        [other], second = {theta, eta} - {*self.traits}, sp.Symbol(label, real=True)
        larger = _with_second_trait(self, self.protection)
        short = larger.shorthand
        return replace(
            self,
            expressions=_substituted(larger.expressions, {other: second}),
            shorthand=short and (_substituted(short[0], {other: second}), short[1]),
            second_trait=second,
            adjustment=None,
            processes={},
            nestings=tuple(
                Nesting(nesting.parent.adjusted, nesting.substitution)
                for nesting in self.nestings
                if nesting.parent.adjusted and _holds_when_adjusted(self, nesting)
            ),
        )

    def restrict(self, name: str, substitution: Mapping[Expr, Expr], **changes: Any) -> Model:
        """The model in which some parameters are replaced, by numbers or by expressions."""
        substitution, entries = _exact(substitution), [each(category) for each in self.vectors]
        if unknown := set(substitution) - {*self.parameters, *self.traits, *entries}:
            raise DerivationError(
                f"{self.name} has no parameter {min(map(str, unknown))} with that domain; "
                "import the symbol from the file that defines the model"
            )
        expressions = _substituted(self.expressions, substitution)
        used = set().union(*(e.free_symbols for e in expressions.values()))
        # A new symbol with an old name, such as a real α for a positive one, takes the old's place.
        new = {s.name: s for value in substitution.values() for s in value.free_symbols}
        kept = [p for p in (new.get(p.name, p) for p in self.parameters) if p in used]
        added = sorted(used & set(new.values()) - {*kept, theta, eta, *RESPONSE}, key=str)
        parameters = changes.get("parameters", kept + added)
        shared = [p if is_vector(p) else new.get(str(p), p) for p in self.shared]
        inherited: dict[str, Any] = {
            "shorthand": _shorthand(self, substitution, used),
            "parameters": parameters,
            "description": f"A restriction of {self.name}.",
            "priors": {p: prior for p, prior in self.priors.items() if p in parameters},
            "processes": _substituted(self.processes, substitution),
            "summaries": _substituted(self.summaries, substitution),
            "shared": [p for p in shared if p in [*parameters, *vectors_in(*expressions.values())]],
            "adjustment": None,
            "nestings": (Nesting(self, substitution),),
        }
        model = replace(self, name=name, expressions=expressions, **(inherited | changes))
        if self.adjustment and "adjustment" not in changes and model.traits == self.traits:
            larger = _with_second_trait(self, self.adjustment).restrict(name, substitution)
            if len(larger.traits) == 2 and {*larger.parameters} == {*model.parameters}:
                return replace(model, adjustment=replace(self.adjustment, by=larger))
        return model

    def nested_in(self, parent: Model, substitution: Mapping[Expr, Expr]) -> Model:
        """Claim that `parent` with this substitution is this model."""
        if (parent.family, parent.categories or self.categories) != (self.family, self.categories):
            raise DerivationError(f"{self.name} and {parent.name} take different kinds of response")
        return replace(self, nestings=(*self.nestings, Nesting(parent, _exact(substitution))))

    def ancestors(self) -> dict[str, bool]:
        """By digest, each model that holds this one, and whether it does so off its edges."""
        found: dict[str, bool] = {}
        for nesting in (nesting for nesting in self.nestings if nesting.is_restriction):
            parent, interior = nesting.parent, nesting.interior
            for digest, inside in {parent.digest: True, **parent.ancestors()}.items():
                found[digest] = found.get(digest, False) or (inside and interior)
        return found


def _shorthand(
    model: Model, substitution: Mapping[Expr, Expr], used: set[Expr]
) -> Shorthand | None:
    """How to write a restriction of `model` briefly. `used` has the symbols that it has left.

    A parameter that becomes a formula in other parameters, as v does in the BAUM, keeps its name.
    """
    named = {s: e for s, e in substitution.items() if s.is_Symbol and e.args and s not in used}
    others = {s: e for s, e in substitution.items() if s not in named and s in model.parameters}
    new_names = {s.name for value in substitution.values() for s in value.free_symbols}
    is_of_parameters = len(named) + len(others) == len(substitution)
    is_ambiguous = any(s.name in new_names or e.has(*model.traits) for s, e in named.items())
    if is_ambiguous or not is_of_parameters:
        return None
    return _substituted(model.expressions, others), named


def _with_second_trait(model: Model, adjustment: Adjustment) -> Model:
    """The model in both `theta` and `eta` that an adjustment describes."""
    if isinstance(adjustment.by, Model):
        return adjustment.by
    return replace(model, adjustment=None).restrict(model.name, adjustment.by)


def _require_second_trait(model: Model) -> None:
    adjustment = model.adjustment
    if not (isinstance(adjustment, Adjustment) and str(adjustment.name).isidentifier()):
        raise DerivationError(
            f"{model.name}: give adjustment=Adjustment(name, by), named by a word"
        )
    if len(model.traits) != 1:
        raise DerivationError(f"{model.name} can have an adjustment only if it has one trait")
    larger = _with_second_trait(model, adjustment)
    items = [(m.family, m.categories, m.vectors, {*m.parameters}) for m in (model, larger)]
    if len(larger.traits) != 2 or items[0] != items[1] or larger.series != model.series:
        raise DerivationError(
            f"{model.name}: the adjustment {adjustment.name} must use both theta and eta, "
            "with the model's own kind of response and its own parameters"
        )


def _holds_when_adjusted(model: Model, nesting: Nesting) -> bool:
    """Whether a nesting is proved to survive the adjustment of both models."""
    parent, ours, theirs = nesting.parent, model.protection, nesting.parent.protection
    if not (ours and theirs) or (ours.name, ours.independent) != (theirs.name, theirs.independent):
        return False
    if not (model.adjustment or parent.adjustment):
        return model.traits == parent.traits  # the family's own, which acts on any formula alike
    larger = _substituted(_with_second_trait(parent, theirs).expressions, nesting.substitution)
    smaller = _with_second_trait(model, ours).expressions
    return all(key in larger and is_zero(larger[key] - smaller[key]) for key in smaller)


def _exact(expressions: Mapping[Any, Expr]) -> dict[Any, Expr]:
    """With exact numbers, and without the |u| that SymPy makes of √(u²) where u has a sign."""

    def signed(u: Expr) -> Expr:
        signs = () if u.has(*RESPONSE) else (1, -1)
        return next((sign * u for sign in signs if is_positive(sign * u)), sp.Abs(u))

    return {key: exact(value).replace(sp.Abs, signed) for key, value in expressions.items()}


def _substituted(expressions: Mapping[str, Expr], values: Mapping[Expr, Expr]) -> dict[str, Expr]:
    """Leave out what no longer exists, such as the peak of a curve that now only rises."""
    results = {k: sp.sympify(e).subs(values, simultaneous=True) for k, e in expressions.items()}
    return {key: e for key, e in results.items() if not e.has(sp.I, sp.nan, sp.zoo)}

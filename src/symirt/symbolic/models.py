"""A model is a family plus scalar expressions."""

import hashlib
import keyword
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sympy as sp

from symirt.errors import DerivationError

from .formulas import BY_FAMILY, Formulas
from .maxent import COUNTS, LOGIT_LINE, UNIT_INTERVAL, MaxEnt, normal_parameters
from .prover import is_positive, is_zero
from .ratings import Cumulative, StepLaw
from .symbols import (
    RESPONSE,
    Expr,
    category,
    domain,
    eta,
    exact,
    intercept,
    is_vector,
    off_the_edges,
    previous,
    theta,
    vectors_in,
)
from .typeset import DELTA, LAWS, displayed, in_z


@dataclass(frozen=True)
class Nesting:
    """The claim that `parent`, with this substitution, is another model."""

    parent: "Model"
    substitution: Mapping[Expr, Expr]

    @property
    def is_restriction(self) -> bool:
        """A parameter is one number for each item, so it cannot depend on a trait or an answer."""
        return not any(
            value.has(theta, eta, previous) or (symbol.is_Symbol and value.has(category))
            for symbol, value in self.substitution.items()
        )

    @property
    def interior(self) -> bool:
        """Whether the χ² test holds: no value is on an edge, and every parameter still matters."""
        inside = all(
            symbol not in self.parent.traits and _is_inside(symbol, off_the_edges(value))
            for symbol, value in self.substitution.items()
        )
        return inside and all(map(self._matters, self.parent.parameters))

    def _matters(self, parameter: Expr) -> bool:
        slopes = (e.diff(parameter) for e in self.parent.expressions.values())
        return any(slope.subs(self.substitution, simultaneous=True) != 0 for slope in slopes)


def _is_inside(parameter: Expr, value: Expr) -> bool:
    if domain(parameter) == "real":
        return True
    return is_positive(value) and (domain(parameter) != "proportion" or is_positive(1 - value))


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
    by: "Model | Mapping[Expr, Expr]"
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
    shorthand: tuple[Mapping[str, Expr], Mapping[Expr, Expr]] | None = None
    """The expressions with each constrained parameter under its name, and what it stands for."""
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
        return displayed([law, *[r"z = \theta - \delta"] * has_z])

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
        return hashlib.sha256(sp.sstr(formula).encode()).hexdigest()[:12]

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
        return Adjustment("precision", by, "how closely answers follow their curves", True)

    @cached_property
    def adjusted(self) -> "Model | None":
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

    def restrict(self, name: str, substitution: Mapping[Expr, Expr], **changes: Any) -> "Model":
        """The model in which some parameters are replaced, by numbers or by expressions."""
        substitution, entries = _exact(substitution), [each(category) for each in self.vectors]
        if unknown := set(substitution) - {*self.parameters, *self.traits, *entries}:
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
        named = {s: e for s, e in substitution.items() if s.is_Symbol and e.args and s not in used}
        others = {s: e for s, e in substitution.items() if s not in named and s in self.parameters}
        is_plain = len(named) + len(others) == len(substitution) and not any(
            symbol.name in renamed or value.has(*self.traits) for symbol, value in named.items()
        )
        shared = [p if is_vector(p) else renamed.get(str(p), p) for p in self.shared]
        inherited: dict[str, Any] = {
            "shorthand": (_substituted(self.expressions, others), named) if is_plain else None,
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

    def nested_in(self, parent: "Model", substitution: Mapping[Expr, Expr]) -> "Model":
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


def beta_model(name: str, m: Expr, n: Expr, parameters: Sequence[Expr], **extras: Any) -> Model:
    """A slider's response is Beta(m, n) on 0-1."""
    shapes, powers = {"m": m, "n": n}, {"m": 1, "n": 1}
    return Model(name, "beta", shapes, parameters, precision_powers=powers, **extras)


def binary_model(name: str, curve: Expr, parameters: Sequence[Expr], **extras: Any) -> Model:
    """A response is 1 with probability `curve`."""
    return Model(name, "binary", {"p": curve}, parameters, categories=2, **extras)


def rating_model(
    name: str, law: MaxEnt | StepLaw, parameters: Sequence[Expr] = (), **extras: Any
) -> Model:
    """A response is one of some categories. `parameters` may leave out the vectors."""
    formula = getattr(law, "curve", getattr(law, "exponent", 0))
    if any(each.is_ordered for each in vectors_in(formula)) and not isinstance(law, Cumulative):
        raise DerivationError(
            f"{name}: only a Cumulative law keeps a vector in order; use vector()"
        )
    if isinstance(law, StepLaw):
        curve = {"p": law.curve}
        return Model(name, law.family, curve, parameters, response_symbols=RESPONSE, **extras)
    if not (isinstance(law, MaxEnt) and law.support.discrete) or law.support == COUNTS:
        raise DerivationError(
            f"{name} needs Probabilities, Cumulative, Sequential or a MaxEnt on categories()"
        )
    count = int(law.support.upper) + 1 if law.support.upper.is_Integer else None
    if count is None and not law.counts:
        raise DerivationError(f"{name} needs counts=True, or a fixed support such as categories(5)")
    if vectors_in(law.exponent) and not law.exponent.has(intercept):
        raise DerivationError(f"{name} has a vector, and so needs counts=True")
    exponent = {"exponent": law.exponent}
    return Model(name, "rating", exponent, parameters, count, response_symbols=RESPONSE, **extras)


def slider_model(name: str, law: MaxEnt, parameters: Sequence[Expr], **extras: Any) -> Model:
    """A slider's response follows a maximum-entropy law, on `UNIT_INTERVAL` or `LOGIT_LINE`.

    A beta or a normal law has its closed form. Any other is integrated numerically.
    """
    if not isinstance(law, MaxEnt) or law.support not in (UNIT_INTERVAL, LOGIT_LINE):
        raise DerivationError(f"{name} needs a MaxEnt on UNIT_INTERVAL or LOGIT_LINE")
    x, exponent = UNIT_INTERVAL.variable, law.exponent
    logs = {sp.log(x): sp.Dummy(), sp.log(1 - x): sp.Dummy()}
    if law.support == LOGIT_LINE:
        if normal := normal_parameters(exponent, law.variable):
            parts, powers = {"mean": normal[0], "sd": sp.sqrt(normal[1])}, {"sd": -sp.S.Half}
            return Model(name, "normal", parts, parameters, precision_powers=powers, **extras)
        exponent = exponent.subs(law.variable, sp.log(x) - sp.log(1 - x)) - sum(logs)
    in_logs = exponent.xreplace(logs)
    m, n = (1 + in_logs.diff(symbol) for symbol in logs.values())
    if not (in_logs.has(x) or sp.Tuple(m, n).has(*logs.values())):
        return beta_model(name, m, n, parameters, **extras)
    return Model(
        name, "interval", {"exponent": exponent}, parameters, response_symbols=(x,), **extras
    )


def count_model(name: str, law: MaxEnt, parameters: Sequence[Expr], **extras: Any) -> Model:
    """A response is a count with no highest value, and follows a maximum-entropy law."""
    if not isinstance(law, MaxEnt) or law.support != COUNTS:
        raise DerivationError(f"{name} needs a MaxEnt on COUNTS")
    exponent = {"exponent": law.exponent}
    return Model(name, "counts", exponent, parameters, response_symbols=(category,), **extras)

"""What a family of response laws tells the generator. No other file asks which family it is.

A family has three parts: `Family` holds its links and what is proved of them, `ChainRule` builds
its functions as expressions, and `ExactLaw` computes the same in mpmath, to check them.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol

import sympy as sp

from symirt.runtime.model import Constraint
from symirt.symbolic import Equal, Model, intercept
from symirt.symbolic.claims import Fact
from symirt.symbolic.primitives import expm1, exprel, for_proof, log_gumbel_cdf
from symirt.symbolic.symbols import Expr, previous

from ..differentiate import Steps
from ..exact import TRIAL_CATEGORIES, Exact, Exacts, exact_function
from ..smoothing import SMOOTH, smoothed
from ..stabilise import Links, abbreviated, logit, with_named_arguments

response, intercepts = (sp.Dummy(name, real=True) for name in ("x", "beta"))
FAST_GROWING = (expm1, exprel, log_gumbel_cdf)
OF_RESPONSE = ("log_likelihood", "gradient", "hessian")


def runtime(name: str, *arguments: Expr) -> Expr:
    """A call of a function that each language supplies."""
    return sp.Function(name)(*arguments)


class Definition(NamedTuple):
    """A function that the family's runtime class is given."""

    arguments: Sequence[Expr]
    steps: Steps
    result: Any


class ExactLaw(Protocol):
    """One response's law at one point, by the textbook's formulas."""

    def log_likelihood(self, x: float) -> Exact: ...

    def mean(self) -> Exact: ...

    def information(self) -> list[list[Exact]]:
        """Link × link: Fisher information on the links."""

    def coordinates(self) -> list[Exact]:
        """Free coordinates, which two laws share only if they are the same law."""

    def values(self) -> dict[str, Any]:
        """By name, the results of `variance` and of the functions that only this family has."""


class Family(ABC):
    """One model, as a member of its family."""

    law: ClassVar[str]
    """In plain text, by the names of the model's expressions."""
    bounds_statement: ClassVar[str]
    """What `bounds` proves."""
    runtime_class: ClassVar[str]
    """The class in `symirt.runtime` that fits it."""
    options: ClassVar[Mapping[Expr, float]] = {}
    """Further arguments of the functions of a response, with defaults. Each names its domain."""
    by_category: ClassVar[bool] = False
    """Whether its functions work on arrays with an axis of categories."""
    lowest_entry: ClassVar[int] = 0
    """The category that a vector's first entry belongs to."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.vectors: dict[Expr, Expr] = {
            vector: intercepts if vector == intercept else sp.Dummy(vector.name, real=True)
            for vector in model.vectors
        }
        """The argument that holds each vector."""

    @cached_property
    def expressions(self) -> dict[str, Expr]:
        """The model's, smoothed. The algebra works on these."""
        return {key: smoothed(e).expression for key, e in self.model.expressions.items()}

    @cached_property
    def links(self) -> Links:
        return with_named_arguments(self._stabilise(*abbreviated(self.model)))

    @property
    def may_overflow(self) -> bool:
        """Whether a link has an exponential that can overflow on the way to a finite result."""
        growths = sp.Tuple(*self.links.definitions.values()).atoms(sp.exp, *FAST_GROWING)
        return any(self.links.written_out(each).has(*self.model.traits) for each in growths)

    @cached_property
    def exact_links(self) -> Callable[[Sequence[Exact] | Exacts], list[Exact]]:
        """The links in mpmath, as a function of a list of the traits and parameters."""
        variables = [*self.model.traits, *self.model.parameters]
        return exact_function(variables, self.links.links, self.links.definitions)

    @abstractmethod
    def _stabilise(self, expressions: dict[str, Expr], definitions: dict[Expr, Expr]) -> Links: ...

    @abstractmethod
    def chain_rule(self) -> ChainRule:
        """A new one for each function, since it keeps that function's steps."""

    def standalone_rule(self) -> ChainRule:
        """That of the languages other than Python, whose code must do without `runtime`."""
        return self.chain_rule()

    @abstractmethod
    def bounds(self, expressions: Mapping[str, Expr]) -> list[Fact]:
        """The facts that make the expressions a law."""

    @abstractmethod
    def rewrite(self) -> list[Equal]:
        """The facts that make the links equal to `expressions`."""

    @abstractmethod
    def response_domain(self) -> Expr:
        """A name in `runtime.domains`, as a symbol or a call."""

    @abstractmethod
    def notes(self) -> list[str]:
        """Sentences for the module's documentation."""

    @abstractmethod
    def trends(self) -> list[Expr]:
        """Expressions such that the expected response rises with a trait wherever they all do."""

    @abstractmethod
    def exact_law(self, links: Sequence[Exact], beta: Sequence[Exact], before: int) -> ExactLaw:
        """The law at these links and vectors' entries; in a series, after the answer `before`."""

    @abstractmethod
    def trial_responses(self, rng: random.Random) -> list[float]:
        """The responses at which generated code is checked."""

    def trial_entries(self, draw: Callable[[], float]) -> list[list[float]]:
        """Each vector's entries for one item, from a source of random numbers."""
        size = (self.model.categories or TRIAL_CATEGORIES) - self.lowest_entry
        return [[draw() for _ in range(size)] for _ in self.vectors]

    def vector_domain(self, vector: Expr) -> str:
        """Its name in `runtime.domains`."""
        return "intercepts" if vector == intercept else "entries"

    def constraint(self, vector: Expr) -> Constraint | None:
        """Which of its entries a convention must fix."""
        return None

    def runtime_functions(self) -> dict[str, Definition]:
        """What `runtime_class` is given first, in order."""
        return {}

    def runtime_options(self) -> dict[str, object]:
        """Its keywords."""
        return {}

    def determinants(self) -> list[Expr]:
        """Expressions in the traits and parameters that, with any intercepts, fix the law."""
        return list(self.expressions.values())

    def curve_determinants(self) -> list[Expr]:
        """Those that fix the expected response."""
        return self.determinants()

    def natural_parameters(self) -> list[Expr] | None:
        """The weights of the statistics, where the law is discrete and exponential in them."""
        return None

    def vector_moves(self) -> dict[Expr, Expr]:
        """The symbols in `determinants` that stand for a change of a vector, with that vector."""
        return {}

    def trend_move(self) -> dict[Expr, Expr]:
        """The velocities of those symbols that make all the higher categories likelier alike."""
        return {}

    def is_linear(self) -> bool:
        """Whether the log odds of the categories are linear in the traits."""
        weights, traits = self.natural_parameters(), self.model.traits
        return bool(weights) and not any(
            w.diff(t).has(*traits) for w in weights or () for t in traits
        )

    def is_sufficient(self) -> bool:
        """Whether, further, no item has slopes of its own."""
        weights, model = self.natural_parameters(), self.model
        slopes = [weight.diff(trait) for weight in weights or () for trait in model.traits]
        return bool(slopes) and not any(slope.free_symbols for slope in slopes)

    def is_unimodal(self) -> bool:
        """True only where the log likelihood is proved concave in the traits.

        With linear log odds it is a linear term less log Z, and log Z is convex.
        """
        return self.is_linear()

    def arguments(self, function: str) -> list[Expr]:
        model = self.model
        return [
            *[response] * (function in OF_RESPONSE),
            *model.traits,
            *[previous] * (model.series and function != "transition_matrix"),
            *model.parameters,
            *self.vectors.values(),
            *(self.options if function in OF_RESPONSE else ()),
        ]

    def _plain(self, link: Expr) -> Expr:
        """In the traits and parameters alone, and with no primitives but the smooth ones."""
        return for_proof(self.links.written_out(link), SMOOTH)


class ChainRule(ABC):
    """From a family's links to a model's traits and parameters.

    For a log likelihood ℓ, links u and variables a and b: ∂ℓ/∂a = Σ ∂ℓ/∂u · ∂u/∂a, and ∂²ℓ/∂a∂b is
    that sum differentiated again. A subclass gives ∂ℓ/∂u, and `Steps` does the rest.
    """

    def __init__(self, model: Model, links: Links) -> None:
        self.model, self.links, self.steps = model, links, Steps(links)
        self.variables = (*model.traits, *model.parameters)

    @abstractmethod
    def icc(self) -> Expr: ...

    @abstractmethod
    def variance(self) -> Expr: ...

    @abstractmethod
    def log_likelihood(self) -> Expr: ...

    @abstractmethod
    def _information(self, one: Expr, other: Expr) -> Expr: ...

    @abstractmethod
    def _score(self, order: int) -> dict[Expr, Expr]:
        """The log likelihood's derivatives by the links, differentiable again if order is 2."""

    def icc_gradient(self) -> list[Expr]:
        return self._entries({logit: self.icc().diff(logit)})

    def information(self) -> Any:
        traits = self.model.traits
        matrix = [[self._information(one, other) for other in traits] for one in traits]
        return matrix if len(traits) > 1 else matrix[0][0]

    def gradient(self) -> list[Expr]:
        return self._entries(self._score(1))

    def hessian(self) -> Any:
        score = self._score(2)
        first = [self.steps.chain(score, variable) for variable in self.variables]
        lower = [
            [
                self.steps.entry(f"by_{other.name}_{one.name}", self.steps.derivative(entry, other))
                for other in self.variables[: row + 1]
            ]
            for row, (one, entry) in enumerate(zip(self.variables, first, strict=True))
        ]
        return sp.Function("symmetric")(_tuples(lower))

    def link_values(self) -> list[Expr]:
        return list(self.links.links)

    def link_slopes(self) -> list[list[Expr]]:
        return [self._slopes(link, self.variables) for link in self.links.links]

    def link_curvatures(self) -> dict[tuple[int, int, int], Expr]:
        parameters = self.model.parameters
        entries = {
            (index, row, column): entry
            for index, link in enumerate(self.links.links)
            for row, slope in enumerate(self._slopes(link, parameters))
            for column, entry in enumerate(self._slopes(slope, parameters[: row + 1]))
        }
        return {key: entry for key, entry in entries.items() if entry != 0}

    def _score_from(self, jet: Sequence[Expr]) -> dict[Expr, Expr]:
        """`_score`, from steps that hold the first derivatives and any lower triangle of second."""
        links = self.links.links
        lower = [(a, b) for row, a in enumerate(links) for b in links[: row + 1]]
        score = dict(zip(links, jet, strict=False))
        second = dict(zip(lower, jet[len(links) :], strict=False))
        for a in links if second else ():
            self.steps.set_rule(score[a], {b: second.get((a, b)) or second[b, a] for b in links})
        return score

    def _entries(self, rule: dict[Expr, Expr]) -> list[Expr]:
        return [self.steps.entry(f"by_{v.name}", self.steps.chain(rule, v)) for v in self.variables]

    def _slopes(self, expression: Expr, variables: Sequence[Expr]) -> list[Expr]:
        return [self.steps.derivative(expression, variable) for variable in variables]


def _tuples(rows: Sequence[Sequence[Expr]]) -> Expr:
    return sp.Tuple(*(sp.Tuple(*row) for row in rows))

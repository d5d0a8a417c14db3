"""Rating laws with a formula, their *term*, for each category or for each step between two.

The links are the parts of the term that all categories share. `runtime` has a module for each law,
which turns terms into probabilities.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import mpmath as mp
import numpy as np
import sympy as sp

from symirt.runtime.model import Constraint
from symirt.symbolic import Equal, Positive, intercept
from symirt.symbolic.claims import Fact
from symirt.symbolic.symbols import Expr, category, highest, when_zero

from ..differentiate import Steps
from ..exact import Exact, Exacts, exact_function, exp, slopes
from ..logarithms import has_log_concave_density, log_of, pointwise
from ..stabilise import Links
from ..tidy import tidy
from .base import ChainRule, Definition, response, runtime
from .discrete import Discrete, ExactSum

ANY_TOP = {highest: sp.Symbol("K", integer=True, positive=True)}  # in claims, which have no support


class Tabulated(Discrete):
    runtime_class = "tabulated_family.Tabulated"
    by_category = True
    runtime_law: ClassVar[str]
    """Its module in `runtime`."""

    @abstractmethod
    def _stable_term(self, expression: Expr) -> Expr: ...

    @abstractmethod
    def _exact_logs(self, terms: list[Exact]) -> list[Exact]:
        """Each category's log probability, but for a constant."""

    @property
    def formula(self) -> Expr:
        """The model's one expression, with each vector's argument standing for its entry."""
        [expression] = self.expressions.values()
        return self._in_entries(expression)

    def _in_entries(self, expression: Expr) -> Expr:
        return expression.xreplace({v(category): symbol for v, symbol in self.vectors.items()})

    @property
    def term(self) -> Expr:
        """In the links, `category`, `highest` and the vectors' arguments."""
        return self.links.term

    def _stabilise(self, expressions: dict[str, Expr], definitions: dict[Expr, Expr]) -> Links:
        own = (category, highest, *self.vectors.values())
        links: dict[Expr, Expr] = {}

        def with_links(part: Expr) -> Expr:
            if not part.has(*own):
                number, rest = part.as_coeff_Mul()
                if not rest.free_symbols:
                    return part
                name = f"link_{len(links) + 1}" if links else "link"
                return number * links.setdefault(rest, sp.Dummy(name, real=True))
            if part.is_Add or part.is_Mul:
                shared, rest = part.as_independent(*own)
                return part.func(*map(with_links, (shared, *part.func.make_args(rest))))
            return part.func(*map(with_links, part.args)) if part.args else part

        [expression] = expressions.values()
        term = with_links(self._stable_term(self._in_entries(expression)))
        definitions |= {link: value for value, link in links.items()}
        return Links(definitions, tuple(links.values()), term=term)

    @property
    def _term_arguments(self) -> list[Expr]:
        return [category, highest, *self.links.links, *self.vectors.values()]

    def chain_rule(self) -> ChainRule:
        return TabulatedRule(self)

    def response_domain(self) -> Expr:
        return sp.Symbol("category")

    def runtime_functions(self) -> dict[str, Definition]:
        arguments = self._term_arguments
        variables = arguments[2:]  # all but the category and the highest one
        own, first, second = (Steps(Links({}, ())) for _ in range(3))
        return {
            "term": Definition(arguments, own, self.term),
            "term_slopes": Definition(arguments, first, _slopes(first, self.term, variables)),
            "term_curvatures": Definition(
                arguments, second, _curvatures(second, self.term, variables)
            ),
        }

    def runtime_options(self) -> dict[str, object]:
        sizes = {"categories": self.model.categories, "n_vectors": len(self.vectors)}
        return {"law": self.runtime_law, **sizes}

    def determinants(self) -> list[Expr]:
        return [self.formula]

    def vector_moves(self) -> dict[Expr, Expr]:
        return {symbol: vector for vector, symbol in reversed(self.vectors.items())}

    def exact_law(self, links: Sequence[Exact], beta: Sequence[Exact], before: int) -> ExactSum:
        by_term = np.reshape(beta, (len(self.vectors), -1)).T
        top = len(by_term) - 1 + self.lowest_entry

        def logs(at: Sequence[Exact] | Exacts) -> list[Exact]:
            rows = enumerate(by_term, self.lowest_entry)
            return self._exact_logs([self._exact_term([k, top, *at, *own])[0] for k, own in rows])

        return ExactSum(logs(links), lambda: slopes(logs, np.array(links)).tolist())

    @cached_property
    def _exact_term(self) -> Callable[[Sequence[Exact]], list[Exact]]:
        return exact_function(self._term_arguments, [self.term])


class Weighted(Tabulated):
    """P(X = x) ∝ exp(exponent), where the exponent is not a sum of weights times statistics."""

    law = "P(X = x) ∝ exp(exponent)"
    bounds_statement = "Every category has a positive weight, so dividing by their sum gives a law."
    runtime_law = "weighted"

    def _stable_term(self, expression: Expr) -> Expr:
        return tidy(pointwise(expression))

    def _exact_logs(self, terms: list[Exact]) -> list[Exact]:
        return terms

    def bounds(self, expressions: Mapping[str, Expr]) -> list[Fact]:
        return [Positive(sp.exp(expressions["exponent"]).xreplace(ANY_TOP), "the weight")]

    def rewrite(self) -> list[Equal]:
        return [
            Equal(*(sp.exp(e).xreplace(ANY_TOP) for e in (self._plain(self.term), self.formula)))
        ]

    def constraint(self, vector: Expr) -> Constraint | None:
        """The lowest entry is 0 where one number added to all entries changes no probability."""
        slope = self.formula.diff(self.vectors[vector])
        return None if slope.has(category, *self.vectors.values()) else "first"

    def trend_move(self) -> dict[Expr, Expr]:
        return {self.vectors[intercept]: category}

    def trends(self) -> list[Expr]:
        """The log odds of adjacent categories: a monotone likelihood ratio orders the means."""
        exponent = self.expressions["exponent"]
        return [sp.expand_mul(exponent.subs(category, category + 1) - exponent)]

    def is_linear(self) -> bool:
        traits = self.model.traits
        return not any(self.formula.diff(trait).has(*traits) for trait in traits)


class Stepped(Tabulated):
    """The term is the logit of a curve."""

    lowest_entry = 1

    @property
    def sign(self) -> int:
        """A curve rises with its intercept, and falls with a threshold."""
        return 1 if self.model.vectors[-1] == intercept else -1

    def _stable_term(self, expression: Expr) -> Expr:
        return tidy(log_of(expression) - log_of(1 - expression))

    def bounds(self, expressions: Mapping[str, Expr]) -> list[Fact]:
        p, vector = expressions["p"], self.model.vectors[-1]
        entry = sp.Symbol(str(vector), real=True)
        slope = self.sign * p.xreplace({vector(category): entry}).diff(entry)
        way = "rise" if self.sign > 0 else "fall"
        return [
            Positive(p, "p"),
            Positive(1 - p, "1 − p"),
            Positive(slope, f"p's {way} in {entry}"),
        ]

    def rewrite(self) -> list[Equal]:
        return [Equal(sp.exp(self._plain(self.term)), self.formula / (1 - self.formula))]

    def notes(self) -> list[str]:
        return [
            f"`{self.model.vectors[-1]}` has an entry for each category but the lowest, on its "
            "last axis.",
            "An infinite one marks a step that is certain or impossible.",
            "Categories count from 0.",
        ]

    def vector_domain(self, vector: Expr) -> str:
        return "steps" if vector == self.model.vectors[-1] else "entries"

    def runtime_options(self) -> dict[str, object]:
        return super().runtime_options() | {"sign": self.sign}

    def trend_move(self) -> dict[Expr, Expr]:
        return {self.vectors[self.model.vectors[-1]]: sp.S.One}

    def trends(self) -> list[Expr]:
        return self.determinants()

    def is_unimodal(self) -> bool:
        log_curve = tidy(log_of(self.formula))
        return has_log_concave_density(log_curve, self.model.traits) and self._is_parallel(
            log_curve
        )

    def _is_parallel(self, log_curve: Expr) -> bool:
        return True


def _log_logistic(u: Exact) -> Exact:
    return min(u, 0) - mp.log1p(exp(-abs(u)))


class Cumulative(Stepped):
    law = "P(X >= x) = p"
    bounds_statement = (
        "Each curve lies strictly between 0 and 1, and entries in order give curves in order."
    )
    runtime_law = "cumulative"

    def chain_rule(self) -> ChainRule:
        return CumulativeRule(self)

    def vector_domain(self, vector: Expr) -> str:
        return "falling" if self.sign > 0 else "rising"

    def trial_entries(self, draw: Callable[[], float]) -> list[list[float]]:
        return [sorted(entries, reverse=self.sign > 0) for entries in super().trial_entries(draw)]

    def _is_parallel(self, log_curve: Expr) -> bool:
        [argument] = log_curve.as_coeff_Mul()[1].args
        return not any(argument.diff(t).has(*self.vectors.values()) for t in self.model.traits)

    def _exact_logs(self, terms: list[Exact]) -> list[Exact]:
        logs = [_log_logistic(-terms[0]), *map(_log_logistic, terms)]
        for k in range(1, len(terms)):
            logs[k] += _log_logistic(-terms[k]) + mp.log(1 - exp(terms[k] - terms[k - 1]))
        return logs


class Sequential(Stepped):
    law = "P(X >= x given X >= x - 1) = p"
    bounds_statement = "Each step's curve lies strictly between 0 and 1, and follows its entry."
    runtime_law = "sequential"

    def _exact_logs(self, terms: list[Exact]) -> list[Exact]:
        fails = [*(_log_logistic(-u) for u in terms), 0]
        return [mp.fsum(map(_log_logistic, terms[:k])) + fail for k, fail in enumerate(fails)]


def _slopes(steps: Steps, value: Expr, variables: Sequence[Expr]) -> list[Expr]:
    return [steps.derivative(value, variable) for variable in variables]


def _curvatures(steps: Steps, value: Expr, variables: Sequence[Expr]) -> list[list[Expr]]:
    """The lower triangle of the second derivatives."""
    first = _slopes(steps, value, variables)
    return [_slopes(steps, slope, variables[: row + 1]) for row, slope in enumerate(first)]


class TabulatedRule(ChainRule):
    """Categories and terms lie along an array's first axis."""

    def __init__(self, family: Tabulated) -> None:
        super().__init__(family.model, family.links)
        define, self.law = self.steps.define, family.runtime_law
        self.vectors = list(family.vectors.values())
        leading, trait = self.vectors[-1], self.model.traits[0]
        count = runtime("count", leading)

        def numbered(name: str, size: Expr, first: int) -> Expr:
            return define(name, runtime("categorical.support", size, trait) + first, {})

        self.category = numbered("category", count + family.lowest_entry, 0)
        names = {category: self.category}
        names[highest] = define("highest", count + family.lowest_entry - 1, {})
        if isinstance(family, Stepped):
            names[category] = numbered("step", count, 1)
            names[leading] = define("entries", runtime("terms.finite", leading), {leading: 1})
        self.u = self.term = define("term", family.term.xreplace(names))
        if isinstance(family, Stepped):
            self.u = define("u", runtime("terms.with_limits", self.term, family.sign * leading))
        self.log_p = define("log_p", self._call("log_probabilities"))
        self.p = define("p", self._call("probabilities"))

    def _call(self, function: str, *arguments: Expr) -> Expr:
        return runtime(f"{self.law}.{function}", self.u, *arguments)

    def _expect(self, statistic: Expr) -> Expr:
        return runtime("categorical.expect", self.p, statistic)

    def probabilities(self) -> Expr:
        return self.p

    def icc(self) -> Expr:
        return self._expect(self.category)

    def variance(self) -> Expr:
        return self._expect((self.category - self._expect(self.category)) ** 2)

    def log_likelihood(self) -> Expr:
        return runtime("categorical.of_chosen", self.log_p, response)

    def _information(self, one: Expr, other: Expr) -> Expr:
        first, second = self._slopes(self.term, (one, other))
        return self._expect(self._call("scores", first) * self._call("scores", second))

    def icc_gradient(self) -> list[Expr]:
        return self._through_terms(self.steps.define("by_term", self._call("mean_gradient")))

    def gradient(self) -> list[Expr]:
        return self._through_terms(self._score(1)[self.term])

    def hessian(self) -> Any:
        variables = [*self.variables, *self.vectors]
        first = sp.Tuple(*_slopes(self.steps, self.term, variables))
        second = sp.Tuple(
            *(sp.Tuple(*row) for row in _curvatures(self.steps, self.term, variables))
        )
        by_terms = (self._call(name, self._counts) for name in ("gradient", "hessian"))
        return runtime("terms.hessian", *by_terms, first, second, len(self.variables))

    @cached_property
    def _counts(self) -> Expr:
        return self.steps.define("is_chosen", when_zero(self.category - response))

    def _score(self, order: int) -> dict[Expr, Expr]:
        return {self.term: self.steps.define("by_term", self._call("gradient", self._counts))}

    def _through_terms(self, by_term: Expr) -> list[Expr]:
        shared, own = (self._slopes(self.term, part) for part in (self.variables, self.vectors))
        return [
            *(runtime("categorical.total", by_term * slope) for slope in shared),
            *(runtime("each", by_term * slope) for slope in own),
        ]


class CumulativeRule(TabulatedRule):
    def icc(self) -> Expr:
        return self._call("mean")

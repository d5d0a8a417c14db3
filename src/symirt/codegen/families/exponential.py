"""Maximum-entropy laws on 0-1 and on the counts. Their links are their statistics' weights."""

import random
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import mpmath as mp
import sympy as sp

from symirt.errors import DerivationError
from symirt.runtime.exponential_family import LENGTHS
from symirt.symbolic import COUNTS, UNIT_INTERVAL, Equal, Positive
from symirt.symbolic.claims import Fact
from symirt.symbolic.symbols import Expr

from ..differentiate import Steps
from ..exact import Exact, exact_function, exp
from ..logarithms import pointwise, stable_weight
from ..stabilise import Links
from .base import ChainRule, Definition, Family, response, runtime
from .discrete import ExactSum
from .moments import CountRule, IntervalRule, RuntimeRule, rest
from .rating import split_exponent
from .slider import Slider

# The tanh-sinh rule that checks the runtime's: its steps in a unit of t, and on each side of 0.
STEPS_IN_A_UNIT, STEPS_EACH_WAY = 28, 120


class Exponential(Family):
    law = "p(x) ∝ exp(exponent)"
    runtime_class = "exponential_family.Exponential"
    answer: ClassVar[Expr]
    """The symbol that statistics are written in."""

    @abstractmethod
    def _exact_nodes(self, links: Sequence[Exact]) -> list[tuple[Exact, list[Exact]]]:
        """Answers to sum over, each with its log weight and base together, and its statistics."""

    def _split(self, exponent: Expr) -> tuple[Expr, dict[Expr, Expr]]:
        """log base, which no parameter weighs, and each statistic's weight."""
        weights = split_exponent(exponent, [self.answer])
        if not weights:
            raise DerivationError(
                f"{self.model.name}: its exponent must be a sum of weights times statistics of x"
            )
        log_base = sp.Add(*(w * f for f, w in weights.items() if w.is_number))
        return log_base, {f: w for f, w in weights.items() if not w.is_number}

    @cached_property
    def _log_base(self) -> Expr:
        return self._split(self.expressions["exponent"])[0]

    def _stabilise(self, expressions: dict[str, Expr], definitions: dict[Expr, Expr]) -> Links:
        weights = self._split(expressions["exponent"])[1]
        names = [sp.Dummy(f"weight_{k}", real=True) for k in range(len(weights))]
        definitions |= dict(zip(names, map(stable_weight, weights.values()), strict=True))
        return Links(definitions, tuple(names), tuple(weights))

    @cached_property
    def _statistics(self) -> list[Expr]:
        """log base and then the statistics, with 1 − x as a number of its own."""
        x = self.answer
        return [
            f.subs(1 - x, rest).xreplace({x: response})
            for f in (self._log_base, *self.links.statistics)
        ]

    def chain_rule(self) -> ChainRule:
        return RuntimeRule(self)

    def bounds(self, expressions: Mapping[str, Expr]) -> list[Fact]:
        return [Positive(sp.exp(expressions["exponent"]), "the weight")]

    def rewrite(self) -> list[Equal]:
        stable = self._log_base + sp.Add(
            *map(sp.Mul, self.determinants(), self.links.statistics, strict=True)
        )
        raw = sp.expand(self.expressions["exponent"]).as_independent(self.answer, as_Add=True)[1]
        return [Equal(sp.expand(stable).as_independent(self.answer, as_Add=True)[1], raw)]

    @property
    def _statistics_in_code(self) -> list[Expr]:
        def factorial(u: Expr) -> Expr:
            return sp.exp(runtime("exponential_family.log_factorial", u))

        written = (f.replace(sp.factorial, factorial) for f in self._statistics)
        return [sp.expand_log(f, force=True) for f in written]

    def runtime_functions(self) -> dict[str, Definition]:
        definition = Definition([response, rest], Steps(self.links), self._statistics_in_code)
        return {"statistics": definition}

    def determinants(self) -> list[Expr]:
        return [self._plain(link) for link in self.links.links]

    def trends(self) -> list[Expr]:
        """The slope of the exponent in x: a monotone likelihood ratio orders the means."""
        slopes = (f.diff(self.answer) for f in self.links.statistics)
        return list(map(sp.Mul, self.determinants(), slopes, strict=True))

    def natural_parameters(self) -> list[Expr] | None:
        return self.determinants()

    @cached_property
    def _exact_statistics(self) -> Callable[[Sequence[Exact]], list[Exact]]:
        return exact_function([response, rest], self._statistics)

    def exact_law(self, links: Sequence[Exact], beta: Sequence[Exact], before: int) -> Any:
        return ExactNodes(links, self._exact_statistics, self._exact_nodes)


class OnInterval(Exponential, Slider):
    bounds_statement = "The density is positive. Its integral is checked numerically."
    answer = UNIT_INTERVAL.variable

    def standalone_rule(self) -> ChainRule:
        return IntervalRule(self, self._statistics_in_code)

    def natural_parameters(self) -> None:
        """A censored end makes neither a sum sufficient nor the log likelihood concave."""

    def _exact_nodes(self, links: Sequence[Exact]) -> list[tuple[Exact, list[Exact]]]:
        return self._quadrature

    @cached_property
    def _quadrature(self) -> list[tuple[Exact, list[Exact]]]:
        """The tanh-sinh rule, on other nodes than the runtime's, and further out."""
        nodes, step = [], 1 / mp.mpf(STEPS_IN_A_UNIT)
        for t in (step * k for k in range(-STEPS_EACH_WAY, STEPS_EACH_WAY + 1)):
            x, other = (1 / (1 + exp(sign * mp.pi * mp.sinh(t))) for sign in (-1, 1))
            log_base, *f = self._exact_statistics([x, other])
            nodes.append((x, [log_base + mp.log(mp.pi * mp.cosh(t) * x * other * step), *f]))
        return nodes


class OnCounts(Exponential):
    bounds_statement = "Every count has a positive weight, and so has any closed form of their sum."
    answer = COUNTS.variable

    def standalone_rule(self) -> ChainRule:
        return CountRule(self, self._statistics_in_code, self._log_partition)

    def response_domain(self) -> Expr:
        return sp.Symbol("count")

    def notes(self) -> list[str]:
        return ["Responses are counts: 0, 1, 2 and so on."]

    def trial_responses(self, rng: random.Random) -> list[float]:
        return [0, rng.randrange(1, 30)]

    @cached_property
    def _partition(self) -> Expr:
        """In the link, where the law is a power series that SymPy can sum; otherwise None."""
        if self.links.statistics != (self.answer,):
            return None
        ratio = sp.Dummy(positive=True)
        total = COUNTS.total(sp.exp(self._log_base) * ratio**self.answer)
        closed = total.args[0].expr if isinstance(total, sp.Piecewise) else total
        others = {call.func for call in closed.atoms(sp.Function)} - {sp.exp, sp.log}
        if others or closed.has(sp.Sum):
            return None
        return closed.subs(ratio, sp.exp(self.links.links[0]))

    @property
    def _log_partition(self) -> Expr:
        """In a form that does not cancel, or None."""
        if self._partition is None:
            return None
        return pointwise(sp.expand_log(sp.log(self._partition)))

    def bounds(self, expressions: Mapping[str, Expr]) -> list[Fact]:
        closed = [] if self._partition is None else [Positive(self._plain(self._partition), "Z")]
        return super().bounds(expressions) + closed

    def runtime_functions(self) -> dict[str, Definition]:
        functions = super().runtime_functions()
        if (log_z := self._log_partition) is not None:
            [link] = self.links.links
            mean, variance = log_z.diff(link), log_z.diff(link, 2)
            result = log_z, [mean] * 2, [[variance] * 2] * 2
            functions["partition"] = Definition([link], Steps(Links({}, ())), result)
        return functions

    def runtime_options(self) -> dict[str, object]:
        return {"on_counts": True}

    def exact_law(self, links: Sequence[Exact], beta: Sequence[Exact], before: int) -> Any:
        if self._partition is None:
            return super().exact_law(links, beta, before)
        return ExactSeries(links[0], self._exact_statistics, self._exact_cumulants)

    @cached_property
    def _exact_cumulants(self) -> Callable[[Sequence[Exact]], list[Exact]]:
        [link] = self.links.links
        return exact_function([link], [sp.log(self._partition).diff(link, k) for k in range(3)])

    def _exact_nodes(self, links: Sequence[Exact]) -> list[tuple[Exact, list[Exact]]]:
        """Up to where the terms have fallen below every digit."""
        nodes, top = [], -mp.inf
        for x in range(LENGTHS[-1]):
            nodes.append((mp.mpf(x), self._exact_statistics([mp.mpf(x), mp.mpf(1 - x)])))
            top = max(top, exponent := mp.fdot([1, *links], nodes[-1][1]))
            if exponent < top + mp.log(mp.eps):
                return nodes
        raise DerivationError(
            f"{self.model.name}: its sum over the counts has no closed form, and does not end "
            f"within {LENGTHS[-1]:,} terms for every trait within ±8; bound its rate"
        )


type Statistics = Callable[[Sequence[Exact]], list[Exact]]


class ExactNodes:
    """A law by direct summation, or by quadrature."""

    def __init__(
        self,
        links: Sequence[Exact],
        statistics: Statistics,
        nodes: Callable[[Sequence[Exact]], list[tuple[Exact, list[Exact]]]],
    ) -> None:
        self.links, self.statistics, self.nodes = list(links), statistics, nodes

    @cached_property
    def _law(self) -> tuple[list[Exact], ExactSum, Exact]:
        """The nodes, the law on them, and log Z."""
        answers, values = zip(*self.nodes(self.links), strict=True)
        exponents = [mp.fdot([1, *self.links], own) for own in values]
        law = ExactSum(exponents, lambda: [own[1:] for own in values])
        return list(answers), law, max(exponents) + mp.log(law.partition)

    def log_likelihood(self, x: float) -> Exact:
        return mp.fdot([1, *self.links], self.statistics([mp.mpf(x), 1 - mp.mpf(x)])) - self._law[2]

    def mean(self) -> Exact:
        answers, law, _ = self._law
        return mp.fdot(law.p, answers)

    def information(self) -> list[list[Exact]]:
        return self._law[1].information()

    def coordinates(self) -> list[Exact]:
        return self.links

    def values(self) -> dict[str, Any]:
        answers, law, _ = self._law
        return {"variance": law.covariance(answers, answers)}


class ExactSeries:
    """A power series law, from log Z and its first two derivatives."""

    def __init__(self, link: Exact, statistics: Statistics, cumulants: Statistics) -> None:
        self.link, self.statistics = link, statistics
        self.log_z, self._mean, self._variance = cumulants([link])

    def log_likelihood(self, x: float) -> Exact:
        return self.statistics([mp.mpf(x), 1 - x])[0] + self.link * x - self.log_z

    def mean(self) -> Exact:
        return self._mean

    def information(self) -> list[list[Exact]]:
        return [[self._variance]]

    def coordinates(self) -> list[Exact]:
        return [self.link]

    def values(self) -> dict[str, Any]:
        return {"variance": self._variance}

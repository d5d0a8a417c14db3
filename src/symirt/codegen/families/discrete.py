"""What the binary and rating families share: p(x) ∝ exp(Σ link·statistic(x) + intercept of x)."""

import random
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import mpmath as mp

from symirt.symbolic.symbols import RESPONSE

from ..differentiate import Steps
from ..exact import TRIAL_CATEGORIES, Exact, exact_function, exp
from .base import Definition, Family


class Discrete(Family):
    runtime_class = "categorical_family.Categorical"

    def runtime_functions(self) -> dict[str, Definition]:
        return {"statistics": Definition(RESPONSE, Steps(self.links), list(self.links.statistics))}

    def runtime_options(self) -> dict[str, object]:
        return {"categories": self.model.categories, "series": self.model.series}

    def notes(self) -> list[str]:
        vector = (
            "`beta` has the categories on its last axis, the lowest included; -inf marks an "
            "unused one."
        )
        return [vector] * bool(self.vectors) + ["Categories count from 0."]

    def trial_responses(self, rng: random.Random) -> list[float]:
        return list(range(self.model.categories or TRIAL_CATEGORIES))

    def exact_law(self, links: Sequence[Exact], beta: Sequence[Exact], before: int) -> ExactSum:
        statistics = self._statistics[before]
        own = beta if len(beta) else [0] * len(statistics)
        exponents = [mp.fdot(f, links) + b for f, b in zip(statistics, own, strict=True)]
        return ExactSum(exponents, lambda: statistics, partial(self.exact_law, links, beta))

    @cached_property
    def _statistics(self) -> list[list[list[Exact]]]:
        """Previous answer × category × link."""
        function = exact_function(RESPONSE, self.links.statistics)
        answers = [mp.mpf(k) for k in range(self.model.categories or TRIAL_CATEGORIES)]
        return [[function([x, before, answers[-1]]) for x in answers] for before in answers]


class ExactSum:
    """A law on a few categories, by direct summation."""

    def __init__(
        self,
        exponents: Sequence[Exact],
        statistics: Callable[[], list[list[Exact]]],
        after: Callable[[int], ExactSum] | None = None,
    ) -> None:
        """`statistics` gives the exponents' derivatives, category × link. `after` gives the law
        that follows an answer in a series."""
        self.statistics, self.after = statistics, after
        top = max(exponents)
        self.exponents = [exponent - top for exponent in exponents]
        weights = [exp(exponent) for exponent in self.exponents]
        self.partition = mp.fsum(weights)
        self.p = [weight / self.partition for weight in weights]

    def log_likelihood(self, x: float) -> Exact:
        return self.exponents[int(x)] - mp.log(self.partition)

    def mean(self) -> Exact:
        return mp.fdot(self.p, range(len(self.p)))

    def information(self) -> list[list[Exact]]:
        by_link = list(zip(*self.statistics(), strict=True))
        return [[self.covariance(one, other) for other in by_link] for one in by_link]

    def coordinates(self) -> list[Exact]:
        return [exponent - self.exponents[0] for exponent in self.exponents[1:]]

    def values(self) -> dict[str, Any]:
        answers = range(len(self.p))
        return {
            "variance": self.covariance(answers, answers),
            "probabilities": self.p,
            "transition_matrix": self.after and [self.after(answer).p for answer in answers],
        }

    def covariance(self, one: Sequence[Exact], other: Sequence[Exact]) -> Exact:
        first, second = mp.fdot(self.p, one), mp.fdot(self.p, other)
        return mp.fdot(
            self.p, [(a - first) * (b - second) for a, b in zip(one, other, strict=True)]
        )

"""The beta family: X ~ Beta(m, n) on 0-1. Its links are log m and log n."""

from collections.abc import Mapping, Sequence
from typing import Any

import mpmath as mp
import sympy as sp

from symirt.errors import DerivationError
from symirt.runtime.types import JET_LENGTHS
from symirt.symbolic import Equal, Positive
from symirt.symbolic import primitives as stable
from symirt.symbolic.claims import Fact
from symirt.symbolic.symbols import Expr

from ..exact import Exact, exp
from ..logarithms import log_of
from ..stabilise import Links, logit
from ..tidy import tidy
from .base import ChainRule, response, runtime
from .slider import Slider, censor

log_m, log_n = (sp.Dummy(name, real=True) for name in ("log_m", "log_n"))
LARGEST_LINK = 1e5  # mpmath's gamma functions run out of memory on a much larger shape


class Beta(Slider):
    law = "X ~ Beta(m, n)"
    bounds_statement = (
        "Both shapes are positive, so the density integrates to 1 and the curve is in 0-1."
    )
    runtime_class = "beta_family.Beta"

    def _stabilise(self, expressions: dict[str, Expr], definitions: dict[Expr, Expr]) -> Links:
        first, second = log_of(expressions["m"]), log_of(expressions["n"])
        definitions |= {log_m: tidy(first), log_n: tidy(second), logit: tidy(first - second)}
        return Links(definitions, (log_m, log_n))

    def chain_rule(self) -> ChainRule:
        return BetaRule(self.model, self.links)

    def bounds(self, expressions: Mapping[str, Expr]) -> list[Fact]:
        return [Positive(shape, key) for key, shape in expressions.items()]

    def rewrite(self) -> list[Equal]:
        m, n = self.expressions.values()
        pairs = ((log_m, m), (log_n, n), (logit, m / n))
        return [Equal(sp.exp(self._plain(link)), raw) for link, raw in pairs]

    def curve_determinants(self) -> list[Expr]:
        """The odds of the mean."""
        return [self.expressions["m"] / self.expressions["n"]]

    def trends(self) -> list[Expr]:
        return self.curve_determinants()

    def exact_law(self, links: Sequence[Exact], beta: Sequence[Exact], before: int) -> ExactBeta:
        return ExactBeta(links)


class BetaRule(ChainRule):
    def icc(self) -> Expr:
        return stable.logistic(logit)

    def variance(self) -> Expr:
        return stable.beta_variance(log_m, log_n, logit)

    def shapes(self) -> tuple[Expr, Expr]:
        return sp.exp(log_m), sp.exp(log_n)

    def log_likelihood(self) -> Expr:
        return self._jet(0)[0]

    def _information(self, one: Expr, other: Expr) -> Expr:
        slopes = (
            [self.steps.derivative(link, trait) for link in (log_m, log_n, logit)]
            for trait in (one, other)
        )
        return stable.beta_information(log_m, log_n, logit, *slopes)

    def _score(self, order: int) -> dict[Expr, Expr]:
        return self._score_from(self._jet(order)[1:])

    def _jet(self, order: int) -> tuple[Expr, ...]:
        names = ("value", "score_m", "score_n", "curvature_mm", "curvature_mn", "curvature_nn")
        call = runtime("beta_family.log_likelihood", response, censor, log_m, log_n, order)
        return self.steps.unpack(names[: JET_LENGTHS[order]], call)


class ExactBeta:
    def __init__(self, links: Sequence[Exact]) -> None:
        if max(links) > LARGEST_LINK:
            raise DerivationError(
                f"a shape reaches exp({mp.nstr(max(links), 3)}) with the trait within ±8; "
                "write shapes that grow more slowly"
            )
        self.links = list(links)
        self.m, self.n = map(exp, links)

    def log_likelihood(self, x: float) -> Exact:
        m, n = self.m, self.n
        log_beta = mp.loggamma(m) + mp.loggamma(n) - mp.loggamma(m + n)
        return (m - 1) * mp.log(x) + (n - 1) * mp.log(1 - mp.mpf(x)) - log_beta

    def mean(self) -> Exact:
        return self.m / (self.m + self.n)

    def information(self) -> list[list[Exact]]:
        m, n = self.m, self.n
        of_m, of_n, of_sum = (mp.psi(1, shape) for shape in (m, n, m + n))
        across = -m * n * of_sum
        return [[m**2 * (of_m - of_sum), across], [across, n**2 * (of_n - of_sum)]]

    def coordinates(self) -> list[Exact]:
        return self.links

    def values(self) -> dict[str, Any]:
        m, n = self.m, self.n
        return {"shapes": [m, n], "variance": m * n / ((m + n) ** 2 * (m + n + 1))}

"""The logit-normal family: logit X ~ N(mean, sd²). Its links are the mean and log sd."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import mpmath as mp
import sympy as sp

from symirt.runtime.types import JET_LENGTHS
from symirt.symbolic import Equal, Positive
from symirt.symbolic.claims import Fact
from symirt.symbolic.symbols import Expr

from ..exact import Exact, exp
from ..logarithms import log_of, pointwise
from ..stabilise import Links
from ..tidy import tidy
from .base import ChainRule, response, runtime
from .slider import Slider, censor

mean, log_sd = (sp.Dummy(name, real=True) for name in ("mean", "log_sd"))


class Normal(Slider):
    law = "logit X ~ N(mean, sd^2)"
    bounds_statement = "The SD is positive, so the density integrates to 1."
    runtime_class = "normal_family.Normal"

    def _stabilise(self, expressions: dict[str, Expr], definitions: dict[Expr, Expr]) -> Links:
        own = {mean: pointwise(expressions["mean"]), log_sd: tidy(log_of(expressions["sd"]))}
        return Links(definitions | own, (mean, log_sd))

    def chain_rule(self) -> ChainRule:
        return NormalRule(self.model, self.links)

    def bounds(self, expressions: Mapping[str, Expr]) -> list[Fact]:
        return [Positive(expressions["sd"], "sd")]

    def rewrite(self) -> list[Equal]:
        stable = self._plain(mean), sp.exp(self._plain(log_sd))
        return [Equal(*pair) for pair in zip(stable, self.expressions.values(), strict=True)]

    def curve_determinants(self) -> list[Expr]:
        """That of the median."""
        return [self.expressions["mean"]]

    def trends(self) -> list[Expr]:
        """An SD that moves with the first trait could make the mean run either way."""
        sd = self.expressions["sd"]
        return [*self.curve_determinants(), sd, -sd]

    def is_unimodal(self) -> bool:
        """The density and both ends are log-concave in the mean."""
        location, traits = self.expressions["mean"], self.model.traits
        is_linear = not any(location.diff(trait).has(*traits) for trait in traits)
        return is_linear and not self.expressions["sd"].has(*traits)

    def exact_law(self, links: Sequence[Exact], beta: Sequence[Exact], before: int) -> ExactNormal:
        return ExactNormal(links)


class NormalRule(ChainRule):
    def _call(self, name: str) -> Expr:
        return runtime(f"normal_family.{name}", mean, log_sd)

    def icc(self) -> Expr:
        return self._call("mean")

    def variance(self) -> Expr:
        return self._call("variance")

    def logit_normal(self) -> tuple[Expr, Expr]:
        return mean, sp.exp(log_sd)

    def icc_gradient(self) -> list[Expr]:
        by_log_sd = sp.exp(2 * log_sd) * self._call("mean_curvature")
        return self._entries({mean: self._call("mean_slope"), log_sd: by_log_sd})

    def log_likelihood(self) -> Expr:
        return self._jet(0)[0]

    def _information(self, one: Expr, other: Expr) -> Expr:
        of_mean, of_sd = (sp.Mul(*self._slopes(link, (one, other))) for link in (mean, log_sd))
        return of_mean * sp.exp(-2 * log_sd) + 2 * of_sd

    def _score(self, order: int) -> dict[Expr, Expr]:
        return self._score_from(self._jet(order)[1:])

    def _jet(self, order: int) -> tuple[Expr, ...]:
        names = (
            "value",
            "score_mean",
            "score_sd",
            "curvature_mean",
            "curvature_across",
            "curvature_sd",
        )
        call = runtime("normal_family.log_likelihood", response, censor, mean, log_sd, order)
        return self.steps.unpack(names[: JET_LENGTHS[order]], call)


@cache
def _trapezoid() -> tuple[list[Exact], list[Exact]]:
    """For a standard normal. It holds 13 digits for an SD up to 5, even in the tails."""
    nodes = [mp.mpf(k) / 8 for k in range(-152, 153)]
    return nodes, [mp.npdf(z) / 8 for z in nodes]


class ExactNormal:
    def __init__(self, links: Sequence[Exact]) -> None:
        self.links, self.location, self.sd = list(links), links[0], exp(links[1])

    def log_likelihood(self, x: float) -> Exact:
        rest = 1 - mp.mpf(x)
        z = (mp.log(x / rest) - self.location) / self.sd
        return -(z**2) / 2 - mp.log(self.sd * mp.sqrt(2 * mp.pi) * x * rest)

    def _answers(self, location: Exact) -> list[Exact]:
        """At the nodes, along which the odds against grow by one factor."""
        nodes, _ = _trapezoid()
        odds, factor = exp(-location - self.sd * nodes[0]), exp(self.sd * (nodes[0] - nodes[1]))
        return [1 / (1 + odds), *(1 / (1 + (odds := odds * factor)) for _ in nodes[1:])]

    def mean(self) -> Exact:
        return mp.fdot(self._answers(self.location), _trapezoid()[1])

    def information(self) -> list[list[Exact]]:
        return [[self.sd**-2, 0], [0, 2]]

    def coordinates(self) -> list[Exact]:
        return self.links

    def values(self) -> dict[str, Any]:
        answers, weights = self._answers(-abs(self.location)), _trapezoid()[1]
        centre = mp.fdot(answers, weights)
        variance = mp.fdot([(x - centre) ** 2 for x in answers], weights)
        return {"logit_normal": [self.location, self.sd], "variance": variance}

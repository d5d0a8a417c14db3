"""The binary family: P(X = 1) = p. Its link is logit p, or else log p and log q = log(1 − p)."""

from collections.abc import Mapping

import sympy as sp

from symirt.symbolic import Equal, Positive
from symirt.symbolic import primitives as stable
from symirt.symbolic.claims import Fact
from symirt.symbolic.symbols import Expr, category

from ..logarithms import (
    complement,
    exp_of,
    has_log_concave_density,
    is_sum_of_losses,
    is_tame,
    log_of,
)
from ..stabilise import Links, logit
from ..tidy import tidy, z
from .base import ChainRule, response
from .discrete import Discrete

log_p, log_q = (sp.Dummy(name, real=True) for name in ("log_p", "log_q"))


class Binary(Discrete):
    law = "P(X = 1) = p"
    bounds_statement = "The curve lies strictly between 0 and 1."

    def _stabilise(self, expressions: dict[str, Expr], definitions: dict[Expr, Expr]) -> Links:
        """Take the logarithm of whichever of p and 1 − p is a plain product; the other follows."""
        p = expressions["p"]
        logs = {log_q: tidy(log_of(1 - p)), log_p: tidy(log_of(p))}
        for (name, value), other, sign in zip(logs.items(), (log_p, log_q), (1, -1), strict=True):
            if isinstance(-value, stable.softplus) and self._is_moderate((-value).args[0]):
                definitions |= {logit: sign * (-value).args[0]}
                return Links(definitions, (logit,), (category,))
            if is_tame(value) and is_sum_of_losses(value) and not value.has(stable.log1mexp):
                logs = {name: value, other: stable.log1mexp(name)}
                break
        return Links(definitions | logs, (log_p, log_q), (category, 1 - category))

    def _is_moderate(self, log_odds: Expr) -> bool:
        """The engine forms x·logit − log(1 + e^logit), which cancels if the logit is huge."""
        return is_tame(log_odds) or bool(log_odds.is_polynomial(z, self.model.traits[0]))

    def chain_rule(self) -> ChainRule:
        rule = LogitRule if logit in self.links.definitions else LogProbabilityRule
        return rule(self.model, self.links)

    def bounds(self, expressions: Mapping[str, Expr]) -> list[Fact]:
        return [Positive(expressions["p"], "p"), Positive(1 - expressions["p"], "1 − p")]

    def rewrite(self) -> list[Equal]:
        p = self.expressions["p"]
        raw = {logit: p / (1 - p), log_p: p, log_q: 1 - p}
        return [Equal(sp.exp(self._plain(link)), raw[link]) for link in self.links.links]

    def response_domain(self) -> Expr:
        return sp.Symbol("binary")

    def trends(self) -> list[Expr]:
        return self.determinants()

    def is_unimodal(self) -> bool:
        if logit in self.links.links:
            return self.is_linear()
        return has_log_concave_density(self.links.written_out(log_p), self.model.traits)

    def natural_parameters(self) -> list[Expr] | None:
        return [self._plain(logit)] if self.links.links == (logit,) else None


class LogitRule(ChainRule):
    """A binary response whose log odds have a closed form."""

    def icc(self) -> Expr:
        return stable.logistic(logit)

    def variance(self) -> Expr:
        return stable.logistic_slope(logit)

    def probabilities(self) -> list[Expr]:
        return [stable.logistic(-logit), stable.logistic(logit)]

    def log_likelihood(self) -> Expr:
        return -stable.softplus((1 - 2 * response) * logit)

    def _information(self, one: Expr, other: Expr) -> Expr:
        return self.variance() * sp.Mul(*self._slopes(logit, (one, other)))

    def _score(self, order: int) -> dict[Expr, Expr]:
        sign = self.steps.define("sign", 2 * response - 1)
        residual = sign * stable.logistic(-sign * logit)
        return {logit: self.steps.define("residual", residual, {logit: -self.variance()})}


class LogProbabilityRule(ChainRule):
    """A binary response through log p and log q, where q = 1 − p."""

    def probabilities(self) -> list[Expr]:
        q, p = (exp_of(self.links.definitions[link]) for link in (log_q, log_p))
        return [complement(p) or q, complement(q) or p]

    def icc(self) -> Expr:
        return self.probabilities()[1]

    def icc_gradient(self) -> list[Expr]:
        q, p = self.probabilities()
        rule = {log_q: -q} if self.links.definitions[log_p].has(log_q) else {log_p: p}
        return self._entries(rule)

    def variance(self) -> Expr:
        return sp.Mul(*self.probabilities())

    def log_likelihood(self) -> Expr:
        return response * log_p + (1 - response) * log_q

    def _information(self, one: Expr, other: Expr) -> Expr:
        return -self.steps.derivative(log_p, one) * self.steps.derivative(log_q, other)

    def _score(self, order: int) -> dict[Expr, Expr]:
        if self.links.definitions[log_p].has(log_q):
            direct = log_q
        elif self.links.definitions[log_q].has(log_p):
            direct = log_p
        else:
            return {log_p: response, log_q: 1 - response}
        derived = {link: self.links.definitions[link] for link in {log_p, log_q} - {direct}}
        weights = {log_p: response, log_q: self.steps.define("not_x", 1 - response)}
        slope = sum(w * link.xreplace(derived).diff(direct) for link, w in weights.items())
        return {direct: self.steps.define("score", slope)}

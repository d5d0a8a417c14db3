"""A binary response's functions, as expressions in its log odds or its log probabilities."""

import sympy as sp

from symirt.symbolic import primitives as stable
from symirt.symbolic.prover import is_positive
from symirt.symbolic.symbols import Expr

from .family import Family, response
from .stabilise import complement, exp_of, log_of, log_p, log_q, logit, pointwise, tidy


def stable_curve(p: Expr) -> Expr:
    """A curve that keeps its digits near 0, if it or its complement is a positive product."""
    if p.is_Mul and is_positive(p):
        return exp_of(tidy(log_of(p)))
    if p.is_Add and not (1 - p).is_Add and is_positive(1 - p):
        log_rest = tidy(log_of(1 - p))
        return complement(exp_of(log_rest)) or -stable.expm1(log_rest)
    return pointwise(p)


class Logistic(Family):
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


class Binary(Family):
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

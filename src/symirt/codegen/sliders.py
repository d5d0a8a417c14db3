"""The beta family's functions, as expressions in log m and log n."""

import sympy as sp

from symirt.symbolic import primitives as stable
from symirt.symbolic.symbols import Expr

from .family import Family, censor, response, runtime
from .stabilise import log_m, log_n, logit


class Beta(Family):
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
        _, by_m, by_n, *second = self._jet(order)
        if second:
            self.steps.set_rule(by_m, {log_m: second[0], log_n: second[1]})
            self.steps.set_rule(by_n, {log_m: second[1], log_n: second[2]})
        return {log_m: by_m, log_n: by_n}

    def _jet(self, order: int) -> tuple[Expr, ...]:
        names = ("value", "score_m", "score_n", "bend_mm", "bend_mn", "bend_nn")
        call = runtime("beta_family.log_likelihood", response, censor, log_m, log_n, order)
        return self.steps.unpack(names[: (1, 3, 6)[order]], call)

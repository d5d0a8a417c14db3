"""Maximum entropy as a construction: a support and constrained statistics give a law.

Among the laws with given means of the statistics fⱼ, entropy relative to a base measure is greatest
for p(x) = base(x)·exp(Σ wⱼ·fⱼ(x))/Z. derivations/jaynes.py proves that of this construction.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from symirt.errors import DerivationError

from .supports import Support
from .symbols import (
    RESPONSE,
    Expr,
    exact,
    intercept,
    previous,
)
from .typeset import displayed, latex


@dataclass(frozen=True)
class MaxEnt:
    """The law of greatest entropy on a support, given the means of some statistics.

    Parameters
    ----------
    support
        `categories()`, `UNIT_INTERVAL`, `LOGIT_LINE` or `COUNTS`.
    weights
        Each statistic's weight in the exponent, which is minus its Lagrange multiplier.
    counts
        Whether each category's count is constrained too. That adds `intercept(x)`.
    base
        The measure that entropy is relative to, which multiplies each answer's probability.
    """

    support: Support
    weights: Mapping[Expr, Expr]
    counts: bool = False
    base: Expr = 1

    def __post_init__(self) -> None:
        if not (isinstance(self.support, Support) and isinstance(self.weights, Mapping)):
            raise DerivationError(
                "write a law as MaxEnt(categories(), {statistic: weight}), or on UNIT_INTERVAL"
            )
        if self.counts and self.support.name != "categories()":
            raise DerivationError(
                f"counts=True needs categories(), since {self.support.name} has none"
            )
        for statistic in self.weights:
            self.support.require_statistic(statistic)
        if not self.support.discrete:  # the weights too; a rating's parameter may be named x
            self.support.require_statistic(self.variable * self.exponent)
        object.__setattr__(self, "weights", dict(self.weights))

    def _repr_latex_(self) -> str:
        top = latex(self.support.upper)
        answers = rf"x \in \{{0, \dots, {top}\}}" if self.support.discrete else "0 < x < 1"
        if self.support.upper is sp.oo:
            answers = r"x = 0, 1, \dots" if self.support.discrete else r"y = \operatorname{logit} x"
        law = rf"p({self.variable}) \propto \exp\left({latex(self.exponent)}\right)"
        return displayed([rf"{law}, \qquad {answers}"])

    @property
    def variable(self) -> Expr:
        """The answer, which statistics are functions of."""
        return self.support.variable

    def lagrangian(self, p: Expr, normaliser: Expr) -> Expr:
        """One outcome's term of the Lagrangian, less the constants, given its probability p."""
        fixed = self.support.fixed
        constrained = sp.Add(*(fixed(weight) * fixed(f) for f, weight in self.weights.items()))
        # Of the category indicators, only that of x itself is not zero at x.
        constrained += intercept(self.support.variable) if self.counts else 0
        return (
            -p * (sp.log(p) - sp.expand_log(sp.log(fixed(self.base))))
            - (normaliser - 1) * p
            + constrained * p
        )

    @cached_property
    def exponent(self) -> Expr:
        """log p + log Z, where the Lagrangian is stationary."""
        p, log_p, log_z = sp.Dummy(positive=True), sp.Dummy(), sp.Dummy()
        slope = sp.diff(self.lagrangian(p, log_z), p).subs(sp.log(p), log_p)
        return -slope.subs(log_p, 0) / sp.diff(slope, log_p) + log_z

    @cached_property
    def partition(self) -> Expr:
        return self._guard * self.support.total(sp.exp(self.exponent))

    @property
    def _guard(self) -> Expr:
        """The previous answer is one of the categories too."""
        return self.support.guard(previous) if self.exponent.has(previous) else sp.S.One

    def probability(self, x: Expr) -> Expr:
        """The probability, or the density, of x."""
        x = self.support.fixed(x)
        if (guard := self.support.guard(x)) is sp.nan:
            allowed = f"a whole number from 0 to {self.support.upper}"
            raise DerivationError(
                f"{x} may lie outside the law's support; an answer must be "
                + (allowed if self.support.discrete else "proved to lie between 0 and 1")
            )
        return guard * sp.exp(self.exponent.subs(self.variable, x)) / self.partition

    def mean(self, statistic: Expr) -> Expr:
        self.support.require_statistic(statistic)
        statistic = exact(statistic)
        guard = self.support.guard(previous) if statistic.has(previous) else 1
        return guard * self.support.total(statistic * sp.exp(self.exponent)) / self.partition

    def variance(self, statistic: Expr) -> Expr:
        return self.mean(exact(statistic) ** 2) - self.mean(statistic) ** 2

    def information(self, parameter: Expr) -> Expr:
        """Fisher information: the variance of the exponent's derivative by a trait or parameter."""
        if not isinstance(parameter, sp.Symbol) or parameter in (self.variable, *RESPONSE):
            raise DerivationError(f"information takes a trait or a parameter, not {parameter}")
        if parameter.name in map(str, self.exponent.free_symbols - {parameter}):
            raise DerivationError(f"the law's {parameter} has another domain; use the same symbol")
        slope = self.exponent.diff(parameter)
        # A term that is the same for every answer has no variance.
        return self.variance(slope.as_independent(self.variable, as_Add=True)[1])

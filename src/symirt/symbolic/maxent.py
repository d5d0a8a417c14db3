"""Maximum entropy as a construction: a support and constrained statistics give a law."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from .symbols import Expr, category, highest

intercept = sp.Function("beta", real=True)
"""`intercept(x)` is the parameter of category x."""


@dataclass(frozen=True)
class Support:
    variable: Expr
    upper: Expr
    discrete: bool

    def total(self, summand: Expr) -> Expr:
        limits = (self.variable, 0, self.upper)
        if self.discrete:
            total = sp.Sum(summand, limits)
            return total.doit() if self.upper.is_Integer else total
        # SymPy knows the integral as a product of powers, and not as an exponential.
        powers = summand.replace(sp.exp, _as_powers)
        return sp.gammasimp(sp.hyperexpand(sp.integrate(sp.powsimp(powers), limits)))


def _as_powers(exponent: Expr) -> Expr:
    logs = sorted(exponent.atoms(sp.log), key=sp.default_sort_key)
    terms = sp.collect(sp.expand_mul(exponent), logs, evaluate=False)
    return sp.Mul(*(sp.exp(key) ** weight for key, weight in terms.items()))


def categories(count: int | None = None) -> Support:
    """The categories 0, 1, …, `highest`: any number of them, unless a count is given."""
    return Support(category, highest if count is None else sp.Integer(count - 1), True)


UNIT_INTERVAL = Support(sp.Symbol("x", positive=True), sp.Integer(1), False)


@dataclass(frozen=True)
class MaxEnt:
    """The law of greatest entropy on a support, given the means of some statistics.

    Parameters
    ----------
    support
        `categories()` or `UNIT_INTERVAL`.
    weights
        Each statistic's weight in the exponent, which is minus its Lagrange multiplier.
    counts
        Whether each category's count is constrained too. That adds `intercept(x)`.
    """

    support: Support
    weights: Mapping[Expr, Expr]
    counts: bool = False

    def lagrangian(self, p: Expr, normaliser: Expr) -> Expr:
        """One outcome's term of the Lagrangian, less the constants, given its probability p."""
        constrained = sp.Add(*(weight * f for f, weight in self.weights.items()))
        # Of the category indicators, only that of x itself is not zero at x.
        constrained += intercept(self.support.variable) if self.counts else 0
        return -p * sp.log(p) - (normaliser - 1) * p + constrained * p

    @cached_property
    def exponent(self) -> Expr:
        """log p + log Z, where the Lagrangian is stationary."""
        p, log_p, log_z = sp.Dummy(positive=True), sp.Dummy(), sp.Dummy()
        slope = sp.diff(self.lagrangian(p, log_z), p).subs(sp.log(p), log_p)
        return -slope.subs(log_p, 0) / sp.diff(slope, log_p) + log_z

    @cached_property
    def partition(self) -> Expr:
        return self.support.total(sp.exp(self.exponent))

    def probability(self, x: Expr) -> Expr:
        """The probability, or the density, of x."""
        return sp.exp(self.exponent.subs(self.support.variable, x)) / self.partition

    def mean(self, statistic: Expr) -> Expr:
        return self.support.total(statistic * sp.exp(self.exponent)) / self.partition

    def variance(self, statistic: Expr) -> Expr:
        return self.mean(statistic**2) - self.mean(statistic) ** 2

    def information(self, parameter: Expr) -> Expr:
        """Fisher information, from the derivatives of log Z by the weights."""
        free = {f: sp.Dummy(positive=True) for f in self.weights}
        # Weights above −1 are enough to differentiate at, and keep integrals on 0-1 finite.
        general = MaxEnt(self.support, {f: w - 1 for f, w in free.items()}, self.counts)
        slopes = {free[f]: sp.diff(weight, parameter) for f, weight in self.weights.items()}
        log_z = sp.log(general.partition)
        total = sp.Add(
            *(slopes[a] * slopes[b] * log_z.diff(a).diff(b) for a in slopes for b in slopes)
        )
        return total.subs({free[f]: weight + 1 for f, weight in self.weights.items()})

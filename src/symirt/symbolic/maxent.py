"""Maximum entropy as a construction: a support and constrained statistics give a law."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import sympy as sp

from symirt.errors import DerivationError

from .prover import is_positive
from .symbols import (
    RESPONSE,
    CategorySum,
    Expr,
    Proportion,
    category,
    exact,
    highest,
    in_support,
    intercept,
    previous,
)
from .typeset import displayed, latex


@dataclass(frozen=True)
class Support:
    variable: Expr
    upper: Expr
    discrete: bool
    name: str = "categories()"

    def total(self, summand: Expr) -> Expr:
        """The sum over the categories, or the integral over the interval."""
        summand, limits = self.fixed(summand), (self.variable, 0, self.upper)
        if self.upper is sp.oo:
            return (_series if self.discrete else _normal_integral)(summand, self.variable)
        if self.discrete and self.upper.is_Integer:
            return sp.Add(*(summand.subs(self.variable, k) for k in range(self.upper + 1)))
        if self.discrete:
            return CategorySum(summand, limits)
        if (integral := _beta_integral(summand, self.variable)) is not None:
            return integral
        powers = sp.powsimp(summand.replace(sp.exp, _as_powers))
        return sp.gammasimp(sp.hyperexpand(sp.integrate(powers, limits)))

    def fixed(self, expression: Expr) -> Expr:
        """With exact numbers, and with the top category in place of `highest`."""
        return exact(expression).xreplace({highest: self.upper} if self.discrete else {})

    def guard(self, answer: Expr) -> Expr:
        """A factor that is 1 where the answer is in the support, and undefined elsewhere."""
        if self.upper is sp.oo:
            is_count = answer.is_integer and answer.is_nonnegative
            return sp.S.One if (is_count if self.discrete else answer.is_real) else sp.nan
        if not self.discrete:
            is_inside = isinstance(answer, Proportion) or (
                is_positive(answer) and is_positive(1 - answer)
            )
            return sp.S.One if is_inside else sp.nan
        if answer in (category, previous) and self.upper == highest:
            return sp.S.One  # their domain is 0 to `highest` already
        return in_support(answer, self.upper) if answer.is_integer else sp.nan

    def require_statistic(self, statistic: Expr) -> None:
        symbols = exact(statistic).free_symbols
        others = symbols - {self.variable}
        has_namesake = self.variable.name in map(str, others)
        has_category = not self.discrete and others & {*RESPONSE}
        if has_namesake or has_category or (others and others == symbols):
            own = "category" if self.discrete else f"{self.name}.variable"
            raise DerivationError(
                f"a statistic of this law must be a function of its own variable, {own}, "
                f"and {statistic} uses another symbol for the answer"
            )


def _series(summand: Expr, x: Expr) -> Expr:
    """Over all counts. SymPy sums a power series best when its ratio is one symbol."""
    ratios: dict[Expr, Expr] = {}

    def as_power(exponent: Expr) -> Expr:
        weight = sp.expand_mul(exponent).coeff(x)
        others = _as_powers(sp.expand_mul(exponent - weight * x))
        is_linear = weight != 0 and not weight.has(x)
        return (
            ratios.setdefault(sp.exp(weight), sp.Dummy(positive=True)) ** x * others
            if is_linear
            else _as_powers(exponent)
        )

    total = sp.summation(sp.powsimp(summand).replace(sp.exp, as_power), (x, 0, sp.oo))
    return total.xreplace({symbol: ratio for ratio, symbol in ratios.items()})


def normal_parameters(exponent: Expr, y: Expr) -> tuple[Expr, Expr] | None:
    """The mean and variance, if the exponent is a parabola in y, proved to open downwards."""
    if not exponent.is_polynomial(y) or sp.degree(exponent, y) != 2:
        return None
    precision = -exponent.diff(y, 2)
    mean = sp.factor(exponent.diff(y).subs(y, 0) / precision)
    return (mean, sp.factor(1 / precision)) if is_positive(precision) else None


def _normal_integral(summand: Expr, y: Expr) -> Expr:
    """Over the line. A polynomial times a normal density gives that normal's moments."""
    polynomial, growth = sp.powsimp(summand).as_independent(sp.exp, as_Add=False)
    found = isinstance(growth, sp.exp) and normal_parameters(growth.args[0], y)
    if not (found and polynomial.is_polynomial(y)):
        return sp.Integral(summand, (y, -sp.oo, sp.oo))
    mean, variance = found
    terms = sp.Poly(polynomial.subs(y, y + mean), y).terms()
    moments = (c * variance ** (k // 2) * sp.factorial2(k - 1) for (k,), c in terms if k % 2 == 0)
    return sp.sqrt(2 * sp.pi * variance) * growth.subs(y, mean) * sp.Add(*moments)


def _beta_integral(summand: Expr, x: Expr) -> Expr | None:
    """Euler's integral, term by term; None if a term is not of its form.

    ∫₀¹ xᵃ⁻¹(1 − x)ᵇ⁻¹·logʲ(x)·logᵏ(1 − x) dx is B(a, b), differentiated j times by a and k times
    by b. It holds for a, b > 0, so the result is undefined elsewhere.
    """
    rest, a, b = (sp.Dummy(positive=True) for _ in range(3))
    bases = (x, rest, sp.log(x), sp.log(rest))
    beta = sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b)
    in_powers = sp.expand_log(summand.subs(1 - x, rest)).replace(sp.exp, _as_powers)
    terms, shapes = [], set()
    for term in sp.Add.make_args(sp.expand(in_powers, power_exp=False)):
        weight, varying = term.as_independent(x, rest, as_Add=False)
        powers = varying.as_powers_dict()
        p, q, j, k = (sp.sympify(powers.pop(base, 0)) for base in bases)
        are_counts = all(n.is_Integer and n >= 0 for n in (j, k))
        if set(powers) - {1} or not are_counts or p.has(x, rest) or q.has(x, rest):
            return None
        shapes |= {p + 1, q + 1}
        terms.append(weight * beta.diff(a, j, b, k).xreplace({a: p + 1, b: q + 1}))
    converges = sp.And(*(shape > 0 for shape in shapes if not is_positive(shape)))
    if converges is sp.false:
        raise DerivationError(f"the integral of {summand} over 0-1 is not known to be finite")
    total = sp.factor_terms(sp.expand_func(sp.Add(*terms)))
    return sp.Piecewise((total, converges), (sp.nan, True))


def _as_powers(exponent: Expr) -> Expr:
    """e^(a·log u + c) as uᵃ·e^c."""
    logs = sorted(exponent.atoms(sp.log), key=sp.default_sort_key)
    terms = sp.collect(sp.expand_mul(exponent), logs, evaluate=False)
    return sp.Mul(*(sp.exp(key) ** weight for key, weight in terms.items()))


def categories(count: int | None = None) -> Support:
    """The categories 0, 1, …, `highest`: any number of them, unless a count is given."""
    if count is not None and not (isinstance(count, Integral) and count >= 2):
        raise DerivationError(f"categories takes a whole number of at least 2, not {count!r}")
    return Support(category, highest if count is None else sp.Integer(count - 1), True)


UNIT_INTERVAL = Support(Proportion("x", positive=True), sp.Integer(1), False, "UNIT_INTERVAL")
LOGIT_LINE = Support(sp.Symbol("y", real=True), sp.oo, False, "LOGIT_LINE")
"""The whole line, whose variable is the logit of a slider's answer."""
COUNTS = Support(category, sp.oo, True, "COUNTS")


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

"""A model's curve, log likelihood and information as SymPy expressions, by its family."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import sympy as sp

from symirt.errors import DerivationError

from .maxent import MaxEnt
from .ratings import Cumulative, Sequential, StepLaw
from .supports import COUNTS, LOGIT_LINE, UNIT_INTERVAL, Support, categories
from .symbols import Expr, category, indicator, logistic, normal_pdf

type Expressions = Mapping[str, Expr]


@dataclass(frozen=True)
class Formulas:
    """Each is worked out when it is asked for, since an integral may be slow."""

    curve: Callable[[], Expr]
    log_likelihood: Callable[[], Expr]
    information: Callable[[Expr, Expr], Expr]
    """On two traits, which may be the same."""


def _of_probabilities(p: list[Expr]) -> Formulas:
    return Formulas(
        lambda: sum(k * each for k, each in enumerate(p)),
        lambda: sum(indicator(k) * sp.log(each) for k, each in enumerate(p)),
        lambda one, other: sum(each.diff(one) * each.diff(other) / each for each in p),
    )


def _binary(expressions: Expressions, count: int | None) -> Formulas:
    p = expressions["p"]
    return Formulas(
        lambda: p,
        lambda: category * sp.log(p) + (1 - category) * sp.log(1 - p),
        lambda one, other: p.diff(one) * p.diff(other) / (p * (1 - p)),
    )


def _of_steps(law: type[StepLaw], expressions: Expressions, count: int | None) -> Formulas:
    if count is None:
        raise DerivationError("say how many categories the item has, as in categories=5")
    return _of_probabilities(law(expressions["p"]).probabilities(count))


def _of_exponent(support: Support, expressions: Expressions) -> Formulas:
    law, x = MaxEnt(support, {}, base=sp.exp(expressions["exponent"])), support.variable

    def information(one: Expr, other: Expr) -> Expr:
        a, b = (law.exponent.diff(t).as_independent(x, as_Add=True)[1] for t in (one, other))
        return law.mean(a * b) - law.mean(a) * law.mean(b)

    return Formulas(lambda: law.mean(x), lambda: law.exponent - sp.log(law.partition), information)


def _beta(expressions: Expressions, count: int | None) -> Formulas:
    m, n, x = expressions["m"], expressions["n"], UNIT_INTERVAL.variable
    log_beta = sp.loggamma(m) + sp.loggamma(n) - sp.loggamma(m + n)

    def information(one: Expr, other: Expr) -> Expr:
        terms = (s.diff(one) * s.diff(other) * sp.polygamma(1, s) for s in (m, n, m + n))
        return sum(sign * term for sign, term in zip((1, 1, -1), terms, strict=True))

    return Formulas(
        lambda: m / (m + n),
        lambda: (m - 1) * sp.log(x) + (n - 1) * sp.log(1 - x) - log_beta,
        information,
    )


def _normal(expressions: Expressions, count: int | None) -> Formulas:
    mean, sd, x, y = *expressions.values(), UNIT_INTERVAL.variable, LOGIT_LINE.variable
    score = (sp.log(x) - sp.log(1 - x) - mean) / sd
    return Formulas(
        lambda: sp.Integral(logistic(y) * normal_pdf((y - mean) / sd) / sd, (y, -sp.oo, sp.oo)),
        lambda: -(score**2) / 2 - sp.log(sp.sqrt(2 * sp.pi) * sd * x * (1 - x)),
        lambda a, b: (mean.diff(a) * mean.diff(b) + 2 * sd.diff(a) * sd.diff(b)) / sd**2,
    )


BY_FAMILY: dict[str, Callable[[Expressions, int | None], Formulas]] = {
    "beta": _beta,
    "binary": _binary,
    "normal": _normal,
    "cumulative": lambda expressions, count: _of_steps(Cumulative, expressions, count),
    "sequential": lambda expressions, count: _of_steps(Sequential, expressions, count),
    "rating": lambda expressions, count: _of_exponent(categories(count), expressions),
    "interval": lambda expressions, count: _of_exponent(UNIT_INTERVAL, expressions),
    "counts": lambda expressions, count: _of_exponent(COUNTS, expressions),
}

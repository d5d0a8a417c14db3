"""Symbols with domains. A parameter's domain is an assumption of every proof about it."""

from collections.abc import Mapping
from typing import Any, Literal

import sympy as sp
from sympy.core.function import AppliedUndef, UndefinedFunction

from symirt.errors import DerivationError

from .decimals import as_typed

type Expr = Any
"""A SymPy expression. SymPy ships no types."""

theta = sp.Symbol("theta", real=True)
eta = sp.Symbol("eta", real=True)
category = sp.Symbol("x", integer=True, nonnegative=True)
previous = sp.Symbol("previous", integer=True, nonnegative=True)
highest = sp.Symbol("highest", integer=True, positive=True)
RESPONSE = (category, previous, highest)
# What these stand for, in exponentials and logarithms, is what the prover and the code work with.
HYPERBOLIC = {
    **dict.fromkeys((sp.cosh, sp.sinh, sp.tanh), sp.exp),
    **dict.fromkeys((sp.acosh, sp.asinh, sp.atanh), sp.log),
}


class Proportion(sp.Symbol):
    """A symbol in [0, 1). SymPy's assumptions have no upper bounds, so the prover adds this one."""


class in_support(sp.Function):
    """`in_support(k, top)` is 1 if k is one of the categories 0 to top, and undefined otherwise.

    As a factor of what a law returns, it tells the prover which answers a claim is about.
    """

    is_positive = True

    @classmethod
    def eval(cls, answer: Expr, top: Expr) -> Expr:
        if answer.is_integer is False or answer.is_negative or (top - answer).is_negative:
            return sp.nan
        is_inside = answer.is_integer and answer.is_nonnegative and (top - answer).is_nonnegative
        return sp.S.One if is_inside else None

    def _eval_power(self, exponent: Expr) -> Expr:
        return self  # so that it does not cancel from a ratio of probabilities

    def fdiff(self, argindex: int = 1) -> Expr:
        return sp.S.Zero

    def _latex(self, printer: Any) -> str:
        return r"\mathbf{{1}}_{{{} \le {}}}".format(*map(printer._print, self.args))


class when_zero(sp.Function):
    """1 if its argument, a whole number, is 0, and otherwise 0."""

    is_nonnegative = True

    @classmethod
    def eval(cls, difference: Expr) -> Expr:
        return {True: sp.S.One, False: sp.S.Zero}.get(difference.is_zero)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        own, other = self.args[0].as_independent(category, as_Add=True)[::-1]
        return rf"\mathbf{{1}}[{printer._print(own)} = {printer._print(-other)}]"


def indicator(answer: Expr) -> Expr:
    """The statistic that is 1 for this answer and 0 for the others: `indicator(highest)`."""
    if not (answer := exact(answer)).is_integer or not answer.free_symbols <= {previous, highest}:
        raise DerivationError(f"indicator takes a category, such as 0 or highest, not {answer}")
    return when_zero(category - answer)


class normal_cdf(sp.Function):
    """Φ, the standard normal distribution function. Φ(−u) is always written 1 − Φ(u)."""

    @classmethod
    def eval(cls, u: Expr) -> Expr:
        if u.has(sp.Float):
            return cls(exact(u))
        if u.could_extract_minus_sign():
            return 1 - cls(-u)
        return {sp.S.Zero: sp.S.Half, sp.oo: sp.S.One}.get(u)

    @classmethod
    def _should_evalf(cls, argument: Expr) -> int:
        return -1  # a decimal means what was typed

    def fdiff(self, argindex: int = 1) -> Expr:
        return normal_pdf(self.args[0])

    def _eval_is_extended_positive(self) -> bool | None:
        return self.args[0].is_real or None

    _eval_is_real = _eval_is_extended_positive

    def _eval_rewrite_as_erf(self, u: Expr, **hints: Any) -> Expr:
        return (1 + sp.erf(u / sp.sqrt(2))) / 2

    def _eval_rewrite_as_tractable(self, u: Expr, **hints: Any) -> Expr:
        return self.rewrite(sp.erf).rewrite("tractable")  # for limits

    def _eval_evalf(self, precision: int) -> Expr:
        return (sp.erfc(-self.args[0] / sp.sqrt(2)) / 2)._eval_evalf(precision)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = rf"\Phi\left({printer._print(self.args[0])}\right)"
        return f"{text}^{{{exp}}}" if exp else text


def normal_pdf(u: Expr) -> Expr:
    """φ, the standard normal density."""
    return exp(-(exact(u) ** 2) / 2) / sp.sqrt(2 * sp.pi)


class CategorySum(sp.Sum):
    """A sum over any number of categories.

    SymPy does not see that it holds `intercept(1)`, and would give 0 as the derivative by that.
    """

    def _xreplace(self, rule: Mapping[Expr, Expr]) -> Expr:
        for old in rule:
            self._require_visible(old)
        return super()._xreplace(rule)

    def _eval_subs(self, old: Expr, new: Expr) -> Expr:
        self._require_visible(old)
        return super()._eval_subs(old, new)

    def _require_visible(self, old: Expr) -> None:
        if (
            isinstance(old, AppliedUndef)
            and old.args[0].is_Integer
            and self.has(old.func(category))
        ):
            raise DerivationError(
                f"{old} is one term of a sum over any number of categories; to substitute for it "
                "or differentiate by it, fix their number, as in categories(4)"
            )


def real(names: str) -> Expr:
    """One symbol, or a tuple of them for names separated by spaces."""
    return sp.symbols(names, real=True)


def positive(names: str) -> Expr:
    return sp.symbols(names, positive=True)


def nonnegative(names: str) -> Expr:
    return sp.symbols(names, nonnegative=True)


def proportion(names: str) -> Expr:
    """At least 0 and below 1."""
    return sp.symbols(names, cls=Proportion, nonnegative=True)


def vector(names: str) -> Expr:
    """A real parameter for each category. Write `alpha(category)` for that of the answer."""
    return sp.symbols(names, cls=sp.Function, real=True, is_ordered=False)


def ordered(names: str) -> Expr:
    """A vector whose entries rise with the category, as the thresholds of a `Cumulative` law do."""
    return sp.symbols(names, cls=sp.Function, real=True, is_ordered=True)


intercept = vector("beta")
"""`intercept(x)` is the parameter of category x."""


def is_vector(parameter: Expr) -> bool:
    return isinstance(parameter, UndefinedFunction) and hasattr(parameter, "is_ordered")


def vectors_in(*expressions: Expr) -> list[Expr]:
    """By name, with `intercept` last."""
    calls = sp.Tuple(*expressions).atoms(AppliedUndef)
    found = {call.func for call in calls if is_vector(call.func)}
    return sorted(found, key=lambda each: (each == intercept, each.name))


def domain(symbol: Expr) -> Literal["real", "positive", "nonnegative", "proportion"]:
    if isinstance(symbol, Proportion):
        return "proportion"
    return "positive" if symbol.is_positive else "nonnegative" if symbol.is_nonnegative else "real"


def exact(value: Any) -> Expr:
    """0.5 becomes ½, since no proof may rest on rounded numbers."""
    try:
        expression = sp.sympify(value, strict=True)
    except sp.SympifyError:
        expression = None
    if not isinstance(expression, sp.Expr):
        raise DerivationError(f"{value!r} is not a number or an expression in symbols")
    expression = expression.xreplace({f: as_typed(f) for f in expression.atoms(sp.Float)})
    if expression.has(sp.erf, sp.erfc):
        expression = expression.replace(sp.erfc, lambda u: 1 - sp.erf(u))
        expression = expression.replace(sp.erf, lambda u: 2 * normal_cdf(sp.sqrt(2) * u) - 1)
    return expression.replace(
        lambda e: e.func in HYPERBOLIC, lambda e: e.rewrite(HYPERBOLIC[e.func], deep=False)
    )


def off_the_edges(expression: Expr) -> Expr:
    """The expression with 0 taken out of the domain of each of its continuous symbols."""
    edged = (s for s in expression.free_symbols if s.is_nonnegative and not s.is_integer)
    return expression.xreplace({s: type(s)(s.name, positive=True) for s in edged})


# These take the place of SymPy's own, which would work a decimal out in floating point.
def exp(u: Expr) -> Expr:
    return sp.exp(exact(u))


def log(u: Expr, base: Expr = sp.E) -> Expr:
    return sp.log(exact(u)) / sp.log(exact(base))


def sqrt(u: Expr) -> Expr:
    return sp.sqrt(exact(u))


def Rational(top: Expr, bottom: Expr = 1) -> Expr:
    """An exact number, as in `Rational(1, 3)` or `Rational("0.7")`."""
    return sp.Rational(top if isinstance(top, str) else exact(top)) / exact(bottom)


def logistic(u: Expr) -> Expr:
    return exp(u) / (1 + exp(u))


def logit(p: Expr) -> Expr:
    """log(p / (1 − p)), with the exponentials in p undone."""
    p = exact(p)
    held = {e: sp.Dummy(positive=True) for e in sorted(p.atoms(sp.exp), key=sp.default_sort_key)}
    odds = sp.factor((p / (1 - p)).xreplace(held))
    restored = odds.xreplace({dummy: e for e, dummy in held.items()})
    return sp.expand_log(sp.log(restored))

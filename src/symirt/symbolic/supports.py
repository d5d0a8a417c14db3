"""The answers that a law can give: categories, the interval 0-1, its logits, or counts."""

from dataclasses import dataclass
from numbers import Integral

import sympy as sp

from symirt.errors import DerivationError

from .closed_forms import as_powers, beta_integral, normal_integral, series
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
    previous,
)


@dataclass(frozen=True)
class Support:
    """The answers run from 0 to `upper`, except on `LOGIT_LINE`, which has no lower end."""

    variable: Expr
    upper: Expr
    discrete: bool
    name: str = "categories()"

    def total(self, summand: Expr) -> Expr:
        """The sum over the categories, or the integral over the interval."""
        summand, limits = self.fixed(summand), (self.variable, 0, self.upper)
        if self.upper is sp.oo:
            return (series if self.discrete else normal_integral)(summand, self.variable)
        if self.discrete and self.upper.is_Integer:
            return sp.Add(*(summand.subs(self.variable, k) for k in range(self.upper + 1)))
        if self.discrete:
            return CategorySum(summand, limits)
        if (integral := beta_integral(summand, self.variable)) is not None:
            return integral
        powers = sp.powsimp(summand.replace(sp.exp, as_powers))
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


def categories(count: int | None = None) -> Support:
    """The categories 0, 1, …, `highest`: any number of them, unless a count is given."""
    if count is not None and not (isinstance(count, Integral) and count >= 2):
        raise DerivationError(f"categories takes a whole number of at least 2, not {count!r}")
    return Support(category, highest if count is None else sp.Integer(count - 1), True)


UNIT_INTERVAL = Support(Proportion("x", positive=True), sp.Integer(1), False, "UNIT_INTERVAL")
LOGIT_LINE = Support(sp.Symbol("y", real=True), sp.oo, False, "LOGIT_LINE")
"""The whole line, whose variable is the logit of a slider's answer."""
COUNTS = Support(category, sp.oo, True, "COUNTS")

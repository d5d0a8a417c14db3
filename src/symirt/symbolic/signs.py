"""Proofs of sign, from the ranges of an expression's parts.

Each exponential, power and logarithm is replaced by a rational function of a new symbol that
covers its whole range. What is left is a ratio of polynomials, whose coefficients show its sign.
The new symbols vary more freely than the parts did, so a sign found for them holds for the parts.
"""

import sympy as sp

from .symbols import Expr


def has_positive_range(expression: Expr, strict: bool = True) -> bool:
    """True only if the expression is above zero, or, if not `strict`, at least zero."""
    top, bottom = sp.together(_by_range(expression, {})).as_numer_denom()
    return any(
        _is_above_zero(sign * bottom, True) and _is_above_zero(sign * top, strict)
        for sign in (1, -1)
    )


def _is_above_zero(polynomial: Expr, strict: bool) -> bool:
    question = "is_positive" if strict else "is_nonnegative"
    return bool(getattr(polynomial, question) or getattr(sp.expand(polynomial), question))


def _by_range(part: Expr, held: dict[Expr, Expr]) -> Expr:
    if part.is_Add or part.is_Mul:
        return part.func(*(_by_range(argument, held) for argument in part.args))
    if part.is_Pow and part.exp.is_Integer:
        base = _by_range(part.base, held)
        if part.exp.is_even and base.is_real and not base.is_nonnegative:
            return held.setdefault(part.base**2, sp.Dummy(nonnegative=True)) ** (part.exp / 2)
        return base**part.exp
    if isinstance(part, sp.exp) and _by_range(part.args[0], {}).is_real:
        return _exponential(part.args[0], held)
    if part.is_Pow and part.exp.is_real and has_positive_range(part.base):
        return _exponential(part.exp * sp.log(part.base, evaluate=False), held)
    if isinstance(part, sp.log) and has_positive_range(part.args[0]):
        sign, size = _signed(part.args[0] - 1)
        return held.setdefault(part, sign * size)
    return part


def _exponential(exponent: Expr, held: dict[Expr, Expr]) -> Expr:
    """Above 1, below 1, or only positive. e^u and e^−u share their symbol."""
    key, opposite = (sp.exp(sp.expand_mul(u), evaluate=False) for u in (exponent, -exponent))
    if opposite in held:
        return 1 / held[opposite]
    if key not in held:
        sign, size = _signed(exponent)
        held[key] = (1 + size) ** sign if size.is_nonnegative else sp.Dummy(positive=True)
    return held[key]


def _signed(expression: Expr) -> tuple[int, Expr]:
    """A sign, and a new symbol for the size; the symbol is any real if the sign is not known."""
    for strict, assumption in ((True, "positive"), (False, "nonnegative")):
        for sign in (1, -1):
            if has_positive_range(sign * expression, strict):
                return sign, sp.Dummy(**{assumption: True})
    return 1, sp.Dummy(real=True)

"""Proofs of sign, from the ranges of an expression's parts.

Each exponential, power and logarithm is replaced by a rational function of a new symbol that
covers its whole range. What is left is a ratio of polynomials, whose coefficients show its sign.
The new symbols vary more freely than the parts did, so a sign found for them holds for the parts.

Where that freedom loses the sign, as in z + √(1 + z²), a square root is removed by squaring, and
logarithms and exponentials are compared by their arguments.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import permutations

import sympy as sp

from .intervals import enclosure
from .symbols import Expr, normal_cdf

HIGHEST_POWER = 6  # of one exponential; more would make polynomials that are slow to expand
MOST_SYMBOLS = 3  # for counting roots, which seldom helps with more


@lru_cache(maxsize=4096)
def has_positive_range(expression: Expr, strict: bool = True) -> bool:
    """True only if the expression is above zero, or, if not `strict`, at least zero."""
    if expression.is_number:
        bounds = enclosure(expression, {})
        return bounds is not None and bool(bounds.a > 0 if strict else bounds.a >= 0)
    top, bottom = sp.together(_by_range(expression, {})).as_numer_denom()
    return (
        any(_is_above_zero(s * bottom, True) and _is_above_zero(s * top, strict) for s in (1, -1))
        or _by_squaring(expression, strict)
        or _by_exponentiating(expression, strict)
        or _by_logarithms(expression, strict)
    )


def is_real(part: Expr) -> bool:
    """True only if the expression is a finite real number for all values of its symbols."""
    if part.is_Add or part.is_Mul or isinstance(part, sp.exp | sp.Abs | normal_cdf):
        return all(map(is_real, part.args))
    if isinstance(part, sp.log):
        return has_positive_range(part.args[0])
    if part.is_Pow and part.exp.is_Integer:
        return is_real(part.base) and bool(part.exp > 0 or part.base.is_nonzero or _sign(part.base))
    if part.is_Pow:
        return is_real(part.exp) and has_positive_range(part.base, not part.exp.is_positive)
    return bool(part.is_real)


def _sign(expression: Expr, strict: bool = True) -> int:
    """1 or −1 if that sign is proved, and otherwise 0."""
    return next((sign for sign in (1, -1) if has_positive_range(sign * expression, strict)), 0)


def _is_above_zero(polynomial: Expr, strict: bool) -> bool:
    """By the signs of its terms, or else by counting its roots."""
    question = "is_positive" if strict else "is_nonnegative"
    if getattr(polynomial, question) or getattr(sp.expand(polynomial), question):
        return True
    symbols = polynomial.free_symbols
    return len(symbols) <= MOST_SYMBOLS and any(_by_roots(polynomial, x, strict) for x in symbols)


def _by_roots(polynomial: Expr, x: Expr, strict: bool) -> bool:
    """Gather the terms by their other factors, and count each group's roots in x (Sturm)."""
    groups: dict[Expr, Expr] = defaultdict(int)
    for term in sp.Add.make_args(sp.expand(polynomial)):
        number, rest = term.as_coeff_Mul()
        others, power = rest.as_independent(x, as_Add=False)
        groups[others] += number * power
    has_positive_term = False
    for others, group in groups.items():
        single = group.as_poly(x)
        if not (x.is_real and others.is_nonnegative and single is not None and single.LC() > 0):
            return False
        lowest = 0 if x.is_nonnegative else None
        # A factor that is repeated an even number of times touches 0, and does not cross it.
        repeats = [n for factor, n in single.sqf_list()[1] if factor.count_roots(lowest)]
        if any(n % 2 for n in repeats):
            return False
        has_positive_term |= bool(others.is_positive) and not repeats
    return has_positive_term or not strict


def _by_range(part: Expr, held: dict[Expr, Expr]) -> Expr:
    """As a rational function of new symbols. `held` keeps what each part was replaced by."""
    if part.is_Add or part.is_Mul:
        return part.func(*(_by_range(argument, held) for argument in part.args))
    if part.is_Pow and part.exp.is_Integer:
        base = _by_range(part.base, held)
        is_square = part.exp.is_even and base.is_real and not base.is_nonnegative
        if is_square and not base.is_Symbol:
            return held.setdefault(part.base**2, sp.Dummy(nonnegative=True)) ** (part.exp / 2)
        return base**part.exp
    if part is sp.E or (isinstance(part, sp.exp) and is_real(part.args[0])):
        return _exponential(part.as_base_exp()[1], held)
    if part.is_Pow and is_real(part.exp) and has_positive_range(part.base):
        return _exponential(part.exp * sp.log(part.base, evaluate=False), held)
    if isinstance(part, sp.log) and has_positive_range(part.args[0]):
        sign, size = _signed(part.args[0] - 1)
        return held.setdefault(part, sign * size)
    if isinstance(part, normal_cdf) and is_real(part):
        odds_against: Expr = held.setdefault(part, sp.Dummy(positive=True))
        return 1 / (1 + odds_against)
    return part


def _exponential(exponent: Expr, held: dict[Expr, Expr]) -> Expr:
    """Above 1, below 1, or only positive. e^u, e^−u and e^2u share their symbol."""
    multiple, unit = sp.expand_mul(exponent).as_content_primitive()
    if unit.could_extract_minus_sign():
        multiple, unit = -multiple, -unit
    power = multiple.p if abs(multiple.p) <= HIGHEST_POWER else sp.sign(multiple)
    key = sp.exp(unit * (multiple / power), evaluate=False)
    if key not in held:
        sign, size = _signed(exponent / multiple)
        held[key] = (1 + size) ** sign if size.is_nonnegative else sp.Dummy(positive=True)
    return held[key] ** power


def _signed(expression: Expr) -> tuple[int, Expr]:
    """A sign, and a new symbol for the size; the symbol is any real if the sign is not known."""
    for strict, assumption in ((True, "positive"), (False, "nonnegative")):
        if sign := _sign(expression, strict):
            return sign, sp.Dummy(**{assumption: True})
    return 1, sp.Dummy(real=True)


def _by_squaring(expression: Expr, strict: bool) -> bool:
    """Write the expression as a ratio of terms a + b·√r, and find the sign of each."""
    if not (radicands := _radicands(expression)):
        return False
    radicand, root = max(radicands, key=sp.default_sort_key), sp.Dummy(nonnegative=True)
    if not has_positive_range(radicand, False):
        return False
    top, bottom = sp.together(_with_root(expression, radicand, root)).as_numer_denom()
    below = _sign_with_root(bottom, radicand, root, True)
    return below != 0 and below == _sign_with_root(top, radicand, root, strict)


def _radicands(part: Expr) -> set[Expr]:
    """What is under the square roots that only arithmetic is done on. |u| is √(u²)."""
    if part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer):
        return set().union(*map(_radicands, part.args))
    if part.is_Pow and part.exp.is_Rational and part.exp.q == 2:
        return {part.base}
    return {part.args[0] ** 2} if isinstance(part, sp.Abs) and is_real(part) else set()


def _with_root(part: Expr, radicand: Expr, root: Expr) -> Expr:
    if part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer):
        return part.func(*(_with_root(argument, radicand, root) for argument in part.args))
    if _radicands(part) != {radicand}:
        return part
    return root ** (2 * part.exp) if part.is_Pow else root


def _sign_with_root(polynomial: Expr, radicand: Expr, root: Expr, strict: bool) -> int:
    """The sign of a polynomial in `root`, which is √`radicand`; 0 if none is proved."""
    if polynomial.is_Mul:
        return int(sp.prod(_sign_with_root(f, radicand, root, strict) for f in polynomial.args))
    if polynomial.is_Pow and polynomial.exp.is_Integer and polynomial.exp > 0:
        return int(_sign_with_root(polynomial.base, radicand, root, strict) ** polynomial.exp)
    if not polynomial.has(root):
        return _sign(polynomial, strict)
    terms = sp.Poly(polynomial, root).terms()
    a, b = (
        sp.expand_mul(sp.Add(*(c * radicand ** (k // 2) for (k,), c in terms if k % 2 == odd)))
        for odd in (0, 1)
    )
    return next((s for s in (1, -1) if _outweighs(s * a, s * b, radicand, strict)), 0)


def _outweighs(a: Expr, b: Expr, radicand: Expr, strict: bool) -> bool:
    """Whether a + b·√r > 0, because one term is not negative and is the larger in size."""

    def holds(expression: Expr, strict: bool = strict) -> bool:
        return has_positive_range(sp.expand_mul(expression), strict)

    if not (is_real(a) and is_real(b)):
        return False
    if holds(a, False) and (holds(a**2 - b**2 * radicand) or (holds(a) and holds(b, False))):
        return True
    # The terms of a that are not negative only help, so they may be left out.
    doubtful = sp.Add(*(term for term in sp.Add.make_args(a) if not term.is_nonnegative))
    return holds(b, False) and any(
        holds(sp.expand(b**2 * radicand - c**2), strict and not (a - c).is_positive)
        for c in {a, doubtful}
    )


def _by_logarithms(expression: Expr, strict: bool) -> bool:
    """e^u > e^v where u > v."""
    terms = sp.Add.make_args(expression)
    for gain, loss in permutations(terms, 2) if len(terms) == 2 else ():
        if all(part is sp.E or isinstance(part, sp.exp) for part in (gain, -loss)):
            gap = gain.as_base_exp()[1] - (-loss).as_base_exp()[1]
            return is_real(expression) and has_positive_range(gap, strict)
    return False


def _by_exponentiating(expression: Expr, strict: bool) -> bool:
    """u > 0 where e^u > 1, and for a sum of logarithms e^u is a product."""
    terms = [term.as_coeff_Mul() for term in sp.Add.make_args(expression)]
    if len(terms) < 2 or not any(k.is_Integer and isinstance(u, sp.log) for k, u in terms):
        return False
    product = sp.Mul(*(sp.exp(k * u) for k, u in terms))
    return is_real(expression) and has_positive_range(sp.expand_power_exp(product - 1), strict)

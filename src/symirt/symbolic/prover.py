"""Proofs by symbolic reduction, and refutations by exact counterexample."""

import random
from collections.abc import Callable, Iterator

import sympy as sp

# SymPy imports these two on first use, which every forked worker would pay for again.
import sympy.codegen.ast
import sympy.tensor.tensor
from sympy.core.evalf import PrecisionExhausted
from sympy.core.function import AppliedUndef

from .signs import has_positive_range
from .symbols import Expr, Proportion, highest

Point = dict[Expr, Expr]
# Attempts that give every symbol the same value. Random points miss a curve that only touches 1.
TIES = {10: 1, 11: 0}


def is_zero(expression: Expr) -> bool:
    """True only if the expression reduces to 0 under its symbols' assumptions."""
    expression = _with_bounds(expression)
    if expression == 0 or _numerator(_normal(expression)) == 0:
        return True
    try:
        return bool(sp.simplify(sp.expand_func(expression)) == 0)
    except StopIteration:  # SymPy's way of failing on some products of sums
        return False


def is_positive(expression: Expr) -> bool:
    """True only if the sign follows from the symbols' assumptions."""
    expression = _with_bounds(expression)
    return any(map(_is_plainly_positive, _forms(expression))) or has_positive_range(expression)


def _forms(expression: Expr) -> Iterator[Expr]:
    yield expression
    yield sp.together(expression)
    yield sp.factor(_normal(expression))


def _is_plainly_positive(expression: Expr) -> bool:
    if expression.is_positive:
        return True
    if expression.is_Mul:
        return all(_is_plainly_positive(factor) for factor in expression.args)
    # a − b > 0 where both are positive and log a − log b > 0.
    gains = sp.Add(*(term for term in sp.Add.make_args(expression) if term.is_nonnegative))
    losses = gains - expression
    if not (gains.is_positive and losses.is_positive):
        return False
    return bool(sp.expand_log(sp.log(gains) - sp.log(sp.together(losses))).is_positive)


def _with_bounds(expression: Expr) -> Expr:
    """Write each proportion by its odds, whose whole domain SymPy can assume."""
    expression = sp.sympify(expression)
    odds = {p: sp.Dummy(p.name, **p.assumptions0) for p in expression.atoms(Proportion)}
    return expression.xreplace({p: k / (1 + k) for p, k in odds.items()})


def _normal(expression: Expr) -> Expr:
    """One spelling for each logarithm, power and sum, so that equal terms cancel."""
    if expression.is_Atom or isinstance(expression, sp.Tuple):
        return expression
    expression = expression.func(*map(_normal, expression.args))
    if isinstance(expression, sp.log):
        return _split_log(expression.args[0])
    if isinstance(expression, sp.exp):
        return sp.expand(expression)
    if expression.is_Pow and not expression.exp.is_Integer:
        base = sp.factor(expression.base)
        if base.is_positive:
            return sp.expand(sp.exp(sp.expand(expression.exp * _split_log(base))))
    if isinstance(expression, sp.Sum):
        index = expression.variables
        terms = sp.Add.make_args(sp.expand(expression.function))
        parts = (term.as_independent(*index, as_Add=False) for term in terms)
        return sp.Add(*(outer * sp.Sum(inner, *expression.limits) for outer, inner in parts))
    return expression


def _split_log(argument: Expr) -> Expr:
    top, bottom = sp.together(argument).as_numer_denom()
    return sp.expand_log(sp.log(sp.factor(top) / sp.factor(bottom)), factor=True)


def _numerator(expression: Expr) -> Expr:
    return sp.expand(sp.together(expression).as_numer_denom()[0])


def counterexamples(
    expression: Expr, is_wrong: Callable[[Expr], bool], tries: range
) -> Iterator[tuple[Point, float]]:
    """Points of rationals at which the expression's certified value is wrong, with that value."""
    for attempt in tries:
        point, exact = _at_random(sp.sympify(expression), attempt)
        try:
            value = exact.evalf(20, strict=True, maxn=60)
        except PrecisionExhausted:  # as near zero as can be told
            continue
        if value.is_comparable and is_wrong(value):
            yield point, float(value)


def _at_random(expression: Expr, attempt: int) -> tuple[Point, Expr]:
    """Early attempts use small numbers, which make readable counterexamples."""
    rng = random.Random(attempt)
    point: Point = {}
    if expression.has(highest):
        point[highest] = sp.Integer(2 + attempt % 3)
        expression = expression.xreplace(point).doit()
    for kind in (sp.Symbol, AppliedUndef):
        unknowns = expression.free_symbols if kind is sp.Symbol else expression.atoms(kind)
        chosen = {u: _value(u, rng, attempt) for u in sorted(unknowns, key=sp.default_sort_key)}
        expression = expression.subs(chosen, simultaneous=True)
        point |= chosen
    return point, expression


def _value(unknown: Expr, rng: random.Random, attempt: int) -> Expr:
    is_proportion = isinstance(unknown, Proportion)
    if attempt in TIES:
        is_zero_allowed = TIES[attempt] == 0 and not unknown.is_positive
        return sp.S.Zero if is_zero_allowed else sp.S.Half if is_proportion else sp.S.One
    if unknown.is_integer:
        return sp.Integer(rng.randint(int(bool(unknown.is_positive)), 2))
    size = sp.Rational(rng.randint(1, 4 + attempt), rng.randint(1, 2 + attempt // 2))
    if is_proportion:
        return size / (1 + size)
    return size if unknown.is_nonnegative or rng.random() < 0.5 else -size

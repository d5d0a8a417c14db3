"""Proofs by symbolic reduction.

An identity is proved by bringing the difference of its sides to one fraction, whose numerator
expands to 0. Each function tries its quick methods first, and False means only "not proved".
"""

from collections.abc import Callable, Iterator

import sympy as sp

# SymPy imports these two on first use, which every forked worker would pay for again.
import sympy.codegen.ast
import sympy.tensor.tensor

from .intervals import enclosure
from .signs import has_positive_range
from .symbols import Expr, Proportion, highest, in_support, theta


def with_top_category(expression: Expr) -> Expr:
    """Put in the number for `highest`, where every law in the expression has the same fixed one."""
    tops = {guard.args[1] for guard in expression.atoms(in_support)}
    tops |= {limit[2] for total in expression.atoms(sp.Sum) for limit in total.limits}
    return expression.xreplace({highest: tops.pop()}) if len(tops) == 1 else expression


def on_its_support(prove: Callable[[Expr], bool], expression: Expr) -> bool:
    """Prove it for any answer at all, or else for each category of a fixed support in turn."""
    guards = sorted(expression.atoms(in_support), key=sp.default_sort_key)
    if prove(expression.xreplace(dict.fromkeys(guards, sp.S.One))):
        return True
    for answer, top in (guard.args for guard in guards):
        if top.is_Integer and answer.is_Symbol:
            cases = (expression.subs(answer, k) for k in range(top + 1))
            # An answer outside a second support is no case, but any other NaN is a fault.
            inside = (sp.Mul(*guards).subs(answer, k) is not sp.nan for k in range(top + 1))
            kept = [case for case, is_inside in zip(cases, inside, strict=True) if is_inside]
            return bool(kept) and all(on_its_support(prove, case) for case in kept)
    return False


def is_zero(expression: Expr) -> bool:
    """True only if the expression reduces to 0 under its symbols' assumptions."""
    expression = _by_odds(expression)
    if not _has_certain_constants(expression):
        return False
    if expression == 0 or _numerator(_normal(expression)) == 0:
        return True
    signed = _by_proved_signs(expression)
    if signed != expression and any(_numerator(f(signed)) == 0 for f in (sp.expand, _normal)):
        return True
    try:
        return bool(sp.simplify(sp.expand_func(expression)) == 0)
    except StopIteration:  # SymPy's way of failing on some products of sums
        return False


def is_positive(expression: Expr) -> bool:
    """True only if the sign follows from the symbols' assumptions."""
    expression = _by_odds(expression)
    if expression.is_number and enclosure(expression, {}) is not None:
        return has_positive_range(expression)
    if not _has_certain_constants(expression):
        return False
    if any(map(_is_plainly_positive, _forms(expression))) or has_positive_range(expression):
        return True
    centred = _centred(expression)
    if has_positive_range(centred) or has_positive_range(sp.expand_power_exp(centred)):
        return True
    top, bottom = sp.together(centred).as_numer_denom()
    return any(has_positive_range(s * bottom) and has_positive_range(s * top) for s in (1, -1))


def _has_certain_constants(expression: Expr) -> bool:
    """SymPy finds a constant's sign in floating point, so intervals must not contradict it."""
    for part in expression.atoms(sp.Add, sp.log):
        if part.is_number and (part.is_positive or part.is_negative):
            bounds = enclosure(part if part.is_positive else -part, {})
            if bounds is not None and not bounds.a > 0:
                return False
    return True


def _centred(expression: Expr) -> Expr:
    """Write α(θ − δ) as one real symbol. That only relabels the values of θ."""
    for kind in (sp.Add, sp.Mul):
        parts = sorted(expression.atoms(kind), key=sp.default_sort_key)
        for part in (part for part in parts if part.has(theta) and part.is_polynomial(theta)):
            slope = part.diff(theta)
            if not slope.has(theta) and slope.is_nonzero and part.is_real:
                inverse = sp.expand((theta - part.subs(theta, 0)) / slope)
                expression = expression.xreplace({theta: inverse})
                break
    return expression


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


def _by_odds(expression: Expr) -> Expr:
    """Write each proportion by its odds, whose whole domain SymPy can assume."""
    expression = sp.sympify(expression)
    proportions = (s for s in expression.free_symbols if isinstance(s, Proportion))
    odds = {p: sp.Dummy(p.name, **p.assumptions0) for p in proportions}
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


def _by_proved_signs(expression: Expr) -> Expr:
    """Split the logarithms and powers, if a base is positive though SymPy cannot see it."""

    def has_base(part: Expr) -> bool:
        return (part.is_Pow and not part.exp.is_Integer) or isinstance(part, sp.log)

    def split(part: Expr) -> Expr:
        logarithm = _log_by_factors(part.args[0])
        return sp.exp(sp.expand(part.exp * logarithm)) if part.is_Pow else logarithm

    is_doubtful = any(not part.args[0].is_positive for part in expression.find(has_base))
    return expression.replace(has_base, split) if is_doubtful else expression


def _log_by_factors(value: Expr) -> Expr:
    sign, total = sp.S.One, sp.S.Zero
    for part in sp.Mul.make_args(sp.factor(sp.together(sp.expand(value)))):
        factor, power = part.args if part.is_Pow and part.exp.is_Integer else (part, 1)
        own = next((s for s in (1, -1) if is_positive(s * factor)), None)
        if own is None:
            return sp.log(value)
        sign *= sp.Integer(own) ** power
        total += power * sp.log(sp.expand(own * factor))
    return total if sign == 1 else sp.log(value)


def _numerator(expression: Expr) -> Expr:
    return sp.expand(sp.together(expression).as_numer_denom()[0])

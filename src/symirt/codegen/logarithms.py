"""Logarithms of sums, products, powers and complements, in primitives that do not cancel.

Nothing here needs to be trusted: each model has a claim that its links equal its definition.
"""

from collections.abc import Sequence
from functools import lru_cache, reduce

import sympy as sp

from symirt.symbolic.primitives import (
    expm1,
    exprel,
    log1mexp,
    log1p,
    log_add_exp,
    log_gumbel_cdf,
    log_normal_cdf,
    log_softplus,
    logistic,
    softplus,
)
from symirt.symbolic.prover import is_positive
from symirt.symbolic.symbols import Expr, normal_cdf, off_the_edges

from .tidy import tidy

LOG_PROBABILITIES = (log1mexp, log_gumbel_cdf, log_normal_cdf)
type Parts = list[tuple[Expr, Expr]]
"""The terms of a sum, each as a weight that is not negative and the logarithm of a curve."""


@lru_cache(maxsize=1024)
def _has_logarithm(value: Expr) -> bool:
    """It may be 0 at the edge of a parameter's domain, where its logarithm is rightly −∞."""
    return is_positive(off_the_edges(value))


def _is_plain(value: Expr) -> bool:
    """Whether it is a ratio of polynomials."""
    return not value.has(sp.Function) and all(p.exp.is_Number for p in value.atoms(sp.Pow))


def is_tame(logarithm: Expr) -> bool:
    """Whether it grows no faster than the traits, so that adding it to a number loses little."""
    has_powers = any(p.exp.is_Number and p.exp > 1 for p in logarithm.atoms(sp.Pow))
    is_nested = any(call.args[0].has(sp.Function) for call in logarithm.atoms(softplus))
    return not (
        has_powers
        or is_nested
        or logarithm.has(sp.exp, expm1, exprel, log_gumbel_cdf, log_normal_cdf)
    )


def is_sum_of_losses(logarithm: Expr) -> bool:
    """Whether no term can be positive, so that it keeps its digits near 0."""

    def is_loss(term: Expr) -> bool:
        if isinstance(term, sp.log):
            return is_positive(1 - term.args[0])
        held = {call: -sp.Dummy(positive=True) for call in term.atoms(*LOG_PROBABILITIES)}
        term = term.args[0] if isinstance(term, log1p) else term
        return bool(term.xreplace(held).is_nonpositive)

    return all(map(is_loss, sp.Add.make_args(logarithm)))


def has_log_concave_density(log_p: Expr, traits: Sequence[Expr]) -> bool:
    """Whether p is the logistic, normal or a Gumbel distribution function of a linear form.

    Then p, 1 − p and the mass between two parallel forms are all log-concave (Pratt 1981).
    """
    call = log_p if isinstance(log_p, log_normal_cdf | log_gumbel_cdf) else -log_p
    is_known = call is log_p or isinstance(call, softplus | sp.exp)
    return is_known and not any(call.args[0].diff(trait).has(*traits) for trait in traits)


def stable_weight(weight: Expr) -> Expr:
    """A statistic's weight, which may hold the logarithm of a curve."""
    stable = pointwise(weight)
    return tidy(stable) if stable.has(softplus) else stable


def stable_curve(p: Expr) -> Expr:
    """A curve that keeps its digits near 0, if it or its complement is a positive product."""
    if p.is_Mul and is_positive(p):
        return exp_of(tidy(log_of(p)))
    if p.is_Add and not (1 - p).is_Add and is_positive(1 - p):
        log_rest = tidy(log_of(1 - p))
        return complement(exp_of(log_rest)) or -expm1(log_rest)
    return pointwise(p)


@lru_cache(maxsize=1024)
def log_of(value: Expr, near_one: bool = False) -> Expr:
    """The logarithm of a positive expression, without forming the expression.

    It errs by a rounding of 1. With `near_one` it errs by one of itself, as a complement needs.
    """
    if isinstance(value, sp.exp):
        return pointwise(value.args[0])
    if isinstance(value, normal_cdf):
        return log_normal_cdf(pointwise(value.args[0]))
    if value.is_Pow and _has_logarithm(value.base):
        return pointwise(value.exp) * log_of(value.base, near_one and value.exp.is_positive)
    if value.is_Mul:
        if (share := _log_of_share(value)) is not None:
            return share
        factors = [f if _has_logarithm(f) else -f for f in value.args if f != -1]
        if all(map(_has_logarithm, factors)):
            is_ratio = any(f.is_Pow and f.exp.is_negative and f.base.is_Add for f in factors)
            if near_one and is_ratio and is_sum_of_losses(plain := tidy(log_of(value))):
                return plain
            return sp.Add(*(log_of(factor, near_one) for factor in factors))
    if not value.is_Add:
        stable = pointwise(value)
        return log_softplus(*stable.args) if isinstance(stable, softplus) else sp.log(stable)
    if not near_one:
        return _log_of_sum(value)
    found = log_of(value)
    if _is_plain(value) or is_sum_of_losses(found) or not _has_logarithm(1 - value):
        return found
    return -softplus(tidy(log_of(1 - value) - found))


def _log_of_share(product: Expr) -> Expr:
    """log(a/(a + b)) by the odds a/b; None if the product has another form."""
    for factor in product.args:
        if factor.is_Pow and factor.exp == -1 and factor.base.is_Add:
            part = product / factor
            rest = factor.base - part
            is_share = {*sp.Add.make_args(part)} < {*factor.base.args} and not _is_plain(rest)
            if is_share and _has_logarithm(part) and _has_logarithm(rest):
                return -softplus(tidy(log_of(rest) - log_of(part)))
    return None


def _log_of_sum(value: Expr) -> Expr:
    if _is_plain(value):
        return log1p(value - 1) if sp.S.One in value.args else sp.log(value)
    if all(map(is_positive, value.args)):
        return reduce(_added, map(log_of, value.args))
    if not (rest := 1 - value).is_Add and _has_logarithm(rest):
        return _log_complement(rest)
    if parts := _as_mixture(value) or _as_ratio_of_exponentials(value):
        return _log_of_parts(parts)
    if (ratio := sp.together(value)).is_Mul:
        return log_of(ratio)
    return sp.log(pointwise(value))


def _added(a: Expr, b: Expr) -> Expr:
    """log(eᵃ + eᵇ)."""
    a, b = sorted((a, b), key=lambda logarithm: not is_tame(logarithm))
    if a.is_number or is_tame(a + b):
        return a + softplus(tidy(b - a))
    return log_add_exp(tidy(a), tidy(b))


def _log_complement(p: Expr) -> Expr:
    """log(1 − p), for p between 0 and 1."""
    if p.is_Add:
        return log_of(1 - p)
    return complement_of_log(tidy(log_of(p, near_one=True)))


def complement_of_log(log_p: Expr) -> Expr:
    """log(1 − p) from log p.

    Where p nears 1 faster than exponentially, log p underflows. Then log(−log p) takes its place.
    """
    if isinstance(-log_p, softplus):
        return -softplus(-(-log_p).args[0])
    if isinstance(log_p, log_normal_cdf):
        return log_normal_cdf(-log_p.args[0])
    if isinstance(log_p, log_gumbel_cdf):
        return -sp.exp(log_p.args[0])
    if isinstance(log_p, log1mexp):
        return log_p.args[0]
    terms = sp.Add.make_args(log_p)
    stays_below_one = any(isinstance(term, sp.log | log1p) for term in terms)
    if is_tame(log_p) or stays_below_one or not is_sum_of_losses(log_p):
        return log1mexp(log_p)
    return log_gumbel_cdf(tidy(reduce(_added, map(_log_of_loss, terms))))


def _log_of_loss(term: Expr) -> Expr:
    """log(−term). For a probability p, −log p is softplus(log(1 − p) − log p)."""
    factors = sp.Mul.make_args(term)
    log_p = next((factor for factor in factors if isinstance(factor, LOG_PROBABILITIES)), None)
    if log_p is None:
        return log_of(-term)
    return log_of(term / log_p) + log_softplus(tidy(complement_of_log(log_p) - log_p))


def _log_of_parts(parts: Parts) -> Expr:
    """A weight that may be 0 stays outside the logarithms, if no other part can underflow."""
    may_vanish = not any(is_tame(log_curve) for _, log_curve in parts)
    if len(parts) == 1 or may_vanish or all(weight.is_positive for weight, _ in parts):
        return reduce(_added, (log_of(weight) + log_curve for weight, log_curve in parts))
    return sp.log(sum(weight * exp_of(tidy(log_curve)) for weight, log_curve in parts))


def _as_mixture(value: Expr) -> Parts:
    """a + Σ b·curve, in which nothing cancels; empty if no such form is found.

    A curve y in 0-1 with a negative b becomes its complement, since b·y = b − b·(1 − y). One whose
    b has either sign takes the constant with it: a + b·y = a·(1 − y) + (a + b)·y.
    """
    weights: dict[Expr, Expr] = {}
    for term in value.args:
        weight, curve = (sp.Mul(*part) for part in sp.sift(sp.Mul.make_args(term), _is_plain, True))
        weights[curve] = weights.get(curve, 0) + weight
    constant, parts = sp.S(weights.pop(sp.S.One, 0)), []
    for curve, weight in weights.items():
        if not _has_logarithm(curve):
            return []
        if _has_logarithm(weight):
            parts.append((weight, log_of(curve)))
        elif not _has_logarithm(1 - curve):
            return []
        elif _has_logarithm(-weight):
            constant += weight
            parts.append((-weight, _log_complement(curve)))
        else:
            parts += [(constant, _log_complement(curve)), (constant + weight, log_of(curve))]
            constant = sp.S.Zero
    parts.append((constant, sp.S.Zero))
    parts = [(sp.factor(w), log_curve) for w, log_curve in parts if sp.factor(w) != 0]
    return parts if all(_has_logarithm(weight) for weight, _ in parts) else []


def _as_ratio_of_exponentials(value: Expr) -> Parts:
    """Over one denominator, as (1 + tanh u)/2 is eᵘ/(eᵘ + e⁻ᵘ); empty unless all is positive."""
    held: dict[Expr, Expr] = {}

    def hold(u: Expr) -> Expr:
        sign = -1 if u.could_extract_minus_sign() else 1
        return sp.Pow(held.setdefault(sign * u, sp.Dummy(positive=True)), sign)

    growths = sorted(value.atoms(sp.exp), key=sp.default_sort_key)
    top, bottom = sp.fraction(sp.cancel(value.xreplace({e: hold(e.args[0]) for e in growths})))
    top, bottom = (top, bottom) if is_positive(bottom) else (-top, -bottom)
    restored = {dummy: sp.exp(u) for u, dummy in held.items()}
    if not (held and is_positive(bottom) and top.is_polynomial(*restored)):
        return []
    parts = [
        (sp.factor(weight), (growth / sp.factor(bottom)).xreplace(restored))
        for growth, weight in sp.collect(top, list(restored), evaluate=False).items()
    ]
    if any(weight.has(*restored) or not _has_logarithm(weight) for weight, _ in parts):
        return []
    return [(weight, log_of(curve)) for weight, curve in parts]


def pointwise(expression: Expr) -> Expr:
    """Put primitives in the place of the patterns that cancel."""
    if isinstance(expression, sp.log) and is_positive(expression.args[0]):
        return log_of(expression.args[0])
    if isinstance(expression, normal_cdf):
        return sp.exp(log_of(expression))
    if expression.is_Pow and expression.exp.is_negative:
        if isinstance(growth := expression.base - 1, sp.exp):
            return logistic(-pointwise(growth.args[0])) ** -expression.exp
    elif expression.is_Add:
        for sign in (1, -1):
            if isinstance(growth := sign * expression + 1, sp.exp):
                return sign * expm1(pointwise(growth.args[0]))
    return expression.func(*map(pointwise, expression.args)) if expression.args else expression


def exp_of(value: Expr) -> Expr:
    """The exponential of a logarithm made by `log_of`, undoing what can be undone."""
    undone, rest = sp.S.One, sp.S.Zero
    for term in sp.Add.make_args(value):
        if isinstance(-term, softplus):
            undone *= logistic(-(-term).args[0])
        elif isinstance(term, log1p):
            undone *= 1 + term.args[0]
        elif isinstance(term, log1mexp):
            undone *= -expm1(term.args[0])
        else:
            rest += term
    return undone * sp.exp(rest)


def complement(p: Expr) -> Expr:
    """1 − c·logistic(u) as a sum of positive terms; None if p has another form."""
    for factor in sp.Mul.make_args(p):
        if isinstance(factor, logistic) and not (scale := p / factor).has(sp.Function):
            return 1 - scale + scale * logistic(-factor.args[0])
    return None

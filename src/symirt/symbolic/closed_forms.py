"""The sums and integrals of maximum-entropy laws that SymPy finds slowly, or not at all."""

import sympy as sp

from symirt.errors import DerivationError

from .prover import is_positive
from .symbols import Expr


def series(summand: Expr, x: Expr) -> Expr:
    """Over all counts. SymPy sums a power series best when its ratio is one symbol."""
    ratios: dict[Expr, Expr] = {}

    def as_power(exponent: Expr) -> Expr:
        weight = sp.expand_mul(exponent).coeff(x)
        others = as_powers(sp.expand_mul(exponent - weight * x))
        is_linear = weight != 0 and not weight.has(x)
        return (
            ratios.setdefault(sp.exp(weight), sp.Dummy(positive=True)) ** x * others
            if is_linear
            else as_powers(exponent)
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


def normal_integral(summand: Expr, y: Expr) -> Expr:
    """Over the line. A polynomial times a normal density gives that normal's moments."""
    polynomial, growth = sp.powsimp(summand).as_independent(sp.exp, as_Add=False)
    found = isinstance(growth, sp.exp) and normal_parameters(growth.args[0], y)
    if not (found and polynomial.is_polynomial(y)):
        return sp.Integral(summand, (y, -sp.oo, sp.oo))
    mean, variance = found
    terms = sp.Poly(polynomial.subs(y, y + mean), y).terms()
    moments = (c * variance ** (k // 2) * sp.factorial2(k - 1) for (k,), c in terms if k % 2 == 0)
    return sp.sqrt(2 * sp.pi * variance) * growth.subs(y, mean) * sp.Add(*moments)


def beta_integral(summand: Expr, x: Expr) -> Expr | None:
    """Euler's integral, term by term; None if a term is not of its form.

    ∫₀¹ xᵃ⁻¹(1 − x)ᵇ⁻¹·logʲ(x)·logᵏ(1 − x) dx is B(a, b), differentiated j times by a and k times
    by b. It holds for a, b > 0, so the result is undefined elsewhere.
    """
    rest, a, b = (sp.Dummy(positive=True) for _ in range(3))
    bases = (x, rest, sp.log(x), sp.log(rest))
    beta = sp.gamma(a) * sp.gamma(b) / sp.gamma(a + b)
    in_powers = sp.expand_log(summand.subs(1 - x, rest)).replace(sp.exp, as_powers)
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


def as_powers(exponent: Expr) -> Expr:
    """e^(a·log u + c) as uᵃ·e^c."""
    logs = sorted(exponent.atoms(sp.log), key=sp.default_sort_key)
    terms = sp.collect(sp.expand_mul(exponent), logs, evaluate=False)
    return sp.Mul(*(sp.exp(key) ** weight for key, weight in terms.items()))

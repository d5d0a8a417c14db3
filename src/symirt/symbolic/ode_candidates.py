"""Ways to solve one differential equation. Nothing here is trusted: `ode` proves each result."""

from collections.abc import Callable, Iterator

import sympy as sp
from sympy.core.function import AppliedUndef

from .symbols import Expr, logistic, logit

type Change = tuple[Callable[[Expr], Expr], Callable[[Expr], Expr]]
# Changes of variable, with their inverses, that turn a growth law into a plain integral.
CHANGES: tuple[Change, ...] = (
    (lambda x: x, lambda u: u),
    (logit, logistic),
    (sp.log, sp.exp),
    (lambda x: sp.log(1 - x), lambda u: 1 - sp.exp(u)),
    (lambda x: sp.log(-sp.log(x)), lambda u: sp.exp(-sp.exp(u))),
)
# A derivative does not see a jump, so substitution would pass a form that has one.
JUMPS = (sp.Piecewise, sp.sign, sp.Heaviside, sp.floor, sp.ceiling)
NOT_CLOSED = (AppliedUndef, sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I, sp.AccumBounds, *JUMPS)


def value_at(form: Expr, variable: Expr, where: Expr) -> Expr:
    """At ±∞ it is the limit."""
    if not where.is_infinite:
        return form.subs(variable, where)
    try:
        return form.limit(variable, where)
    except NotImplementedError, ValueError:  # it depends on a sign that is not known
        return sp.nan


def candidates(slope: Expr, x: Expr, z: Expr, start: Expr, value: Expr) -> Iterator[Expr]:
    """Unchecked solutions of x′ = slope through x(start) = value.

    At ±∞ a level is often the limit of many solutions, as 0 is of every logistic. The integrals
    below then diverge, and the methods that would pick one solution are not tried.
    """
    if not start.is_infinite and slope.subs(x, value) == 0:
        yield value
    if value.is_negative:  # the changes of variable are for positive values
        yield from (-form for form in _by_change(-slope.subs(x, -x), x, z, start, -value))
    yield from _by_change(slope, x, z, start, value)
    if not (growth := sp.diff(slope, x)).has(x):  # a linear equation has an integrating factor
        factor = sp.exp(exponent := _integral(growth, z, start))
        if not exponent.has(*NOT_CLOSED):
            yield factor * (value + _integral(sp.powsimp(slope.subs(x, 0) / factor), z, start))
    if not start.is_infinite:
        yield from _by_sympy(slope, x, z, start, value)


def _integral(slope: Expr, z: Expr, start: Expr) -> Expr:
    terms = sp.Add.make_args(slope)
    primitive = sp.Add(*(sp.integrate(term, z, conds="none") for term in terms))
    if primitive.has(*JUMPS):  # it has split by a parameter's sign, and one case may serve for all
        above_zero = {p: sp.Dummy(positive=True) for p in slope.free_symbols - {z}}
        primitive = sp.integrate(slope.xreplace(above_zero), z, conds="none")
        primitive = primitive.xreplace({dummy: p for p, dummy in above_zero.items()})
    return primitive - value_at(primitive, z, start)


def _changes(slope: Expr, x: Expr, z: Expr) -> Iterator[Change]:
    """The fixed changes; then those for a logistic law in a power of x, or between two levels."""
    yield from CHANGES
    for power in sorted(slope.atoms(sp.Pow), key=sp.default_sort_key):
        if power.base == x and not power.exp.has(x, z):
            yield _through_power(power.exp)
    if slope.is_polynomial(x) and sp.degree(slope, x) == 2:
        levels = sorted(sp.roots(slope, x), key=sp.default_sort_key)
        if len(levels) == 2 and not any(level.has(z, sp.I) for level in levels):
            yield _between(*reversed(levels))


def _through_power(k: Expr) -> Change:
    return lambda x: sp.log(x**k) - sp.log(1 - x**k), lambda u: logistic(u) ** (1 / k)


def _between(one: Expr, other: Expr) -> Change:
    return (
        lambda x: sp.log(sp.cancel((x - one) / (other - x))),
        lambda u: one + (other - one) * logistic(u),
    )


def _by_change(slope: Expr, x: Expr, z: Expr, start: Expr, value: Expr) -> Iterator[Expr]:
    """Where u = g(x) makes u′ = g′(x)·slope free of x, the solution is g⁻¹(g(value) + ∫ u′ dz)."""
    for change, inverse in _changes(slope, x, z):
        scaled = sp.factor(sp.diff(change(x), x)) * slope
        if (cancelled := sp.cancel(scaled)).has(x):
            continue
        # Putting in any x, such as ½, keeps the terms as they were written, where cancelling would
        # merge them. It serves unless the ½ leaves a trace.
        as_written = sp.expand_mul(scaled.subs(x, sp.S.Half), deep=False)
        has_trace = as_written.has(sp.log(2)) or (change, inverse) not in CHANGES
        growth = _integral(cancelled if has_trace else as_written, z, start)
        changed = sp.expand_mul(change(value) + growth)
        if not changed.has(sp.nan, sp.zoo, sp.oo, -sp.oo):
            yield inverse(changed)


def _by_sympy(slope: Expr, x: Expr, z: Expr, start: Expr, value: Expr) -> list[Expr]:
    f = sp.Function("f")
    try:
        solved = sp.dsolve(sp.Eq(f(z).diff(z), slope.subs(x, f(z))), ics={f(start): value})
    except NotImplementedError, ValueError, TypeError:
        return []
    return [
        each.rhs for each in (solved if isinstance(solved, list) else [solved]) if each.lhs == f(z)
    ]

"""Systems of ordinary differential equations in θ, where one process may drive another late."""

from collections.abc import Callable, Iterator, Mapping

import sympy as sp
from sympy.core.function import AppliedUndef

from symirt.errors import DerivationError

from .claims import Equal, judge
from .symbols import Expr, exact, logistic, logit, theta

Change = tuple[Callable[[Expr], Expr], Callable[[Expr], Expr]]
# Changes of variable, with their inverses, that turn a growth law into a plain integral.
CHANGES: tuple[Change, ...] = (
    (lambda x: x, lambda u: u),
    (logit, logistic),
    (sp.log, sp.exp),
    (lambda x: sp.log(1 - x), lambda u: 1 - sp.exp(u)),
    (lambda x: sp.log(-sp.log(x)), lambda u: sp.exp(-sp.exp(u))),
)


def process(names: str) -> Expr:
    """Unknown functions of θ. Write `y(theta - delta)` for y with a delay."""
    return sp.symbols(names, cls=sp.Function, real=True)


def rate(unknown: Expr) -> Expr:
    """The derivative of a process by θ."""
    return unknown(theta).diff(theta)


class System:
    """Equations `Eq(rate(x), …)`, in which no two processes drive each other."""

    def __init__(self, *equations: Expr) -> None:
        for equation in equations:
            if not isinstance(getattr(equation, "lhs", None), sp.Derivative):
                raise DerivationError(f"write each equation as Eq(rate(x), ...), not {equation}")
        self.equations = equations
        self.rates = {equation.lhs.expr.func: exact(equation.rhs) for equation in equations}
        self.solutions: list[dict[Expr, Expr]] = []

    def solve(self, start: Mapping[Expr, Expr]) -> dict[Expr, Expr]:
        """Solve through one value of each process, as in `{x(delta): 1/2, y(-oo): 0}`.

        The result maps each process to its closed form, which is checked by substitution.
        """
        through = {
            key.func: (exact(key.args[0]), exact(value))
            for key, value in start.items()
            if isinstance(key, AppliedUndef)
        }
        solution: dict[Expr, Expr] = {}
        while len(solution) < len(self.rates):
            unknown, slope = self._next(solution)
            if unknown not in through:
                raise DerivationError(f"give one value of {unknown}, such as {unknown}(0)")
            solution[unknown] = _solve(unknown, slope, *through[unknown], self._delay(unknown))
        return self.closed_form(solution)

    def closed_form(self, solution: Mapping[Expr, Expr]) -> dict[Expr, Expr]:
        """Put forward a solution found by hand. It is refused unless substitution proves it."""
        if missing := [str(unknown) for unknown in self.rates if unknown not in solution]:
            raise DerivationError(f"give a closed form for each process, as {{{missing[0]}: ...}}")
        forms = {unknown: exact(form) for unknown, form in solution.items()}
        for unknown, fact in zip(self.rates, self.is_solved_by(forms), strict=True):
            if (outcome := judge([fact])).verdict != "proved":
                verb = "does not" if outcome.verdict == "refuted" else "is not proved to"
                raise DerivationError(
                    f"the closed form {verb} satisfy the equation for {unknown} ({outcome.detail})"
                )
        self.solutions.append(forms)
        return dict(forms)

    def is_solved_by(self, solution: Mapping[Expr, Expr]) -> list[Equal]:
        return [
            Equal(sp.diff(solution[unknown], theta), _substitute(slope, solution))
            for unknown, slope in self.rates.items()
        ]

    def _next(self, solution: Mapping[Expr, Expr]) -> tuple[Expr, Expr]:
        for unknown, slope in self.rates.items():
            slope = _substitute(slope, solution)
            if unknown not in solution and slope.atoms(AppliedUndef) <= {unknown(theta)}:
                return unknown, slope
        raise DerivationError(
            "the equations cannot be solved one after another; give System.closed_form a solution"
        )

    def _delay(self, unknown: Expr) -> Expr:
        delays = {theta - applied.args[0] for applied in self.rates[unknown].atoms(AppliedUndef)}
        return min(delays - {0}, key=sp.default_sort_key, default=None)


def _substitute(expression: Expr, solution: Mapping[Expr, Expr]) -> Expr:
    for unknown, form in solution.items():
        expression = expression.replace(unknown, sp.Lambda(theta, form))
    return expression


def _solve(unknown: Expr, slope: Expr, where: Expr, value: Expr, delay: Expr) -> Expr:
    """Solve in z = θ − origin, in which the integrals come out as they are usually written."""
    origin = delay if delay is not None else where if where.is_finite else 0
    x, z = sp.Dummy(positive=True), sp.Dummy(real=True)
    slope = slope.subs(unknown(theta), x).subs(theta, z + origin)
    form = _by_change(slope, x, z, where - origin, value)
    if form is None:
        form = _by_sympy(slope, x, z, where - origin, value)
    if form is None or form.has(sp.Integral, sp.nan, sp.zoo, sp.oo, sp.I):
        raise DerivationError(
            f"found no closed form for {unknown} through {unknown}({where}) = {value}; "
            "give one to System.closed_form"
        )
    return form.subs(z, theta - origin)


def _integral(slope: Expr, z: Expr, start: Expr) -> Expr:
    terms = sp.Add.make_args(slope)
    primitive = sp.Add(*(sp.integrate(term, z, conds="none") for term in terms))
    return primitive - (primitive.subs(z, start) if start.is_finite else primitive.limit(z, start))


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


def _by_change(slope: Expr, x: Expr, z: Expr, start: Expr, value: Expr) -> Expr:
    for change, inverse in _changes(slope, x, z):
        scaled = sp.factor(sp.diff(change(x), x)) * slope
        if not sp.cancel(scaled).has(x):
            free = sp.expand_mul(scaled.subs(x, sp.Rational(1, 2)), deep=False)
            free = sp.cancel(scaled) if free.has(sp.log(2)) or change not in dict(CHANGES) else free
            return inverse(sp.expand_mul(change(value) + _integral(free, z, start)))
    growth = sp.diff(slope, x)
    if growth.has(x):
        return None
    factor = sp.exp(_integral(growth, z, start))
    return factor * (value + _integral(sp.powsimp(slope.subs(x, 0) / factor), z, start))


def _by_sympy(slope: Expr, x: Expr, z: Expr, start: Expr, value: Expr) -> Expr:
    f = sp.Function("f")
    try:
        solved = sp.dsolve(sp.Eq(f(z).diff(z), slope.subs(x, f(z))), ics={f(start): value})
    except (NotImplementedError, ValueError):
        return None
    return solved.rhs if getattr(solved, "lhs", None) == f(z) else None

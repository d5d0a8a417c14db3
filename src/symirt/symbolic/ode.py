"""Systems of ordinary differential equations in θ, where one process may drive another late."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from sympy.core.function import AppliedUndef

from symirt.errors import DerivationError

from .claims import Equal, Outcome, judge
from .ode_candidates import NOT_CLOSED, candidates, value_at
from .symbols import Expr, exact, theta
from .typeset import differential_equation, displayed


def process(names: str) -> Expr:
    """Unknown functions of θ. Write `y(theta - delta)` for y with a delay."""
    return sp.symbols(names, cls=sp.Function, real=True)


def rate(unknown: Expr) -> Expr:
    """The derivative of a process by θ."""
    return unknown(theta).diff(theta)


@dataclass(frozen=True)
class InitialValue:
    """`unknown(where)` is `value`; at ±∞ that is a limit."""

    unknown: Expr
    where: Expr
    value: Expr

    def __str__(self) -> str:
        return f"{self.unknown}({self.where}) = {self.value}"

    def is_met_by(self, form: Expr) -> Equal:
        return Equal(value_at(form, theta, self.where), self.value)


class System:
    """First-order equations `Eq(rate(x), …)`, one for each process."""

    def __init__(self, *equations: Expr) -> None:
        if not equations:
            raise DerivationError("give a System at least one equation, as Eq(rate(x), ...)")
        self.equations = equations
        self.rates: dict[Expr, Expr] = {}
        for equation in equations:
            unknown = _unknown_of(equation)
            if unknown in self.rates:
                raise DerivationError(f"{unknown} has two equations; give each process one")
            self.rates[unknown] = exact(equation.rhs)
        for slope in self.rates.values():
            self._require_known(call.func for call in slope.atoms(AppliedUndef))
        self.solutions: list[dict[Expr, Expr]] = []
        self.facts: list[Equal] = []
        """What was proved of the solutions: the equations, and the initial values."""

    def __repr__(self) -> str:
        return f"System({', '.join(map(str, self.equations))})"

    def _repr_latex_(self) -> str:
        return displayed(map(differential_equation, self.equations))

    def solve(self, start: Mapping[Expr, Expr]) -> dict[Expr, Expr]:
        """Solve through one value of each process, as in `{x(delta): 1/2, y(-oo): 0}`.

        The result maps each process to its closed form, which is proved to satisfy the equations
        and every value given. No two processes may drive each other.
        """
        values = self._initial_values(start)
        solution: dict[Expr, Expr] = {}
        while len(solution) < len(self.rates):
            unknown, slope = self._next(solution)
            if not (own := [value for value in values if value.unknown == unknown]):
                raise DerivationError(f"give one value of {unknown}, such as {unknown}(0)")
            through = max(own, key=lambda value: not value.where.is_infinite)
            solution[unknown] = _solve(slope, through, self._delay(unknown))
        return self.closed_form(solution, start)

    def closed_form(
        self, solution: Mapping[Expr, Expr], start: Mapping[Expr, Expr] | None = None
    ) -> dict[Expr, Expr]:
        """Put forward a solution found by hand, with any values that it should pass through.

        It is refused unless substitution proves it.
        """
        forms = self._forms(solution)
        goals = [f"satisfy the equation for {unknown}" for unknown in self.rates]
        facts = self.is_solved_by(forms)
        for value in self._initial_values(start or {}):
            goals.append(f"pass through {value}")
            facts.append(value.is_met_by(forms[value.unknown]))
        for goal, fact in zip(goals, facts, strict=True):
            if (outcome := _judged(fact)).verdict != "proved":
                verb = "does not" if outcome.verdict == "refuted" else "is not proved to"
                raise DerivationError(f"the closed form {verb} {goal} ({outcome.detail})")
        self.solutions.append(forms)
        self.facts += facts
        return dict(forms)

    def is_solved_by(self, solution: Mapping[Expr, Expr]) -> list[Equal]:
        """Each equation as it was written, with the closed forms put in on both sides."""
        forms = self._forms(solution)
        return [
            Equal(*(_substitute(exact(s), forms) for s in each.args)) for each in self.equations
        ]

    def _require_known(self, unknowns: Iterable[Expr]) -> None:
        if strangers := sorted(str(unknown) for unknown in unknowns if unknown not in self.rates):
            raise DerivationError(f"{strangers[0]} is not a process with an equation in the system")

    def _forms(self, solution: Mapping[Expr, Expr]) -> dict[Expr, Expr]:
        if missing := [str(unknown) for unknown in self.rates if unknown not in solution]:
            raise DerivationError(f"give a closed form for each process, as {{{missing[0]}: ...}}")
        self._require_known(solution)
        forms = {unknown: exact(form) for unknown, form in solution.items()}
        for unknown, form in forms.items():
            if form.has(*NOT_CLOSED):
                raise DerivationError(
                    f"the closed form of {unknown} must be real, finite, without jumps and free "
                    f"of processes, and {form} is not"
                )
        return forms

    def _initial_values(self, start: Mapping[Expr, Expr]) -> list[InitialValue]:
        values = []
        for key, given in start.items():
            if not (isinstance(key, AppliedUndef) and len(key.args) == 1):
                name = key if key in self.rates else next(iter(self.rates))
                raise DerivationError(f"give one value of {name}, such as {name}(0), not of {key}")
            self._require_known([key.func])
            value = InitialValue(key.func, exact(key.args[0]), exact(given))
            if any(part.has(theta, AppliedUndef) for part in (value.where, value.value)):
                raise DerivationError(f"{value} must be free of theta and of other processes")
            values.append(value)
        return values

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
        constant = (delay for delay in delays - {0} if not delay.has(theta))
        return min(constant, key=sp.default_sort_key, default=None)


def _unknown_of(equation: Expr) -> Expr:
    """The process whose first derivative by θ stands alone on the left."""
    left = equation.lhs if isinstance(equation, sp.Eq) else None
    if isinstance(left, sp.Derivative) and isinstance(left.expr, AppliedUndef):
        if left == rate(left.expr.func):
            return left.expr.func
        if left.derivative_count > 1:
            raise DerivationError(
                f"the equation for {left.expr.func} is of order {left.derivative_count}, and a "
                "System is of first order; write x″ = f as Eq(rate(x), v(theta)) and "
                "Eq(rate(v), f), and give a solution to System.closed_form"
            )
    raise DerivationError(f"write each equation as Eq(rate(x), ...), not {equation}")


def _substitute(expression: Expr, solution: Mapping[Expr, Expr]) -> Expr:
    for unknown, form in solution.items():
        expression = expression.replace(unknown, sp.Lambda(theta, form))
    return expression.replace(
        lambda e: isinstance(e, sp.Derivative | sp.Subs), lambda e: e.doit(deep=False)
    )


@lru_cache(maxsize=64)
def _judged(fact: Equal) -> Outcome:
    """`solve` checks each candidate, and then the same facts for the whole solution."""
    return judge([fact])


def _solve(slope: Expr, through: InitialValue, delay: Expr) -> Expr:
    """The first candidate that is proved right.

    They are sought in z = θ − origin, in which integrals come out as they are usually written.
    """
    unknown, where = through.unknown, through.where
    origin = delay if delay is not None else 0 if where.is_infinite else where
    x, z = sp.Dummy(positive=True), sp.Dummy(real=True)
    shifted = slope.subs(unknown(theta), x).subs(theta, z + origin)
    for candidate in candidates(shifted, x, z, where - origin, through.value):
        if not candidate.has(sp.Integral, sp.Limit, *NOT_CLOSED):
            form = candidate.subs(z, theta - origin)
            solves = Equal(form.diff(theta), _substitute(slope, {unknown: form}))
            if all(_judged(f).verdict == "proved" for f in (through.is_met_by(form), solves)):
                return form
    raise DerivationError(
        f"found no closed form for {unknown} through {through}; give one to System.closed_form"
        + (", or a value at a finite point" if where.is_infinite else "")
    )

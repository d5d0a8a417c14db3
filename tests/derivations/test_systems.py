"""A solution satisfies the equations as they were written, and every value that was given."""

import pytest
import sympy as sp
from scipy.integrate import solve_ivp

from symirt.errors import DerivationError
from symirt.symbolic import Eq, System, exp, logistic, oo, positive, process, rate, real, theta

delta, alpha, (x, y) = real("delta"), positive("alpha"), process("x y")
now = x(theta)
growth = System(Eq(rate(x), alpha * now * (1 - now)))


@pytest.mark.parametrize(
    ("slope", "value"),
    [
        (now * (1 - now**2), -0.5),  # the other branch of a square root
        (now * (1 - now), 2),  # outside the logit's domain
        (now * (1 - now), 1),  # an equilibrium
        (-(now**2), -0.25),
    ],
    ids=str,
)
def test_a_solution_passes_through_its_value_as_scipy_finds_it(slope, value):
    form = System(Eq(rate(x), alpha * slope)).solve({x(delta): value})[x]
    curve = sp.lambdify(theta, form.subs({alpha: 1.5, delta: 0.25}))
    path = solve_ivp(sp.lambdify([theta, now], 1.5 * slope), (0.25, 1), [value], rtol=1e-10)
    assert [curve(at) for at in path.t] == pytest.approx(path.y[0], abs=1e-5)


def test_a_second_value_is_checked_and_never_dropped():
    with pytest.raises(DerivationError, match=r"does not pass through x\(1\) = 3/4"):
        growth.solve({x(0): 0.25, x(1): 0.75})
    assert growth.solve({x(oo): 1, x(0): 0.5})[x] == logistic(alpha * theta)


@pytest.mark.parametrize("system", [System(Eq(rate(x), alpha * (1 - now))), growth])
def test_a_limit_that_no_solution_has_or_that_many_have_is_refused(system):
    with pytest.raises(DerivationError, match="a value at a finite point"):
        system.solve({x(-oo): 0})


@pytest.mark.parametrize(
    ("equations", "message"),
    [
        ([Eq(rate(x).diff(theta), now * (1 - now))], "of order 2"),
        ([Eq(2 * rate(x), now)], r"write each equation as Eq\(rate"),
        ([Eq(x(theta - delta).diff(theta), now)], r"write each equation as Eq\(rate"),
        ([Eq(rate(x), now), Eq(rate(x), 1)], "two equations"),
        ([Eq(rate(x), y(theta))], "y is not a process with an equation"),
    ],
)
def test_equations_that_would_be_misread_are_refused(equations, message):
    with pytest.raises(DerivationError, match=message):
        System(*equations)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ({x(0): 0.5, y(0): 1}, "y is not a process"),
        ({x(0): theta}, "free of theta"),
        ({x: 0.5}, r"such as x\(0\)"),
        ({}, r"such as x\(0\)"),
    ],
)
def test_values_that_would_be_dropped_are_refused(start, message):
    with pytest.raises(DerivationError, match=message):
        growth.solve(start)


def test_a_second_order_equation_is_checked_as_two_of_first_order():
    system = System(Eq(rate(x), y(theta)), Eq(rate(y), now))
    falling = {x: exp(-theta), y: -exp(-theta)}
    assert system.closed_form(falling, {x(0): 1, y(0): -1}) == falling
    with pytest.raises(DerivationError, match=r"does not pass through y\(0\) = 1"):
        system.closed_form(falling, {y(0): 1})
    with pytest.raises(DerivationError, match="does not satisfy the equation for x"):
        system.closed_form({x: exp(-theta), y: exp(-theta)})


def test_a_form_with_a_jump_is_refused():
    with pytest.raises(DerivationError, match="without jumps"):
        System(Eq(rate(x), 0)).closed_form({x: sp.Piecewise((0, theta < 0), (1, True))})

"""Closed forms against SciPy's solver, which is given the equations typed afresh."""

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp
from scipy.special import expit

from symirt.derivations import causal_chain, inhibition
from symirt.errors import DerivationError
from symirt.generated import baum, richards
from symirt.symbolic import Eq, System, log, oo, positive, process, proportion, rate, real, theta

GRID = np.linspace(-4, 4, 33)
ALPHA, BETA, GAMMA, DELTA, LAMBDA, GUESS = 1.3, 0.7, 2.1, 0.8, -0.4, 0.15
VALUES = {"alpha": ALPHA, "beta": BETA, "gamma": GAMMA, "delta": DELTA, "guess": GUESS}


def integrated(slopes, start):
    solved = solve_ivp(slopes, GRID[[0, -1]], start, "DOP853", GRID, rtol=1e-12, atol=1e-14)
    return solved.y


def on_grid(form, delay=0.0, **changes):
    values = VALUES | {"lambda": LAMBDA} | changes
    numeric = form.subs({s: values[s.name] for s in form.free_symbols - {theta}})
    return sp.lambdify(theta, numeric)(GRID - delay)


def assert_follows(slopes, *curves):
    """A delayed process obeys its own equation, so it is integrated as one more process."""
    np.testing.assert_allclose(integrated(slopes, [c[0] for c in curves]), curves, 1e-8, 1e-10)


@pytest.mark.parametrize("beta", [BETA, ALPHA], ids=["unequal rates", "equal rates"])
def test_unbounded_inhibition(beta):
    x, y, equations = inhibition.x, inhibition.y, inhibition.unbounded.equations
    same = {inhibition.beta: inhibition.alpha} if beta == ALPHA else {}
    found = System(*(e.subs(same) for e in equations)).solve({x(0): 2, y(0): 0.25})
    driven, late = on_grid(found[x]), on_grid(found[y], DELTA)
    assert_follows(lambda _, s: [ALPHA * s[0] - GAMMA * s[1], beta * s[1]], driven, late)
    assert [driven[16], on_grid(found[y])[16]] == pytest.approx([2, 0.25])


def test_bounded_inhibition_and_the_generated_baum():
    def slopes(_, state):
        x, late = state
        return [(ALPHA * x - GAMMA * late * x) * (1 - x), BETA * late * (1 - late)]

    late = on_grid(inhibition.solution[inhibition.y], DELTA)
    np.testing.assert_allclose(late, expit(BETA * (GRID - DELTA)))
    assert_follows(slopes, on_grid(inhibition.solution[inhibition.x]), late)
    assert_follows(slopes, baum.icc(GRID, DELTA, LAMBDA, 0.3, ALPHA, BETA, GAMMA), late)


def test_unbounded_causal_chain():
    x, y = causal_chain.x, causal_chain.y
    found = System(*causal_chain.unbounded.equations).solve({x(0): 2, y(-oo): 1})
    assert_follows(
        lambda _, s: [ALPHA * s[0], BETA * s[0]], on_grid(found[x], DELTA), on_grid(found[y])
    )


def test_bounded_causal_chain_and_the_generated_richards():
    def slopes(_, state):
        late, y = state
        return [ALPHA * late * (1 - late), BETA * late * (1 - y)]

    late = on_grid(causal_chain.solution[causal_chain.x], DELTA)
    assert_follows(slopes, late, on_grid(causal_chain.solution[causal_chain.y]))
    assert_follows(slopes, late, richards.icc(GRID, DELTA, ALPHA, BETA, GUESS))


x, y = process("x y")
alpha, beta = positive("alpha beta")
guess = proportion("guess")
GROWTH = {
    "gompertz": (lambda x, a, b, g, log: -a * x * log(x), sp.S.Half),
    "log-log": (lambda x, a, b, g, log: -a * (1 - x) * log(1 - x), sp.S.Half),
    "above a floor": (lambda x, a, b, g, log: a * (x - g) * (1 - x), (1 + guess) / 2),
    "in a power": (lambda x, a, b, g, log: a * x * (1 - x**b), 2 ** (-1 / beta)),
}


@pytest.mark.parametrize("name", GROWTH)
def test_other_laws_of_growth(name):
    law, start = GROWTH[name]
    system = System(Eq(rate(x), law(x(theta), alpha, beta, guess, log)))
    form = system.solve({x(real("delta")): start})[x]
    assert sp.simplify(form.subs(theta, real("delta")) - start) == 0
    curve = on_grid(form, alpha=0.4)
    assert_follows(lambda _, state: law(state, 0.4, BETA, GUESS, np.log), curve)


def test_what_cannot_be_solved_is_refused():
    with pytest.raises(DerivationError, match="one after another"):
        System(Eq(rate(x), y(theta)), Eq(rate(y), x(theta))).solve({x(0): 1, y(0): 1})
    with pytest.raises(DerivationError, match="found no closed form for x"):
        System(Eq(rate(x), x(theta) * (1 - x(theta)) ** 2)).solve({x(0): 0.5})
    with pytest.raises(DerivationError, match="give one value of x"):
        System(Eq(rate(x), x(theta))).solve({x: 1})
    with pytest.raises(DerivationError, match="write each equation as"):
        System(Eq(x(theta), rate(x)))
    with pytest.raises(DerivationError, match="a closed form for each process"):
        System(Eq(rate(x), 1), Eq(rate(y), 1)).closed_form({x: theta})

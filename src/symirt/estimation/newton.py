"""Damped Newton steps on the marginal log posterior."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from symirt.runtime.types import Array

from .grid import GridLimit
from .marginal import Marginal, integrate

LONGEST_STEP = 2.5  # on a working scale
# Tolerances of the Hessian's expansion: for taking a step, and for standard errors.
ROUGH, EXACT = 0.3, 1e-4
SHORT_STEP = 5e-4  # the Hessian this near the optimum serves for the optimum's
ARRIVED = 0.01  # a step left that is longer than this shows an estimate still on its way
COSTLY = 1e8  # multiplications in a Hessian that make it worth updating, and not computing anew


@dataclass(frozen=True)
class Summit:
    """Where a climb ended."""

    marginal: Marginal
    information: Array
    """Minus the Hessian."""
    step: Array | None
    """The undamped step that is left; None if the Hessian is not negative definite."""
    gain: float
    """What that step would add to the log posterior."""
    steps: int

    @property
    def is_optimum(self) -> bool:
        return self.gain < 1e-3 and self.is_within(ARRIVED if self.gain < 1e-9 else SHORT_STEP)

    def is_within(self, reach: float) -> bool:
        return self.step is not None and bool(abs(self.step).max() < reach)

    def holds_at(self, other: Marginal) -> bool:
        """Whether the optimum is as near on another grid."""
        step = solve(self.information, other.slope)
        return step is not None and abs(step).max() < ARRIVED


def solve(matrix: Array, vector: Array, damping: float = 0.0) -> Array | None:
    """None unless the damped matrix is positive definite."""
    damped = matrix.copy()
    damped.flat[:: len(matrix) + 1] += damping
    factor, failed = dpotrf(damped.T, overwrite_a=True, clean=False)
    solution = None if failed else dpotrs(factor, vector)[0]
    return solution if solution is not None and np.isfinite(solution).all() else None


def _look(marginal: Marginal, gradient: Array, information: Array, steps: int) -> Summit:
    step = solve(information, gradient)
    gain = np.inf if step is None else 0.5 * float(gradient @ step)
    return Summit(marginal, information, step, gain, steps)


def climb(
    marginal: Marginal,
    most_steps: int,
    gain_left: float | None = None,
    give_up: Callable[[Marginal], bool] = lambda marginal: False,
) -> Summit:
    """Step until under `gain_left` is to be had or, without it, to an optimum checked exactly."""
    damping, tolerance = 0.0, ROUGH
    is_costly = marginal.sample.units * len(marginal.space.free) ** 2 > COSTLY
    here: Summit | None = None
    gradient, values = np.empty(0), []
    for steps in range(most_steps + 1):
        last, before, gradient = here, gradient, marginal.gradient(2)
        here = None
        if last and is_costly and not damping and tolerance == ROUGH and steps < most_steps:
            here = _updated(last, marginal, before, gradient)
        # A full Newton step leaves about its own square to go.
        reach = 0.7 * SHORT_STEP if here else 0.5 * SHORT_STEP**0.5
        if last and gain_left is None and (here or last).is_within(reach):
            here, tolerance = None, EXACT
        if here is None:
            is_cheap = tolerance == EXACT and not is_costly
            information = marginal.information(tolerance / 1000 if is_cheap else tolerance)
            here = _look(marginal, gradient, information, steps)
        values.append(marginal.value)
        is_there = here.is_optimum or here.gain < 1e-9
        is_stalled = steps > 12 and abs(values[-1] - values[-11]) < 1e-4
        is_done = (tolerance == EXACT and (is_there or is_stalled)) or here.gain < (gain_left or 0)
        if is_done or steps == most_steps or give_up(marginal):
            break
        moved, damping = _advance(here, gradient, damping)
        if moved is None and tolerance == EXACT:
            break
        is_slow = steps > 5 and here.gain < 0.1 and gain_left is None and not is_costly
        if moved is None or is_stalled or is_slow:
            damping, tolerance = damping * (moved is not None), EXACT
        marginal = moved or marginal
    assert here is not None
    return here


def _updated(last: Summit, marginal: Marginal, before: Array, gradient: Array) -> Summit | None:
    """The last Hessian, corrected by BFGS; None once that stops converging quickly."""
    free = marginal.space.free
    moved, change = marginal.point[free] - last.marginal.point[free], before - gradient
    expected = last.information @ moved
    if not (moved @ change > 0 and moved @ expected > 0):
        return None
    correction = np.outer(change, change / (moved @ change))
    correction -= np.outer(expected, expected / (moved @ expected))
    summit = _look(marginal, gradient, last.information + correction, last.steps + 1)
    return summit if summit.gain < 0.1 * last.gain else None


def _advance(here: Summit, gradient: Array, damping: float) -> tuple[Marginal | None, float]:
    """One accepted step, by Levenberg-Marquardt, and the damping to try next."""
    marginal, information = here.marginal, here.information
    unit = np.median(abs(information.diagonal())) + 1e-9
    if here.step is not None and abs(here.step).max() < 0.5:
        damping = 0.0
    for _ in range(50):
        step = solve(information, gradient, damping * unit) if damping else here.step
        if step is not None and abs(step).max() <= LONGEST_STEP:
            promised = float(step @ (gradient - 0.5 * information @ step))
            moved = _try(marginal, step, promised)
            gained = -np.inf if moved is None else moved.value - marginal.value
            # Another grid, or rounding, can hide a small gain.
            noise = 1e-13 * abs(marginal.value)
            if moved is not None and moved.grid is not marginal.grid:
                noise = 1e-3 * moved.grid.coarseness**6
            if gained > 0.5 * promised or (promised < noise and gained > -noise):
                return moved, damping / 9 if damping > 1e-6 else 0.0
            if gained > 0:
                return moved, max(damping, 1e-5)
            damping = max(damping, 1e-4)
        damping = max(3 * damping, 1e-5)
    return None, damping


def _try(marginal: Marginal, step: Array, promised: float) -> Marginal | None:
    try:
        hopeless = marginal.value - 1 - promised
        return integrate(marginal.space, marginal.grid, marginal.after(step), hopeless)
    except GridLimit:
        return None

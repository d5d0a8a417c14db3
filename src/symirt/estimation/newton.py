"""Damped Newton steps on the marginal log posterior."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from symirt.runtime.types import Array

from .grid import GridLimit
from .marginal import Marginal, integrate

LONGEST_STEP = 2.0  # on a working scale
ROUGH, EXACT = 1e-1, 1e-5  # tolerances of the Hessian's expansion, for steps and for standard errors


@dataclass(frozen=True)
class Summit:
    """Where a climb ended."""

    marginal: Marginal
    information: Array
    known: Array
    """The diagonal of the information if the traits were known."""
    step: Array | None
    """The undamped step that is left; None if the Hessian is not negative definite."""
    gain: float
    """What that step would add to the log posterior."""
    steps: int


def solve(matrix: Array, vector: Array, damping: Array | float = 0.0) -> Array | None:
    """None unless the damped matrix is positive definite."""
    damped = matrix.copy()
    damped.flat[:: len(matrix) + 1] += damping
    factor, failed = dpotrf(damped.T, overwrite_a=True, clean=False)
    solution = None if failed else dpotrs(factor, vector)[0]
    return solution if solution is not None and np.isfinite(solution).all() else None


def climb(
    marginal: Marginal,
    gain_left: float,
    most_steps: int,
    exact: bool,
    give_up: Callable[[Marginal], bool] = lambda marginal: False,
) -> Summit:
    """Step until less than `gain_left` is to be had; if `exact`, judge that on the exact Hessian."""
    damping, tolerance = 0.0, ROUGH
    for steps in range(most_steps + 1):
        gradient, information, known = marginal.information(tolerance)
        step = solve(information, gradient)
        gain = np.inf if step is None else 0.5 * float(gradient @ step)
        if TRACE: print(steps, round(marginal.value,4), gain, damping, tolerance, marginal.grid.nodes.shape[1], len(marginal.grid.blocks))
        if gain < gain_left and (tolerance == EXACT or not exact):
            break
        if steps == most_steps or give_up(marginal):
            break
        if exact and gain < 1e-2:
            tolerance = EXACT
        moved, damping = _advance(marginal, gradient, information, known, step, damping)
        if moved is None and tolerance == EXACT:
            break
        if moved is None:
            damping, tolerance = 0.0, EXACT
        marginal = moved or marginal
    return Summit(marginal, information, known, step, gain, steps)


TRACE = False


def _advance(
    marginal: Marginal,
    gradient: Array,
    information: Array,
    known: Array,
    undamped: Array | None,
    damping: float,
) -> tuple[Marginal | None, float]:
    """One accepted step, by Levenberg-Marquardt, and the damping to try next."""
    unit = np.median(abs(known)) + 1e-9
    for _ in range(40):
        step = solve(information, gradient, damping * unit) if damping else undamped
        if step is not None and abs(step).max() <= LONGEST_STEP:
            promised = float(step @ (gradient - 0.5 * information @ step))
            moved = _try(marginal, step, promised)
            gained = -np.inf if moved is None else moved.value - marginal.value
            # Another grid, or rounding, can hide a small gain.
            noise = 1e-13 * abs(marginal.value)
            if moved is not None and moved.grid is not marginal.grid:
                noise = 1e-3 * moved.grid.coarseness**6
            if gained > 0.75 * promised or (promised < noise and gained > -noise):
                return moved, damping / 5 if damping > 1e-6 else 0.0
            if gained > 0:
                return moved, damping if gained > 0.25 * promised else max(2 * damping, 1e-4)
        damping = max(4 * damping, 1e-4)
    return None, damping


def _try(marginal: Marginal, step: Array, promised: float) -> Marginal | None:
    point = marginal.space.moved(marginal.point, step)
    try:
        return integrate(marginal.space, marginal.grid, point, marginal.value - 1 - promised)
    except GridLimit:
        return None

"""Newton's method on the marginal log posterior, damped as in Marquardt (1963).

With gradient g and information I (minus the Hessian), a step s solves

    (I + damping · typical diagonal entry · identity) · s = g.

The damping rises until a step is short enough and gains, and falls after a good one.

The information costs far more than the gradient, so it comes in three qualities. A *rough* one, a
short expansion (see `louis`), serves while the optimum is far. In a large problem even that is
*updated* by BFGS, for as long as this converges quickly. An *exact* one is computed near the
optimum: it confirms the optimum, and gives the standard errors.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from symirt.likelihood.grid import GridLimit, relative_error
from symirt.likelihood.integration import integrate, on_planned_grid, trial_limit
from symirt.likelihood.louis import sampled_share
from symirt.likelihood.marginal import Marginal
from symirt.runtime.types import Array

# Tolerances of the information's expansion, as relative errors.
ROUGH = 0.3
EXACT = 1e-4  # standard errors then err by less than that
EXACT_WHEN_CHEAP = 1e-7  # which tells a direction that is not identified from one that barely is
COSTLY = 1e8  # multiplications in the information, above which it is updated

# Lengths of a step: its largest entry, on the working scales.
LONGEST_STEP = 2.5  # a factor of 12 in a positive parameter
SHARE_AFTER_LOSS = 0.5  # of a costly trial that has lost: the most that the next may have
FAR = 6.0  # beyond this size, a value's steps are limited and damped in proportion to it
TRUSTED_STEP = 0.5  # so short a Newton step is tried undamped, whatever came before
SAMPLED_STEP = 0.05  # after a longer one, an information from a sample is taken anew, not updated
SHORT_STEP = 5e-4  # this near the optimum, the information serves as the optimum's own
FLAT_STEP = 0.01  # allowed where nothing is left to gain; a longer one is running off

# Gains in log posterior.
SMALL_GAIN = 1e-3
NO_GAIN = 1e-9
STALLED_GAIN, STALLED_STEPS = 1e-4, 10  # less than this, over so many steps
SETTLING_STEPS = 3  # the first ones, which do not count there: the damping is finding its level
SLOW_GAIN, SLOW_STEPS = 0.1, 5  # this near, after so many steps, the rough information is to blame
UPDATE_SHRINKS = 0.1  # an updated information must leave under this share of the last gain

# An exact information that comes a step too soon must be computed twice. So the step that is left
# must seem this share of what an optimum allows: by a cheap approximation, and by the last step.
MARGIN, COSTLY_MARGIN = 0.7, 0.5

ROUNDING = 1e-13  # the relative error of a log posterior
OFF_THE_GRID = 3.0  # SDs by which a step moves a trait's mean, beyond which it needs a new grid
MOST_TRIALS = 50  # of one step

DAMPING_RISE, DAMPING_FALL = 3, 9  # factors: after a failure, and after a good step
SMALLEST_DAMPING = 1e-5  # where it starts to rise
DAMPING_AFTER_LOSS = 1e-4  # where it starts once a trial has been paid for, and has lost
NEGLIGIBLE_DAMPING = 1e-6  # it falls from here to 0

type Stop = Callable[[Marginal], bool]


@dataclass(frozen=True, kw_only=True)
class NewtonResult:
    """The quadratic approximation at a point."""

    marginal: Marginal
    gradient: Array
    information: Array
    step: Array | None
    """The undamped step that is left; None if the information is not positive definite."""
    gain: float
    """What that step would add to the log posterior."""
    n_steps: int
    """Those taken to come here."""
    is_exact: bool
    is_confirmed: bool = False
    """Whether it was an optimum on a coarser grid, and has hardly moved."""

    @property
    def is_optimum(self) -> bool:
        """The step that is left must be short; or, where it would gain nothing, fairly short."""
        longest = FLAT_STEP if self.gain < NO_GAIN or self.is_confirmed else SHORT_STEP
        return self.gain < SMALL_GAIN and self.is_within(longest)

    def is_within(self, length: float) -> bool:
        return self.step is not None and bool(abs(self.step).max() < length)

    def moved_to(self, other: Marginal) -> NewtonResult:
        """The approximation at a point nearby, or on another grid, with the same information."""
        gradient = other.gradient()
        step = solve(self.information, gradient)
        gain = np.inf if step is None else 0.5 * float(gradient @ step)
        return replace(self, marginal=other, gradient=gradient, step=step, gain=gain)


def solve(matrix: Array, vector: Array, added: Array | float = 0.0) -> Array | None:
    """With numbers added to the diagonal. None unless the matrix is then positive definite."""
    damped = matrix.copy()
    damped.flat[:: len(matrix) + 1] += added
    factor, failed = dpotrf(damped.T, overwrite_a=True, clean=False)
    solution = None if failed else dpotrs(factor, vector)[0]
    return solution if solution is not None and np.isfinite(solution).all() else None


def maximise(
    marginal: Marginal,
    most_steps: int,
    *,
    gain_left: float = 0.0,
    should_stop: Stop = lambda marginal: False,
) -> NewtonResult:
    """Step to an optimum that the exact information confirms.

    With `gain_left`, stop as soon as less than that is to be had, by a rough information.
    """
    here = _approximation(marginal, 0, is_exact=False)
    values, damping, wants_optimum = [marginal.value], 0.0, not gain_left
    while not (
        _has_finished(here, values, gain_left)
        or here.n_steps == most_steps
        or should_stop(here.marginal)
    ):
        moved, damping = _damped_step(here, damping)
        if moved is None and here.is_exact:
            break
        if moved is None:
            here, damping = _approximation(here.marginal, here.n_steps + 1, is_exact=True), 0.0
        elif here.is_exact or _is_stalled(values) or (wants_optimum and _is_slow(here)):
            here = _approximation(moved, here.n_steps + 1, is_exact=True)
        else:
            may_update = not damping and here.n_steps + 1 < most_steps
            here = _next(here, moved, may_update=may_update, wants_optimum=wants_optimum)
        values.append(here.marginal.value)
    return here


def _has_finished(here: NewtonResult, values: list[float], gain_left: float) -> bool:
    if here.gain < gain_left:
        return True
    return here.is_exact and (here.is_optimum or here.gain < NO_GAIN or _is_stalled(values))


def _is_stalled(values: list[float]) -> bool:
    counted = values[SETTLING_STEPS:]
    return len(counted) > STALLED_STEPS and (
        abs(counted[-1] - counted[-1 - STALLED_STEPS]) < STALLED_GAIN
    )


def _is_costly(marginal: Marginal) -> bool:
    return marginal.sample.n_units * len(marginal.specification.parameters) ** 2 > COSTLY


def _is_slow(last: NewtonResult) -> bool:
    """Whether a cheap problem has been near its optimum for too long, by a rough information."""
    return last.n_steps > SLOW_STEPS and last.gain < SLOW_GAIN and not _is_costly(last.marginal)


def _next(
    last: NewtonResult, moved: Marginal, *, may_update: bool, wants_optimum: bool
) -> NewtonResult:
    """The approximation after a step, with the cheapest information that will do. That is the
    exact one only when the step that is left is expected to be short."""
    cheap = _cheap_approximation(last, moved, may_update)
    if cheap:
        is_near = cheap.is_within(MARGIN * SHORT_STEP) and cheap.gain < MARGIN * SMALL_GAIN
    else:
        # A Newton step leaves about its own square to go.
        margin = COSTLY_MARGIN if _is_costly(moved) else 1
        is_near = last.is_within(margin * SHORT_STEP**0.5)
    if wants_optimum and is_near:
        return _approximation(moved, last.n_steps + 1, is_exact=True)
    return cheap or _approximation(moved, last.n_steps + 1, is_exact=False)


def _cheap_approximation(
    last: NewtonResult, moved: Marginal, may_update: bool
) -> NewtonResult | None:
    """One that costs next to nothing beside the exact one: updated, or from a sample of the units.
    None if neither serves."""
    if not _is_costly(moved):
        return None
    if sampled_share(moved) == 1:
        return _updated(last, moved) if may_update else None
    updated = _updated(last, moved) if may_update and last.is_within(SAMPLED_STEP) else None
    return updated or _approximation(moved, last.n_steps + 1, is_exact=False)


def _approximation(
    marginal: Marginal, n_steps: int, *, is_exact: bool, information: Array | None = None
) -> NewtonResult:
    gradient = marginal.gradient(2)
    if information is None:
        is_cheap = not _is_costly(marginal) and len(marginal.grid.nodes) == 1
        exact = EXACT_WHEN_CHEAP if is_cheap else EXACT
        information = marginal.information(exact if is_exact else ROUGH)
    step = solve(information, gradient)
    return NewtonResult(
        marginal=marginal,
        gradient=gradient,
        information=information,
        step=step,
        gain=np.inf if step is None else 0.5 * float(gradient @ step),
        n_steps=n_steps,
        is_exact=is_exact,
    )


def _updated(last: NewtonResult, moved: Marginal) -> NewtonResult | None:
    """By BFGS (Nocedal & Wright 2006, section 6.1); None once that stops converging quickly.

    For a step s that lowered the gradient by y, the new I is I + y·yᵀ/(sᵀy) − Is·(Is)ᵀ/(sᵀIs).
    """
    free_values = moved.specification.parameters.free_values
    step = free_values(moved.point) - free_values(last.marginal.point)
    fall, expected_fall = last.gradient - moved.gradient(2), last.information @ step
    if not (step @ fall > 0 and step @ expected_fall > 0):
        return None
    information = np.outer(fall, fall / (step @ fall))
    information -= np.outer(expected_fall, expected_fall / (step @ expected_fall))
    information += last.information
    result = _approximation(moved, last.n_steps + 1, is_exact=False, information=information)
    return result if result.gain < UPDATE_SHRINKS * last.gain else None


def _damped_step(here: NewtonResult, damping: float) -> tuple[Marginal | None, float]:
    """One step that gains, if there is one, and the damping to try next.

    The damping rises after each failure. It falls after a step that gains over half of what the
    quadratic promised, and stays after one that gains less.
    """
    gradient, information = here.gradient, here.information
    values = here.marginal.specification.parameters.free_values(here.marginal.point)
    units = np.maximum(abs(values) / FAR, 1)
    if here.is_within(TRUSTED_STEP):
        damping = 0.0
    longest = LONGEST_STEP
    for _ in range(MOST_TRIALS):
        step = _with_damping(here, damping, units) if damping else here.step
        if step is not None and (length := abs(step / units).max()) <= longest:
            promised = float(step @ (gradient - 0.5 * information @ step))
            if moved := _trial(here.marginal, step, promised):
                gained, noise = moved.value - here.marginal.value, _noise(here.marginal, moved)
                if gained > promised / 2 or (promised < noise and gained > -noise):
                    return moved, damping / DAMPING_FALL if damping > NEGLIGIBLE_DAMPING else 0.0
                if gained > 0:
                    return moved, max(damping, SMALLEST_DAMPING)
            damping = max(damping, DAMPING_AFTER_LOSS)
            if _is_costly(here.marginal):  # a little more damping would pay for the same loss again
                longest = SHARE_AFTER_LOSS * length
        damping = max(DAMPING_RISE * damping, SMALLEST_DAMPING)
    return None, damping


def _with_damping(here: NewtonResult, damping: float, units: Array) -> Array | None:
    typical = np.median(abs(here.information.diagonal())) + NO_GAIN
    # A nearly flat item lies far out, along a valley whose curvature falls as 1/location⁴.
    return solve(here.information, here.gradient, damping * typical / units**4)


def _trial(marginal: Marginal, step: Array, promised: float) -> Marginal | None:
    """A point that is plainly worse is not worth a better grid. One that has none fails."""
    specification, sample, grid = marginal.specification, marginal.sample, marginal.grid
    point, hopeless = marginal.after(step), marginal.value - 1 - promised
    before, after = (specification.population.moments(p) for p in (marginal.point, point))
    try:
        if (abs(after.mean - before.mean) > OFF_THE_GRID * before.sd).any():
            return on_planned_grid(specification, sample, point, grid.coarseness)
        most_nodes = trial_limit(specification, grid)
        return integrate(specification, grid, point, hopeless, most_nodes=most_nodes)
    except GridLimit:
        return None


def _noise(before: Marginal, after: Marginal) -> float:
    """The gain that rounding can hide or, where the grid has changed, the grids' own errors."""
    if after.grid is before.grid:
        return ROUNDING * abs(before.value)
    return SMALL_GAIN * relative_error(after.grid.coarseness)

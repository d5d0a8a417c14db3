"""The last stages of a fit: reach the optimum, point the trait, and check on a finer grid."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.likelihood.grid import GridLimit
from symirt.likelihood.integration import AGREEMENT, MOST_REFINEMENTS, finer, integrate
from symirt.likelihood.marginal import Marginal

from . import starts
from .direction import is_conventional, is_symmetric, item_rises, mirrored
from .item_maxima import with_better_items
from .newton import FAR, FLAT_STEP, SMALL_GAIN, NewtonResult, Stop, maximise
from .problem import Problem

USUAL_STEPS = 25  # nearly every fit arrives in fewer
LONG_STEPS = 100  # for one that has a long ridge to follow
RETRIES = 2
COARSER = 1.15  # the spacing of the grid to check against, where a finer one would be too large
OUTWARD = 0.2  # a step that adds this share to a value that is far out already is on its way to ∞
EXHAUSTED_GAIN = 1e-6  # with less to gain, more steps would not help


def local_optimum(problem: Problem, start: Marginal, should_stop: Stop) -> NewtonResult:
    """Where Newton's method stalls, an item may be on the wrong side of a slope of zero. So the
    items are then refitted from other starts, and it goes on."""
    specification, allowed = problem.specification, USUAL_STEPS
    may_refit = problem.settings.search and any(m.parameters for m in specification.models)
    result = maximise(start, allowed, should_stop=should_stop)
    for batch in range(RETRIES):
        if result.is_optimum or should_stop(result.marginal):
            break
        moved = _through_infinity(problem, result)
        if moved is None and may_refit:
            everyone = np.ones(specification.n_items, bool)
            flipped = mirrored(specification, problem.default_point, everyone)
            others = np.array([flipped, *starts.scattered(problem, batch)])
            moved = with_better_items(result.marginal, others)
        if moved is None and (result.gain < EXHAUSTED_GAIN or result.n_steps < allowed):
            break
        allowed = LONG_STEPS
        result = maximise(moved or result.marginal, allowed, should_stop=should_stop)
    return result


def _through_infinity(problem: Problem, result: NewtonResult) -> Marginal | None:
    """As a slope passes through 0, the item's location goes out to +∞ and comes back from −∞.

    Newton's method cannot follow, so items that are on their way out are mirrored, if that gains.
    """
    specification, marginal = problem.specification, result.marginal
    if result.step is None or any(model.mirror is None for model in specification.models):
        return None
    point, move = marginal.point, specification.parameters.move(result.step)
    with np.errstate(invalid="ignore"):  # an unused category's intercept is −∞, and does not move
        is_leaving = (abs(point) > FAR) & (move * point > OUTWARD * point**2)
    items = np.zeros(specification.n_items, bool)
    for item_set in specification.item_sets:
        items[item_set.positions] = item_set.table(is_leaving).any(axis=0)
    if not items.any():
        return None
    turned = mirrored(specification, point, items)
    gains = Marginal(specification, marginal.grid, turned).value > marginal.value
    return integrate(specification, marginal.grid, turned) if gains else None


def oriented(
    problem: Problem, result: NewtonResult, was_searched: bool, should_stop: Stop
) -> NewtonResult:
    """With the trait so that the item `high` rises, or else in the conventional direction."""
    specification, marginal, high = problem.specification, result.marginal, problem.settings.high
    either_way = is_symmetric(specification)
    if high is None:
        if not either_way or problem.settings.start is not None or is_conventional(marginal):
            return result
    elif item_rises(problem, marginal.posteriors.mean[0], high):
        return result
    elif not either_way:
        lack = "the search found no" if was_searched else f"{specification.name} has no"
        raise InputError(
            f"{high} falls as the trait rises, and {lack} solution in which it rises; choose "
            f"another item for {keyword('high')}, or use {keyword('reverse')}"
        )
    turned = problem.at(mirrored(specification, marginal.point))
    return maximise(turned, USUAL_STEPS, should_stop=should_stop)


class Checked(NamedTuple):
    result: NewtonResult
    final: Marginal
    """After the step that was left, on the finer grid."""
    faults: list[str]


def checked(result: NewtonResult, should_stop: Stop) -> Checked:
    """Take the last step on a finer grid, and carry on from there until the two grids agree."""
    for _ in range(MOST_REFINEMENTS):
        marginal = result.marginal
        if should_stop(marginal):
            return Checked(result, marginal, [])
        specification, point, expected = marginal.specification, marginal.point, marginal.value
        if result.is_optimum and result.step is not None:
            point = point + specification.parameters.move(result.step)
            expected += result.gain
        try:
            final = integrate(specification, finer(marginal.grid), point)
        except GridLimit:
            # A coarser grid errs more, so if that agrees, this one is fine enough.
            coarser = Marginal(specification, marginal.grid.scaled(COARSER, 1.0), marginal.point)
            is_as_near = result.is_optimum and result.moved_to(coarser).is_within(FLAT_STEP)
            if is_as_near and abs(coarser.value - marginal.value) < AGREEMENT:
                return Checked(result, marginal, [])
            break
        # Where the likelihood is flat, a grid's own small error can pass for a maximum.
        agrees = abs(final.value - expected) < AGREEMENT
        there = result.moved_to(final)
        if agrees and (not result.is_optimum or there.is_within(FLAT_STEP)):
            return Checked(result, final, [])
        is_as_near = result.is_optimum and there.gain < SMALL_GAIN and there.is_within(FLAT_STEP)
        if is_as_near:  # only the value was off, so the information need not be computed again
            result = replace(there, is_confirmed=True)
        else:
            result = maximise(final, USUAL_STEPS, should_stop=should_stop)
    return Checked(result, result.marginal, ["no grid is fine enough to integrate over the trait"])

"""The last stages of a fit: reach the optimum, point the trait, and check on a finer grid."""

from collections.abc import Callable
from functools import partial

import numpy as np

from symirt.errors import InputError
from symirt.responses import Responses
from symirt.runtime.types import Array

from . import starts
from .direction import is_conventional, is_symmetric, item_rises, mirrored
from .faults import is_degenerate
from .grid import GridLimit
from .marginal import AGREEMENT, Marginal, at_point, integrate
from .newton import Summit, climb
from .setup import Settings


def summit_from(
    marginal: Marginal, plain: Array, give_up: Callable[[Marginal], bool], may_refit: bool
) -> Summit:
    """A climb that stalls may have an item on the wrong side of a slope of zero."""
    space = marginal.space
    summit = climb(marginal, 25, None, give_up)
    for batch in range(2):
        if summit.is_optimum or give_up(summit.marginal):
            break
        marginal = summit.marginal
        if may_refit and space.model.parameters:
            others = starts.scattered(space, plain, batch)
            flipped = space.split(mirrored(space, plain))[0]
            marginal = starts.refitted(marginal, np.array([flipped, *others])) or marginal
        if marginal is summit.marginal and (summit.gain < 1e-6 or summit.steps < (25, 100)[batch]):
            break
        summit = climb(marginal, 100, None, give_up)
    return summit


def oriented(summit: Summit, responses: Responses, settings: Settings, searched: bool) -> Summit:
    marginal, space, high = summit.marginal, summit.marginal.space, settings.high
    either_way = is_symmetric(space)
    if high is None:
        if not either_way or settings.start is not None or is_conventional(marginal):
            return summit
    elif item_rises(responses, marginal.sample, marginal.moments[0][0], high):
        return summit
    elif not either_way:
        raise InputError(
            f"{responses.names[high]} falls as the trait rises, and "
            + ("the search found no" if searched else f"{space.model.name} has no")
            + " solution in which it rises; choose another item for high=, or use reverse="
        )
    point = mirrored(space, marginal.point)
    give_up = partial(is_degenerate, responses=responses)
    return climb(at_point(space, marginal.sample, point), 25, None, give_up)


def checked(
    summit: Summit, give_up: Callable[[Marginal], bool]
) -> tuple[Summit, Marginal, list[str]]:
    """Take the last step on a finer grid, and carry on from there until the two grids agree."""
    for _ in range(6):
        marginal = summit.marginal
        if give_up(marginal):
            return summit, marginal, []
        point, value = marginal.point, marginal.value
        if summit.is_optimum and summit.step is not None:
            point, value = marginal.space.moved(point, summit.step), value + summit.gain
        try:
            finer = integrate(marginal.space, marginal.grid.finer(), point)
        except GridLimit:
            break
        # Where the likelihood is flat, a grid's own small error can pass for a maximum.
        agrees = abs(finer.value - value) < AGREEMENT
        if agrees and (not summit.is_optimum or summit.holds_at(finer)):
            return summit, finer, []
        summit = climb(finer, 25, None, give_up)
    return summit, summit.marginal, ["no grid is fine enough to integrate over the trait"]

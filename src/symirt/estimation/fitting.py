"""A fit from start to finish: start or search, climb, orient, and check."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from symirt.errors import InputError
from symirt.progress import Progress, quiet
from symirt.responses import Responses
from symirt.responses.words import listed
from symirt.runtime.model import Model
from symirt.runtime.types import Array

from . import starts, threads
from .direction import is_conventional, is_symmetric, item_rises, mirrored
from .estimate import Estimate
from .faults import covariance_and_faults, is_degenerate
from .grid import GridLimit
from .marginal import AGREEMENT, Marginal, at_point, integrate
from .modes import peaks
from .newton import Summit, climb
from .sample import summarise
from .setup import Settings, prepare
from .solutions import SET_ASIDE, solutions
from .spikes import spike


@dataclass(frozen=True)
class Scores:
    """Posterior means and SDs, trait × person. They are NaN for a person with nothing to fit."""

    mean: Array
    sd: Array
    ambiguous: Array
    """By person: 1 where a second mode is at least a tenth as high as the first."""


def scores_of(marginal: Marginal) -> Scores:
    sample = marginal.sample
    gaps = peaks(marginal)[2] if sample.model.unfolding else np.full(sample.units, np.inf)
    return Scores(*map(sample.by_person, (*marginal.moments[:2], gaps < np.log(10))))


@threads.engine()
def estimate(
    model: Model,
    responses: Responses,
    settings: Settings,
    progress: Progress = quiet,
) -> tuple[Estimate, Scores]:
    sample = summarise(model, responses)
    space, plain = prepare(sample, settings)
    is_searched = model.unfolding and not model.family.series and settings.start is None
    is_searched &= bool(space.split(space.is_free)[0].any())

    def is_lost(marginal: Marginal) -> bool:
        progress(f"Fitting: log posterior {marginal.value:.3f}")
        return is_degenerate(marginal, responses)

    def climb_from(marginal: Marginal) -> Summit:
        if not np.isfinite(marginal.value):
            raise InputError(f"these answers are impossible under {model.name} at its start")
        return _summit(marginal, plain, is_lost, bool(settings.search))

    notes: list[str] = []
    if is_searched:
        found = solutions(model, responses, settings, progress)
        climbs = ((climb_from(at_point(space, sample, point)), said) for point, said in found)
        summit, notes = _first_sound(climbs, responses)
    elif settings.start is not None:
        summit = climb_from(
            at_point(space, sample, starts.given_start(space, plain, settings.start))
        )
    else:
        summit = climb_from(starts.monotone_start(space, sample, responses, plain))
    summit = _oriented(summit, responses, settings, is_searched)
    summit, final, faults = _checked(summit, is_lost)
    covariance, others = covariance_and_faults(summit, responses)
    result = Estimate(
        space,
        responses.layout,
        final.point,
        covariance,
        replace(settings, start=None),
        final.log_likelihood,
        final.value,
        float(abs(final.slope).max()),
        int(sample.weights.sum()),
        tuple(others or faults),
        responses.notes,
        (*responses.warnings, *_unused_categories(final, responses), *notes),
    )
    return result, scores_of(final)


def _first_sound(
    climbs: Iterator[tuple[Summit, list[str]]], responses: Responses
) -> tuple[Summit, list[str]]:
    """The best solution may turn into a spike only on its last steps; then the next one serves."""
    best = next(climbs)
    if found := spike(best[0].marginal, responses):
        for summit, notes in islice(climbs, 4):
            if not spike(summit.marginal, responses):
                gain = best[0].marginal.value - summit.marginal.value
                return summit, notes + [SET_ASIDE.format(gain, found)] * (gain > 0)
    return best


def _summit(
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


def _oriented(summit: Summit, responses: Responses, settings: Settings, searched: bool) -> Summit:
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
    return climb(
        at_point(space, marginal.sample, point),
        25,
        None,
        partial(is_degenerate, responses=responses),
    )


def _checked(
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


def _unused_categories(marginal: Marginal, responses: Responses) -> list[str]:
    sample = marginal.sample
    if not sample.model.intercepts:
        return []
    unused = [
        f"{item.high - k if item.reversed else item.low + k:g} of {item.name}"
        for item, values in zip(responses.layout.items, marginal.table.intercepts.T, strict=True)
        for k in range(item.categories)
        if values[k] == -np.inf
    ]
    verb = "moved to" if sample.model.family.series else "chose"
    message = f"Nobody {verb} category {listed(unused, 30)}: probability 0, and no estimate."
    return [message] if unused else []

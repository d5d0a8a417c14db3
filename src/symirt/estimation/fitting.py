"""A fit from start to finish: start or search, climb, orient, and check."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from symirt.errors import InputError
from symirt.progress import Progress, quiet
from symirt.reading.words import listed
from symirt.responses import Responses
from symirt.runtime.model import Model

from . import starts, threads
from .estimate import Estimate
from .faults import covariance_and_faults, is_degenerate
from .finish import checked, oriented, summit_from
from .marginal import Marginal, at_point
from .newton import Summit
from .persons import Scores, scores_of
from .sample import summarise
from .setup import Settings, prepare
from .solutions import SET_ASIDE, solutions
from .spikes import spike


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
        return summit_from(marginal, plain, is_lost, bool(settings.search))

    notes: list[str] = []
    if is_searched:
        found = solutions(model, responses, settings, progress)
        climbs = ((climb_from(at_point(space, sample, point)), said) for point, said in found)
        summit, notes = _first_sound(climbs, responses)
    elif settings.start is not None:
        point = starts.given_start(space, plain, settings.start)
        summit = climb_from(at_point(space, sample, point))
    else:
        summit = climb_from(starts.monotone_start(space, sample, responses, plain))
    summit = oriented(summit, responses, settings, is_searched)
    summit, final, faults = checked(summit, is_lost)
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

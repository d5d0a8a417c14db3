"""A fit from start to finish: start or search, maximise, orient, and check."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from symirt.errors import InputError
from symirt.likelihood import threads
from symirt.likelihood.marginal import Marginal
from symirt.progress import Progress, quiet
from symirt.reading.words import listed
from symirt.responses import Responses
from symirt.specification.settings import Settings

from . import starts
from .estimate import Estimate
from .faults import covariance_and_faults, is_degenerate
from .finish import checked, local_optimum, oriented
from .newton import NewtonResult
from .persons import Scores, scores_of
from .problem import Problem, set_up
from .sandwich import robust_covariance
from .search.solutions import SET_ASIDE, solutions
from .spikes import spike

RUNNERS_UP = 4  # solutions tried, if the best turns out to be a spike


@threads.engine()
def estimate(
    responses: Responses,
    settings: Settings,
    progress: Progress = quiet,
    *,
    near: Estimate | None = None,
) -> tuple[Estimate, Scores]:
    """With `near`, a fit of similar data, the result is the local optimum that it leads to."""
    problem = set_up(responses, settings)
    specification = problem.specification

    def should_stop(marginal: Marginal) -> bool:
        progress(f"Fitting: log posterior {marginal.value:.3f}")
        return is_degenerate(marginal, responses)

    def optimum_from(start: Marginal) -> NewtonResult:
        if not np.isfinite(start.value):
            raise InputError(
                f"these answers are impossible under {specification.name} at its start"
            )
        return local_optimum(problem, start, should_stop)

    is_searched = near is None and _needs_search(problem)
    notes: list[str] = []
    if near is not None:
        result = optimum_from(problem.at(problem.carried_from(near.specification, near.point)))
    elif settings.start is not None:
        result = optimum_from(problem.at(starts.given_start(problem, settings.start)))
    elif is_searched:
        found = solutions(problem, progress)
        optima = ((optimum_from(problem.at(point)), said) for point, said in found)
        result, notes = _first_sound(optima, responses)
    else:
        result = optimum_from(starts.monotone_start(problem))
    if near is None:
        result = oriented(problem, result, is_searched, should_stop)
    result, final, grid_faults = checked(result, should_stop)
    covariance, faults = covariance_and_faults(result, responses)
    covariance, n_clusters = robust_covariance(covariance, final, responses)
    fitted = Estimate(
        specification=specification,
        layout=responses.layout,
        settings=replace(settings, start=None),
        point=final.point,
        covariance=covariance,
        log_likelihood=final.log_likelihood,
        log_posterior=final.value,
        gradient_norm=float(abs(final.gradient()).max()),
        n_persons=problem.n_persons,
        n_clusters=n_clusters,
        faults=tuple(faults or grid_faults),
        notes=responses.notes,
        warnings=(*responses.warnings, *_unused_categories(final), *notes),
    )
    return fitted, scores_of(final)


def _needs_search(problem: Problem) -> bool:
    specification = problem.specification
    if specification.is_diary or problem.settings.start is not None:
        return False
    is_fixed = specification.parameters.is_fixed
    return any(s.model.unfolding and not s.table(is_fixed).all() for s in specification.item_sets)


def _first_sound(
    optima: Iterator[tuple[NewtonResult, list[str]]], responses: Responses
) -> tuple[NewtonResult, list[str]]:
    """The best solution may turn into a spike only on its last steps; then the next one serves."""
    best, best_notes = next(optima)
    if found := spike(best.marginal, responses):
        for result, notes in islice(optima, RUNNERS_UP):
            if not spike(result.marginal, responses):
                gain = best.marginal.value - result.marginal.value
                return result, notes + [SET_ASIDE.format(gain, found)] * (gain > 0)
    return best, best_notes


def _unused_categories(marginal: Marginal) -> list[str]:
    specification = marginal.specification
    unused = [
        f"{item.word(float(item.decoded(category)))} of {item.name}"
        for item_set, term in zip(specification.item_sets, marginal.item_terms, strict=True)
        for item, intercepts in zip(item_set.items, term.intercepts.T, strict=True)
        for category in np.flatnonzero(intercepts[: item.categories] == -np.inf)
    ]
    verb = "moved to" if specification.is_diary else "chose"
    message = f"Nobody {verb} category {listed(unused, 30)}: probability 0, and no estimate."
    return [message] if unused else []

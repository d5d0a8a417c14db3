"""The optimum of one problem: start or search, maximise, orient, and check."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from symirt.errors import InputError
from symirt.likelihood.integration import on_verified_grid
from symirt.likelihood.marginal import Marginal
from symirt.progress import Progress
from symirt.responses import Responses
from symirt.runtime.types import Array

from . import starts
from .degeneracy.boundary import flattest_trait, has_vanished, is_faint
from .degeneracy.group_sds import collapsed_groups, sharing_sd
from .degeneracy.spikes import FEWEST, interpolated_units, spike
from .estimate import bic
from .faults import covariance_and_faults, is_degenerate, traits_coincide
from .finish import checked, local_optimum, oriented
from .newton import NewtonResult
from .problem import Problem, set_up
from .search.solutions import SET_ASIDE, solutions

RUNNERS_UP = 4  # solutions tried, if the best turns out to be a spike
HELD_OUT = (
    "One person alone at an end of the trait was left out of estimating the parameters, since the "
    "curves would otherwise bend through all of that person's answers. They are scored, and count "
    "in the log likelihood."
)


@dataclass(frozen=True, kw_only=True)
class Optimum:
    problem: Problem
    final: Marginal
    covariance: Array
    faults: list[str]
    notes: list[str]
    gradient_norm: float

    @property
    def bic(self) -> float:
        n_parameters = len(self.problem.specification.parameters)
        return bic(self.final.log_likelihood, n_parameters, self.problem.n_persons)


def needs_search(problem: Problem) -> bool:
    specification = problem.specification
    if specification.is_diary or problem.settings.start is not None:
        return False
    is_fixed = specification.parameters.is_fixed
    return any(s.model.unfolding and not s.table(is_fixed).all() for s in specification.item_sets)


def find_optimum(
    problem: Problem,
    progress: Progress,
    start: Array | None = None,
    *,
    orients: bool = True,
    n_held_out: int = 0,
) -> Optimum:
    """With `start`, a point, the result is the local optimum that it leads to."""
    responses, settings = problem.responses, problem.settings

    def should_stop(marginal: Marginal) -> bool:
        progress(f"Fitting: log posterior {marginal.value:.3f}")
        return is_degenerate(marginal, responses) or has_vanished(marginal)

    def from_start(marginal: Marginal) -> NewtonResult:
        if not np.isfinite(marginal.value):
            name = problem.specification.name
            raise InputError(f"these answers are impossible under {name} at its start")
        return local_optimum(problem, marginal, should_stop)

    is_searched = start is None and needs_search(problem)
    notes: list[str] = []
    if start is not None:
        result = from_start(problem.at(start))
    elif settings.start is not None:
        result = from_start(problem.at(starts.given_start(problem, settings.start)))
    elif is_searched:
        found = solutions(problem, progress)
        result, notes = _first_sound(((from_start(problem.at(p)), n) for p, n in found), responses)
    else:
        result = from_start(starts.monotone_start(problem))
    if collapsed := collapsed_groups(result.marginal):
        shared = set_up(sharing_sd(responses, collapsed), settings)
        if start is not None:
            start = shared.carried_from(problem.specification, start)
        return find_optimum(shared, progress, start, orients=orients, n_held_out=n_held_out)
    if orients:
        result = oriented(problem, result, is_searched, should_stop)
    result, final, grid_faults = checked(result, should_stop)
    covariance, faults = covariance_and_faults(result, responses)
    optimum = Optimum(
        problem=problem,
        final=final,
        covariance=covariance,
        faults=faults or grid_faults,
        notes=notes,
        gradient_norm=float(abs(final.gradient()).max()),
    )
    if has_vanished(final) or traits_coincide(final) or (faults and is_faint(final)):
        return _on_boundary(optimum, progress)
    if interpolated_units(final).size and n_held_out < FEWEST:
        return _with_person_held_out(optimum, progress, n_held_out, is_searched)
    return optimum


def _on_boundary(optimum: Optimum, progress: Progress) -> Optimum:
    """With nobody differing on one trait, if BIC prefers that to where the fit was heading."""
    problem, final = optimum.problem, optimum.final
    flat = flattest_trait(final)
    if not flat:
        return optimum
    settings = replace(problem.settings, flat={**problem.settings.flat, **flat})
    held = set_up(problem.responses, settings)
    start = held.carried_from(problem.specification, final.point)
    found = replace(find_optimum(held, progress, start, orients=False), notes=optimum.notes)
    return found if found.bic < optimum.bic else optimum


def _with_person_held_out(
    optimum: Optimum, progress: Progress, n_held_out: int, was_searched: bool
) -> Optimum:
    """Where every path leads to a spike on one person, the others alone estimate the parameters.
    The likelihood and the scores are still everyone's."""
    problem, responses = optimum.problem, optimum.problem.responses
    is_held_out = np.isin(problem.sample.unit_of, interpolated_units(optimum.final))
    values = np.where(is_held_out, responses.layout.blank, responses.values)
    others = set_up(replace(responses, values=values), problem.settings)
    # The spike has bent the items, so a new search does better than a start from there.
    start = (
        None if was_searched else others.carried_from(problem.specification, optimum.final.point)
    )
    found = find_optimum(others, progress, start, orients=was_searched, n_held_out=n_held_out + 1)
    if found.faults or len(found.covariance) != len(optimum.covariance):
        return optimum
    point = problem.carried_from(others.specification, found.final.point)
    final = on_verified_grid(problem.specification, problem.sample, point)
    return replace(found, problem=problem, final=final, notes=[*found.notes, HELD_OUT])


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

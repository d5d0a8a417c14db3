"""Running the global search on the data, and choosing among the solutions that it finds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from symirt.likelihood.grid import GridLimit
from symirt.progress import Progress
from symirt.responses import Responses
from symirt.runtime.types import Array

from ..direction import is_symmetric, item_rises
from ..problem import Problem, set_up
from .chains import Solution
from .strategies import search

CLOSE = 5.0  # a different solution within this much of the best is reported
DIFFERENT = 0.95  # the correlation of scores below which two solutions are different
SET_ASIDE = "A solution {:,.1f} higher in log posterior was set aside: in it {}."
MOST_PERSONS = 5000  # searched on; the final maximisation uses everyone


def solutions(problem: Problem, progress: Progress) -> Iterator[tuple[Array, list[str]]]:
    """The points found, best first, each with what the analyst should know of the others."""
    settings = problem.settings
    arranged = set_up(_canonical(problem.responses), settings)
    found = search(arranged, progress)
    if not found:
        raise GridLimit("no start led to a solution that a grid can integrate; try a simpler model")
    chosen = found
    either_way = is_symmetric(arranged.specification)
    high = None if either_way else settings.high
    if high is not None:
        chosen = [s for s in found if item_rises(arranged, s.scores, high)] or found
    for rank, solution in enumerate(chosen):
        notes = _rivals(chosen[rank:], either_way)
        if high is not None and not solution.spike:
            notes.append(
                f"Having {high} rise with the trait cost "
                f"{max(found[0].value - solution.value, 0):.1f} in log posterior."
            )
        if rank == 0 or not solution.spike:
            yield (
                problem.carried_from(arranged.specification, solution.result.marginal.point),
                notes,
            )


def _canonical(responses: Responses) -> Responses:
    """The data in an order of its own, so that no shuffle can change the search's path."""
    values = np.nan_to_num(responses.values, nan=-1)
    order = np.array(sorted(range(len(values)), key=lambda item: np.sort(values[item]).tobytes()))
    rows = np.lexsort([values[item] for item in order])
    rows = rows[values.max(axis=0)[rows] >= 0]
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_PERSONS)).astype(int)]
    items = tuple(responses.layout.items[item] for item in order)
    # Groups and covariates join only afterwards, so that they cannot choose what is measured.
    layout = replace(responses.layout, items=items, predictors=None)
    kept = responses.persons[rows]
    return Responses(layout, responses.values.take(rows, axis=1)[order], kept, kept)


def _rivals(found: list[Solution], either_way: bool) -> list[str]:
    """What to say of the solutions after the first."""
    best, *others = found
    notes = []
    for other in (other for other in others if not other.spike):
        agreement = other.agreement(best.scores)
        is_different = (abs(agreement) if either_way else agreement) < DIFFERENT
        if best.value - other.value < CLOSE and is_different:
            notes.append(
                f"A clearly different solution came within {best.value - other.value:.1f} in log "
                f"posterior; its scores correlate {agreement:.2f} with these."
            )
            break
    spikes = [other for other in others if other.spike and other.value > best.value]
    aside = [SET_ASIDE.format(other.value - best.value, other.spike) for other in spikes[:1]]
    return notes if best.spike else notes + aside

"""Running the global search on the data, and choosing among the solutions that it finds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from symirt.progress import Progress
from symirt.responses import Responses
from symirt.runtime.types import Array
from symirt.specification.settings import Settings

from ..direction import is_symmetric, item_rises
from ..orderings import main_orderings
from ..problem import Problem, set_up
from .chains import Search, Solution

CLOSE = 5.0  # a different solution within this much of the best is reported
SET_ASIDE = "A solution {:,.1f} higher in log posterior was set aside: in it {}."
MOST_PERSONS = 5000  # searched on; the final climb uses everyone


def solutions(problem: Problem, progress: Progress) -> Iterator[tuple[Array, list[str]]]:
    """The points found, best first, each with what the analyst should know of the others."""
    settings = problem.settings
    arranged = set_up(_canonical(problem.responses), settings)
    search = Search(arranged, progress)
    ordered = list(main_orderings(arranged))
    if settings.simpler and settings.search:
        simpler = set_up(arranged.responses, _simpler(settings))
        scores = Search(simpler, progress).run(ordered)[0].scores
        ordered.insert(0, scores / scores.std())
    found = search.run(ordered) if settings.search else search.run_once(ordered[0])
    chosen = found
    high = None if is_symmetric(arranged.specification) else settings.high
    if high is not None:
        chosen = [s for s in found if item_rises(arranged, s.scores, high)] or found
    for rank, solution in enumerate(chosen):
        notes = _rivals(chosen[rank:], search)
        if high is not None:
            notes.append(
                f"Having {high} rise with the trait cost "
                f"{max(found[0].value - solution.value, 0):.1f} in log posterior."
            )
        if rank == 0 or not search.flaw(solution):
            yield (
                problem.carried_from(arranged.specification, solution.result.marginal.point),
                notes,
            )


def _simpler(settings: Settings) -> Settings:
    models = {item: settings.simpler.get(m.name, m) for item, m in settings.models.items()}
    priors = {m.name: {p.label: p.prior for p in m.parameters if p.prior} for m in models.values()}
    return Settings(models=models, priors=priors)


def _canonical(responses: Responses) -> Responses:
    """The data in an order of its own, so that no shuffle can change the search's path."""
    values = np.nan_to_num(responses.values, nan=-1)
    order = np.array(sorted(range(len(values)), key=lambda item: np.sort(values[item]).tobytes()))
    rows = np.lexsort(values[order])
    rows = rows[(values >= 0).any(axis=0)[rows]]
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_PERSONS)).astype(int)]
    items = tuple(responses.layout.items[item] for item in order)
    # Groups and covariates join in the final climb, so that they cannot choose what is measured.
    layout = replace(responses.layout, items=items, predictors=None)
    kept = responses.persons[rows]
    return Responses(layout, responses.values[order].take(rows, axis=1), kept, kept)


def _rivals(found: list[Solution], search: Search) -> list[str]:
    either_way = is_symmetric(search.specification)
    best, *others = found
    notes = []
    for other in others:
        agreement = other.agreement(best.scores)
        is_different = (abs(agreement) if either_way else agreement) < 0.95
        if not search.flaw(other) and best.value - other.value < CLOSE and is_different:
            notes.append(
                f"A clearly different solution came within {best.value - other.value:.1f} in log "
                f"posterior; its scores correlate {agreement:.2f} with these."
            )
            break
    highest = {search.flaw(other): other.value - best.value for other in reversed(others)}
    aside = [SET_ASIDE.format(gain, flaw) for flaw, gain in highest.items() if flaw and gain > 0]
    return notes if search.flaw(best) else notes + aside[-2:]

"""Where the search starts.

An unfolding model can gain by bending its trait into a horseshoe, or by letting it follow how
people use the scale. Those optima belong to the data's lesser dimensions. So the default search
starts only from the main ordering, and the wide one from the others too.
"""

import numpy as np

from symirt.progress import Progress
from symirt.runtime.types import Array
from symirt.specification.settings import Settings

from ..orderings import correspondence_orderings, lesser_orderings, main_orderings
from ..problem import Problem, set_up
from .chains import Search, Solution

SAME_ORDERING = 0.97  # the correlation above which a start would add nothing
SAME_DIMENSION = 0.95  # with less, a simpler model's trait may have bent into a horseshoe
REACHED = 0.8  # that of an ordering with a solution, above which it would lead there again
EXPLORED = 120  # lesser orderings × items; with many items the main dimension dominates
BRIEF_ROUNDS = 3  # of a chain from a lesser ordering
WIDE_LAPS = 3  # through the stretches


def search(problem: Problem, progress: Progress) -> list[Solution]:
    """The solutions found, best first."""
    chains, settings = Search(problem, progress), problem.settings
    orderings = list(main_orderings(problem))
    if not settings.search:
        chains.chain(orderings[0], rounds=1)
        return chains.found
    if settings.search == "highest":
        _widely(
            chains,
            [
                *_scores_of_simpler(problem, progress),
                *correspondence_orderings(problem),
                *orderings,
            ],
        )
    else:
        _from_main_ordering(chains, orderings)
        if all(item_set.is_discrete for item_set in problem.specification.item_sets):
            # For agreement in a few categories, the classical reading of the ordering (Hill 1974).
            chains.from_both_ends(correspondence_orderings(problem)[0])
    if chains.found:
        chains.switch_persons()
    return chains.found


def _scores_of_simpler(problem: Problem, progress: Progress) -> list[Array]:
    """The main ordering as the model that this one starts from sees it, if there is one."""
    settings = problem.settings
    if not settings.simpler:
        return []
    models = {item: settings.simpler.get(m.name, m) for item, m in settings.models.items()}
    priors = {m.name: {p.label: p.prior for p in m.parameters if p.prior} for m in models.values()}
    simpler = set_up(problem.responses, Settings(models=models, priors=priors))
    return [best.scores / best.scores.std() for best in search(simpler, progress)[:1]]


def _from_main_ordering(chains: Search, readings: list[Array]) -> None:
    """It has two readings, since the items may be single-peaked or may only rise and fall."""
    for scores in readings:
        sound = [solution for solution in chains.found if not solution.spike]
        if all(abs(solution.agreement(scores)) < REACHED for solution in sound):
            chains.from_both_ends(scores)
    if (
        not (chains.found and chains.has_seen_two_optima)
        or len(chains.problem.specification.traits) > 1
    ):
        return
    # Items fitted afresh to the same ordering, spaced otherwise, often reach better maxima.
    best = chains.found[0]
    chains.chain((best.scores - best.scores.mean()) / best.scores.std())
    for scores in _scores_of_simpler(chains.problem, chains.progress):
        if abs(best.agreement(scores)) > SAME_DIMENSION:
            chains.from_both_ends(scores)
    chains.switch_items()


def _widely(chains: Search, orderings: list[Array]) -> None:
    for index, scores in enumerate(orderings):
        if all(abs(np.corrcoef(scores, old)[0, 1]) < SAME_ORDERING for old in orderings[:index]):
            chains.from_both_ends(scores)
    count = max(EXPLORED // chains.problem.specification.n_items, 2)
    for scores in lesser_orderings(chains.problem)[:count]:
        chains.from_both_ends(scores, BRIEF_ROUNDS)
    if chains.found:
        chains.stretch_best(WIDE_LAPS)

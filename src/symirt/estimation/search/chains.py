"""The global search for unfolding models, whose posteriors have many local optima.

Each chain starts from an ordering of the persons, in one direction of the trait. It climbs, refits
every item alone from new starts, keeps what improves, and climbs again.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symirt.keywords import keyword
from symirt.likelihood.grid import GridLimit
from symirt.likelihood.integration import integrate
from symirt.likelihood.marginal import Marginal
from symirt.progress import Progress
from symirt.runtime.types import Array

from .. import starts
from ..direction import answer_moments, is_symmetric
from ..newton import NewtonResult, maximise
from ..orderings import lesser_orderings, strength
from ..problem import Problem
from ..spikes import is_lost_to_spike, spike
from .second_modes import moves_to_second_modes

COARSE = 1.7  # grid spacing in posterior SDs, while searching
SAME = 0.3  # solutions whose log posteriors differ by less, and whose scores agree, are one
ROUNDS = 8
EXPLORED = 120  # unlikely orderings × items
STYLE = (
    "the trait explains under half as much of the answers, as when it follows how widely people "
    f"use the scale; {keyword('search', 'highest')} takes it"
)
STRETCHES = (0.7, -1.0, 1.4, 1.0)


@dataclass(frozen=True)
class Solution:
    result: NewtonResult
    spike: str

    @property
    def value(self) -> float:
        return self.result.marginal.value

    @property
    def scores(self) -> Array:
        """Each unit's, on the first trait."""
        return self.result.marginal.posteriors.mean[0]

    @cached_property
    def explained(self) -> float:
        """The variance of the expected answers along the trait, summed over the items."""
        mass, means = (
            self.result.marginal.mass,
            np.nan_to_num(answer_moments(self.result.marginal)[0]),
        )
        deviations = means - (means @ mass / mass.sum())[:, None]
        return float((deviations**2 @ mass).sum() / mass.sum())

    def agreement(self, scores: Array) -> float:
        return float(np.corrcoef(self.scores, scores)[0, 1])


class Search:
    def __init__(self, problem: Problem, progress: Progress) -> None:
        self.problem, self.progress = problem, progress
        self.responses, self.specification = problem.responses, problem.specification
        self.visited: list[Solution] = []
        self.found: list[Solution] = []
        self.takes_highest = problem.settings.search == "highest"
        self._batches = 0

    def run(self, orderings: list[Array]) -> list[Solution]:
        """Where each chain ended, best first, with any flawed solutions last."""
        either_way = is_symmetric(self.specification)
        strengths = [strength(self.problem, scores) for scores in orderings]
        for index, scores in enumerate(orderings):
            self.progress(f"Searching from ordering {index + 1} of {len(orderings)}")
            if self._is_rugged or not either_way:
                if all(abs(np.corrcoef(scores, old)[0, 1]) < 0.97 for old in orderings[:index]):
                    self._chains(scores)
            # Until a second optimum has been seen, only a strong, new ordering can lead to one.
            elif strengths[index] >= max(strengths) / 2 and not self._is_familiar(scores):
                self._chain(scores)
        if self._is_rugged:
            self._explore()
            self._stretch_best()
        self._switch_persons()
        return self.found

    def run_once(self, scores: Array) -> list[Solution]:
        self._chain(scores, rounds=1)
        return self.found

    @property
    def _is_rugged(self) -> bool:
        return len(self.visited) > 1

    def _is_familiar(self, scores: Array) -> bool:
        return any(abs(solution.agreement(scores)) > 0.8 for solution in self.found)

    def _chain(self, scores: Array, rounds: int = ROUNDS) -> None:
        refits = starts.refits_near(self.problem, scores)
        point = starts.fitted_items(self.problem, refits, self._starts())
        try:
            self._ascend(self.problem.at(point, COARSE), rounds)
        except GridLimit:
            if not self.found:
                raise

    def _chains(self, scores: Array, rounds: int = ROUNDS) -> None:
        for direction in (1,) if is_symmetric(self.specification) else (1, -1):
            self._chain(direction * scores, rounds)

    def _explore(self) -> None:
        """With many items the main dimension dominates, and each try costs more."""
        count = max(EXPLORED // self.specification.n_items, 2)
        for scores in lesser_orderings(self.problem)[:count]:
            self.progress("Searching along lesser dimensions")
            self._chains(scores, 3)

    def _starts(self) -> Array:
        self._batches += 1
        return starts.scattered(self.problem, self._batches - 1)

    def _ascend(self, marginal: Marginal, rounds: int) -> None:
        best = self.found[0].value if self.found else -np.inf
        solution: Solution | None = None
        for left in reversed(range(rounds)):
            last, solution = solution, self._climb(marginal)
            if any(self._is_same(solution, other) for other in self.visited if other is not last):
                return
            self.visited.append(solution)
            pace = solution.value - last.value if last else np.inf
            is_hopeless = solution.value + 5 * pace < best - 10
            if solution.spike or is_hopeless or not left:
                break
            if not (refitted := starts.with_better_items(solution.result.marginal, self._starts())):
                break
            marginal = refitted
        assert solution is not None
        self._keep(solution)

    def _stretch_best(self) -> None:
        """Start again from the best scores, rescaled or reversed, until no stretch gains."""
        failures = 0
        for stretch in 3 * STRETCHES:
            self.progress("Searching about the best solution")
            best = self.found[0]
            self._chain(stretch * (best.scores - best.scores.mean()) / best.scores.std())
            failures = 0 if self.found[0].value > best.value + 1 else failures + 1
            if failures == len(STRETCHES):
                return

    def _switch_persons(self) -> None:
        for _ in range(ROUNDS):
            best = self.found[0]
            grid = best.result.marginal.grid
            for point in moves_to_second_modes(best.result):
                with suppress(GridLimit):
                    solution = self._climb(integrate(self.specification, grid, point))
                    if solution.value > best.value + 0.02 and not solution.spike:
                        self._keep(solution)
                        break
            if self.found[0] is best:
                return

    def _climb(self, marginal: Marginal) -> Solution:
        result = maximise(
            marginal, 60, gain_left=0.01, should_stop=lambda m: is_lost_to_spike(m, self.responses)
        )
        return Solution(result, spike(result.marginal, self.responses))

    def _keep(self, solution: Solution) -> None:
        self.found.append(solution)
        self.found = sorted(self.found, key=lambda s: (bool(s.spike), bool(self.flaw(s)), -s.value))

    def flaw(self, solution: Solution) -> str:
        """Why a solution is not to be chosen, however high it is."""
        if solution.spike or self.takes_highest or not self._is_rugged:
            return solution.spike
        if solution.explained < max(other.explained for other in self.found if not other.spike) / 2:
            return STYLE
        return ""

    @staticmethod
    def _is_same(one: Solution, other: Solution) -> bool:
        return abs(one.value - other.value) < SAME and one.agreement(other.scores) > 0.999

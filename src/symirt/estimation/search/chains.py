"""Chains of local optima, each of which starts from an ordering of the persons.

A chain fits the items to the ordering and maximises. It then refits every item alone from new
starts with the posteriors held, keeps what improves, and maximises again, until no item moves.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from symirt.likelihood.grid import GridLimit
from symirt.likelihood.integration import integrate
from symirt.likelihood.marginal import Marginal
from symirt.progress import Progress
from symirt.runtime.types import Array

from .. import starts
from ..degeneracy.spikes import is_lost_to_spike, spike
from ..direction import is_symmetric
from ..item_maxima import runners_up, with_better_items
from ..newton import NewtonResult, maximise
from ..problem import Problem
from .second_modes import moves_to_second_modes

COARSE = 1.7  # the grid's coarseness while searching
MOST_STEPS, GAIN_LEFT = 60, 0.01  # of one maximisation; the winner is finished later
ROUNDS = 8  # of maximising and refitting, in a chain
SAME_VALUE, SAME_SCORES = 0.3, 0.999  # within both, two solutions are one
# A chain is given up if so many more rounds, at its last gain, would leave it so far behind.
PATIENCE, FAR_BEHIND = 5, 10.0
STRETCHES = (0.7, -1.0, 1.4, 1.0)  # of the best scores, for starting again
WORTH_STRETCHING = 1.0  # the gain after which all the stretches are tried again
SWITCHED = 5  # items whose other maximum is tried
WORTH_SWITCHING = GAIN_LEFT  # so that it is no artefact of stopping early


@dataclass(frozen=True)
class Solution:
    result: NewtonResult
    spike: str
    """What is degenerate about it, if anything."""

    @property
    def value(self) -> float:
        return self.result.marginal.value

    @property
    def scores(self) -> Array:
        """Each unit's, on the first trait."""
        return self.result.marginal.posteriors.mean[0]

    def agreement(self, scores: Array) -> float:
        return float(np.corrcoef(self.scores, scores)[0, 1])

    def is_same(self, other: Solution) -> bool:
        is_near = abs(self.value - other.value) < SAME_VALUE
        return is_near and self.agreement(other.scores) > SAME_SCORES


class Search:
    def __init__(self, problem: Problem, progress: Progress) -> None:
        self.problem, self.progress = problem, progress
        self.found: list[Solution] = []
        """Where each chain ended: the best first, and any spikes last."""
        self._visited: list[Solution] = []
        self._batches = 0

    @property
    def has_seen_two_optima(self) -> bool:
        """Until it has, there is no sign that more starts would find anything."""
        return len(self._visited) > 1

    def from_both_ends(self, scores: Array, rounds: int = ROUNDS) -> None:
        """One chain serves where the two directions of the trait are bound to fit equally."""
        self.chain(scores, rounds)
        if not is_symmetric(self.problem.specification):
            self.chain(-scores, rounds)

    def chain(self, scores: Array, rounds: int = ROUNDS) -> None:
        """`scores` are the units', in SDs. A chain that needs a huge grid finds nothing."""
        refits = starts.refits_near(self.problem, scores)
        point = starts.fitted_items(self.problem, refits, self._new_starts())
        with suppress(GridLimit):
            self._ascend(self.problem.at(point, COARSE), rounds)

    def stretch_best(self, most_laps: int) -> None:
        """Start again from the best scores, rescaled or reversed, until no stretch gains."""
        failures = 0
        for stretch in most_laps * STRETCHES:
            best = self.found[0]
            self.chain(stretch * (best.scores - best.scores.mean()) / best.scores.std())
            failures = 0 if self.found[0].value > best.value + WORTH_STRETCHING else failures + 1
            if failures == len(STRETCHES):
                return

    def switch_persons(self) -> None:
        """Move one person at a time to a second mode, for as long as that gains."""
        for _ in range(ROUNDS):
            points = moves_to_second_modes(self.found[0].result)
            if not any(self._gains_from(point) for point in points):
                return

    def switch_items(self) -> None:
        """Move one item at a time to another maximum that is nearly as high."""
        both = np.concatenate([self._new_starts(), self._new_starts()])
        for other in runners_up(self.found[0].result.marginal, both)[:SWITCHED]:
            point = self.found[0].result.marginal.point.copy()
            point[other.positions] = other.values
            self._gains_from(point)

    def _gains_from(self, point: Array) -> bool:
        """Maximise from a point near the best solution, and keep the result if it is better."""
        best = self.found[0]
        with suppress(GridLimit):
            start = integrate(self.problem.specification, best.result.marginal.grid, point)
            solution = self._maximised(start)
            if solution.value > best.value + WORTH_SWITCHING and not solution.spike:
                self._keep(solution)
        return self.found[0] is not best

    def _new_starts(self) -> Array:
        self._batches += 1
        return starts.scattered(self.problem, self._batches - 1)

    def _ascend(self, marginal: Marginal, rounds: int) -> None:
        best = self.found[0].value if self.found else -np.inf
        solution: Solution | None = None
        for rounds_left in reversed(range(rounds)):
            last, solution = solution, self._maximised(marginal)
            if any(solution.is_same(other) for other in self._visited if other is not last):
                return  # another chain has been on from here
            self._visited.append(solution)
            gain = solution.value - last.value if last else np.inf
            is_hopeless = solution.value + PATIENCE * gain < best - FAR_BEHIND
            if solution.spike or is_hopeless or not rounds_left:
                break
            refitted = with_better_items(solution.result.marginal, self._new_starts())
            if refitted is None:
                break
            marginal = refitted
        assert solution is not None
        self._keep(solution)

    def _maximised(self, marginal: Marginal) -> Solution:
        responses = self.problem.responses

        def should_stop(marginal: Marginal) -> bool:
            self.progress(f"Searching: log posterior {marginal.value:.1f}")
            return is_lost_to_spike(marginal, responses)

        result = maximise(marginal, MOST_STEPS, gain_left=GAIN_LEFT, should_stop=should_stop)
        return Solution(result, spike(result.marginal, responses))

    def _keep(self, solution: Solution) -> None:
        self.found = sorted([*self.found, solution], key=lambda s: (bool(s.spike), -s.value))

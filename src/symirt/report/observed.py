"""The data, arranged so that it can be laid over a model's curves."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from symirt.analysis import scores
from symirt.analysis.residuals import scores_by_row
from symirt.analysis.study import Study
from symirt.likelihood.draws import draw_traits
from symirt.responses import Responses, answer_pairs
from symirt.runtime.types import Array

MOST_CELLS = 1_000_000  # item × row; more would not change the picture
FEWEST_PERSONS = 2000  # in a sample, however long their series
BINS = 10


def thinned(study: Study) -> Study:
    """The study itself or, if it is large, that of a fixed random sample of its persons."""
    responses = study.responses
    persons = len(responses.persons)
    count = max(persons * MOST_CELLS // responses.size, FEWEST_PERSONS)
    if count >= persons:
        return study
    is_kept = np.random.default_rng(0).permutation(persons) < count
    return Study(study.estimate, _of_persons(responses, is_kept))


def _of_persons(responses: Responses, is_kept: np.ndarray) -> Responses:
    owner, follows, times = responses.owner, responses.follows, responses.times
    rows = is_kept if owner is None else is_kept[owner]
    return replace(
        responses,
        values=responses.values.compress(rows, axis=1),
        persons=responses.persons[is_kept],
        rows=responses.rows[rows],
        owner=None if owner is None else (np.cumsum(is_kept) - 1)[owner[rows]],
        follows=None if follows is None else follows[rows],
        times=None if times is None else times[rows],
        background=responses.background.take(is_kept),
    )


@dataclass(frozen=True)
class Bins:
    """Runs of answers along the trait: their mean, and the range that the model gives it."""

    position: Array
    mean: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Observed:
    """Each person stands at one draw from their posterior.

    Draws and answers have the model's joint law. Scores and answers do not: a score is made of the
    answers, so that against scores even a true model's curves look too flat.
    """

    study: Study

    @cached_property
    def traits(self) -> Array:
        """Trait × row."""
        responses = self.study.responses
        drawn = np.full((len(self.study.traits), len(responses.persons)), np.nan)
        if marginal := scores.posterior(self.study.estimate, responses):
            drawn = draw_traits(marginal, np.random.default_rng(0))
        return scores_by_row(responses, drawn)

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The answers that were fitted, and in a diary those before them. Item × row."""
        return answer_pairs(self.study.responses)

    def points(self, item: int, trait: int, most: int) -> tuple[Array, Array]:
        """Positions and answers, of a random sample if there are more than `most`."""
        answers = self.pairs[0][item]
        rows = np.random.default_rng(0).permutation(np.flatnonzero(answers >= 0))[:most]
        return self.traits[trait, rows], answers[rows]

    def bins(self, item: int, trait: int, is_of_change: bool, level: float) -> Bins:
        """For a rating. The range is a normal approximation, kept within the scale."""
        estimate, (answers, before) = self.study.estimate, self.pairs
        rows = np.flatnonzero(answers[item] >= 0)
        law = estimate.law(
            self.traits[:, rows], None if before is None else before[item, rows], items=[item]
        )
        categories = np.arange(estimate.tops[item] + 1, dtype=float)[:, None]
        chances = np.array([law.density(k)[0] for k in categories.ravel()])
        given, possible = answers[item, rows], categories
        if is_of_change:
            given, possible = law.measure(given), law.measure(possible)
        expected = (chances * possible).sum(axis=0)
        variance = (chances * (possible - expected) ** 2).sum(axis=0)
        places = self.traits[trait, rows]
        cuts = np.quantile(places, np.arange(1, BINS) / BINS)
        runs = np.unique(np.searchsorted(cuts, places), return_inverse=True)[1]
        sizes = np.bincount(runs)
        position, mean, centre, spread = (
            np.bincount(runs, values) / sizes for values in (places, given, expected, variance)
        )
        margin = ndtri((1 + level) / 2) * np.sqrt(spread / sizes)
        return Bins(position, mean, *np.clip([centre - margin, centre + margin], 0, categories[-1]))

    def moves(self, item: int) -> Array:
        """The share of each previous category's transitions that go to each category."""
        (answers, before), size = self.pairs, int(self.study.estimate.tops[item]) + 1
        assert before is not None
        is_paired, counts = answers[item] >= 0, np.zeros((size, size))
        np.add.at(counts, (before[item, is_paired], answers[item, is_paired]), 1)
        totals = counts.sum(axis=1, keepdims=True)
        return counts / np.where(totals > 0, totals, np.nan)

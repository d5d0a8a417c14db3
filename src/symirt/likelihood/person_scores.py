"""Each person's score: the gradient of their own log likelihood, by the working values.

By Fisher's identity it is the posterior mean of the gradient of log p(x, θ), which for an item is

    Σ_c  s_c(x) · E(∂ coefficient_c | x)  +  the indicator of the category chosen.

Persons of one pool share the posterior, but keep their own statistics.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.responses import Responses, answer_pairs
from symirt.runtime.family import Series
from symirt.runtime.types import Array, Values
from symirt.specification.item_sets import ItemSet

from .marginal import Marginal

HELD_NUMBERS = 2_000_000  # in the scores that are handed over at once


class PersonScores(NamedTuple):
    persons: NDArray[np.intp]
    scores: Array
    """(n_values, n_persons), unweighted."""


def person_scores(marginal: Marginal, responses: Responses) -> Iterator[PersonScores]:
    """For everyone who has something to fit, some persons at a time."""
    sample, item_sets = marginal.sample, marginal.specification.item_sets
    slopes = [
        {at: derivatives.coefficient_slopes(at) for at in statistics.constant + statistics.varying}
        for statistics, derivatives in zip(sample.by_set, marginal.item_derivatives(1), strict=True)
    ]
    answers = _Answers(responses)
    for block in marginal.grid.blocks:
        everyone, positions = block.units.persons()
        by_unit, _ = marginal.posterior_weights(block, block.units.statistics())
        powers = marginal.powers[:, block.nodes] @ by_unit
        of_population = marginal.population.scores(powers, block.units.strata)
        size = max(HELD_NUMBERS // max(len(marginal.point), len(by_unit)), 1)
        for first in range(0, len(everyone), size):
            persons, columns = everyone[first : first + size], positions[first : first + size]
            weights = by_unit.take(columns, axis=1)
            scores = np.zeros((len(marginal.point), len(persons)))
            scores[-len(of_population) :] = of_population[:, columns]
            for item_set, by_statistic in zip(item_sets, slopes, strict=True):
                table, scalars = item_set.table(scores), len(item_set.model.parameters)
                statistics, table[scalars:] = answers.of(item_set, persons)
                for at, slope in by_statistic.items():
                    own = slope[..., block.nodes].reshape(-1, len(weights))
                    table += (own @ weights).reshape(table.shape) * statistics[at]
            yield PersonScores(persons, scores)


class _Answers:
    def __init__(self, responses: Responses) -> None:
        self.owner, self.n_persons = responses.owner, len(responses.persons)
        self.current, self.previous = answer_pairs(responses)

    def of(self, item_set: ItemSet, persons: NDArray[np.intp]) -> tuple[list[Values], Array]:
        """Some persons' statistics, and their counts (n_categories, n_items, n_persons)."""
        rows, owner, series = persons, np.arange(len(persons)), None
        if self.owner is not None and self.previous is not None:
            rows = np.flatnonzero(np.isin(self.owner, persons))
            owner = persons.searchsorted(self.owner[rows])
            series = Series(item_set.answers(self.previous[:, rows]), owner, len(persons))
        answers = item_set.answers(self.current.take(rows, axis=1))
        n_categories = len(item_set.rows) - len(item_set.model.parameters)
        counts = np.zeros((n_categories, len(answers), len(persons)))
        if n_categories:
            item, row = np.nonzero(answers >= 0)
            np.add.at(counts, (answers[item, row], item, owner[row]), 1.0)
        return item_set.family.statistics(answers, series)[0], counts

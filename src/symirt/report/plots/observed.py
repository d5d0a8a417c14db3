"""The data, arranged so that it can be laid over a model's curves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from symirt.analysis.residuals import scores_by_row
from symirt.analysis.study import Study
from symirt.likelihood.draws import draw_traits
from symirt.likelihood.joint import Joint
from symirt.likelihood.marginal import Marginal
from symirt.responses import Responses, answer_pairs
from symirt.runtime.types import Array

BINS = 10
BANDWIDTH = 1.1  # of the smoothed mean, in SDs of the trait, times (number of persons)^(−1/5)
TRIMMED = 0.01  # the share of persons at each end of the trait where it is not drawn
NEIGHBOURS = 8  # persons, at least, within one bandwidth
SMOOTHED_POSITIONS = 41
WIDEST_CELL = 0.3  # of the grid from which persons are drawn, in SDs of the trait
SLIDER_BARS = 21  # one for each multiple of 5%, where answers heap
MOST_PREDICTED = 200  # persons, evenly spaced in rank, whose slider distributions are averaged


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

    @property
    def responses(self) -> Responses:
        return self.study.checks.sample

    @cached_property
    def traits(self) -> Array:
        """Trait × row."""
        drawn = draw_traits(_in_narrow_cells(self.study.checks.posterior), np.random.default_rng(0))
        return scores_by_row(self.responses, drawn)

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The answers that were fitted, and in a diary those before them. Item × row."""
        return answer_pairs(self.responses)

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

    def smoothed(self, item: int, trait: int, is_of_change: bool) -> tuple[Array, Array]:
        """Positions, and the mean answer there by local linear regression with a normal kernel."""
        answers, before = self.pairs
        rows = np.flatnonzero(answers[item] >= 0)
        places, given = self.traits[trait, rows], answers[item, rows].astype(float)
        if len(distinct := np.unique(places)) < 2 * NEIGHBOURS:
            return np.empty(0), np.empty(0)
        if is_of_change and before is not None:
            given = abs(given - before[item, rows])
        counts, edges = np.histogram(places, 10 * SMOOTHED_POSITIONS)
        totals = np.histogram(places, edges, weights=given)[0]
        trimmed = max(int(TRIMMED * len(distinct)), NEIGHBOURS // 2)
        positions = np.linspace(distinct[trimmed], distinct[-1 - trimmed], SMOOTHED_POSITIONS)
        # Across a gap between persons a narrow kernel would extend one person's line wildly.
        nearest = np.partition(abs(distinct - positions[:, None]), NEIGHBOURS)[:, [NEIGHBOURS]]
        width = np.maximum(BANDWIDTH * places.std() * len(distinct) ** -0.2, nearest)
        apart = (edges[1:] + edges[:-1]) / 2 - positions[:, None]
        kernel = np.exp(-0.5 * (apart / width) ** 2)
        s0, s1, s2 = (kernel * apart**power @ counts for power in range(3))
        mean = (kernel * (s2[:, None] - s1[:, None] * apart)) @ totals / (s0 * s2 - s1**2)
        return positions, mean.clip(given.min(), given.max())

    def distribution(self, item: int) -> tuple[Array, Array, Array]:
        """Values of an item, and the observed and predicted shares of answers nearest to each."""
        estimate, (answers, before) = self.study.estimate, self.pairs
        rows = np.flatnonzero(answers[item] >= 0)
        given, support = answers[item, rows], estimate.layout.items[item].support
        is_whole = support.is_discrete or not support.is_bounded
        step = 1.0 if support.is_discrete else support.top / (SLIDER_BARS - 1)
        step = np.ceil(step) if is_whole else step
        values: Array = np.arange(round(support.top / step) + 1, dtype=float) * float(step)
        if not support.is_discrete and len(rows) > MOST_PREDICTED:
            ranks = (np.arange(MOST_PREDICTED) + 0.5) * len(rows) / MOST_PREDICTED
            rows = rows[self.traits[0, rows].argsort()[ranks.astype(int)]]
        cuts = (values[1:] + values[:-1]) / 2
        previous = None if before is None else before[item, rows]
        law = estimate.law(self.traits[:, rows], previous, items=[item])
        below = [law.below(np.floor(cut) if is_whole else cut).mean() for cut in cuts]
        seen = np.bincount(np.searchsorted(cuts, given), minlength=len(values)) / len(given)
        return values, seen, np.diff([0, *below, 1])

    def moves(self, item: int) -> Array:
        """The share of each previous category's transitions that go to each category."""
        (answers, before), size = self.pairs, int(self.study.estimate.tops[item]) + 1
        assert before is not None
        is_paired, counts = answers[item] >= 0, np.zeros((size, size))
        np.add.at(counts, (before[item, is_paired], answers[item, is_paired]), 1)
        totals = counts.sum(axis=1, keepdims=True)
        return counts / np.where(totals > 0, totals, np.nan)


def _in_narrow_cells(posterior: Marginal) -> Joint:
    """Within a cell a draw does not depend on the answers, so wide cells would show as steps."""
    grid, n_traits = posterior.grid, len(posterior.specification.own_traits)
    spacing = np.median([np.median(block.spacing, axis=1) for block in grid.blocks], axis=0)
    widest = (spacing / posterior.population.sd.min(axis=1))[:n_traits].max()
    if widest <= WIDEST_CELL:
        return posterior
    return Joint(posterior.specification, grid.scaled(WIDEST_CELL / widest, 1.0), posterior.point)

"""Each measure of fit, computed once and when it is first asked for, and what counts as misfit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr

from symirt.analysis.scoring import scores
from symirt.analysis.thinning import some_persons
from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.likelihood import threads
from symirt.likelihood.marginal import Marginal
from symirt.responses import Responses
from symirt.runtime.types import Array

from . import rmsd
from .answers import Answers, answers_by_item
from .clusters import clusters
from .complete import CompleteRows
from .dependence import Components, Correlations, Dependence, correlations
from .lattice import Lattice
from .m2 import M2, m2, name_of_m2
from .peaks import falls_on_both_sides
from .sum_scores import s_x2

# Something is flagged when it is both clearly present and large enough to matter.
LEVEL = 0.05  # the chance that a true model has any item flagged; likewise any pair
LARGE_RMSD = 0.05  # of the scale
LARGE_EXCESS = 0.2  # as for Q3 over its mean (Christensen, Makransky & Horton 2017)

FEWEST_COMPLETE = 100  # rows, for M2 and S-X² to be near enough χ²
MOST_PAIRED_ITEMS = 2000
# Beyond these, RMSD and pairs of items are judged on a random sample of the persons.
MOST_ANSWERS = 2_000_000
MOST_ANSWERS_BY_ITEM = 3000  # on average; a large bank gets this many, if that is more
MOST_WEIGHTS = 30_000_000  # person × node


@dataclass(frozen=True, eq=False)
class Checks:
    estimate: Estimate
    responses: Responses

    @cached_property
    def sample(self) -> Responses:
        """The responses, or if there are very many those of some persons."""
        values, n_persons = self.responses.values, len(self.responses.persons)
        n_answers = sum(np.count_nonzero(own >= 0) for own in values)
        most = max(MOST_ANSWERS, MOST_ANSWERS_BY_ITEM * len(values))
        n_nodes = Lattice.of(self.estimate, self.responses.design).nodes.shape[1]
        count = min(n_persons * most // max(n_answers, 1), MOST_WEIGHTS // n_nodes)
        return some_persons(self.responses, int(count))

    @cached_property
    @threads.engine()
    def posterior(self) -> Marginal:
        """Of the sample. With two traits a finer grid is costly, and hardly moves a statistic."""
        has_one_trait = len(self.estimate.specification.traits) == 1
        marginal = scores.posterior(self.estimate, self.sample, verify=has_one_trait)
        if marginal is None:
            raise InputError("nobody has an answer that the model could be checked against")
        return marginal

    @cached_property
    def lattice(self) -> Lattice:
        return Lattice.of(self.estimate, self.sample.design)

    @cached_property
    @np.errstate(all="ignore")
    def _answers(self) -> list[Answers]:
        return list(answers_by_item(self.estimate, self.sample))

    @cached_property
    def _weights(self) -> Array:
        return self.sample.background.scaled_weights(self.posterior.sample.unit_of >= 0)

    @cached_property
    def _is_complete(self) -> np.ndarray:
        is_complete = np.full(len(self.responses.rows), not self.estimate.specification.is_diary)
        for own in self.responses.values:
            is_complete &= own >= 0
        return is_complete

    @cached_property
    def complete(self) -> CompleteRows:
        """An `InputError` says why the tests that need such rows are not valid."""
        if self.estimate.specification.is_diary:
            raise InputError("a diary has no one pattern of answers for each person")
        if self.responses.background.weights is not None:
            raise InputError("it is not valid with weights")
        if (count := np.count_nonzero(self._is_complete)) < FEWEST_COMPLETE:
            raise InputError(
                f"it needs {FEWEST_COMPLETE} persons who answered every item, and {count} did"
            )
        values = self.responses.values.compress(self._is_complete, axis=1)
        design = self.responses.design.take(self._is_complete)
        lattice = self.lattice if design.stratum_of is None else Lattice.of(self.estimate, design)
        return CompleteRows(self.estimate, lattice, values)

    @property
    def _independent(self) -> CompleteRows:
        if self.responses.background.clusters is not None:
            raise InputError("it is not valid with clusters or waves")
        return self.complete

    @cached_property
    def model_fit(self) -> pd.Series:
        try:
            test, n_persons, reason = m2(self._independent), len(self.complete), ""
        except InputError as obstacle:
            test, n_persons, reason = M2(), 0, f"There is no M2, because {obstacle}."
        figures = test._asdict() | {"srmsr": self._srmsr(), "n": n_persons}
        # The name shows when the Series is printed.
        found = pd.Series(figures, dtype=float, name=reason or name_of_m2(self.estimate))
        found.attrs["reason"] = reason
        return found

    @property
    def _is_mostly_complete(self) -> bool:
        try:
            return len(self.complete) >= len(self.responses.persons) / 2
        except InputError:
            return False

    @cached_property
    def correlations(self) -> Correlations:
        """From the complete rows where those are most of the data, and else from the residuals."""
        if self._is_mostly_complete:
            return correlations(self.complete)
        return self.dependence.correlations

    def _srmsr(self) -> float:
        """Each pair counts by the number of its rows."""
        if len(self.estimate.names) > MOST_PAIRED_ITEMS:
            return np.nan
        observed, implied = self.correlations
        at = np.nonzero(np.triu(np.isfinite(observed - implied), 1))
        if not len(at[0]):
            return np.nan
        counts = None if self._is_mostly_complete else self.dependence.counts[at]
        return float(np.sqrt(np.average((observed - implied)[at] ** 2, weights=counts)))

    @cached_property
    def dependence(self) -> Dependence:
        if len(self.estimate.names) > MOST_PAIRED_ITEMS:
            raise InputError(f"pairs of items are judged for at most {MOST_PAIRED_ITEMS:,} items")
        sample = self.posterior.sample
        return Dependence(
            self.lattice,
            self._answers,
            Components.of(self.lattice, self._binned.posteriors),
            scores=sample.by_person(self.posterior.posteriors.mean),
            unit_of=sample.unit_of,
            weights=self._weights,
        )

    @cached_property
    def q3(self) -> pd.DataFrame:
        names = pd.Index(self.estimate.names, name="item")
        return pd.DataFrame(self.dependence.q3, names, names.rename(None))

    @cached_property
    @np.errstate(all="ignore")
    def pairs(self) -> pd.DataFrame:
        """Those that enough persons answered: the flagged first, and then by their excess."""
        found, names = self.dependence, np.array(self.estimate.names, object)
        at = np.nonzero(np.triu(np.isfinite(found.excess), 1))
        excess = found.excess[at]
        p = 2 * ndtr(-abs(excess) / found.excess_errors[at])
        is_flagged = (abs(excess) > LARGE_EXCESS) & (p * len(p) < LEVEL)
        columns = {"n": found.counts[at].astype(int)}
        columns |= {name: table[at] for name, table in self.correlations._asdict().items()}
        columns |= {"q3": found.q3[at], "excess": excess, "p": p, "flagged": is_flagged}
        index = pd.MultiIndex.from_arrays([names[at[0]], names[at[1]]], names=["item", "other"])
        return pd.DataFrame(columns, index).iloc[np.lexsort([-abs(excess), ~is_flagged])]

    @cached_property
    def clusters(self) -> list[list[str]]:
        # In a diary the residuals are of occasions, and so say nothing of the persons' dimensions.
        if self.estimate.specification.is_diary:
            return []
        found = clusters(self.dependence, self.correlations.observed)
        return [[self.estimate.names[item] for item in items] for items in found]

    @cached_property
    def item_fit(self) -> pd.DataFrame:
        names = pd.Index(self.estimate.names, name="item")
        table = pd.DataFrame(map(self._departure, range(len(names))), names)
        size, p = table["rmsd"] / self.estimate.tops, table["p"]
        misfit = (size > LARGE_RMSD) & (p * len(p) < LEVEL)
        tests = dict(zip(("s_x2", "s_x2_df", "s_x2_p"), self.sum_score_tests[0], strict=True))
        shape = table["shape"].where(misfit, "")
        return pd.DataFrame({"rmsd": size, "rmsd_p": p, **tests, "misfit": misfit, "how": shape})

    @cached_property
    @threads.engine()
    def _binned(self) -> rmsd.Binned:
        return rmsd.binned(self.lattice, self.posterior)

    def _tally(self, item: int) -> rmsd.Tally:
        by_person = self.posterior.sample.unit_of, self._weights, self.sample.background.clusters
        return rmsd.Tally.of(self._answers[item], self._binned.posteriors, *by_person)

    def _departure(self, item: int) -> rmsd.Departure:
        """With two traits of its own, along the one where the item's curve is further off."""
        tally, means = self._tally(item), self._binned.means[:, item]
        traits = range(len(self.estimate.specification.own_traits))
        found = max(rmsd.departure(self.lattice, item, means, tally, trait) for trait in traits)
        if self.estimate.layout.items[item].reversed and not self.estimate.specification.is_diary:
            return found._replace(shape=rmsd.UPSIDE_DOWN.get(found.shape, found.shape))
        return found

    def shows_turn(self, item: int, top: float) -> bool:
        sd = self.estimate.specification.population.overall(self.estimate.point).sd[0]
        return falls_on_both_sides(self._tally(item), (self.lattice.nodes[0] - top) / sd)

    @cached_property
    def sum_score_tests(self) -> tuple[Array, str]:
        """The tests, (3, n_items), and why there are none if so."""
        try:
            return s_x2(self._independent), ""
        except InputError as obstacle:
            nothing = np.full((3, len(self.estimate.names)), np.nan)
            return nothing, f"There is no S-X², because {obstacle}."

"""Responses reduced to the statistics that the likelihood needs.

A *unit* is what has one posterior: a person, or a pool of persons whose answers say the same of
the traits. Persons with no answers belong to no unit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, issparse, vstack

from symirt.responses import Responses, answer_pairs
from symirt.responses.covariates.background import Design
from symirt.responses.sparse import AnswerList
from symirt.runtime.family import Series
from symirt.runtime.types import Array, Values
from symirt.specification.item_sets import ItemSet

from .matrices import columns, has_any, is_all_true
from .pooling import find_pools, pooled


@dataclass(frozen=True, eq=False)
class ItemStatistics:
    """Those of one item set."""

    item_set: ItemSet
    values: list[Values]
    """Each statistic, (n_items, n_units), dense or sparse: see `matrices`."""
    totals: Array
    """(n_categories, n_items): how often each category was chosen. A slider has no categories."""

    @cached_property
    def needed(self) -> NDArray[np.bool_]:
        """(n_statistics, n_items, 1): whether any unit has a value other than 0. If none has, the
        coefficient need not be computed, which saves a slider's costly tails."""
        return np.array([has_any(statistic, axis=1) for statistic in self.values])[..., None]

    @cached_property
    def constant(self) -> list[int]:
        """The statistics that are 1 throughout, as "answered" is in a complete table. Their
        coefficients are summed once for everyone, and stay out of the matrix products."""
        return [at for at, s in enumerate(self.values) if is_all_true(s)]

    @cached_property
    def varying(self) -> list[int]:
        """The other statistics, unless they are 0 throughout."""
        return [at for at, used in enumerate(self.needed) if used.any() and at not in self.constant]

    @property
    def n_varying(self) -> int:
        """Its rows in the matrix of statistics: one for each varying statistic and item."""
        return len(self.varying) * len(self.item_set.items)

    @property
    def exposure(self) -> list[Values]:
        """For each context, the number of answers, (n_items, n_units)."""
        return self.item_set.family.exposure(self.values)


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """The *matrix of statistics* is (n_varying, n_units). Its rows go by item set, then by
    varying statistic, then by item."""

    by_set: tuple[ItemStatistics, ...]
    weights: Array
    """(n_units,): what each unit's log likelihood is multiplied by."""
    unit_of: NDArray[np.intp]
    """(n_persons,): each person's unit, or −1 for a person with nothing to fit."""
    design: Design
    """The population's design, with `stratum_of` by unit."""

    @property
    def n_units(self) -> int:
        return len(self.weights)

    @property
    def n_persons(self) -> int:
        """Those with something to fit."""
        return int(np.count_nonzero(self.unit_of >= 0))

    @cached_property
    def n_varying(self) -> int:
        return sum(statistics.n_varying for statistics in self.by_set)

    @cached_property
    def is_sparse(self) -> bool:
        return issparse(self.by_set[0].values[0])

    @cached_property
    def entries_per_unit(self) -> float:
        """Those stored in the matrix of statistics. A pass multiplies each once for every node."""
        if not self.is_sparse:
            return self.n_varying
        return sum(s.nnz for part in self.by_set for s in part.values) / self.n_units

    @cached_property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @cached_property
    def is_unimodal(self) -> bool:
        """Whether every posterior is known to have one mode."""
        return all(statistics.item_set.model.unimodal for statistics in self.by_set)

    @cached_property
    def answers_by_unit(self) -> Array:
        return np.sum([part.sum(axis=0) for s in self.by_set for part in s.exposure], axis=0)

    def rows(self, units: Values) -> list[Values]:
        """The matrix of statistics of some units, in parts that go one above another."""
        return [columns(part, units) for part in self._parts]

    @cached_property
    def _parts(self) -> list[Values]:
        parts = [statistics.values[at] for statistics in self.by_set for at in statistics.varying]
        # Sparse parts are slow to join, so that is done once.
        return [vstack(parts, format="csc")] if self.is_sparse else parts

    def by_person(self, values: Values) -> Array:
        """From units on the last axis to persons, with NaN for one who has nothing to fit."""
        padded = np.concatenate([values, np.full((*values.shape[:-1], 1), np.nan)], axis=-1)
        return padded.take(self.unit_of, axis=-1)


def summarise(item_sets: Sequence[ItemSet], responses: Responses) -> Sample:
    by_set = [_by_person(item_set, responses) for item_set in item_sets]
    has_answers = np.any([has_any(part, axis=0) for s in by_set for part in s.exposure], axis=0)
    values = [s.values for s in by_set]
    if not has_answers.all():
        values = [[columns(s, np.flatnonzero(has_answers)) for s in own] for own in values]
    design, weights = responses.design.take(has_answers), None
    if responses.background.weights is not None:
        weights = responses.background.scaled_weights(has_answers)
        by_set = [replace(s, totals=weighted_totals(s, responses, weights)) for s in by_set]
        weights = weights[has_answers]

    described = [key for key in (design.stratum_of, weights) if key is not None]
    pools = find_pools(item_sets, values, described)
    unit_of = np.full(len(has_answers), -1)
    unit_of[has_answers] = np.arange(has_answers.sum()) if pools is None else pools
    sizes = np.bincount(unit_of[has_answers]).astype(float)
    if pools is not None:
        member = np.empty(len(sizes), np.intp)
        member[pools] = np.arange(len(pools))
        values = [[pooled(s, pools, member, sizes) for s in own] for own in values]
        design = design.take(member)
    return Sample(
        by_set=tuple(
            ItemStatistics(s.item_set, own, s.totals) for s, own in zip(by_set, values, strict=True)
        ),
        weights=sizes
        if weights is None
        else np.bincount(unit_of[has_answers], weights).astype(float),
        unit_of=unit_of,
        design=design,
    )


def weighted_totals(statistics: ItemStatistics, responses: Responses, weights: Array) -> Array:
    """How often each category was chosen, with each person counted by their weight."""
    totals = np.zeros_like(statistics.totals)
    if len(totals):
        by_row = weights if responses.owner is None else weights[responses.owner]
        for item, answers in enumerate(statistics.item_set.answers(answer_pairs(responses)[0])):
            totals[:, item] = np.bincount(answers + 1, by_row, len(totals) + 1)[1:]
    return totals


def _by_person(item_set: ItemSet, responses: Responses) -> ItemStatistics:
    if responses.sparse:
        return _of_list(item_set, responses.sparse)
    current, previous = answer_pairs(responses)
    series = None
    if previous is not None:
        series = Series(item_set.answers(previous), responses.owner, len(responses.persons))
    return ItemStatistics(item_set, *item_set.family.statistics(item_set.answers(current), series))


def _of_list(item_set: ItemSet, answers: AnswerList) -> ItemStatistics:
    """The family is shown one item at a time, with only the answers that it was given."""
    spans = [answers.span(position) for position in item_set.positions]
    stored = item_set.model.family.support.stored
    by_item = [
        item_set.family.take([item]).statistics(stored(answers.values[None, span]), None)
        for item, span in enumerate(spans)
    ]
    statistics, totals = zip(*by_item, strict=True)
    persons = np.concatenate([answers.rows[span] for span in spans])
    starts = np.cumsum([0, *(span.stop - span.start for span in spans)], dtype=np.int32)

    def matrix(parts: Sequence[Values]) -> csc_array:
        entries = np.concatenate(parts, axis=1)[0]
        found = csr_array((entries, persons, starts), (len(spans), answers.n_rows)).tocsc()
        found.eliminate_zeros()
        return found

    values = [matrix(parts) for parts in zip(*statistics, strict=True)]
    return ItemStatistics(item_set, values, np.concatenate(totals, axis=1))

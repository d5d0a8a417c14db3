"""Responses reduced to the statistics that the likelihood needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.responses import Layout, Responses, transitions
from symirt.runtime.family import Items
from symirt.runtime.model import Model
from symirt.runtime.types import Array, Values

PROBE = 2000  # persons looked at to see whether pooling would pay


def edges_of(layout: Layout) -> Array:
    is_slider = layout.demands.kind == "slider"
    return np.array([i.censor if is_slider else i.categories - 1.0 for i in layout.items])


@dataclass(frozen=True)
class Sample:
    """A unit is a person, or a pool of persons who share one posterior."""

    model: Model
    edges: Array
    items: Items
    statistics: list[Values]
    """Each is item × unit."""
    totals: Array
    """Category × item."""
    weights: Array
    unit_of: NDArray[np.intp]
    """Each person's unit, or −1 for a person with nothing to fit."""

    @property
    def units(self) -> int:
        return len(self.weights)

    @cached_property
    def is_pooled(self) -> bool:
        return bool((self.weights != 1).any())

    @cached_property
    def needed(self) -> NDArray[np.bool_]:
        """Statistic × item × 1: whether any unit has it."""
        return np.array([statistic.any(axis=1) for statistic in self.statistics])[..., None]

    @cached_property
    def constant(self) -> list[int]:
        """The statistics that are 1 throughout, as `answered` is in a complete table."""
        return [c for c, s in enumerate(self.statistics) if s.dtype == bool and s.all()]

    @cached_property
    def varying(self) -> list[int]:
        return [c for c, used in enumerate(self.needed) if used.any() and c not in self.constant]

    def columns(self, units: Values) -> list[Values]:
        if isinstance(units, slice):
            return [self.statistics[c][:, units] for c in self.varying]
        return [self.statistics[c].take(units, axis=1) for c in self.varying]

    def by_person(self, values: Values) -> Array:
        """From units on the last axis to persons, with NaN for one who has nothing to fit."""
        padded = np.concatenate([values, np.full((*values.shape[:-1], 1), np.nan)], axis=-1)
        return padded.take(self.unit_of, axis=-1)


def summarise(model: Model, responses: Responses) -> Sample:
    edges = edges_of(responses.layout)
    items = model.family.items(edges)
    if model.family.series:
        current, previous = transitions(responses)
        series = previous, responses.owner, len(responses.persons)
        statistics, totals = items.statistics(current, series)
    else:
        statistics, totals = items.statistics(responses.values, None)
    exposure = items.exposure(statistics)
    seen = np.any([part.any(axis=0) for part in exposure], axis=0)
    if not seen.all():
        statistics = [statistic.compress(seen, axis=1) for statistic in statistics]
    pools = None if model.family.series else _pools(model, items, statistics)
    unit_of = np.full(len(seen), -1)
    unit_of[seen] = np.arange(seen.sum()) if pools is None else pools
    weights = np.bincount(unit_of[seen]).astype(float)
    if pools is not None:
        statistics = [_pooled(statistic, pools, weights) for statistic in statistics]
    return Sample(model, edges, items, statistics, totals, weights, unit_of)


def _pools(model: Model, items: Items, statistics: list[Values]) -> NDArray[np.intp] | None:
    """Persons with the same items answered and the same sufficient statistics share a posterior."""
    if model.family.kind != "rating":
        return None
    persons = statistics[0].shape[1]
    if persons > 2 * PROBE:
        probe = _distinct(model, [statistic[:, :: persons // PROBE] for statistic in statistics])
        if probe.max() > 0.9 * len(probe):
            return None
    pools = _distinct(model, statistics)
    return pools if len(pools) and pools.max() < 0.7 * persons else None


def _distinct(model: Model, statistics: list[Values]) -> NDArray[np.intp]:
    """Number the distinct columns, refining by one key at a time."""
    *scores, answered = statistics
    keys = [] if answered.all() else list(np.packbits(answered, axis=0))
    for score in scores:
        keys += [score.sum(axis=0, dtype=float)] if model.sufficient else list(score)
    pools = np.zeros(answered.shape[1], np.intp)
    for key in keys:
        codes, values = pd.factorize(key)
        if pools.max(initial=0) > 2**31:
            pools = pd.factorize(pools)[0]
        pools = pools * len(values) + codes
    return pd.factorize(pools)[0]


def _pooled(statistic: Values, pools: NDArray[np.intp], weights: Array) -> Values:
    """The likelihood is linear in the statistics, so a pool's mean stands for its members."""
    if statistic.dtype == bool:
        member = np.empty(len(weights), np.intp)
        member[pools] = np.arange(len(pools))
        return statistic.take(member, axis=1)
    return np.array([np.bincount(pools, row) for row in statistic]) / weights

"""What a person's MAP and WLE scores maximise.

    MAP:  log p(x | θ) + log p(θ)
    WLE:  log p(x | θ) + ½·log det I(θ)        (Warm 1989)

where I is the Fisher information in the answers that the person gave. Unlike the engine, which
shares a grid among the persons, these take a position of its own for each unit.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.analysis.information import (
    information_by_context,
    information_in_answers,
    set_information,
)
from symirt.estimation.estimate import Estimate
from symirt.likelihood import threads
from symirt.likelihood.item_term import ItemTerm
from symirt.likelihood.links import Links
from symirt.likelihood.marginal import Marginal
from symirt.likelihood.matrices import columns
from symirt.runtime.types import Array, Values

from .local_series import Evaluate, LocalSeries, Units

CELLS = 100_000  # item × unit, at a time
ANSWERS = 25_000  # of a sparse sample, at a time; each brings a copy of its item's values
SINGULAR = 1e-9  # a determinant, over the product of the diagonal, that is 0 but for rounding


class _Tile(NamedTuple):
    """Some cells of one item set, as an array (n_items, n_units). In a dense sample they are all
    items by a run of units. In a sparse one they are a run of answers, each as an item of its own
    with one unit."""

    of_set: int
    items: Values
    """Their positions in the set."""
    places: Values
    """Each cell's unit, among those that are asked about: a slice, or (n_answers, 1)."""
    statistics: list[Values]


class Objectives:
    """Functions of each unit's own position, (n_traits, n_units). They are quickest near `start`,
    which has a position for every unit."""

    def __init__(self, estimate: Estimate, marginal: Marginal, start: Array) -> None:
        self.estimate, self.sample, self.population = estimate, marginal.sample, marginal.population
        self._start, self._widths = start, marginal.posteriors.conditional_sd

    def log_posterior(self, traits: Array, units: Units) -> Array:
        strata = self.sample.design.strata(units)
        prior = self.population.log_density(traits, strata)
        return self._log_likelihood(traits, units) + prior

    def weighted(self, traits: Array, units: Units, varies: NDArray[np.bool_]) -> Array:
        """The information is that on the traits that `varies` marks."""
        weight = warm_weight(self.information(traits, units).T[np.ix_(varies, varies)])
        return self._log_likelihood(traits, units) + weight

    def information(self, traits: Array, units: Units) -> Array:
        """(n_units, n_traits, n_traits)."""
        if len(traits) == 1:
            return np.exp(self._log_information(traits, units))[:, None, None]
        return self._summed(self._information_of, traits, units, (len(traits), len(traits)))

    @cached_property
    def _log_likelihood(self) -> Evaluate:
        exact = partial(self._summed, self._log_likelihood_of)
        return self._series(exact, self._log_likelihood_on) if len(self._start) == 1 else exact

    @cached_property
    def _log_information(self) -> Evaluate:
        """On a single trait. A series of the logarithm has a small relative error."""

        @np.errstate(all="ignore")
        def exact(traits: Array, units: Units) -> Array:
            return np.log(self._summed(self._information_of, traits, units))

        def on_nodes(nodes: Array, units: Units) -> Array:
            tables = information_by_context(self.estimate, nodes)
            return np.log(information_in_answers(self.sample, tables, units)[0, 0])

        return self._series(exact, on_nodes)

    def _series(self, exact: Evaluate, on_nodes: Evaluate) -> Evaluate:
        n_items = self.estimate.specification.n_items
        return LocalSeries(exact, on_nodes, self._start[0], self._widths[0], n_items)

    def _log_likelihood_on(self, nodes: Array, units: Units) -> Array:
        """(n_nodes, n_units)."""
        total = np.zeros((nodes.shape[1], len(units)))
        for statistics in self.sample.by_set:
            item_set = statistics.item_set
            links = Links(item_set.model, item_set.table(self.estimate.point), nodes)
            term = ItemTerm(item_set.family, links, statistics.totals, statistics.needed)
            for coefficients, values in zip(term.coefficients, statistics.values, strict=True):
                total += coefficients.T @ columns(values, units)
        return total

    def _log_likelihood_of(self, tile: _Tile, traits: Array) -> Array:
        statistics = self.sample.by_set[tile.of_set]
        item_set, own = statistics.item_set, np.array(tile.statistics, float)
        working = item_set.table(self.estimate.point)[:, tile.items]
        links = Links(item_set.model, working, traits[item_set.traits])
        family = item_set.family.take(tile.items)
        term = ItemTerm(family, links, statistics.totals[:, tile.items], own != 0)
        return np.einsum("cjn,cjn->jn", own, term.coefficients)

    def _information_of(self, tile: _Tile, traits: Array) -> Values:
        item_set = self.sample.by_set[tile.of_set].item_set
        natural, family = self.estimate.natural[tile.of_set][:, tile.items], item_set.family
        pairs = zip(family.contexts, family.exposure(tile.statistics), strict=True)
        return sum(
            set_information(item_set, natural, traits, previous, tile.items) * counts
            for previous, counts in pairs
        )

    def _summed(
        self,
        function: Callable[[_Tile, Array], Array],
        traits: Array,
        units: Units,
        shape: tuple[int, ...] = (),
    ) -> Array:
        """Over each unit's cells, (n_units, *shape). `function` gives (*shape, *tile's shape)."""
        is_sparse, total = self.sample.is_sparse, np.zeros((math.prod(shape), len(units)))

        def of_tile(tile: _Tile) -> tuple[Values, Array]:
            cells = function(tile, traits[:, tile.places])
            return tile.places, cells.sum(axis=-1 if is_sparse else -2).reshape(len(total), -1)

        tiles = list(self._sparse_tiles(units) if is_sparse else self._dense_tiles(units))
        for places, part in threads.each(of_tile, tiles, is_heavy=True, result_size=CELLS):
            for row, own in zip(total, part, strict=True):
                np.add.at(row, places[:, 0] if is_sparse else places, own)
        return total.T.reshape(len(units), *shape)

    def _dense_tiles(self, units: Units) -> Iterator[_Tile]:
        size = max(CELLS // self.estimate.specification.n_items, 1)
        for run in (slice(start, start + size) for start in range(0, len(units), size)):
            for of_set, statistics in enumerate(self.sample.by_set):
                own = [columns(statistic, units[run]) for statistic in statistics.values]
                yield _Tile(of_set, slice(None), run, own)

    def _sparse_tiles(self, units: Units) -> Iterator[_Tile]:
        place_of = np.full(self.sample.n_units, -1, np.int32)
        place_of[units] = np.arange(len(units))
        for of_set, items, owners, statistics in self._answers:
            places = place_of[owners]
            for first in range(0, len(places), ANSWERS):
                run: Values = slice(first, first + ANSWERS)
                if len(units) < self.sample.n_units:
                    run = first + np.flatnonzero(places[run] >= 0)
                if len(items[run]):
                    own = [statistic[run, None] for statistic in statistics]
                    yield _Tile(of_set, items[run], places[run, None], own)

    @cached_property
    def _answers(self) -> list[tuple[int, Values, Values, list[Values]]]:
        """For each set of a sparse sample: each answer's item, unit and statistics."""
        answers = []
        for of_set, statistics in enumerate(self.sample.by_set):
            items, units = statistics.exposure[0].tocoo().coords
            if len(items):
                answers.append((of_set, items, units, [s[items, units] for s in statistics.values]))
        return answers


def warm_weight(information: Array) -> Array:
    """Half the log determinant of (n_traits, n_traits, ...), for one trait or two.

    It is NaN where the information is singular but for rounding.
    """
    diagonal = determinant = information[0, 0]
    if len(information) == 2:
        diagonal = information[0, 0] * information[1, 1]
        determinant = diagonal - information[0, 1] ** 2
    return 0.5 * np.log(np.where(determinant > SINGULAR * diagonal, determinant, np.nan))

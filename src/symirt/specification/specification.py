"""Everything that defines a fit's likelihood, apart from the answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.model import Model, Trait
from symirt.runtime.types import Array, Values

from .item_sets import ItemSet
from .laws import JoinedLaw, Part
from .parameters import Label, Parameters
from .population import Population
from .scales import BY_DOMAIN, Scale, to_natural


@dataclass(frozen=True, eq=False)
class Specification:
    item_sets: tuple[ItemSet, ...]
    population: Population
    parameters: Parameters

    @property
    def models(self) -> list[Model]:
        return [item_set.model for item_set in self.item_sets]

    @property
    def traits(self) -> tuple[Trait, ...]:
        return self.population.traits

    @property
    def adjustment(self) -> Trait | None:
        """The second trait, if it is there only to protect the first."""
        return self.traits[-1] if self.traits[-1].is_adjustment else None

    @property
    def own_traits(self) -> tuple[Trait, ...]:
        """Those that the analyst asked for."""
        return self.traits[:-1] if self.adjustment else self.traits

    @property
    def name(self) -> str:
        return name_of(self.item_sets)

    @property
    def n_items(self) -> int:
        return sum(len(item_set.items) for item_set in self.item_sets)

    @property
    def is_diary(self) -> bool:
        """Whether each answer is modelled given the one before. No test mixes the two kinds."""
        return self.models[0].family.series

    @property
    def is_unfolding(self) -> bool:
        return any(model.unfolding for model in self.models)

    @cached_property
    def value_labels(self) -> list[Label]:
        return value_labels(self.item_sets, self.population)

    @cached_property
    def value_scales(self) -> list[Scale]:
        """The working scale of each entry of a point."""
        of_items = [
            BY_DOMAIN[row.parameter.domain]
            for item_set in self.item_sets
            for row in item_set.rows
            for _ in item_set.items
        ]
        return [*of_items, *self.population.scales]

    @property
    def contexts(self) -> Sequence[int | None]:
        """The previous answers that a law can depend on; outside a diary, just None."""
        return self.item_sets[0].family.contexts

    def by_item(self, parts: Sequence[NDArray], axis: int = 0) -> NDArray:
        """An array for each set, joined along their items' axis in the order of the test."""
        if len(parts) == 1:
            return parts[0]
        positions = np.concatenate([item_set.positions for item_set in self.item_sets])
        return np.concatenate(parts, axis).take(positions.argsort(), axis)

    def law(
        self,
        point: Array,
        traits: Array,
        previous: Values = None,
        *,
        items: Sequence[int] | NDArray[np.intp] | None = None,
        censored: bool = True,
    ) -> JoinedLaw:
        """The law of each answer, (n_items, n_positions), at traits (n_traits, n_positions).

        `previous` is one answer, or one for each item and position. `items` chooses some items.
        """
        chosen = np.arange(self.n_items) if items is None else np.asarray(items)
        parts = []
        for item_set in self.item_sets:
            rows = np.flatnonzero(np.isin(chosen, item_set.positions))
            if rows.size:
                own = item_set.positions.searchsorted(chosen[rows])
                natural = to_natural(item_set.model, item_set.table(point)[:, own])
                before = previous[rows] if np.ndim(previous) == 2 else previous
                law = item_set.law(natural, traits, before, items=own, censored=censored)
                parts.append(Part(rows, law))
        return JoinedLaw(parts)

    def carried_from(self, other: Specification, point: Array, default: Array) -> Array:
        """The point nearest to one of another specification, whose values go by their labels."""
        known = dict(zip(other.value_labels, point, strict=True))
        values = np.array([known.get(label, np.nan) for label in self.value_labels])
        return self.parameters.nearest(np.where(np.isfinite(values), values, default))

    def find(self, item: int) -> tuple[ItemSet, int]:
        """The set that holds an item of the test, and the item's position in it."""
        item_set = next(each for each in self.item_sets if item in each.positions)
        return item_set, int(item_set.positions.searchsorted(item))


def name_of(item_sets: Sequence[ItemSet]) -> str:
    return " + ".join(item_set.model.name for item_set in item_sets)


def value_labels(item_sets: Sequence[ItemSet], population: Population) -> list[Label]:
    """One for each entry of a point."""
    of_items = [
        Label(f"{row.label}[{name}]", f"{row.label} of {name}")
        for item_set in item_sets
        for row in item_set.rows
        for name in item_set.names
    ]
    return [*of_items, *population.labels]

"""The items of a test, grouped by the model that they follow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.priors import slope_labels
from symirt.responses import Item
from symirt.runtime.family import Items, Law
from symirt.runtime.model import Model, Parameter, Trait
from symirt.runtime.types import Array, Values

from .vectors import vectors_of


class Row(NamedTuple):
    """One number that each item has: a scalar parameter, or one entry of a vector."""

    label: str
    parameter: Parameter


def rows_of(model: Model, categories: int) -> list[Row]:
    """The scalar parameters, then each vector's entry for each category."""
    rows = [Row(parameter.label, parameter) for parameter in model.parameters]
    for vector in vectors_of(model):
        rows += [Row(f"{vector.label}_{k}", vector) for k in range(categories)]
    return rows


def slopes_of(model: Model) -> set[str]:
    return slope_labels(model.traits)


@dataclass(frozen=True, kw_only=True, eq=False)
class ItemSet:
    """Items that follow one model. Their values form a table, (n_rows, n_items).

    A *point* is one vector of all working values: each set's table, row by row, and then the
    population's values.
    """

    model: Model
    items: tuple[Item, ...]
    positions: NDArray[np.intp]
    """Of its items, among those of the whole test."""
    traits: list[int]
    """The positions of its model's traits, among those of the whole test."""
    first: int
    """Where its table begins in a point."""

    @cached_property
    def family(self) -> Items:
        return self.model.family.items([item.support for item in self.items])

    @cached_property
    def rows(self) -> list[Row]:
        return rows_of(self.model, max(item.categories for item in self.items))

    @cached_property
    def names(self) -> list[str]:
        return [item.name for item in self.items]

    @cached_property
    def span(self) -> slice:
        return slice(self.first, self.first + len(self.rows) * len(self.items))

    @property
    def is_discrete(self) -> bool:
        return self.model.family.support.is_discrete

    def table(self, vector: NDArray) -> NDArray:
        """A view of this set's part of a point, or of anything laid out like one."""
        return vector[self.span].reshape(len(self.rows), len(self.items), *vector.shape[1:])

    def rows_for(self, parameters: Sequence[str] | set[str]) -> NDArray[np.bool_]:
        return np.array([row.parameter.label in parameters for row in self.rows], bool)

    def given(self, frame: pd.DataFrame | None) -> Array:
        """This set's table from an item × parameter frame, with NaN where that has nothing."""
        if frame is None:
            return np.full((len(self.rows), len(self.items)), np.nan)
        labels = [row.label for row in self.rows]
        return frame.reindex(index=self.names, columns=labels).to_numpy(float, copy=True).T

    def answers(self, values: Values) -> Values:
        """This set's rows of the test's answers, (n_items, n_rows of data)."""
        own = values if len(values) == len(self.items) else values[self.positions]
        return self.model.family.support.stored(own)

    def law(
        self,
        natural: Array,
        traits: Array,
        previous: Values = None,
        *,
        items: Values = None,
        censored: bool = True,
    ) -> Law:
        """The law of each answer, (n_items, n_positions), at traits (n_traits, n_positions).

        Each item may have positions of its own, (n_traits, n_items, n_positions).
        With `items`, the columns of `natural` belong to the items at those positions in the set.
        """
        family = self.family if censored else self._uncensored
        family = family if items is None else family.take(items)
        scalars = len(self.model.parameters)
        links = self.model.links(*traits[self.traits], *natural[:scalars, :, None])
        zeros = np.zeros((natural.shape[1], traits.shape[-1]))
        return family.law([link + zeros for link in links], natural[scalars:], previous)

    @cached_property
    def _uncensored(self) -> Items:
        return self.model.family.items([item.support.uncensored() for item in self.items])


def traits_of(models: Sequence[Model]) -> tuple[Trait, ...]:
    """The traits of a test. Models that use one name mean one trait."""
    found: dict[str, Trait] = {}
    for trait in (trait for model in models for trait in model.traits):
        found.setdefault(trait.name, trait)
    return tuple(found.values())


def group_items(items: Sequence[Item], models: Mapping[str, Model]) -> tuple[ItemSet, ...]:
    """A set for each model, in the order of the models' names. `models` is by item."""
    by_name = {model.name: model for model in (models[item.name] for item in items)}
    ordered = [by_name[name] for name in sorted(by_name)]
    traits = [trait.name for trait in traits_of(ordered)]
    item_sets: list[ItemSet] = []
    for model in ordered:
        positions = [at for at, item in enumerate(items) if models[item.name].name == model.name]
        item_sets.append(
            ItemSet(
                model=model,
                items=tuple(items[at] for at in positions),
                positions=np.array(positions),
                traits=[traits.index(trait.name) for trait in model.traits],
                first=item_sets[-1].span.stop if item_sets else 0,
            )
        )
    return tuple(item_sets)

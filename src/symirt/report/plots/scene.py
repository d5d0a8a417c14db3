"""What a plot is of: some items, along one trait, in the user's own names and codes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symirt.analysis.curves import Curves
from symirt.analysis.study import Study
from symirt.errors import InputError
from symirt.reading.names import select
from symirt.report.lettering import symbol
from symirt.responses import Item, find
from symirt.runtime.types import Array

POSITIONS = 161
REACH = 3.25  # SDs either side of the trait's mean


@dataclass(frozen=True)
class Scene:
    study: Study
    indices: NDArray[np.intp]
    trait: int
    given_span: tuple[float, float] | None

    @classmethod
    def of(cls, study: Study, items: Any = None, trait: Any = None, span: Any = None) -> Scene:
        """From a plot's arguments. With two traits of a model's own, the default is the last."""
        names, traits = study.estimate.names, study.traits
        chosen = names if items is None else select(items, names, "items", "fitted item")
        if not chosen:
            raise InputError("items= chooses no item; leave it out to plot them all")
        along = study.own_traits[-1] if trait is None else find(trait, traits, "trait", "trait")
        indices = np.array([names.index(name) for name in chosen])
        return cls(study, indices, traits.index(along), None if span is None else _span(span))

    @cached_property
    def items(self) -> list[Item]:
        return [self.study.estimate.layout.items[index] for index in self.indices]

    def only(self, is_kept: Callable[[int], bool]) -> Scene:
        """Of those items whose position in the test passes."""
        return replace(self, indices=np.array([at for at in self.indices if is_kept(at)], np.intp))

    @property
    def is_diary(self) -> bool:
        return self.study.estimate.specification.is_diary

    @property
    def symbol(self) -> str:
        return symbol(self.study.traits[self.trait])

    @property
    def axis_name(self) -> str:
        """For curves, which hold any other trait at its mean."""
        others = [name for place, name in enumerate(self.study.traits) if place != self.trait]
        return self.symbol + "".join(f", at mean {symbol(name)}" for name in others)

    @property
    def moments(self) -> tuple[float, float]:
        estimate = self.study.estimate
        mean, sd, _ = estimate.specification.population.overall(estimate.point)
        return mean[self.trait], sd[self.trait]

    @cached_property
    def scores(self) -> Array:
        """Of the persons who have one; none without data."""
        scores = self.study.eap[self.trait] if self.study.data else np.empty(0)
        return scores[np.isfinite(scores)]

    @cached_property
    def span(self) -> tuple[float, float]:
        if self.given_span:
            return self.given_span
        mean, sd = self.moments
        low, high = self.scores.min(initial=mean) - sd / 5, self.scores.max(initial=mean) + sd / 5
        return min(low, mean - REACH * sd), max(high, mean + REACH * sd)

    @cached_property
    def curves(self) -> Curves:
        return self.at(np.linspace(*self.span, POSITIONS))

    def at(self, positions: Array) -> Curves:
        return Curves(self.study.estimate, self.indices, self.trait, positions)

    def places(self, at: Any, deviations: ArrayLike) -> Array:
        """The trait values that `at=` gives, or by default those so many SDs from the mean."""
        if at is None:
            return self.moments[0] + self.moments[1] * np.asarray(deviations, float)
        return _numbers(at, "at= takes one or more finite values of the trait")

    def codes(self, item: Item) -> Array:
        """The user's code for each of the model's categories."""
        return item.decoded(np.arange(item.categories))


def _numbers(value: Any, refusal: str) -> Array:
    try:
        numbers = np.asarray(value, float).ravel()
    except TypeError, ValueError:
        numbers = np.empty(0)
    if not (len(numbers) and np.isfinite(numbers).all()):
        raise InputError(f"{refusal}, not {value!r}")
    return numbers


def _span(span: Any) -> tuple[float, float]:
    refusal = "span= takes the lowest and the highest value of the trait"
    ends = _numbers(span, refusal)
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"{refusal}, not {span!r}")
    return ends[0], ends[1]

"""Checked responses, and the layout that reads more data the same way."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from symirt.reading.words import shown
from symirt.responses.covariates.background import ONE_STRATUM, Background, Design
from symirt.responses.covariates.predictors import Predictors
from symirt.responses.sparse import AnswerList, is_sparse
from symirt.responses.wording.labels import Labels
from symirt.runtime.supports import Support

MISSING = -1
"""The code of an unanswered rating, where values are bytes. Elsewhere no answer is NaN."""


def present(values: NDArray[Any]) -> NDArray[np.bool_]:
    return values != MISSING if values.dtype == np.int8 else ~np.isnan(values)


def missing_bits(codes: NDArray[np.int8]) -> NDArray[np.int8]:
    """MISSING where `codes` is, and else 0. MISSING has every bit set, and is the only negative
    code, so `values | missing_bits(codes)` copies the gaps, many times faster than `np.where`."""
    return codes >> 7


@dataclass(frozen=True)
class Demands:
    """What a model asks of its items."""

    support: type[Support]
    categories: int | None = None
    """The number of categories, where the model fixes it."""
    series: bool = False
    """Whether an answer is modelled given the previous one."""
    rising: bool = False
    """Whether every item must rise with the trait."""
    model: str = ""
    """The model's name."""


@dataclass(frozen=True)
class Item:
    """A column, and how its answers map to the model's scale."""

    name: str
    support: Support
    reversed: bool = False
    labels: Labels | None = None
    """The words that its codes stand for, if it has any."""

    @property
    def low(self) -> float:
        return self.support.low

    @property
    def high(self) -> float:
        return self.support.high

    @property
    def censor(self) -> float:
        return self.support.censor

    @property
    def categories(self) -> int:
        return self.support.categories

    def word(self, code: float) -> str:
        """What the user calls one of their codes."""
        return (self.labels and self.labels.word(code)) or shown(float(code))

    def decoded(self, values: ArrayLike) -> NDArray[np.float64]:
        """From the model's scale to the user's codes, for answers or expected ones."""
        given = np.asarray(values)
        steps = np.where(given == MISSING, np.nan, given * self.support.unit)
        return np.asarray(self.high - steps if self.reversed else self.low + steps, np.float64)


@dataclass(frozen=True, kw_only=True)
class Coding:
    """What is known of an item before its data is read, because it is an anchor."""

    ends: tuple[float, float] | None = None
    reversed: bool | None = None
    censor: float | None = None
    labels: Labels | None = None


@dataclass(frozen=True)
class Layout:
    """All that a fit must remember to read new data. It holds no answers and no person ids."""

    items: tuple[Item, ...]
    options: dict[str, Any]
    """The reading options that apply to new data too, as JSON values."""
    series: bool = False
    """Whether it is a diary."""
    predictors: Predictors | None = None
    """How groups and covariates enter the model, if any do."""

    @property
    def split(self) -> list[str]:
        """The items that have a part for each group: see `splitting`."""
        return list(dict.fromkeys(source for source, _ in self.options.get("split", {}).values()))

    def source_of(self, name: str) -> str:
        """The column that an item's answers come from: its own name, unless it was split."""
        return str(self.options.get("split", {}).get(name, [name])[0])

    @cached_property
    def blank(self) -> NDArray[Any]:
        """No answer, in the type that holds the values of all these items."""
        kinds = {type(item.support) for item in self.items}
        are_bytes = all(kind.stored(np.zeros(1)).dtype == np.int8 for kind in kinds)
        return np.array(MISSING, np.int8) if are_bytes else np.array(np.nan)


@dataclass(frozen=True)
class Responses:
    """Answers on the model's scale, keyed. A row is a person or, in a diary, an occasion."""

    layout: Layout
    values: NDArray[Any]
    """(n_items, n_rows), C-contiguous: int8 if all are ratings, and else float64."""
    persons: pd.Index
    """Every input person, with or without answers, under their index or id."""
    rows: pd.Index
    """The input's label for each row."""
    owner: NDArray[np.intp] | None = None
    """In a diary, each row's position in `persons`. Rows are sorted by it, then by time."""
    follows: NDArray[np.bool_] | None = None
    """In a diary, whether each row forms transitions with the row before it."""
    background: Background = field(default_factory=Background)
    notes: tuple[str, ...] = ()
    """Plain sentences on how the data was read."""
    warnings: tuple[str, ...] = ()
    """Plain sentences on what needs the analyst's attention."""
    times: NDArray[np.float64] | None = None
    """In a diary, each row's time. Kept only where `max_gap` can span a skipped answer."""
    demands: Mapping[str, Demands] = field(default_factory=dict)
    """By item, if they were read for a fit: those of the model that it was matched to."""

    @property
    def groups(self) -> pd.Series | None:
        """Each person's group, indexed by `persons`."""
        return self.background.groups

    @cached_property
    def design(self) -> Design:
        """The terms of each person's distribution."""
        if self.layout.predictors is None:
            return ONE_STRATUM
        return self.layout.predictors.design(self.background, len(self.persons))

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.layout.items]

    @cached_property
    def sparse(self) -> AnswerList | None:
        """The answers as a list, if `values` is nearly all gaps. Work then goes by the list, and
        must build no array of floats that is as large as `values`."""
        is_listed = not self.layout.series and is_sparse(self.values)
        return AnswerList.of(self.values) if is_listed else None

    @property
    def size(self) -> int:
        """The cells that work on these responses goes through."""
        return len(self.sparse.values) if self.sparse else self.values.size

    def of_persons(self, is_kept: NDArray[np.bool_]) -> Responses:
        owner, follows, times = self.owner, self.follows, self.times
        rows = is_kept if owner is None else is_kept[owner]
        return replace(
            self,
            values=self.values.compress(rows, axis=1),
            persons=self.persons[is_kept],
            rows=self.rows[rows],
            owner=None if owner is None else (np.cumsum(is_kept) - 1)[owner[rows]],
            follows=None if follows is None else follows[rows],
            times=None if times is None else times[rows],
            background=self.background.take(is_kept),
        )

"""Checked responses, and the layout that reads more data the same way."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MISSING = -1
"""The code of an unanswered rating. An unanswered slider is NaN."""


@dataclass(frozen=True)
class Demands:
    """What a model asks of its data."""

    kind: Literal["slider", "rating"]
    categories: int | None = None
    """The number of categories, where the model fixes it."""
    series: bool = False
    """Whether an answer is modelled given the previous one."""
    rising: bool = False
    """Whether every item must rise with the trait."""


@dataclass(frozen=True)
class Item:
    """How one column's answers map to the model's scale: 0-1, or categories from 0."""

    name: str
    low: float
    high: float
    reversed: bool = False
    censor: float = 0.0

    @property
    def categories(self) -> int:
        return round(self.high - self.low) + 1


@dataclass(frozen=True)
class Layout:
    """All that a fit must remember to read new data. It holds no answers and no person ids."""

    demands: Demands
    items: tuple[Item, ...]
    options: dict[str, Any]
    """The reading options that apply to new data too, as JSON values."""


@dataclass(frozen=True)
class Responses:
    """Answers on the model's scale, keyed. A row is a person or, in a diary, an occasion."""

    layout: Layout
    values: NDArray[Any]
    """Items by rows, C-contiguous: float64 for sliders, int8 for ratings."""
    persons: pd.Index
    """Every input person, with or without answers, under their index or id."""
    rows: pd.Index
    """The input's label for each row."""
    owner: NDArray[np.intp] | None = None
    """In a diary, each row's position in `persons`. Rows are sorted by it, then by time."""
    follows: NDArray[np.bool_] | None = None
    """In a diary, whether each row forms transitions with the row before it."""
    groups: pd.Series | None = None
    """Each person's group, indexed by `persons`."""
    notes: tuple[str, ...] = ()
    """Plain sentences on how the data was read."""
    warnings: tuple[str, ...] = ()
    """Plain sentences on what needs the analyst's attention."""
    times: NDArray[np.float64] | None = None
    """In a diary, each row's time. Kept only where `max_gap` can span a skipped answer."""

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.layout.items]

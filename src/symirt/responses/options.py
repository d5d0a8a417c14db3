"""The reading options, checked for form before any data is looked at."""

import math
import warnings
from dataclasses import dataclass, field, fields
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.names import as_list
from symirt.reading.options import FileOptions
from symirt.reading.table import Code
from symirt.responses.types import Layout


@dataclass(frozen=True)
class Options:
    """The options that a layout remembers, because they apply to new data too."""

    person: str | None = None
    group: str | list[str] | None = None
    covariates: list[str] = field(default_factory=list)
    """The columns that the formula uses."""
    wave: str | None = None
    weights: str | None = None
    cluster: str | None = None
    time: str | None = None
    within: list[str] = field(default_factory=list)
    item: str | None = None
    response: str | None = None
    max_gap: float | str | None = None
    """A number for a counter; a duration, as text, for dates."""
    duplicates: str | None = None
    missing: dict[str, list[Code]] = field(default_factory=dict)
    sheet: str | int | None = None
    decimal: str | None = None
    encoding: str | None = None
    columns: list[str] = field(default_factory=list)
    """The fitted table's columns, if not just its items, to read an array by position."""

    @classmethod
    def of(cls, layout: Layout) -> Options:
        saved = {f.name: layout.options[f.name] for f in fields(cls) if f.name in layout.options}
        saved["within"] = as_list(saved.get("within"))
        saved["max_gap"] = parse_gap(saved.get("max_gap"))
        if layout.series and saved.get("person") is None:
            saved["person"] = "person"
        return cls(**{key: value for key, value in saved.items() if value is not None})

    def saved(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value not in (None, [], {})}

    @property
    def groups(self) -> list[str]:
        return as_list(self.group)

    @property
    def ids(self) -> list[str]:
        """The columns that together say whose trait a row measures."""
        return [name for name in (self.person, self.wave) if name is not None]

    @property
    def background(self) -> dict[str, str]:
        """The columns that have one value per person, each with the option that names it."""
        roles = [
            *((name, "covariates") for name in self.covariates),
            (self.weights, "weights"),
            (self.cluster, "cluster"),
            *((name, "group") for name in self.groups),
        ]
        return {name: role for name, role in roles if name is not None}

    @property
    def roles(self) -> list[str]:
        """The columns that are not items."""
        named = (*self.ids, *self.background, self.time, *self.within, self.item, self.response)
        return [name for name in named if name is not None]

    @property
    def file(self) -> FileOptions:
        return FileOptions(
            sheet=self.sheet,
            decimal=self.decimal,
            encoding=self.encoding,
            ids=tuple(name for name in (self.person, self.cluster, self.item) if name is not None),
            labelled=tuple(
                name for name in (*self.groups, self.wave, self.item) if name is not None
            ),
        )

    @property
    def gap(self) -> float:
        """`max_gap` in the unit of the times, which for dates is the second."""
        if isinstance(self.max_gap, str):
            return pd.Timedelta(self.max_gap).total_seconds()
        return self.max_gap or 1.0

    def check(self, series: bool) -> None:
        long = self.item is not None or self.response is not None
        timed = self.time is not None or self.max_gap is not None or self.within
        if self.duplicates not in (None, "first"):
            raise InputError(
                f'{keyword("duplicates")} can only be "first", not {self.duplicates!r}.'
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f'{keyword("decimal")} must be "." or ",", not {self.decimal!r}.')
        if long and None in (self.person, self.item, self.response):
            raise InputError(
                f"A long table needs all three of {keyword('person')}, {keyword('item')} and "
                f"{keyword('response')}."
            )
        if self.wave is not None and self.person is None:
            raise InputError(
                f"{keyword('wave')} needs {keyword('person')}, the column that says which rows "
                "are the same person's."
            )
        if timed and not series:
            raise InputError(
                f"{keyword('time')}, {keyword('within')} and {keyword('max_gap')} are for "
                "diaries, and this model takes one answer per person and item. Leave them out, or "
                "choose a variability model."
            )
        if series and self.person is None:
            raise InputError(
                f"A diary needs {keyword('person')}, the column that says whose row each is."
            )
        if series and self.time is None and (long or self.max_gap is not None):
            raise InputError(
                f"{'A long diary' if long else keyword('max_gap')} needs {keyword('time')}, "
                "the column that says when each answer was given."
            )


def as_number(value: Any) -> float:
    """An option's value as a number, or NaN."""
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        return math.nan


def parse_scale(value: Any) -> tuple[float, float]:
    ends = [as_number(end) for end in as_list(value)]
    if len(ends) != 2 or not 0 < ends[1] - ends[0] < math.inf:
        raise InputError(
            f"{keyword('scale')} takes the lowest and then the highest possible answer, not "
            f"{value!r}."
        )
    return ends[0], ends[1]


def parse_censor(value: Any) -> float:
    if not 0 <= as_number(value) < 0.5:
        raise InputError(
            f"{keyword('censor')} is a share of the scale, at least 0 and under 0.5, not {value!r}."
        )
    return float(value)


def parse_missing(value: Any) -> list[Code]:
    codes = value.split(",") if isinstance(value, str) else as_list(value)
    return [float(code) if math.isfinite(as_number(code)) else str(code) for code in codes]


def parse_gap(value: Any) -> float | str | None:
    if value is None:
        return None
    if not isinstance(value, timedelta | np.timedelta64) and 0 < as_number(value) < math.inf:
        return float(value)
    # pandas frowns on some spellings of units, "1d" and "3H" among them, but reads them.
    with warnings.catch_warnings(action="ignore"):
        duration = pd.to_timedelta([value], errors="coerce")[0]
    if not duration > pd.Timedelta(0):
        raise InputError(
            f'{keyword("max_gap")} must be a positive number, or a duration such as "3h", not '
            f"{value!r}."
        )
    return str(duration)

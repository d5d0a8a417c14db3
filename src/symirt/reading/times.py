"""A diary's time column as numbers: a counter as it is, dates in seconds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading import cells, dates
from symirt.reading.table import Table

DAY = 86_400.0
_COMPACT = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
"""Dates written as whole numbers, by their count of digits."""
_COMPACT_YEARS = range(1900, 2100)
_PROBED_CELLS = 100
_WRITE = "Write dates as 2024-01-31 or 2024-01-31 14:30."


@dataclass(frozen=True)
class Times:
    elapsed: NDArray[np.float64]
    """Each row's time, NaN where it has none."""
    zones: NDArray[np.float64] | None = None
    """How many seconds each row's clock is ahead of UTC, up to a constant."""


def read_times(table: Table, name: str, max_gap: float | str | None) -> Times:
    column = table.column(name)
    if _is_counter(column):
        return Times(_counter(table, name, max_gap))
    times = _from_text(table, name) if column.dtype.kind == "O" else _from_stamps(column)
    _require_duration(name, max_gap)
    return times


def _require_duration(name: str, max_gap: float | str | None) -> None:
    if not isinstance(max_gap, str):
        raise InputError(
            f"{name!r} holds dates or times, so {keyword('max_gap')} must give the longest gap "
            'that a transition may span, as a duration such as "1 day" or "3h".'
        )


def _is_counter(column: pd.Series) -> bool:
    if column.dtype.kind != "O":
        return column.dtype.kind in "biuf"
    top = column.dropna().iloc[:_PROBED_CELLS]
    return any(map(cells.is_number, top)) or all(cells.number(cell) is not None for cell in top)


def _counter(table: Table, name: str, max_gap: float | str | None) -> NDArray[np.float64]:
    advice = (
        f"{keyword('time')} takes a counter or dates, so mend the cell or choose another column."
    )
    times = table.numbers(name, advice=advice).astype(np.float64)
    if np.isinf(times).any():
        raise InputError(f"{table.cell(name, np.isinf(times))}. {advice}")
    if (seconds := _compact_dates(times)) is not None:
        if not isinstance(max_gap, str) and np.nanmax(seconds % DAY) == 0:
            return seconds / DAY  # Whole days are a counter.
        _require_duration(name, max_gap)
        return seconds
    if isinstance(max_gap, str):
        raise InputError(
            f"{name!r} holds numbers, so {keyword('max_gap')} must be a number in their unit."
        )
    if max_gap is None and (fractions := np.floor(times) < times).any():
        raise InputError(
            f"{table.cell(name, fractions)}, so it is not a counter. Give the longest gap that a "
            f"transition may span with {keyword('max_gap')}."
        )
    return times


def _compact_dates(numbers: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """The numbers in seconds, if every one is a date such as 20240131."""
    codes, found = pd.factorize(numbers)
    if not len(found) or (found % 1).any() or not (form := _COMPACT.get(len(f"{found[0]:.0f}"))):
        return None
    stamps = pd.to_datetime([f"{number:.0f}" for number in found], format=form, errors="coerce")
    if not stamps.year.isin(_COMPACT_YEARS).all():
        return None
    return np.append(_seconds(pd.Series(stamps)), np.nan)[codes]


def _seconds(stamps: pd.Series) -> NDArray[np.float64]:
    return (stamps - stamps.min()).dt.total_seconds().to_numpy(np.float64, na_value=np.nan)


def _from_stamps(column: pd.Series) -> Times:
    elapsed = _seconds(column)
    if getattr(column.dtype, "tz", None) is None:
        return Times(elapsed)
    return Times(elapsed, (_seconds(column.dt.tz_localize(None)) - elapsed).round())


def _from_text(table: Table, name: str) -> Times:
    codes, found = cells.labels(table.column(name), from_file=True)
    texts = found.astype(str)
    if texts.str.fullmatch(r"\d{4}-\d\d-\d\d([ T][\d:.]+)?").all():  # The usual form is quick.
        stamps = pd.Series(pd.to_datetime(texts, format="ISO8601", errors="coerce"))
        if not stamps.hasnans:
            return Times(np.append(_seconds(stamps), np.nan)[codes])
    parts = dates.take_apart(texts)
    first, *others = map(_seconds, dates.readings(parts["date"]))
    clocks, zones = parts["clock"].to_numpy(np.float64), parts["zone"].to_numpy(np.float64)

    def refuse(wrong: NDArray[np.bool_], why: str) -> None:
        if wrong.any():
            raise InputError(f"{table.cell(name, codes == wrong.argmax())}, {why}")

    refuse(np.isnan(first), f"which is neither a number nor a date like the others. {_WRITE}")
    for other in others:
        differs = first - first[0] != other - other[0]
        refuse(differs, f"where the day or the month or the year may come first. {_WRITE}")
    refuse(
        np.isnan(zones),
        "whose time zone cannot be set against the others'. Write each as an offset, as in "
        "2024-01-31 14:30+01:00.",
    )
    return Times(np.append(first + clocks - zones, np.nan)[codes], np.append(zones, np.nan)[codes])

"""A diary's time column as numbers: a counter as it is, dates in seconds."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.reading import cells
from symirt.reading.table import Table


def read_times(table: Table, name: str, max_gap: float | str | None) -> NDArray[np.float64]:
    """Each row's time, NaN where it has none."""
    if _is_counter(table.column(name)):
        return _counter(table, name, max_gap)
    times = _seconds(table, name)
    if not isinstance(max_gap, str):
        raise InputError(
            f"{name!r} holds dates or times, so max_gap= must give the longest gap that a "
            'transition may span, as a duration such as "1 day" or "3h".'
        )
    return times


def _is_counter(column: pd.Series) -> bool:
    if column.dtype.kind != "O":
        return column.dtype.kind in "biuf"
    top = column.dropna().iloc[:100]
    return any(map(cells.is_number, top)) or all(cells.number(cell) is not None for cell in top)


def _counter(table: Table, name: str, max_gap: float | str | None) -> NDArray[np.float64]:
    advice = "time= takes a counter or dates, so mend the cell or choose another column."
    times = table.numbers(name, advice=advice).astype(np.float64)
    if np.isinf(times).any():
        raise InputError(f"{table.cell(name, np.isinf(times))}. {advice}")
    if isinstance(max_gap, str):
        raise InputError(f"{name!r} holds numbers, so max_gap= must be a number in their unit.")
    if max_gap is None and (fractions := np.floor(times) < times).any():
        raise InputError(
            f"{table.cell(name, fractions)}, so it is not a counter. "
            "Give the longest gap that a transition may span with max_gap=."
        )
    return times


def _seconds(table: Table, name: str) -> NDArray[np.float64]:
    column = table.column(name)
    if column.dtype.kind not in "mM":
        column = _dates(table, name)
    return (column - column.min()).dt.total_seconds().to_numpy(np.float64, na_value=np.nan)


def _dates(table: Table, name: str) -> pd.Series:
    codes, found = cells.labels(table.column(name), typed=True)
    texts = found.map(str)
    dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
    if dates.hasnans:
        dates, other = sorted(
            _readings(texts), key=lambda reading: np.count_nonzero(reading.isna())
        )
        if dates.hasnans:
            raise InputError(
                f"{table.cell(name, codes == dates.isna().argmax())}, which is neither a number "
                "nor a date like the others. Write dates as 2024-01-31 or 2024-01-31 14:30."
            )
        if not other.hasnans and (dates != other).any():
            raise InputError(
                f"{table.cell(name, codes == (dates != other).argmax())}, where the day or the "
                "month may come first. Write dates as 2024-01-31 or 2024-01-31 14:30."
            )
    return pd.Series(dates).reindex(codes)


def _readings(texts: pd.Index) -> list[pd.DatetimeIndex]:
    """The dates with the day first, and with the month first, where their form allows both."""
    orders = [True, False]
    if texts.str.match(r"\d{4}").all():
        orders = [False, False]
    elif texts.str.match(r"\d\d?\.\d\d?\.").all():
        orders = [True, True]
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return [pd.to_datetime(texts, dayfirst=day, errors="coerce", utc=True) for day in orders]

"""Rows below a table that summarise it, such as Mean and SD, known by their numbers."""

import math
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.reading import cells

_MOST_ROWS = 12
_FEWEST_ROWS_ABOVE = 3
_MOST_COLUMNS = 9
"""A summary shows in this many columns as well as in all, at a fixed cost."""
_SAMPLE_ROWS = 1000
"""Enough to show how many decimals the answers have."""
_FEWEST_CELLS = 8
"""Among fewer numbers, one is too often the sum of the others."""
_CLOSE_SDS, _CLOSE_COLUMNS = 0.05, 3
"""Within so many SDs of a statistic in so many columns is not chance: 1 in 15,000."""

type Numbers = NDArray[np.float64]


class _Moments(NamedTuple):
    """What a row of summaries may show. Each is (n_columns,)."""

    size: Numbers
    total: Numbers
    mean: Numbers
    percent: Numbers
    variance: Numbers
    sd: Numbers
    population_sd: Numbers
    standard_error: Numbers

    @classmethod
    def of(cls, power_sums: Numbers) -> _Moments:
        size, total, squares = power_sums
        mean = total / size
        variance = (squares - total * mean) / (size - 1)
        return cls(
            size=size,
            total=total,
            mean=mean,
            percent=100 * mean,
            variance=variance,
            sd=np.sqrt(variance),
            population_sd=np.sqrt(variance * (size - 1) / size),
            standard_error=np.sqrt(variance / size),
        )


class _Row(NamedTuple):
    numbers: Numbers
    rounding: float

    def matches(self, statistics: Numbers) -> NDArray[np.bool_]:
        """(n_statistics, n_columns): where it shows each; nowhere, unless in most columns."""
        is_equal = np.abs(self.numbers - statistics) <= self.rounding
        filled = np.count_nonzero(~np.isnan(self.numbers))
        return is_equal & (2 * is_equal.sum(axis=1, keepdims=True) > filled)


def count_summaries(body: pd.DataFrame, decimal: str | None) -> int:
    """How many of the last rows hold statistics of the rows above them.

    One of them must be a count, sum, mean, SD or variance that no person could have answered.
    Beside such a row, a minimum, maximum, median or quartile is a summary too.
    """
    most = min(_MOST_ROWS, len(body) - _FEWEST_ROWS_ABOVE)
    tail = body.iloc[-_MOST_ROWS:].to_numpy(object).T
    numeric = [c for c, column in enumerate(tail) if any(map(cells.is_number, column))]
    if most < 1 or not numeric:
        return 0
    spread = numeric[:: math.ceil(len(numeric) / _MOST_COLUMNS)]
    values = np.array([_numbers(body.iloc[:, c], decimal) for c in spread])
    # A column with no numbers has NaN for its statistics, which match nothing.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        found = _shortest_footer(values, most)
    # Empty rows often set the summaries apart.
    while found and body.iloc[-found - 1].isna().all():
        found += 1
    return found


def _shortest_footer(values: Numbers, most: int) -> int:
    """How many rows it has, or 0. `values` is (n_columns, n_rows)."""
    head, tail = values[:, :-most], values[:, -most:]
    # These few columns have the range and the decimals of all the answers.
    ends = np.fmin.reduce(head, axis=1), np.fmax.reduce(head, axis=1)
    sample = np.column_stack([*ends, head[:, :: 1 + head.shape[1] // _SAMPLE_ROWS], tail])
    power_sums, rows = _power_sums(values), []
    for size, numbers in enumerate(tail.T[::-1], 1):
        if np.isnan(numbers).all():
            continue
        rows.append(_Row(numbers, cells.rounding(numbers)))
        power_sums -= _power_sums(numbers[:, None])
        moments = _Moments.of(power_sums)
        if any(_is_no_answer(row, moments, sample[:, :-size]) for row in rows) and all(
            _is_statistic(row, moments, values[:, :-size]) for row in rows
        ):
            return size
    return 0


def _numbers(column: pd.Series, decimal: str | None) -> Numbers:
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64)
    codes, found = cells.distinct(column)
    numbers = [cells.number(cell, decimal) for cell in found.tolist()]
    return np.array([*numbers, None], np.float64)[codes]


def _power_sums(values: Numbers) -> Numbers:
    """(3, n_columns): the count, the sum and the sum of squares."""
    present = ~np.isnan(values)
    filled = np.where(present, values, 0)
    return np.array([present.sum(axis=1), filled.sum(axis=1), np.vecdot(filled, filled)])


def _is_no_answer(row: _Row, moments: _Moments, above: Numbers) -> bool:
    """Whether the row is one of the moments, and could not be so by chance.

    People do give one answer throughout, and it may be a new one. A standard error rounds to 0 and
    an SD to 1, so a low or constant row shows nothing.
    """
    matches = row.matches(np.array(moments))
    for is_equal in matches[matches @ moments.size >= _FEWEST_CELLS]:
        shown, answers = row.numbers[is_equal], above[is_equal]
        lowest, highest = np.nanmin(answers), np.nanmax(answers)
        close = shown[row.rounding < _CLOSE_SDS * np.minimum(moments.sd[is_equal], abs(shown))]
        if (
            shown.max() > highest + max(highest - lowest, 1)
            or (len(close) >= _CLOSE_COLUMNS and np.ptp(close) > 0)
            or cells.rounding(shown) < cells.rounding(answers)
        ):
            return True
    return False


def _is_statistic(row: _Row, moments: _Moments, above: Numbers) -> bool:
    if row.matches(np.array(moments)).any():
        return True
    return bool(row.matches(np.nanquantile(above, [0, 0.25, 0.5, 0.75, 1], axis=1)).any())

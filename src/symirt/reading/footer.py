"""Rows below a table that summarise it, such as Mean and SD, known by their numbers."""

import math
import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.reading import cells

_MOST_ROWS = 12
_MOST_COLUMNS = 9
"""A summary shows in this many columns as well as in all, at a fixed cost."""
_FEWEST_CELLS = 8
"""Among fewer numbers, one is too often the sum of the others."""
_FINE = 0.05
"""Within this many SDs of a statistic in each of three columns is not chance: 1 in 15,000."""

Numbers = NDArray[np.float64]


def count_summaries(body: pd.DataFrame, decimal: str | None) -> int:
    """How many of the last rows hold statistics of the rows above them.

    One of them must be a count, sum, mean, SD or variance that no person could have answered.
    Beside such a row, a minimum, maximum, median or quartile is a summary too.
    """
    tail = body.iloc[-_MOST_ROWS:]
    numeric = [c for c, (_, column) in enumerate(tail.items()) if _has_number(column)]
    if not numeric:
        return 0
    spread = numeric[:: math.ceil(len(numeric) / _MOST_COLUMNS)]
    values = np.array([_numbers(body.iloc[:, c], decimal) for c in spread])  # (columns, rows)
    found = 0
    # A column with no numbers has NaN for its statistics, which match nothing.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        sums = _power_sums(values)
        for size in range(1, min(_MOST_ROWS, len(body) - 3) + 1):
            above, footer = values[:, :-size], values[:, -size:]
            moments = _moments(sums - _power_sums(footer))
            rows = [row for row in footer.T if not np.isnan(row).all()]
            if (
                not np.isnan(footer[:, 0]).all()
                and any(_is_no_answer(row, moments, above) for row in rows)
                and all(_is_statistic(row, moments, above) for row in rows)
            ):
                found = size
                break
    # Empty rows often set the summaries apart.
    while found and body.iloc[-found - 1].isna().all():
        found += 1
    return found


def _has_number(column: pd.Series) -> bool:
    return any(map(cells.is_number, column.dropna()))


def _numbers(column: pd.Series, decimal: str | None) -> Numbers:
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64)
    codes, found = cells.distinct(column)
    return np.array([*(cells.number(cell, decimal) for cell in found), None], np.float64)[codes]


def _power_sums(values: Numbers) -> Numbers:
    present = ~np.isnan(values)
    filled = np.where(present, values, 0)
    return np.array([present.sum(axis=1), filled.sum(axis=1), np.square(filled).sum(axis=1)])


def _moments(power_sums: Numbers) -> dict[str, Numbers]:
    count, total, squares = power_sums
    mean = total / count
    scatter = squares - total * mean
    return {
        "count": count,
        "sum": total,
        "mean": mean,
        "percent": 100 * mean,
        "variance": scatter / (count - 1),
        "sd": np.sqrt(scatter / (count - 1)),
        "population sd": np.sqrt(scatter / count),
        "standard error": np.sqrt(scatter / (count - 1) / count),
    }


def _matches(row: Numbers, statistic: Numbers) -> NDArray[np.bool_]:
    """The columns in which the row shows the statistic; none, unless most of them do."""
    equal = np.abs(row - statistic) <= cells.rounding(row)
    return equal & (2 * equal.sum() > np.count_nonzero(~np.isnan(row)))


def _is_no_answer(row: Numbers, moments: dict[str, Numbers], above: Numbers) -> bool:
    """Whether the row is one of the moments, and could not be so by chance."""
    for statistic in moments.values():
        equal = _matches(row, statistic)
        if moments["count"][equal].sum() < _FEWEST_CELLS:
            continue
        shown, answers = row[equal], above[equal]
        outside = (shown < np.nanmin(answers, axis=1)) | (shown > np.nanmax(answers, axis=1))
        fine = cells.rounding(row) < _FINE * moments["sd"][equal]
        if outside.any() or fine.sum() >= 3 or cells.rounding(shown) < cells.rounding(answers):
            return True
    return False


def _is_statistic(row: Numbers, moments: dict[str, Numbers], above: Numbers) -> bool:
    if any(_matches(row, statistic).any() for statistic in moments.values()):
        return True
    quartiles = np.nanquantile(above, [0, 0.25, 0.5, 0.75, 1], axis=1)
    return any(_matches(row, statistic).any() for statistic in quartiles)

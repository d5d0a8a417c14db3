"""Finding the table in a sheet, among titles, label rows and totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from symirt.reading.cells import is_number, number
from symirt.reading.names import fold, tidy
from symirt.reading.table import default_names
from symirt.reading.words import counted

HEAD = 60
"""How many rows are searched for the header."""

_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}

Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    start: int
    """The position of the first row of data."""
    notes: list[str]


def find_header(rows: Sequence[Row]) -> Header:
    """The column names among the first rows of a sheet, one of which must hold something."""
    width = max(map(_filled, rows))
    numeric = (i for i, row in enumerate(rows) if _is_data(row, width))
    first = next(numeric, len(rows))
    # The corner above a column of row names is empty.
    sizes = [_filled(row) + (_filled(row) > 0 and not row[0].strip()) for row in rows[:first]]
    top = sizes.index(max(sizes)) if 2 * max(sizes, default=0) > width else first
    notes = ["The text above the table was skipped."] if any(map(_filled, rows[:top])) else []
    if top == first and not _are_names(rows[top]):
        notes.append("The file has no header, so its columns are named item1, item2 and so on.")
        return Header(default_names(max(map(len, rows[top:]))), top, notes)
    if top == first:
        notes.append("The first row was taken as the column names, though it holds numbers.")
    skipped = _label_rows(rows[top + 1 :], first - top - 1)
    if skipped:
        notes.append(f"Skipped {counted(skipped, 'row')} of labels below the header.")
    return Header([tidy(cell) for cell in rows[top]], top + 1 + skipped, notes)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_data(row: Row, width: int) -> bool:
    numbers = sum(map(is_number, row))
    return numbers > 0 and (2 * _filled(row) > width or numbers == _filled(row))


def _are_names(row: Row) -> bool:
    """Whether a top row with numbers in it names columns, as item numbers do, by rising."""
    values = [number(cell) for cell in row if cell.strip()]
    numbers = [value for value in values if value is not None]
    rising = all(a % 1 == 0 and b >= a + 1 for a, b in pairwise(numbers))
    return rising or 2 * len(numbers) < len(values)


def _label_rows(below: Sequence[Row], first: int) -> int:
    """How many rows below the header hold question texts or units. `first` has numbers."""
    for position, row in enumerate(below[:2]):
        if any(cell.startswith('{"ImportId"') for cell in row):  # Qualtrics' last header row
            return position + 1
    if not 0 < first < len(below) or any(map(is_number, below[0])):
        return 0
    above = [top for top, cell in zip(below[0], below[first], strict=False) if is_number(cell)]
    return int(2 * sum(number(cell) is None for cell in above) > len(above))


def trim(body: pd.DataFrame, header: Header) -> tuple[pd.DataFrame, list[str]]:
    """The rows below a header as a named table, without what surrounds it, and notes on that."""
    notes = list(header.notes)
    end = len(body)
    if end and any(fold(cell).rstrip(":") in _TOTALS for cell in body.iloc[-1].dropna().iloc[:1]):
        notes.append("The row of totals below the table was skipped.")
        end = _end(body, end - 1)
    names = dict(enumerate(header.names))
    kept = [c for c in range(body.shape[1]) if names.get(c) or _end(body.iloc[:end, [c]], end)]
    frame = body.iloc[:end, kept].set_axis([names.get(c) or f"Unnamed: {c}" for c in kept], axis=1)
    if len(kept) > 1 and not names.get(kept[0]) and frame.iloc[:, 0].is_unique:
        # pandas and R write row names under an empty corner.
        frame = frame.iloc[:, 1:].set_axis(pd.Index(frame.iloc[:, 0]).rename(None))
    return frame, notes


def _end(body: pd.DataFrame, end: int) -> int:
    """The position after the last row before `end` that holds something."""
    filled = np.flatnonzero(body.iloc[:end].notna().to_numpy().any(axis=1))
    return int(filled[-1]) + 1 if len(filled) else 0

"""Finding the table in a sheet, among titles, label rows and summaries."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

import pandas as pd

from symirt.reading.cells import is_number, number
from symirt.reading.footer import count_summaries
from symirt.reading.names import tidy
from symirt.reading.table import default_names
from symirt.reading.words import counted

HEAD = 60
"""How many rows are searched for the header."""

type Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    top: int
    """The position of the table's first row."""
    start: int
    """The position of the first row of data."""
    notes: list[str]
    has_corner: bool
    """Whether the first column has no name on the level of the others'."""


def find_header(rows: Sequence[Row]) -> Header:
    """The column names among the first rows of a sheet, one of which must hold something."""
    width = max(map(_filled, rows))
    numeric = (i for i, row in enumerate(rows) if _is_data(row, width))
    first = next(numeric, len(rows))
    # The corner above a column of row names is empty.
    sizes = [_filled(row) + (_filled(row) > 0 and not row[0].strip()) for row in rows[:first]]
    top = sizes.index(max(sizes)) if 2 * max(sizes, default=0) > width else first
    top = min(top, len(rows) - 1)
    # Where a header takes two rows, either of them, or a row of answers in words, is the fullest.
    uppers = range(max(top - 2, 0), min(top + 1, first - 1))
    upper = next((i for i in uppers if _are_two_levels(rows[i], rows[i + 1], rows[i + 2 :])), None)
    if upper is not None:
        top, start, names = upper, upper + 2, _joined(rows[upper], rows[upper + 1])
        notes = ["The column names were taken from two rows."]
    elif top == first and not _are_names(rows[top]):
        start, names = top, default_names(max(map(len, rows[top:])))
        notes = ["The file has no header, so its columns are named item1, item2 and so on."]
    else:
        skipped = _label_rows(rows[top + 1 :])
        start, names, notes = top + 1 + skipped, [tidy(cell) for cell in rows[top]], []
        if top == first:
            notes.append("The first row was taken as the column names, though it holds numbers.")
        if skipped:
            notes.append(f"Skipped {counted(skipped, 'row')} of labels below the header.")
    if titles := sum(_filled(row) > 0 for row in rows[:top]):
        notes.insert(0, f"Skipped {counted(titles, 'row')} of text above the table.")
    corner = names[0] if upper is None else rows[upper + 1][0]
    return Header(names, top, start, notes, not corner.strip())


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


def _are_two_levels(upper: Row, lower: Row, below: Sequence[Row]) -> bool:
    """Whether `upper` has headings that span columns, and `lower` does not name all by itself."""
    pairs = [(tidy(a), tidy(b)) for a, b in zip_longest(upper, lower, fillvalue="")]
    spans = any(a and b and not after and beside for (a, b), (after, beside) in pairwise(pairs))
    names = [b for a, b in pairs if a or b]
    lacking = "" in names or len(set(names)) < len(names)
    answers = {tidy(cell) for row in below for cell in row} - {""}
    return spans and lacking and _filled(upper) > 1 and answers.isdisjoint(names)


def _joined(upper: Row, lower: Row) -> list[str]:
    """Each column's own name, with its heading where that is needed to tell it from another."""
    pairs = [(tidy(a), tidy(b)) for a, b in zip_longest(upper, lower, fillvalue="")]
    headings = pd.Series([a or None for a, _ in pairs], dtype="string").ffill().fillna("")
    uses = Counter(b for _, b in pairs)
    return [
        tidy(f"{heading} {b}") if b and uses[b] > 1 else b or a
        for heading, (a, b) in zip(headings, pairs, strict=True)
    ]


def _label_rows(below: Sequence[Row]) -> int:
    """How many rows below the header hold question texts or units."""
    for position, row in enumerate(below[:2]):
        if any(cell.startswith('{"ImportId"') for cell in row):  # Qualtrics' last header row
            return position + 1
    if len(below) < 2 or any(map(is_number, below[0])):
        return 0
    # A label stands above numbers, or above words that recur, and is not itself an answer.
    uses = Counter(cell.strip() for row in below[1:] for cell in row)
    own = Counter(cell.strip() for cell in below[0])
    verdicts, has_numbers = [], False
    for label, *column in zip_longest(*below, fillvalue=""):
        answers = [cell.strip() for cell in column if cell.strip()]
        is_new = number(label) is None and not uses[label.strip()]
        if any(map(is_number, answers)):
            verdicts.append(is_new)
            has_numbers = True
        elif 2 * len(set(answers)) < len(answers):
            verdicts.append(is_new and own[label.strip()] == 1)
    # In one column of words, such as a key, the first may well be the only one of its kind.
    return int(2 * sum(verdicts) > len(verdicts) and (has_numbers or len(verdicts) > 1))


def trim(body: pd.DataFrame, header: Header, decimal: str | None) -> tuple[pd.DataFrame, list[str]]:
    """The rows below a header as a named table, without what surrounds it, and notes on that."""
    notes = list(header.notes)
    length = len(body)
    # In a long table, a row of SDs is right with or without the row of means above it.
    while summaries := count_summaries(body, decimal):
        body = body.iloc[:-summaries]
    if len(body) < length:
        notes.append(f"Skipped {counted(length - len(body), 'row')} of summaries below the table.")
    names = dict(enumerate(header.names))
    kept = [c for c in range(body.shape[1]) if names.get(c) or body.iloc[:, c].notna().any()]
    frame = body if len(kept) == body.shape[1] else body.iloc[:, kept]
    frame = frame.set_axis([names.get(c) or f"Unnamed: {c}" for c in kept], axis=1)
    unnamed = len(kept) > 1 and not names.get(kept[0])
    if (unnamed or (header.has_corner and kept[:2] == [0, 1])) and frame.iloc[:, 0].is_unique:
        # pandas, R and survey tools write the rows' names under an empty corner.
        frame = frame.set_axis(pd.Index(frame.iloc[:, 0]).rename(names.get(kept[0]) or None))
        frame = frame.iloc[:, 1:] if unnamed else frame
        notes.append("The first column was taken as the names of the rows.")
    return frame, notes

"""CSV and TSV files, and columns separated by spaces."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

import pandas as pd

from symirt.errors import InputError
from symirt.reading.cells import NO_LABEL
from symirt.reading.header import HEAD, find_header, trim
from symirt.reading.lines import join_quoted, place_blanks, split
from symirt.reading.names import fold
from symirt.reading.options import FileOptions
from symirt.reading.table import Table, check_columns
from symirt.reading.text import read_text
from symirt.reading.words import counted

_TOP = 2**20
"""How many characters are searched for the separator."""
_TOP_LINES = 300
"""And how many lines: more than `HEAD`, since a question's text may take several."""
# On a tie the earlier wins: a file with semicolons may have as many decimal commas.
_SEPARATORS = "\t;,| "
_FENCE = "```"
"""It closes a table that was copied from Markdown."""


def read_delimited(path: Path, options: FileOptions) -> Table:
    text, notes = read_text(path, options.encoding)
    top = text[:_TOP].split("\n")[:_TOP_LINES]
    separator = max(_SEPARATORS, key=lambda separator: _regularity(top, separator))
    lines = _without_empty_end(text, separator, notes)
    if not any(line.strip(separator + ' "') for line in lines[:HEAD]):
        raise InputError(f"{path.name} holds no table.")
    lines, strays = join_quoted(lines, separator)
    if strays:
        notes.append(f"Took {counted(strays, 'unclosed quote')} as text.")
    if separator == " " and (placed := place_blanks(lines)):
        lines, separator = placed, "\t"

    rows = [split(line, separator) for line in lines[:HEAD]]
    check_columns(max(map(len, rows)))
    if _lacks_corner(rows):
        rows[0].insert(0, "")
    header = find_header(rows)
    decimal = options.decimal or _decimal(rows[header.start :], separator)
    ids = {fold(name) for name in options.ids}
    below = lines[header.start :]
    body = pd.read_csv(
        io.BytesIO("\n".join(below).encode()),
        sep=separator,
        names=range(max(map(len, [header.names, *rows[header.start :]]))),
        dtype={c: object for c, name in enumerate(header.names) if fold(name) in ids},
        decimal=decimal or ".",
        na_values=list(NO_LABEL),
        keep_default_na=False,
        skipinitialspace=True,
        low_memory=False,
    )
    _refuse_long_rows(body, len(header.names))
    if blank := len(below) - len(body):
        notes.append(f"Skipped {counted(blank, 'blank line')}.")
    frame, trimmed = trim(body, header, decimal)
    return Table.of(frame, from_file=True, decimal=decimal, notes=notes + trimmed)


def _regularity(lines: list[str], separator: str) -> float:
    """How many lines a separator splits into the same number of cells."""
    try:
        widths = Counter(len(split(line, separator)) for line in lines if separator in line)
    except csv.Error:  # Under the wrong separator, a cell may outgrow csv.field_size_limit().
        return 0
    del widths[1]
    # Spaces are common inside cells too.
    return max(widths.values(), default=0) / (2 if separator == " " else 1)


def _without_empty_end(text: str, separator: str, notes: list[str]) -> list[str]:
    """Spreadsheets leave rows of bare separators at the end. Higher up, such a row is a person."""
    lines, empty = text.split("\n"), 0
    while lines and (not lines[-1].strip(separator + " ") or lines[-1] == _FENCE):
        empty += bool(lines.pop().strip(" "))
    if empty:
        notes.append(f"Skipped {counted(empty, 'empty row')} below the table.")
    return lines


def _lacks_corner(rows: list[list[str]]) -> bool:
    """R's write.table gives its column of row names no place in the header."""
    header, *below = rows
    below = [row for row in below if row]
    return (
        all(len(row) == len(header) + 1 for row in below)
        and any(row[-1].strip() for row in below)
        and len({row[0] for row in below}) == len(below)
        and len(header) > 1
    )


def _decimal(rows: list[list[str]], separator: str) -> str | None:
    """Spreadsheets separate by semicolons where the comma is the decimal mark."""
    commas = (re.fullmatch(r"-?[\d.]+,\d+\W*", cell) for row in rows for cell in row)
    return "," if separator == ";" and any(commas) else None


def _refuse_long_rows(body: pd.DataFrame, width: int) -> None:
    extra = body.iloc[:, width:].notna().to_numpy().any(axis=1)
    if extra.any():
        raise InputError(
            f"Data row {extra.argmax() + 1} has more cells than the header's {width}. Name every "
            "column, and put quotes around any cell that holds the separator."
        )

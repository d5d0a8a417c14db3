"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import pandas as pd

from symirt.errors import InputError
from symirt.reading.cells import NO_LABEL
from symirt.reading.header import HEAD, find_header, trim
from symirt.reading.names import fold
from symirt.reading.options import FileOptions
from symirt.reading.table import Table, check_columns

_TOP = 2**21
"""How many characters are searched for the separator."""
# On a tie the earlier wins: a file with semicolons may have as many decimal commas.
_SEPARATORS = "\t;,| "
# A table of numbers has few letters to judge by, so only what spreadsheets save is considered.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp932", "cp949", "gb18030"),
)


def read_delimited(path: Path, options: FileOptions) -> Table:
    text, notes = _text(path, options.encoding)
    top = io.StringIO(text[:_TOP], newline=None)
    separator = max(_SEPARATORS, key=lambda separator: _regularity(top, separator))
    # Spreadsheets leave rows of bare separators below a table. Higher up, such a row is a person.
    table = text.rstrip(separator + " \r\n")
    if separator in text[len(table) :].lstrip(separator + " "):
        notes.append("The empty rows below the table were skipped.")
    lines = io.StringIO(table, newline=None)
    rows = _head(lines, separator)
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(f"{path.name} holds no table.")
    check_columns(max(map(len, rows)))
    header = find_header(rows)
    decimal = options.decimal or _decimal(rows[header.start :], separator)
    width = max(map(len, [header.names, *rows[header.start :]]))
    ids = {fold(name) for name in options.ids}
    _head(lines, separator, header.start)  # Leaves `lines` at the first row of data.
    body = pd.read_csv(
        lines,
        sep=separator,
        names=range(width),
        dtype={c: object for c, name in enumerate(header.names) if fold(name) in ids},
        decimal=decimal or ".",
        na_values=list(NO_LABEL),
        keep_default_na=False,
        skipinitialspace=True,
        low_memory=False,
    )
    _refuse_long_rows(body, len(header.names))
    frame, trimmed = trim(body, header)
    return Table.of(frame, from_file=True, decimal=decimal, notes=notes + trimmed)


def _text(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    import chardet

    raw = path.read_bytes()
    name = (
        encoding
        or chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)["encoding"]
    )
    if name is None:
        raise InputError(
            f"{path.name} is not plain text. Save it as CSV, or name its encoding with encoding=."
        )
    note = f"The file was read as {name}; if names look wrong, set encoding=."
    sure = encoding or name.lower().startswith(("utf", "ascii"))
    return raw.decode(name).removeprefix("\ufeff"), [] if sure else [note]


def _head(lines: io.StringIO, separator: str, count: int = HEAD) -> list[list[str]]:
    lines.seek(0)
    return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), count))


def _regularity(lines: io.StringIO, separator: str) -> float:
    """How many rows a separator splits into the same number of cells."""
    try:
        widths = Counter(len(row) for row in _head(lines, separator) if len(row) > 1)
    except csv.Error:  # Under the wrong separator, a quote may never close.
        return 0
    # Spaces are common inside cells too.
    return max(widths.values(), default=0) / (2 if separator == " " else 1)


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

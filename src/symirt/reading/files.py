"""Opening a file by its kind. Each format's library is imported only when it is needed."""

import warnings
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from symirt.errors import InputError
from symirt.reading.cells import is_number
from symirt.reading.delimited import read_delimited
from symirt.reading.header import HEAD, find_header, trim
from symirt.reading.names import find, lookup
from symirt.reading.options import FileOptions
from symirt.reading.table import Table

_UNSUPPORTED = {".xls", ".ods", ".numbers", ".dta", ".rds", ".rdata", ".json", ".zip", ".gz"}


def read_file(path: Path, options: FileOptions) -> Table:
    suffix = path.suffix.lower()
    if suffix in _UNSUPPORTED:
        raise InputError(f"{suffix} files are not read. Save it as CSV, xlsx, sav or Parquet.")
    try:
        if not path.is_file():
            raise InputError(f"There is no file {str(path)!r}.")
        return _READERS.get(suffix, read_delimited)(path, options)
    except (InputError, ImportError, MemoryError):
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise InputError(
            f"{path.name} cannot be read: {str(error).strip().rstrip('.')}. "
            "Check that it is whole, and of the kind that its name says."
        ) from error


def _read_workbook(path: Path, options: FileOptions) -> Table:
    import openpyxl

    # openpyxl warns of styles and extensions that it skips, which hold no data.
    with (
        warnings.catch_warnings(action="ignore", category=UserWarning),
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        title = _choose_sheet(sheets, options.sheet)
        rows = _rows(sheets[title])
    while rows and all(cell is None for cell in rows[-1]):
        rows.pop()
    head = [["" if cell is None else str(cell) for cell in row] for row in rows[:HEAD]]
    if not any(cell.strip() for row in head for cell in row):
        raise InputError(f"Sheet {title!r} of {path.name} holds no table. Choose one with sheet=.")
    header = find_header(head)
    body = pd.DataFrame(rows[header.start :]).reindex(columns=range(max(map(len, rows))))
    frame, notes = trim(body, header)
    if len(sheets) > 1:
        notes.append(f"Sheet {title!r} was read, of {len(sheets)}; sheet= chooses another.")
    return Table.of(frame, from_file=True, decimal=options.decimal, notes=notes)


def _choose_sheet(sheets: dict[str, Any], choice: str | int | None) -> str:
    """The sheet named, or numbered from 1, or else the first that has rows of numbers."""
    titles = list(sheets)
    if choice is None or len(titles) == 1:
        return next((title for title in titles if _has_data(sheets[title])), titles[0])
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    title = lookup(choice, titles) or numbered.get(str(choice))
    return title or find(choice, titles, "sheet", "sheet")


def _has_data(sheet: Any) -> bool:
    return sum(any(map(is_number, row)) for row in _rows(sheet, HEAD)) > 2


def _rows(sheet: Any, count: int | None = None) -> list[list[Any]]:
    sheet.reset_dimensions()  # Some programs record a sheet's size wrongly.
    return [[_value(cell) for cell in row] for row in islice(sheet.iter_rows(), count)]


def _value(cell: Any) -> Any:
    """A cell shown as 45% holds 0.45. It is read as 45, as it is from a CSV file."""
    if cell.data_type == "n" and cell.value is not None and cell.number_format.endswith("0%"):
        return round(cell.value * 100, 10)
    return None if cell.value == "" else cell.value


def _read_spss(path: Path, options: FileOptions) -> Table:
    import pyreadstat

    # By default, the values that the file declares missing come back as NaN.
    frame, details = pyreadstat.read_sav(str(path), encoding=options.encoding)
    for role in options.labelled:
        if (name := lookup(role, list(frame))) is not None:
            labels = details.variable_value_labels.get(name, {})
            frame[name] = [labels.get(code, code) for code in frame[name]]
    return Table.of(frame, from_file=True, decimal=options.decimal)


def _read_parquet(path: Path, options: FileOptions) -> Table:
    return Table.of(pd.read_parquet(path), decimal=options.decimal)


_READERS: dict[str, Callable[[Path, FileOptions], Table]] = {
    ".xlsx": _read_workbook,
    ".xlsm": _read_workbook,
    ".sav": _read_spss,
    ".zsav": _read_spss,
    ".parquet": _read_parquet,
    ".pq": _read_parquet,
}

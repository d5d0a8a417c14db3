"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.cells import is_number
from symirt.reading.header import HEAD, find_header, trim
from symirt.reading.names import find, lookup
from symirt.reading.options import FileOptions
from symirt.reading.table import Table
from symirt.reading.words import CHOOSE, counted

type Rows = list[list[object]]


@dataclass(frozen=True)
class Formula:
    """A cell whose result is not known."""

    column: str
    row: int
    text: str

    def __str__(self) -> str:
        return self.text

    @property
    def summarises_column(self) -> bool:
        return bool(re.search(rf"[(,]\$?{self.column}\$?\d+:\$?{self.column}\$?\d", self.text))


def read_workbook(path: Path, options: FileOptions) -> Table:
    with _opened(path, results=False) as book:
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        title = _choose_sheet(sheets, options.sheet)
        rows = [[_value(cell) for cell in row] for row in _cells(sheets[title])]
    _fill_in_results(rows, path, title)
    notes = []
    if len(sheets) > 1:
        notes.append(
            f"Sheet {title!r} was read, of {len(sheets)}; {keyword('sheet')} chooses another."
        )
    summaries = 0
    while rows and (_is_summary(rows[-1]) or all(cell is None for cell in rows[-1])):
        summaries += _is_summary(rows.pop())
    if summaries:
        notes.append(f"Skipped {counted(summaries, 'row')} of summaries below the table.")
    head = [[_text(cell) for cell in row] for row in rows[:HEAD]]
    if not any(cell.strip() for row in head for cell in row):
        raise InputError(
            f"Sheet {title!r} of {path.name} holds no table. Choose one with {keyword('sheet')}."
        )
    header = find_header(head)
    # Without their dimensions, openpyxl ends each row at its last cell.
    width = max(map(len, rows))
    padded = [row + [None] * (width - len(row)) for row in rows[header.start :]]
    frame, trimmed = trim(pd.DataFrame(padded, columns=range(width)), header, options.decimal)
    table = Table.of(frame, from_file=True, decimal=options.decimal, notes=notes + trimmed)
    for name, column in table.columns.items():
        for cell in islice(_formulas(column if column.dtype == object else ()), 1):
            table.faults[name] = (
                f"Cell {cell.column}{cell.row} of {name!r} holds the formula {cell}, which was "
                "never calculated. Open the workbook in a spreadsheet, recalculate and save it; "
                f"if the column is not an item, {CHOOSE}."
            )
    return table


@contextmanager
def _opened(path: Path, results: bool) -> Iterator[Any]:
    import openpyxl

    # openpyxl warns of styles and extensions that it skips, which hold no data.
    with (
        warnings.catch_warnings(action="ignore", category=UserWarning),
        closing(openpyxl.load_workbook(path, read_only=True, data_only=results)) as book,
    ):
        yield book


def _choose_sheet(sheets: dict[str, Any], choice: str | int | None) -> str:
    """The sheet named, or numbered from 1, or else the first visible one with rows of answers."""
    titles = list(sheets)
    visible = [title for title in titles if sheets[title].sheet_state == "visible"] or titles
    if choice is None or len(titles) == 1:
        return next((title for title in visible if _has_answers(sheets[title])), visible[0])
    numbered = {str(number): title for number, title in enumerate(visible, 1)}
    title = lookup(choice, titles) or numbered.get(str(choice))
    return title or find(choice, titles, "sheet", "sheet")


def _has_answers(sheet: Any) -> bool:
    """Whether several rows hold a number, or one word twice."""
    rows = ([_text(_value(cell)) for cell in row] for row in islice(_cells(sheet), HEAD))
    filled = ([cell for cell in row if cell] for row in rows)
    return sum(any(map(is_number, row)) or len(set(row)) < len(row) for row in filled) > 2


def _cells(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Some programs record a sheet's size wrongly.
    return sheet.iter_rows()


def _value(cell: Any) -> object:
    """A cell shown as 45% holds 0.45. It is read as 45, as it is from a CSV file."""
    if cell.data_type == "f":
        return Formula(cell.column_letter, cell.row, str(getattr(cell.value, "text", cell.value)))
    if cell.data_type == "n" and cell.value is not None and _is_percent(cell.number_format):
        return round(cell.value * 100, 10)
    return None if cell.value == "" else cell.value


def _text(value: object) -> str:
    """For finding the header, a formula counts as the number that it probably gives."""
    return "" if value is None else "0" if isinstance(value, Formula) else str(value)


@cache
def _is_percent(number_format: str) -> bool:
    """A sign that is quoted, escaped, bracketed or used as padding does not scale the number."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*\]', "", number_format)


def _formulas(cells: Iterable[object]) -> Iterator[Formula]:
    return (cell for cell in cells if isinstance(cell, Formula))


def _is_summary(row: list[object]) -> bool:
    """Whether a row has only labels, and uncalculated formulas over the cells above them."""
    formulas = [formula.summarises_column for formula in _formulas(row)]
    return bool(formulas) and all(formulas) and not any(map(is_number, row))


def _fill_in_results(rows: Rows, path: Path, title: str) -> None:
    """Put the saved result in place of each formula that has one.

    Libraries that write workbooks do not calculate. openpyxl saves no result; XlsxWriter saves 0
    for all, and asks the spreadsheet to calculate when it opens the file.
    """
    if not any(any(_formulas(row)) for row in rows):
        return
    with _opened(path, results=True) as book:
        results = {
            (r, c): _value(cell)
            for r, cells in enumerate(_cells(book[title]))
            for c, cell in enumerate(cells)
            # A result of "" has no value either, but it has the type of text.
            if isinstance(rows[r][c], Formula) and (cell.value is not None or cell.data_type != "n")
        }
    if any(result != 0 for result in results.values()) or not _asks_to_be_calculated(path):
        for (r, c), result in results.items():
            rows[r][c] = result


def _asks_to_be_calculated(path: Path) -> bool:
    # openpyxl reports this setting as true where the file does not have it.
    with zipfile.ZipFile(path) as archive:
        parts = (name for name in archive.namelist() if name.endswith("workbook.xml"))
        return any(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(name)) for name in parts)

"""A table's items as columns of distinct cells, and the table again with their codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading import cells
from symirt.reading.table import Code, Table, cells_of
from symirt.reading.words import CHOOSE, listed, shown
from symirt.responses.options import Options
from symirt.responses.wording.labels import Cell, Labels, spelling


@dataclass(frozen=True)
class Answers:
    """One item's cells, in a wide table or a long one."""

    table: Table
    name: str
    column: str
    missing: Sequence[Code]
    rows: NDArray[np.intp] | None = None
    """Its rows of a long table."""

    @cached_property
    def series(self) -> pd.Series:
        whole = self.table.column(self.column)
        return whole if self.rows is None else whole.iloc[self.rows]

    @cached_property
    def _distinct(self) -> tuple[NDArray[np.intp], list[Cell]]:
        positions, values = cells.distinct(self.series)
        return positions, [self.cell(value) for value in values.tolist()]

    def cell(self, value: object) -> Cell:
        return Cell.of(value, self.table.value_labels.get(self.column, {}), self.table.decimal)

    def is_missing(self, cell: Cell) -> bool:
        return bool(self.missing) and not self._missing.isdisjoint(cell.spellings)

    @cached_property
    def _missing(self) -> set[str]:
        return set(map(spelling, self.missing))

    @cached_property
    def given(self) -> list[Cell]:
        """The distinct cells that are answers."""
        return [cell for cell in self._distinct[1] if not (cell.is_blank or self.is_missing(cell))]

    @cached_property
    def has_words(self) -> bool:
        """Whether any cell, answer or not, is a word or has one."""
        if self.column in self.table.value_labels:
            return True
        is_numeric = self.series.dtype.kind in "biuf"
        return not is_numeric and any(cell.word for cell in self._distinct[1])

    def place(self, cell: Cell) -> str:
        """The start of a refusal."""
        positions, found = self._distinct
        first = int((positions == found.index(cell)).argmax())
        row = first if self.rows is None else int(self.rows[first])
        value = shown(self.series.iloc[first])
        return f"{self.name!r} has {value} in {self.table.row(row)}"

    def coded(self, labels: Labels) -> NDArray[np.float64]:
        positions, found = self._distinct
        codes = [np.nan if self.is_missing(cell) else labels.code(cell) for cell in found]
        if None in codes:
            raise InputError(
                f"{self.place(found[codes.index(None)])}, which is not among its labels: "
                f"{listed(map(repr, labels.codes))}. Mend the cell or add it to "
                f"{keyword('labels')}; if it means no answer, declare it with "
                f"{keyword('missing')}; if the column is not an item, {CHOOSE}."
            )
        return np.array([*codes, np.nan], np.float64)[positions]


def answers_by_item(table: Table, names: Sequence[str], options: Options) -> dict[str, Answers]:
    if options.item is None or options.response is None:
        return {name: Answers(table, name, name, options.missing.get(name, ())) for name in names}
    positions, found = table.labels(options.item)
    item = np.append(pd.Index(names).get_indexer(found.map(str)), -1)[positions]
    rows: dict[Any, Any] = pd.Series(item).groupby(item).indices
    return {
        name: Answers(table, name, options.response, options.missing.get(name, ()), rows[at])
        for at, name in enumerate(names)
    }


def may_have_words(table: Table, names: Sequence[str], options: Options) -> bool:
    """A quick look, which spares a table of numbers any further work."""
    columns = names if options.response is None else [options.response]
    return any(name in table.value_labels or not table.is_numeric(name) for name in columns)


def translated(
    table: Table, answers: Mapping[str, Answers], labels: Mapping[str, Labels], options: Options
) -> tuple[Table, Options]:
    """The table with codes in place of these items' cells, and the options to read it with.

    Their missing values are spent: `missing=0` must not go on to erase the answers now coded 0.
    """
    if not labels:
        return table, options
    _refuse_unlike_key(answers, labels)
    coded = {name: answers[name].coded(own) for name, own in labels.items()}
    if options.item is None or options.response is None:
        columns = coded
    else:
        # An answer to no item stays an answer, so that it is refused as such.
        is_stray = table.column(options.item).isna() & table.column(options.response).notna()
        response = np.where(is_stray, 0.0, np.nan)
        for name, own in answers.items():
            response[own.rows] = coded[name] if name in coded else _numbers(own)
        columns = {options.response: response}
    missing = {name: codes for name, codes in options.missing.items() if name not in labels}
    return replace(table, columns=table.columns | columns), replace(options, missing=missing)


def _numbers(answers: Answers) -> NDArray[np.float64]:
    """Those of an item in a long table that has no labels."""
    table, rows = answers.table, answers.rows
    assert rows is not None
    own = replace(
        table,
        columns={answers.name: cells_of(answers.series)},
        origin=lambda _, position: table.row(int(rows[position])),
    )
    return own.numbers(answers.name, answers.missing)


def _refuse_unlike_key(answers: Mapping[str, Answers], labels: Mapping[str, Labels]) -> None:
    """A key would mark every answer wrong in data that is marked already, or coded otherwise."""
    keys = {name: own for name, own in labels.items() if own.kind == "key"}
    given = {cell.number for name in keys for cell in answers[name].given}
    right = {cells.number(word) for key in keys.values() for word in key.codes}
    is_marked = 0 in given and given <= {0, 1} and not right <= {0, 1}
    for name, key in keys.items():
        found = answers[name].given
        is_of_words = not any(map(cells.is_number, key.codes))
        if found and (is_marked or (is_of_words and not any(cell.word for cell in found))):
            raise InputError(
                f"{answers[name].place(found[0])}, but its key is {listed(map(repr, key.codes))}. "
                f"With {keyword('key')}, the data holds the choices themselves, as the key spells "
                "them, and not marks."
            )

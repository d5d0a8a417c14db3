"""Long tables, with a row per answer, made wide."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csc_array

from symirt.errors import InputError
from symirt.reading.table import Cells, Table, cells_of
from symirt.responses import limits
from symirt.responses.arranging.diary import warn_of_untimed
from symirt.responses.arranging.persons import (
    drop_repeats,
    identify,
    require,
    same_as_previous,
    source_rows,
)
from symirt.responses.options import Options
from symirt.responses.remarks import Remarks
from symirt.responses.sparse import SPARSE_SHARE


def item_names(table: Table, item: str) -> list[str]:
    return list(dict.fromkeys(str(label) for label in table.labels(item)[1]))


def widen(table: Table, names: list[str], options: Options, remarks: Remarks) -> Table:
    """A table with a column for each of `names`, and a row per person, or per occasion."""
    assert options.person and options.item and options.response
    limits.check_size(len(names), 0)
    codes, labels = table.labels(options.item)
    column = np.append(pd.Index(names).get_indexer(labels.map(str)), -1)[codes]
    answers = _answers(table, options.response, column, names, options)
    require(table, options.item, (codes < 0) & ~np.isnan(answers))
    answered = (column >= 0) & ~np.isnan(answers)
    if options.time is not None:
        untimed = answered & (table.labels(options.time)[0] < 0)
        warn_of_untimed(untimed, options.time, remarks)
        answered &= ~untimed
    keys = [key for key in (*options.ids, *options.within, options.time) if key is not None]
    row = _number_rows(table, keys, answered)
    first = np.flatnonzero(np.diff(np.maximum.accumulate(row), prepend=-1))  # of each wide row
    limits.check_size(len(names), len(first))

    # For each item, the long rows that answer it, in the order of the wide rows.
    cell = column * len(first) + row
    order = np.flatnonzero(answered)[np.argsort(cell[answered], kind="stable")]
    same = same_as_previous(cell[order])
    order = drop_repeats(table, order, same, [*keys, options.item], options, remarks)
    ends = np.bincount(column[order], minlength=len(names)).cumsum()
    sources = dict(zip(names, np.split(order, ends[:-1]), strict=True))
    is_sparse = len(order) < SPARSE_SHARE * len(names) * len(first)
    columns = {
        name: _column(answers[given], row[given], len(first), is_sparse)
        for name, given in sources.items()
    }

    def origin(name: str | None, position: int) -> str:
        given = sources.get(name or "", first)
        return table.row(int([*given[row[given] == position], first[position]][0]))

    described = _describe(table, keys, row, first, options)
    if clash := columns.keys() & described.keys():
        raise InputError(f"{clash.pop()!r} names both an item and a column. Rename one of them.")
    return replace(
        table, columns=described | columns, index=table.index[first], repeated=set(), origin=origin
    )


def _column(
    answers: NDArray[np.float64], rows: NDArray[np.intp], n_rows: int, is_sparse: bool
) -> Cells:
    if is_sparse:
        matrix = csc_array((answers, rows, np.array([0, len(rows)])), (n_rows, 1))
        column = pd.arrays.SparseArray.from_spmatrix(matrix)  # type: ignore[attr-defined]
        column.fill_value = np.nan  # before pandas 3 it is 0, which may be an answer
        return column
    values = np.full(n_rows, np.nan)
    values[rows] = answers
    return values


def _answers(
    table: Table, response: str, column: NDArray[np.intp], names: list[str], options: Options
) -> NDArray[np.float64]:
    """The responses as numbers. Those to other items may be free text, and are not read."""
    assert options.item
    wanted = (column >= 0) | (table.labels(options.item)[0] < 0)
    cells = table.column(response).where(wanted)
    words = {code for codes in options.missing.values() for code in codes if isinstance(code, str)}
    answers = replace(table, columns={response: cells_of(cells)}).numbers(response, list(words))
    answers = answers.astype(np.float64)
    for position, name in enumerate(names):
        for code in options.missing.get(name, ()):
            if not isinstance(code, str):
                answers[(answers == code) & (column == position)] = np.nan
    return answers


def _number_rows(table: Table, keys: list[str], answered: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Each long row's wide row, numbered in order of appearance."""
    row = np.zeros(len(answered), np.intp)
    for key in keys:
        codes, labels = identify(table, key, answered)
        row = pd.factorize(row * (len(labels) + 1) + codes + 1)[0]
    return row


def _describe(
    table: Table, keys: list[str], row: NDArray[np.intp], first: NDArray[np.intp], options: Options
) -> dict[str, Cells]:
    """The wide table's columns of ids, times and background."""
    columns = {key: table.columns[key][first] for key in keys}
    for name in options.background:
        if name not in columns:
            rows = source_rows(table, name, row, len(first), options)
            columns[name] = cells_of(table.column(name).iloc[rows])
    return columns

"""A file, a DataFrame or a dict of item parameters becomes a frame with a row per item."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.cells import is_number
from symirt.reading.files import read_file
from symirt.reading.names import fold, lookup, tidy
from symirt.reading.options import FileOptions
from symirt.responses.wording.labels import text
from symirt.runtime.model import Model
from symirt.runtime.types import Array
from symirt.specification.vectors import lowest_entry, vectors_of

from ..arguments import FilePath

CODING = ("lowest", "highest", "reversed", "censor")  # the last columns of `fit.items`
_USUAL_HEADINGS = re.compile("|".join([*CODING, r"(beta|threshold)_\d+"]))
_ADVICE = "Other cells of its column are numbers; mend it, or leave it empty."


def heading(column: object) -> str:
    """A column's name as `fit.items` would spell it: "Threshold 1" is `threshold_1`."""
    return fold(column).replace(" ", "_")


def numbers_of(values: Any, option: str) -> Array:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{keyword(option)} must hold numbers: {error}") from error


def read_item_file(path: FilePath) -> pd.DataFrame:
    """The items' names are in the column `item`, or else in the first."""
    table = read_file(Path(os.path.expanduser(path)), FileOptions(ids=("item",)))
    key = lookup("item", table.names) or table.names[0]
    columns = {}
    for name in (name for name in table.names if name != key):
        column = table.column(name)
        has_numbers = column.dropna().map(is_number).any()
        columns[name] = table.numbers(name, advice=_ADVICE) if has_numbers else column.to_numpy()
    frame, names = pd.DataFrame(columns, range(len(table.index))), table.column(key).to_numpy()
    is_filled = frame.notna().any(axis=1).to_numpy()
    if len(unnamed := np.flatnonzero(is_filled & pd.isna(names))):
        raise InputError(
            f"{Path(path).name} has no item's name in {key!r} in {table.row(int(unnamed[0]))}"
        )
    return frame.set_axis([text(name) for name in names])[is_filled]


def is_by_item(given: Mapping[str, Any]) -> bool:
    """Whether a dict is `{item: {parameter: value}}`, and not `{parameter: values}`."""
    return all(isinstance(value, Mapping) for value in given.values())


def item_frame(
    given: Any, names: Sequence[str] | None, option: str, models: Iterable[Model]
) -> pd.DataFrame:
    """A row per item. Rows that have no names take them from `names`, or else are item1, …."""
    if isinstance(given, str | os.PathLike):
        given = read_item_file(given)
    if isinstance(given, pd.DataFrame):
        key = next((column for column in given.columns if heading(column) == "item"), None)
        # As text, or pandas would take the names 1, 2, 3 for a range of positions.
        frame = given if key is None else given.set_index(key).rename(index=tidy)
    elif not isinstance(given, Mapping):
        raise InputError(f"{keyword(option)} takes a table with a row per item, or a dict")
    elif is_by_item(given):
        frame = pd.DataFrame.from_dict(dict(given), orient="index")
    else:
        frame = _by_parameter(given, names, option, models)
    if isinstance(frame.index, pd.RangeIndex):
        frame = frame.set_axis(_names_by_position(frame.index, names, option))
    usual = {name: heading(name) for name in frame if _USUAL_HEADINGS.fullmatch(heading(name))}
    frame = frame.rename(columns=usual, index=tidy)
    if frame.index.has_duplicates:
        twice = frame.index[frame.index.duplicated()][0]
        raise InputError(f"{keyword(option)} has two rows for {twice}")
    return frame


def _by_parameter(
    given: Mapping[str, Any], names: Sequence[str] | None, option: str, models: Iterable[Model]
) -> pd.DataFrame:
    """As in `fit.parameters`, a vector is (n_items, n_entries). Each entry gets a column."""
    columns = dict(given)
    try:
        for model in models:
            for vector in vectors_of(model):
                if np.ndim(columns.get(vector.name, 0)) == 2:
                    entries = enumerate(np.transpose(columns.pop(vector.name)), lowest_entry(model))
                    columns |= {f"{vector.label}_{k}": values for k, values in entries}
        return pd.DataFrame(columns, None if names is None else list(names))
    except ValueError as error:
        raise InputError(f"{keyword(option)} needs one value for each item: {error}") from error


def _names_by_position(rows: pd.RangeIndex, names: Sequence[str] | None, option: str) -> list[str]:
    if names is None:
        return [f"item{position + 1}" for position in rows]
    is_first_part = list(rows) == list(range(len(rows))) and len(rows) < len(names)
    if len(rows) != len(names) and not is_first_part:
        raise InputError(
            f"{keyword(option)} does not say which of the {len(names)} items its rows are. Name "
            "them in its index, or in a column 'item'."
        )
    return list(names[: len(rows)])

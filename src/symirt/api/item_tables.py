"""Tables of item parameters as users give them, checked and put in the engine's form."""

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
from symirt.reading.words import listed
from symirt.responses import Item, find
from symirt.responses.arranging.matching import match, respelt
from symirt.responses.remarks import Remarks
from symirt.responses.wording.labels import text
from symirt.runtime import domains
from symirt.runtime.model import Model
from symirt.runtime.types import Array
from symirt.specification.item_sets import ItemSet, group_items
from symirt.specification.vectors import lowest_entry, parts_of, vectors_of

from .arguments import FilePath, ItemValues
from .item_vectors import entries_to_intercepts
from .thresholds import with_thresholds_undone

CODING = ("lowest", "highest", "reversed", "censor")  # the last columns of `fit.items`
_SHARED = re.compile("|".join([*CODING, r"(beta|threshold)_\d+"]))
_ADVICE = "Other cells of its column are numbers; mend it, or leave it empty."


def label_of(models: Sequence[Model], name: str, option: str, others: Sequence[str] = ()) -> str:
    """The scalar parameter that a user's name means, or else one of `others`."""
    labels = {p.name: p.label for model in models for p in model.parameters}
    known = list(dict.fromkeys([*labels.values(), *others]))
    return (
        labels.get(name) or lookup(_heading(name), known) or find(name, known, option, "parameter")
    )


def _heading(column: object) -> str:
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
    for name in table.names:
        column = table.column(name)
        if name == key:
            continue
        has_numbers = column.dropna().map(is_number).any()
        columns[name] = table.numbers(name, advice=_ADVICE) if has_numbers else column.to_numpy()
    frame, names = pd.DataFrame(columns, range(len(table.index))), table.column(key).to_numpy()
    is_filled = frame.notna().any(axis=1).to_numpy()
    for row in np.flatnonzero(is_filled & pd.isna(names)):
        raise InputError(
            f"{Path(path).name} has no item's name in {key!r} in {table.row(int(row))}"
        )
    return frame.set_axis([text(name) for name in names])[is_filled]


def is_by_item(given: Mapping[str, Any]) -> bool:
    return all(isinstance(value, Mapping) for value in given.values())


def item_frame(
    given: Any, names: Sequence[str] | None, option: str, models: Iterable[Model]
) -> pd.DataFrame:
    """A row per item, from a table, a dict by item of dicts, or a dict by parameter."""
    if isinstance(given, str | os.PathLike):
        given = read_item_file(given)
    if isinstance(given, pd.DataFrame):
        key = next((column for column in given.columns if fold(column) == "item"), None)
        frame = given if key is None else given.set_index(key)
    elif not isinstance(given, Mapping):
        raise InputError(f"{option} takes a table with a row per item, or a dict")
    elif is_by_item(given):
        frame = pd.DataFrame.from_dict(dict(given), orient="index")
    else:
        columns = dict(given)
        for vector, first in ((v, lowest_entry(m)) for m in models for v in vectors_of(m)):
            if np.ndim(columns.get(vector.name, 0)) == 2:
                rows = enumerate(np.transpose(columns.pop(vector.name)), first)
                columns |= {f"{vector.label}_{k}": row for k, row in rows}
        try:
            frame = pd.DataFrame(columns, None if names is None else list(names))
        except ValueError as error:
            raise InputError(f"{option} needs one value for each item: {error}") from error
    if isinstance(frame.index, pd.RangeIndex):
        frame = frame.set_axis(list(names or [f"item{k + 1}" for k in frame.index])[: len(frame)])
    frame = frame.rename(columns=lambda c: h if _SHARED.fullmatch(h := _heading(c)) else c)
    frame = frame.rename(index=tidy)
    if frame.index.has_duplicates:
        raise InputError(f"{option} has two rows for {frame.index[frame.index.duplicated()][0]}")
    return frame


def item_values(
    models: Mapping[str, Model],
    given: ItemValues,
    items: Sequence[Item],
    option: str,
    remarks: Remarks,
    columns: Sequence[str] = (),
) -> pd.DataFrame:
    """Natural values, item × parameter, with NaN where none is given. `models` is by item.

    `columns` has all the names in the data, fitted or not.
    """
    by_name, item_sets = {item.name: item for item in items}, group_items(items, models)
    frame = item_frame(given, list(by_name), keyword(option), models.values())
    frame = _rows_of_fitted(frame, list(by_name), columns, option, remarks)
    frame = with_parameters(frame, models, option, remarks)
    used = [item_set.model for item_set in item_sets]
    _require_same_coding(frame, [by_name[name] for name in frame.index], used, option)
    rows = [row.label for item_set in item_sets for row in item_set.rows]
    labelled = {
        label_of(used, str(name), option, rows): numbers_of(column, option)
        for name, column in frame.items()
        if name not in CODING and column.notna().any()
    }
    values = pd.DataFrame(labelled, frame.index)
    return pd.concat([_checked(s, values, "beta_0" in frame.columns, option) for s in item_sets])


def _rows_of_fitted(
    frame: pd.DataFrame, names: list[str], columns: Sequence[str], option: str, remarks: Remarks
) -> pd.DataFrame:
    """Under the data's names. An item bank has items that one form lacks."""
    matched = match(list(frame.index), names)
    absent = [name for name in frame.index if name not in matched]
    unknown = [name for name in absent if name not in columns]
    mistyped = respelt(unknown, [name for name in names if name not in matched.values()])
    for name in mistyped or ([] if matched else absent):
        find(name, names, option, "fitted item")  # which refuses, and suggests the likely ones
    if absent:
        remarks.notes.append(
            f"{keyword(option)} has items that were not fitted here: {listed(absent, 10)}."
        )
    return frame.loc[list(matched)].rename(index=matched)


def with_parameters(
    frame: pd.DataFrame, models: Mapping[str, Model], option: str, remarks: Remarks
) -> pd.DataFrame:
    """The coding, and the columns that must be parameters. Any other column is accounted for."""
    used = list({model.name: model for model in models.values()}.values())
    labels = {name: p.label for m in used for p in m.parameters for name in (p.name, p.label)}
    frame = frame.rename(columns=lambda c: labels.get(c) or lookup(c, list(labels.values())) or c)
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"{keyword(option)} has two columns for {twice}")
    is_entry = frame.columns.astype(str).str.fullmatch(r".+_\d+")
    for name in frame.columns[is_entry | frame.columns.isin(labels.values())]:
        frame[name] = numbers_of(frame[name], option)
    frame = with_thresholds_undone(frame, models, remarks)
    others = [
        name
        for name, column in frame.items()
        if name not in CODING and (_is_derived(used, str(name)) or _is_text(column))
    ]
    unused = [
        str(n) for n in others if frame[n].notna().any() and not str(n).lower().endswith("_se")
    ]
    frame = frame.drop(columns=others)
    if unused and frame.drop(columns=list(CODING), errors="ignore").isna().all(axis=None):
        raise InputError(
            f"{keyword(option)} has no parameter of the model, and none follows from "
            f"{listed(unused)}"
        )
    if unused:
        remarks.notes.append(
            f"These columns of {keyword(option)} are not parameters, and were not used: "
            f"{listed(unused)}."
        )
    return frame


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "biuf" and not column.dropna().map(is_number).any()


def _checked(item_set: ItemSet, given: pd.DataFrame, has_lowest: bool, option: str) -> pd.DataFrame:
    """One set's part of the values. Where no column has the lowest intercept, it is 0."""
    model, values = item_set.model, item_set.given(given)
    for parameter, row in zip(model.parameters, values, strict=False):
        inside = getattr(domains, parameter.domain)(row) & np.isfinite(row)
        for name in np.array(item_set.names)[~inside & ~np.isnan(row)]:
            raise InputError(
                f"{keyword(option)} gives {name} a {parameter.label} that is not {parameter.domain}"
            )
    for vector, rows in zip(model.vectors, parts_of(model, values)[1:], strict=True):
        if vector.constraint:
            rows[0, np.isnan(rows[0]) & np.isfinite(rows).any(axis=0)] = 0
    if model.family.steps:
        entries_to_intercepts(item_set, values, option)
    elif model.intercepts:
        intercepts = parts_of(model, values)[0]
        if (intercepts == np.inf).any():
            raise InputError(f"{keyword(option)} gives a category parameter of +∞")
        if model.intercepts.constraint != "sum" and not has_lowest:
            intercepts[0, np.isfinite(intercepts).any(axis=0)] = 0
    return pd.DataFrame(values.T, item_set.names, [row.label for row in item_set.rows])


def _require_same_coding(
    frame: pd.DataFrame, items: Sequence[Item], models: Iterable[Model], option: str
) -> None:
    """If the data lacks an end category, every parameter might be applied to the wrong one."""
    for item, is_reversed in zip(items, frame.get("reversed", ()), strict=False):
        if is_reversed == (not item.reversed):
            raise InputError(
                f"{keyword(option)} and {keyword('reverse')} disagree on whether {item.name} is "
                "reversed"
            )
    for item, top in zip(items, highest_categories(frame, models), strict=True):
        if top >= item.categories > 0:
            raise InputError(
                f"{keyword(option)} gives {item.name} {top + 1} categories, but its answers run "
                f"from {item.low:g} to {item.high:g}; give its ends with {keyword('scale')}"
            )


def highest_categories(frame: pd.DataFrame, models: Iterable[Model]) -> list[int]:
    """For each item, the highest k that has a beta_k, or whatever its model calls them."""
    labels = {model.intercepts.label for model in models if model.intercepts}
    parts = (str(name).rpartition("_") for name in frame.columns)
    numbers = np.array(
        [int(k) if stem in labels and k.isdigit() else 0 for stem, _, k in parts], int
    )
    return [int(k) for k in (frame.notna().to_numpy() * numbers).max(axis=1, initial=0)]


def _is_derived(models: Sequence[Model], column: str) -> bool:
    """The columns of `fit.items` and of the written item table that are not parameters."""
    summaries = [name for model in models for name in model.summaries]
    of_steps = ("threshold_", *(f"{name}_" for model in models for name in model.step_summaries))
    others = (
        *(*summaries, "has_peak", "has_trough", "outfit", "infit", "chi2", "df", "p"),
        *("p_simulated", "rmsd", "rmsd_p", "s_x2", "s_x2_df", "s_x2_p", "misfit", "how"),
    )
    vectors = tuple(f"{vector.label}_" for model in models for vector in vectors_of(model))
    is_own = any(column == p.label for model in models for p in model.parameters)
    is_own |= column.startswith(vectors) and column[-1].isdigit()
    name = _heading(column)
    is_extra = name in map(_heading, others)
    return not is_own and (is_extra or name.endswith("_se") or name.startswith(of_steps))

"""The values of an item table, matched with the fitted items and checked against their models."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.names import find
from symirt.reading.words import listed
from symirt.responses import Item
from symirt.responses.arranging.matching import match, respelt
from symirt.responses.remarks import Remarks
from symirt.runtime import domains
from symirt.runtime.model import Model
from symirt.runtime.types import Array
from symirt.specification.item_sets import ItemSet, group_items
from symirt.specification.vectors import parts_of

from ..arguments import ItemValues
from .columns import highest_categories, label_of, with_parameters
from .frames import CODING, item_frame, numbers_of


def item_values(
    models: Mapping[str, Model],
    given: ItemValues,
    items: Sequence[Item],
    option: str,
    remarks: Remarks,
    columns: Sequence[str] = (),
) -> pd.DataFrame:
    """Natural values, item × parameter, with NaN where none is given.

    `models` is by item, and `columns` has all the names in the data, fitted or not.
    """
    by_name, item_sets = {item.name: item for item in items}, group_items(items, models)
    frame = item_frame(given, list(by_name), option, models.values())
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
    values, has_beta_0 = pd.DataFrame(labelled, frame.index), "beta_0" in frame.columns
    return pd.concat([_checked(item_set, values, has_beta_0, option) for item_set in item_sets])


def _rows_of_fitted(
    frame: pd.DataFrame, names: list[str], columns: Sequence[str], option: str, remarks: Remarks
) -> pd.DataFrame:
    """The rows of the fitted items, under the data's names. A bank has items that a form lacks."""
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


def _require_same_coding(
    frame: pd.DataFrame, items: Sequence[Item], models: Iterable[Model], option: str
) -> None:
    for item, is_reversed in zip(items, frame.get("reversed", ()), strict=False):
        if is_reversed == (not item.reversed):  # an empty cell agrees with either
            raise InputError(
                f"{keyword(option)} and {keyword('reverse')} disagree on whether {item.name} is "
                "reversed"
            )
    # If the data lacks an end category, every parameter might be applied to the wrong one.
    for item, top in zip(items, highest_categories(frame, models), strict=True):
        if top >= item.categories > 0:
            raise InputError(
                f"{keyword(option)} gives {item.name} {top + 1} categories, but its answers run "
                f"from {item.low:g} to {item.high:g}; give its ends with {keyword('scale')}"
            )


def _checked(item_set: ItemSet, given: pd.DataFrame, has_beta_0: bool, option: str) -> pd.DataFrame:
    """One set's part of the values. A reference category's entry is 0 where it is not given."""
    model, table = item_set.model, item_set.given(given)
    _require_domains(item_set, table, option)
    for vector, rows in zip(model.vectors, parts_of(model, table)[1:], strict=True):
        if vector.constraint:
            rows[0, np.isnan(rows[0]) & np.isfinite(rows).any(axis=0)] = 0
    if model.family.steps:
        rows = parts_of(model, table)[0]
        rows[...] = _intercepts_of_steps(item_set, rows[1:], option)
    elif model.intercepts:
        intercepts = parts_of(model, table)[0]
        if (intercepts == np.inf).any():
            raise InputError(f"{keyword(option)} gives a category parameter of +∞")
        if model.intercepts.constraint != "sum" and not has_beta_0:
            intercepts[0, np.isfinite(intercepts).any(axis=0)] = 0
    return pd.DataFrame(table.T, item_set.names, [row.label for row in item_set.rows])


def _require_domains(item_set: ItemSet, table: Array, option: str) -> None:
    for parameter, row in zip(item_set.model.parameters, table, strict=False):
        is_inside = getattr(domains, parameter.domain)(row) & np.isfinite(row)
        if (is_outside := ~is_inside & ~np.isnan(row)).any():
            name = item_set.names[is_outside.argmax()]
            raise InputError(
                f"{keyword(option)} gives {name} a {parameter.label} that is not {parameter.domain}"
            )


def _intercepts_of_steps(item_set: ItemSet, entries: Array, option: str) -> Array:
    """The engine's intercepts, (n_steps + 1, n_items), from the steps' entries, (n_steps, n_items).

    An item's entries are given all or not at all. As in `fit.items`, an empty one among them is a
    step that nobody takes.
    """
    model, steps = item_set.model, item_set.model.family.steps
    assert steps is not None and model.intercepts is not None
    has_entries = ~np.isnan(entries).all(axis=0)
    entries = np.where(np.isnan(entries), -steps.sign * np.inf, entries)
    intercepts = np.where(has_entries, steps.intercepts(entries), np.nan)
    # Only entries that describe a possible item come back from their intercepts.
    is_wrong = has_entries & ~np.isclose(steps.entries(intercepts), entries).all(axis=0)
    if is_wrong.any():
        raise InputError(
            f"{keyword(option)} gives {item_set.names[is_wrong.argmax()]} steps that are left out "
            f"or out of order; give every {model.intercepts.label} up to its highest category, or "
            f"none. In a cumulative model each is {'below' if steps.sign > 0 else 'above'} the one "
            "before"
        )
    return intercepts

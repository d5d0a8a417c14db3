"""Category parameters as users give them: by a vector's entries, or by its summaries."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import listed
from symirt.runtime.model import Model
from symirt.runtime.types import Array
from symirt.specification.item_sets import ItemSet
from symirt.specification.vectors import parts_of


def with_summaries_undone(frame: pd.DataFrame, models: Mapping[str, Model]) -> pd.DataFrame:
    """Give an item that has only thresholds, or the like, the entries that they stand for."""
    given, frame = frame, frame.copy()
    for at, item in enumerate(given.index):
        model = models[str(item)]
        if model.intercepts and model.step_summaries and not model.vectors:
            row, label = given.iloc[at], model.intercepts.label
            for name in model.step_summaries if not _by_category(row, label).keys() - {0} else ():
                for k, entry in _undone(model, name, row).items():
                    frame.loc[item, f"{label}_{k}"] = entry
    return frame


def _by_category(row: pd.Series, label: str) -> dict[int, float]:
    given = row.filter(regex=rf"^{label}_\d+$").dropna()
    return {int(str(column).rpartition("_")[2]): value for column, value in given.items()}


def _undone(model: Model, name: str, row: pd.Series) -> dict[int, float]:
    """A summary is taken to be linear in its step's entry, and the result is checked."""
    summary, entries = model.step_summaries[name], {0: 0.0}
    scalars = [row.get(parameter.label, np.nan) for parameter in model.parameters]
    for k, value in sorted(_by_category(row, name).items()):
        below = entries.get(k - 1, np.nan)
        at_0, at_1 = (summary(*scalars, k, entry, below) for entry in np.arange(2.0))
        entries[k] = (value - at_0) / (at_1 - at_0)
        if not np.isclose(summary(*scalars, k, entries[k], below), value):
            others = listed(parameter.label for parameter in model.parameters)
            raise InputError(f"{name}_{k} of {row.name} needs its {others}, and the steps below it")
    return {k: entry for k, entry in entries.items() if k}


def entries_to_intercepts(item_set: ItemSet, table: Array, option: str) -> None:
    """In place, for a model with steps. An item's entries are given all or not at all.

    As in `fit.items`, an empty one is a step that is certain or, after the last given, impossible.
    """
    model, steps = item_set.model, item_set.model.family.steps
    assert steps is not None and model.intercepts is not None
    leading = parts_of(model, table)[0]
    entries, is_given = leading[1:], ~np.isnan(leading[1:])
    is_past_last = ~np.logical_or.accumulate(is_given[::-1])[::-1]
    entries = np.where(is_given, entries, steps.sign * np.where(is_past_last, -np.inf, np.inf))
    intercepts = np.where(is_given.any(axis=0), steps.intercepts(entries), np.nan)
    is_kept = np.isclose(steps.entries(intercepts), entries) | ~np.isfinite(entries)
    for name in np.array(item_set.names)[~is_kept.all(axis=0)]:
        raise InputError(
            f"{keyword(option)} gives {name} steps that are out of order: each of its "
            f"{model.intercepts.label} must be {'below' if steps.sign > 0 else 'above'} the one "
            "before, with none left out"
        )
    leading[...] = intercepts

"""Category parameters as users give them, by a vector's entries."""

import numpy as np

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.runtime.types import Array
from symirt.specification.item_sets import ItemSet
from symirt.specification.vectors import parts_of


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

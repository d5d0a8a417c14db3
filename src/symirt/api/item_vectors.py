"""Category parameters as users give them, by a vector's entries."""

import numpy as np

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.runtime.types import Array
from symirt.specification.item_sets import ItemSet
from symirt.specification.vectors import parts_of


def entries_to_intercepts(item_set: ItemSet, table: Array, option: str) -> None:
    """In place, for a model with steps. An item's entries are given all or not at all.

    As in `fit.items`, an empty one is a step that nobody takes.
    """
    model, steps = item_set.model, item_set.model.family.steps
    assert steps is not None and model.intercepts is not None
    leading = parts_of(model, table)[0]
    entries, is_given = leading[1:], ~np.isnan(leading[1:])
    entries = np.where(is_given, entries, -steps.sign * np.inf)
    intercepts = np.where(is_given.any(axis=0), steps.intercepts(entries), np.nan)
    is_kept = np.isclose(steps.entries(intercepts), entries) | ~is_given.any(axis=0)
    for name in np.array(item_set.names)[~is_kept.all(axis=0)]:
        raise InputError(
            f"{keyword(option)} gives {name} steps that are left out or out of order; "
            f"give every {model.intercepts.label} up to its highest category, or none. In a "
            f"cumulative model each is {'below' if steps.sign > 0 else 'above'} the one before"
        )
    leading[...] = intercepts

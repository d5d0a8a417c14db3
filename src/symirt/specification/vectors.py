"""An item's parameters that have an entry for each category, as the engine and as users have them.

The engine always holds intercepts, with a row for each category. Where a model has a curve for
each step between categories, its formula takes the steps' entries, which `runtime.steps` finds.
"""

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.model import Model, Parameter
from symirt.runtime.types import Array


def vectors_of(model: Model) -> list[Parameter]:
    """In the order of their rows: the intercepts, and then any others."""
    return [model.intercepts, *model.vectors] if model.intercepts else []


def lowest_entry(model: Model) -> int:
    """The category that a vector's first entry belongs to, in the formula."""
    return int(model.family.steps is not None)


def parts_of(model: Model, table: NDArray) -> list[NDArray]:
    """Views of each vector's rows of a table."""
    rows = table[len(model.parameters) :]
    return np.split(rows, len(vectors_of(model))) if model.intercepts else []


def with_entries(model: Model, natural: Array) -> Array:
    """The table with the steps' entries in place of the intercepts, and 0 in their lowest row."""
    if not (steps := model.family.steps):
        return natural
    table = natural.copy()
    leading = parts_of(model, table)[0]
    leading[1:], leading[0] = steps.entries(leading), 0
    return table


def is_idle(model: Model, intercepts: Array) -> NDArray[np.bool_]:
    """Whether a further vector's entry changes nothing, as its category or step is never taken."""
    if not (steps := model.family.steps):
        return intercepts == -np.inf
    return np.isinf(
        np.concatenate([np.full_like(intercepts[:1], np.inf), steps.entries(intercepts)])
    )

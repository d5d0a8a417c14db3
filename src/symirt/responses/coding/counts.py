"""Counts: whole numbers from 0 up, with no highest one."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.table import Table
from symirt.reading.words import CHOOSE
from symirt.responses.types import Item
from symirt.runtime.supports import Counts

LARGEST = 10_000  # sums over the counts then stay short


def gather(table: Table, names: list[str], columns: Iterator[NDArray[Any]]) -> NDArray[np.float64]:
    """Items by rows."""
    answers = np.stack(list(columns))
    for name, row in zip(names, answers, strict=True):
        if (is_wrong := (row < 0) | (row > LARGEST) | (np.floor(row) < row)).any():
            raise InputError(
                f"{table.cell(name, is_wrong)}, and a count is a whole number from 0 to "
                f"{LARGEST:,}. If the value means no answer, declare it with {keyword('missing')}; "
                f"if the column is not an item, {CHOOSE}."
            )
    return answers


def count_items(
    names: list[str], answers: NDArray[np.float64], scales: dict[str, Any]
) -> list[Item]:
    """An item's highest count is only how far its plots reach, unless a scale says otherwise."""
    highest = np.fmax.reduce(answers, axis=1, initial=1.0)
    ends = (scales.get(name, (0.0, float(top))) for name, top in zip(names, highest, strict=True))
    return [Item(name, Counts(0.0, high)) for name, (_, high) in zip(names, ends, strict=True)]


def keyed(answers: NDArray[np.float64], item: Item) -> NDArray[np.float64]:
    if item.reversed:
        raise InputError(
            f"{item.name} is a count, which has no highest value to turn it round by. Leave it out "
            f"of {keyword('reverse')}, or choose a model whose slope may be negative."
        )
    return answers


def describe(values: Sequence[NDArray[Any]], items: Sequence[Item]) -> str:
    return f"Answers are counts, of up to {max(np.fmax.reduce(row) for row in values):g}."

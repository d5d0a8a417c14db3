"""Putting answers and rows together as `Responses`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.table import Table
from symirt.reading.words import listed
from symirt.responses.arranging import diary
from symirt.responses.arranging.persons import one_row_each
from symirt.responses.coding import coders
from symirt.responses.covariates.reading import read_background
from symirt.responses.options import Options
from symirt.responses.remarks import Remarks, remarked
from symirt.responses.types import Item, Layout, Responses, present

_CONSTANT = "as constant, with all answers the same"
_EMPTY = "as empty, with no answers"


def arrange(table: Table, values: NDArray[Any], layout: Layout, options: Options) -> Responses:
    """Responses whose rows are persons, or in a diary their occasions in order."""
    answered = present(np.fmax.reduce(values, axis=0))
    series = layout.series
    rows = (diary.occasions if series else one_row_each)(table, answered, options)
    return Responses(
        layout,
        values if rows.taken is None else values.take(rows.taken, axis=1),
        rows.persons,
        table.index[rows.taken] if series and rows.taken is not None else rows.persons,
        rows.owner,
        rows.follows,
        read_background(table, rows, options),
        tuple(rows.remarks.notes),
        tuple(rows.remarks.warnings),
        rows.times,
    )


def arrange_usable(
    table: Table, values: NDArray[Any], items: list[Item], series: bool, options: Options
) -> Responses:
    """As `arrange`, without the items that give nothing to fit."""
    faults = _faults(values)
    left_out: dict[str, list[str]] = {}
    # Dropping rows can leave an item constant, and dropping an item can leave rows empty.
    while True:
        for item, fault in zip(items, faults, strict=True):
            if fault:
                left_out.setdefault(fault, []).append(item.name)
        reasons = [f"{fault}: {listed(names)}." for fault, names in left_out.items()]
        if all(faults):
            raise InputError(f"No item can be fitted. Left out {' Left out '.join(reasons)}")
        if any(faults):
            kept = [position for position, fault in enumerate(faults) if not fault]
            values, items = values[kept], [items[position] for position in kept]
        responses = arrange(table, values, Layout(tuple(items), options.saved(), series), options)
        faults = _faults(responses.values) if options.duplicates else [""] * len(items)
        if series:
            responses, unpaired = _with_transitions(responses, options)
            faults = [a or b for a, b in zip(faults, unpaired, strict=True)]
        if not any(faults):
            return remarked(responses, Remarks([], [f"Left out {reason}" for reason in reasons]))


def _faults(values: NDArray[Any]) -> list[str]:
    """For each item, why it cannot be fitted, or "" if it can."""
    # As an unsigned byte MISSING is the largest code, so it is never the lowest.
    lowest = np.fmin.reduce(values.view(np.uint8) if values.dtype == np.int8 else values, axis=1)
    highest = np.fmax.reduce(values, axis=1)
    return [
        "" if low < high else _CONSTANT if low == high else _EMPTY
        for low, high in zip(lowest.tolist(), highest.tolist(), strict=True)
    ]


def _with_transitions(responses: Responses, options: Options) -> tuple[Responses, list[str]]:
    by_item, by_person = diary.count_transitions(responses)
    if not by_item.any():
        raise InputError(
            "There are no transitions: no person has two answers to one item "
            f"{diary.pairing(options)}. Check {keyword('person')}, {keyword('time')}, "
            f"{keyword('within')} and {keyword('max_gap')}."
        )
    faults = ["" if count else "for having no transitions" for count in by_item]
    return remarked(responses, diary.describe_transitions(by_item, by_person, options)), faults


def keyed(responses: Responses, items: Sequence[Item]) -> Responses:
    """The responses on the model's scale, changed in place. Sliders come in the user's units."""
    for row, item in zip(responses.values, items, strict=True):
        row[:] = coders.keyed_values(row, item)
    return replace(responses, layout=replace(responses.layout, items=tuple(items)))

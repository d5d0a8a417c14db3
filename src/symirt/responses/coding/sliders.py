"""Sliders: answers between two ends in, shares of the scale out."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.table import Table
from symirt.reading.words import CHOOSE, listed, shown, span
from symirt.responses.coding.ends import default_censor
from symirt.responses.coding.ratings import refuse_outside
from symirt.responses.remarks import Remarks
from symirt.responses.types import Item
from symirt.runtime.supports import Interval

_SAMPLE = 1000
_HEAP_SHARE, _HEAP_SIZE = 0.2, 8
"""One value is a heap if it holds this share of an item's answers, and at least so many."""
_FEWEST_OF_TWO = 5
"""With so many answers on each of only two values, a column is no slider."""
_ROUNDING, _ROUNDING_OF_CENSOR = 1e-7, 1e-4
"""How far single precision moves a share; and the most that is allowed, relative to the censor."""
_FINE_SCALE = 12
"""With fewer distinct answers than this, one of them is bound to be common."""


def gather(
    table: Table, names: list[str], columns: Iterator[NDArray[Any]], scales: dict[str, Any]
) -> NDArray[np.float64]:
    """The answers in the user's units, items by rows, checked to lie on their scales."""
    answers: NDArray[Any] = np.fromiter(
        columns, np.dtype((np.float64, len(table.index))), len(names)
    )
    lowest, highest = np.fmin.reduce(answers, axis=1), np.fmax.reduce(answers, axis=1)
    for name, row, low, high in zip(names, answers, lowest, highest, strict=True):
        if name not in scales and (low < 0 or high > 1):
            raise InputError(
                f"{table.cell(name, (row < 0) | (row > 1))}, outside 0 to 1, and the ends of a "
                f"scale are never guessed. Give them with {keyword('scale')}; if the value means "
                f"no answer, declare it with {keyword('missing')}; if the column is not an item, "
                f"{CHOOSE}."
            )
        if name in scales and (low < scales[name][0] or high > scales[name][1]):
            refuse_outside(table, name, row, *scales[name])
    return answers


def slider_items(
    names: list[str],
    answers: NDArray[np.float64],
    scales: dict[str, Any],
    censors: dict[str, float],
) -> list[Item]:
    """Unless `censors` says otherwise, the items of one scale share its censoring."""
    ends: list[tuple[float, float]] = [scales.get(name, (0.0, 1.0)) for name in names]
    defaults = {
        scale: default_censor(answers[[own == scale for own in ends]], *scale)
        for scale in {scale for name, scale in zip(names, ends, strict=True) if name not in censors}
    }
    return [
        Item(name, Interval(*scale, censors[name] if name in censors else defaults[scale]))
        for name, scale in zip(names, ends, strict=True)
    ]


def shares(answers: NDArray[np.float64], item: Item) -> NDArray[np.float64]:
    """Answers on 0-1, keyed."""
    values = item.high - answers if item.reversed else answers - item.low
    values /= item.high - item.low
    # Rounding must not move an answer that lies on a censoring point to its inner side.
    slack = min(_ROUNDING, item.censor * _ROUNDING_OF_CENSOR)
    for point in (item.censor, 1 - item.censor):
        values[(values >= point - slack) & (values <= point + slack)] = point
    return values


def refuse_bare_ends(table: Table, answers: NDArray[np.float64], items: list[Item]) -> None:
    for row, item in zip(answers, items, strict=True):
        if item.censor == 0 and (ends := (row == item.low) | (row == item.high)).any():
            raise InputError(
                f"{table.cell(item.name, ends)}, an end of the scale, where the beta density is 0 "
                f"or infinite. Set {keyword('censor')} above 0, or widen {keyword('scale')}."
            )


def check_behaviour(
    answers: NDArray[np.float64], items: list[Item], chosen: bool, remarks: Remarks
) -> None:
    """Name the columns that do not behave as sliders do."""
    heaps, narrow = [], []
    for row, item in zip(answers, items, strict=True):
        given = row[~np.isnan(row)]
        values, counts = np.unique(given[:: 1 + len(given) // _SAMPLE], return_counts=True)
        if len(values) <= 2:
            values, counts = np.unique(given, return_counts=True)
        if len(values) < 2 or len(given) < _HEAP_SIZE:
            continue
        if len(values) == 2:
            _name_two_valued(
                item.name, values, int(counts.min()) >= _FEWEST_OF_TWO and not chosen, remarks
            )
            continue
        if given.max() <= item.low + (item.high - item.low) / 10:
            narrow.append(item.name)
        if heap := _heap(given, values, counts, item):
            heaps.append(heap)
    if heaps:
        remarks.warnings.append(
            f"Answers heap on one value, which a beta law does not expect: {listed(heaps, 10)}."
        )
    if narrow:
        remarks.warnings.append(
            f"All answers to {listed(narrow, 10)} lie in the lowest tenth of the scale. Check "
            f"{keyword('scale')}, and that these are sliders; {keyword('items')} chooses the "
            "items."
        )


def _name_two_valued(name: str, values: NDArray[Any], refuse: bool, remarks: Remarks) -> None:
    fact = f"{name!r} takes only the values {shown(values[0])} and {shown(values[1])}"
    if refuse:
        raise InputError(
            f"{fact}, so it is not a slider: {CHOOSE}. Two-valued items need a binary model."
        )
    remarks.warnings.append(
        f"{fact}, but was fitted as a slider; {keyword('exclude')} leaves it out."
    )


def _heap(given: NDArray[Any], values: NDArray[Any], counts: NDArray[Any], item: Item) -> str:
    """The commonest interior answer, found in a sample, if it is a heap."""
    margin = item.censor * (item.high - item.low)
    counts = counts * ((values > item.low + margin) & (values < item.high - margin))
    value, (second, first) = values[counts.argmax()], np.sort(counts)[-2:]
    if first == 0 or (len(values) < _FINE_SCALE and first < 2 * second):
        return ""
    size = np.count_nonzero(given == value)
    if size < max(_HEAP_SIZE, _HEAP_SHARE * len(given)):
        return ""
    return f"{item.name} ({size / len(given):.0%} on {shown(value)})"


def describe_ends(rows: Sequence[NDArray[np.float64]], items: Sequence[Item]) -> str:
    points = np.array([item.censor for item in items])
    if not points.any():
        return "No answer lies on an end of the scale, and none is censored."
    pairs = zip(rows, points, strict=True)
    ends = sum(np.count_nonzero((row <= point) | (row >= 1 - point)) for row, point in pairs)
    share = ends / sum(np.count_nonzero(row >= 0) for row in rows)
    low, high = (float(f"{point:.4g}") for point in (points.min(), points.max()))
    point = shown(low) if low == high else f"{span(low, high)}, by item,"
    return f"Answers within c = {point} of an end are censored: {share:.1%} of all answers."

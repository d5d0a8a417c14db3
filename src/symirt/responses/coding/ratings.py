"""Ratings: whole-number codes in, categories from 0 out."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.table import Table
from symirt.reading.words import CHOOSE, shown, span
from symirt.responses import limits
from symirt.responses.types import MISSING, Item, missing_bits

_EMPTY = -128  # the lowest byte, which stands for no answer until the codes count from 0
_BLOCK_ROWS = 4096
_HELD_CELLS = 2**23  # of the columns that are held as floats at one time
_FEWEST_HELD = 16  # columns, so that a table that lies row by row is read in whole cache lines


@dataclass(frozen=True)
class Ratings:
    """Each item's answers as steps above its lowest answer, before its scale is known."""

    table: Table
    names: list[str]
    steps: NDArray[np.int8]
    lowest: list[int]
    highest: list[int]
    """Below `lowest` for an item with no answers."""

    def used(self, positions: Collection[int]) -> list[int]:
        """The codes that somebody chose in any of these items, in order."""
        found = {ends[at] for ends in (self.lowest, self.highest) for at in positions}
        for at in positions:
            low, steps = self.lowest[at], self.steps[at]
            unseen = set(range(low, self.highest[at])) - found
            found |= {code for code in unseen if (steps == code - low).any()}
        return sorted(found)

    def cell(self, position: int, code: int) -> str:
        found = self.steps[position] == code - self.lowest[position]
        return self.table.cell(self.names[position], found)


def pack(
    table: Table, names: list[str], columns: Iterator[NDArray[Any]], scales: dict[str, Any]
) -> Ratings:
    """Check that the answers are whole and inside their `scales`, and store each in a byte."""
    steps = np.empty((len(names), len(table.index)), np.int8)
    count, ends = max(_HELD_CELLS // len(table.index), _FEWEST_HELD), []
    for run in (slice(first, first + count) for first in range(0, len(names), count)):
        held = dict(zip(names[run], islice(columns, count), strict=True))
        ends += _pack_into(steps[run], table, held, scales)
    return Ratings(table, names, steps, [low for low, _ in ends], [high for _, high in ends])


def _pack_into(
    steps: NDArray[np.int8], table: Table, columns: dict[str, NDArray[Any]], scales: dict[str, Any]
) -> list[tuple[int, int]]:
    """Fill `steps`, and return each column's lowest and highest code."""
    lowest, highest, exact = _as_bytes(list(columns.values()), steps)
    for position, (name, column) in enumerate(columns.items()):
        low, high, row = lowest[position], highest[position], steps[position]
        ends = scales.get(name, (low, low + limits.CATEGORIES - 1))
        if not exact[position] or low < ends[0] or high > ends[1]:
            row[:], lowest[position], highest[position] = _checked_steps(
                table, name, column, scales
            )
        elif low > high:
            row[:], lowest[position], highest[position] = MISSING, 0, -1
        else:
            if column.dtype.kind == "f":  # _EMPTY is raised to one below the lowest code.
                np.maximum(row, np.full_like(row, low - 1), out=row)
            if low:
                row -= np.int8(low)
    return list(zip(map(int, lowest), map(int, highest), strict=True))


def _as_bytes(columns: list[NDArray[Any]], codes: NDArray[np.int8]) -> tuple[Any, Any, Any]:
    """Fill `codes`. Return each column's lowest and highest, and whether its bytes are true.

    Blocks of rows stay in the cache, whichever way the table lies in memory.
    """
    rows = codes.shape[1]
    lowest, highest = np.full(len(columns), np.inf), np.full(len(columns), -np.inf)
    exact = np.ones(len(columns), bool)
    whole = all(column.dtype.kind != "f" for column in columns)
    buffer = np.empty((len(columns), min(rows, _BLOCK_ROWS)), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, rows, _BLOCK_ROWS):
            part = slice(start, start + _BLOCK_ROWS)
            block = buffer[:, : min(_BLOCK_ROWS, rows - start)]
            for line, column in zip(block, columns, strict=True):
                line[:] = column[part]
            np.fmin(lowest, np.fmin.reduce(block, axis=1), out=lowest)
            np.fmax(highest, np.fmax.reduce(block, axis=1), out=highest)
            if not whole:
                np.fmax(block, np.full(block.shape[1], _EMPTY, np.float32), out=block)
            codes[:, part] = block
            if not whole:
                exact &= (codes[:, part] == block).all(axis=1)
    return lowest.tolist(), highest.tolist(), exact & (lowest > _EMPTY) & (highest < -_EMPTY)


def _checked_steps(
    table: Table, name: str, column: NDArray[Any], scales: dict[str, Any]
) -> tuple[NDArray[Any], float, float]:
    """With the lowest and highest code, for a column that is wrong or does not fit in bytes."""
    values = column.astype(np.float64)
    if name in scales:
        refuse_outside(table, name, values, *scales[name])
    if (broken := np.isinf(values) | (np.floor(values) < values)).any():
        raise InputError(
            f"{table.cell(name, broken)}, but ratings are whole numbers. Mend the cell, or use "
            f"a beta model for sliders; if the column is not an item, {CHOOSE}."
        )
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if high - low >= limits.CATEGORIES:
        raise InputError(
            f"{table.cell(name, values == max(low, high, key=abs))}, and codes from "
            f"{span(low, high)} are past the limit of {limits.CATEGORIES} categories. If it means "
            f"no answer, declare it with {keyword('missing')}; if the column is not an item, "
            f"{CHOOSE}."
        )
    return np.nan_to_num(values - low, nan=MISSING), low, high


def refuse_outside(table: Table, name: str, values: NDArray[Any], low: float, high: float) -> None:
    if (outside := (values < low) | (values > high)).any():
        raise InputError(
            f"{table.cell(name, outside)}, outside the scale {span(low, high)}. If "
            f"{shown(values[outside.argmax()])} means no answer, declare it with "
            f"{keyword('missing')}; if the scale is wrong, mend {keyword('scale')}; if the column "
            f"is not an item, {CHOOSE}."
        )


def categorize(ratings: Ratings, items: list[Item]) -> NDArray[np.int8]:
    """The steps, changed in place to count from the bottom of each item's scale."""
    for row, lowest, item in zip(ratings.steps, ratings.lowest, items, strict=True):
        if lowest > item.low and row.max() != MISSING:
            row[:] = (row + np.int8(lowest - item.low)) | missing_bits(row)
    return ratings.steps


def keyed(row: NDArray[Any], item: Item) -> NDArray[Any]:
    if not item.reversed:
        return row
    if row.dtype != np.int8:
        return item.support.top - row
    return (np.int8(item.categories - 1) - row) | missing_bits(row)

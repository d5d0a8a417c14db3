"""Where the integral over the traits is taken.

Units are split into blocks of neighbours, each with a box on one shared lattice. The trapezoid
rule at a spacing of one posterior SD errs by about 5e-9 a person.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.runtime.types import Array, Values

from .sample import Sample

REACH = 7.5  # posterior SDs that a box extends past each of its units
CACHE = 400_000  # numbers in a block's largest array
WORTH_SPLITTING = 3_000_000  # multiplications in a block's product
WORTH_A_THREAD = 1_000_000  # the same
KEPT_BYTES = 2**28  # of statistics, copied into block order once and not on every pass
MOST_CELLS = 100_000_000  # of the coefficient table, and of the nodes of all blocks together


class GridLimit(InputError):
    """The posteriors are too narrow, for their range, to be integrated."""


@dataclass(frozen=True)
class Block:
    units: NDArray[np.intp]
    weights: Array
    kept: list[Values] | None
    low: Array
    high: Array
    step: Array
    """The widest spacing that will do, by trait."""

    def statistics(self, sample: Sample) -> Array:
        parts = sample.columns(self.units) if self.kept is None else self.kept
        return (
            parts[0] if len(parts) == 1 and parts[0].dtype == float else _joined(parts, self.units)
        )


def _joined(parts: list[Values], units: NDArray[np.intp]) -> Array:
    return np.concatenate(parts, dtype=float) if parts else np.empty((0, len(units)))


@dataclass(frozen=True)
class Box:
    """A block's nodes: their places in the grid, their shape, and the spacing between them."""

    places: Values
    shape: tuple[int, ...]
    spacing: Array

    @cached_property
    def log_cell(self) -> float:
        return float(np.log(self.spacing).sum())


class Grid:
    """With one mode to each posterior a block's box is its own. Otherwise all share one."""

    def __init__(self, sample: Sample, blocks: list[Block], coarseness: float) -> None:
        self.sample, self.coarseness = sample, coarseness
        if not sample.model.linear and len(blocks) > 1:
            low = np.min([block.low for block in blocks], axis=0)
            high = np.max([block.high for block in blocks], axis=0)
            step = np.min([block.step for block in blocks], axis=0)
            blocks = [replace(block, low=low, high=high, step=step) for block in blocks]
        self.blocks = blocks
        self.nodes, self.boxes = _lattice(blocks, sample)
        rows = len(sample.varying) * len(sample.edges)
        work = np.prod(self.boxes[0].shape) * len(blocks[0].units) * (rows + 50)
        self.heavy = bool(work > WORTH_A_THREAD)

    @cached_property
    def powers(self) -> Array:
        """The nodes, their squares, and for two traits their product."""
        return np.concatenate([self.nodes, self.nodes**2, self.nodes[:1] * self.nodes[1:]])

    def finer(self) -> "Grid":
        """To check this one against. Where modes could hide outside, it is wider too."""
        return self.scaled(0.7, 1.0) if self.sample.model.linear else self.scaled(0.6, 1.4)

    def scaled(self, spacing: float, width: float) -> "Grid":
        """The same blocks, with every spacing and every box's width multiplied."""
        blocks = []
        for block in self.blocks:
            margin = (width - 1) / 2 * (block.high - block.low)
            low, high = block.low - margin, block.high + margin
            blocks.append(replace(block, low=low, high=high, step=block.step * spacing))
        return Grid(self.sample, blocks, self.coarseness * spacing)

    def widened(self, sides: list[NDArray[np.bool_]]) -> "Grid":
        """`sides` says for each block which ends (low or high × trait) a posterior touches."""
        blocks = []
        for block, (down, up) in zip(self.blocks, sides, strict=True):
            margin = 0.3 * (block.high - block.low)
            blocks.append(
                replace(block, low=block.low - down * margin, high=block.high + up * margin)
            )
        return Grid(self.sample, blocks, self.coarseness)


def plain_grid(sample: Sample, low: Array, high: Array, step: Array) -> Grid:
    """One box for everyone, with the units in their own order."""
    rows = len(sample.varying) * len(sample.edges)
    size = int(max(CACHE // max(((high - low) / step).prod(), rows), 64))
    runs = [slice(start, start + size) for start in range(0, sample.units, size)]
    everyone = np.arange(sample.units)
    blocks = [
        Block(everyone[run], sample.weights[run], sample.columns(run), low, high, step)
        for run in runs
    ]
    return Grid(sample, blocks, 1.0)


def plan(
    sample: Sample, centre: Array, width: Array, spacing: Array, cover: Array, coarseness: float
) -> Grid:
    """A grid for posteriors at `centre` with SDs `width`, both trait × unit.

    Each unit needs nodes no further apart than its `spacing`. Where a posterior may have modes
    that have not been seen, the grid also spans `cover` (low or high × trait).
    """
    low, high = centre - REACH * width, centre + REACH * width
    keep = sum(statistic.nbytes for statistic in sample.statistics) <= KEPT_BYTES
    rows = len(sample.varying) * len(sample.edges)
    blocks = []
    for units in _neighbours(np.arange(sample.units), low, high, spacing, rows):
        box = low.take(units, axis=1).min(axis=1), high.take(units, axis=1).max(axis=1)
        if not sample.model.linear:
            box = np.minimum(box[0], cover[0]), np.maximum(box[1], cover[1])
        step = coarseness * spacing.take(units, axis=1).min(axis=1)
        kept = sample.columns(units) if keep else None
        if kept and sample.units * rows < CACHE / 2:
            kept = [_joined(kept, units)]
        blocks.append(Block(units, sample.weights[units], kept, *box, step))
    return Grid(sample, blocks, coarseness)


def _neighbours(
    units: NDArray[np.intp], low: Array, high: Array, spacing: Array, rows: int
) -> Iterator[NDArray[np.intp]]:
    """Halve a set of units until it fits the cache and its box is little more than each needs."""
    across = (high.max(axis=1) - low.min(axis=1)) / spacing.min(axis=1)
    nodes, count = across.prod(), len(units)
    is_large = count * max(nodes, rows) > CACHE and count > 256
    is_loose = count * nodes * (rows + 50) > WORTH_SPLITTING and nodes > 2 * (2 * REACH) ** len(low)
    if count == 1 or not (is_large or is_loose):
        yield np.sort(units)
        return
    keys = np.concatenate([low + high, spacing])
    spreads = np.ptp(keys, axis=1) / np.tile(spacing.min(axis=1), 2)
    spreads[len(low) :] *= 2 * REACH
    order = np.argpartition(keys[spreads.argmax()], count // 2)
    for half in (order[: count // 2], order[count // 2 :]):
        bounds = (array.take(half, axis=1) for array in (low, high, spacing))
        yield from _neighbours(units[half], *bounds, rows)  # type: ignore[call-arg,arg-type]


def _lattice(blocks: list[Block], sample: Sample) -> tuple[Array, list[Box]]:
    """The nodes that any block uses, and each block's among them."""
    steps = np.array([block.step for block in blocks])
    finest = steps.min(axis=0)
    # Wide posteriors are the least like normals, so they get some margin.
    strides = np.maximum(steps / (1.3 * finest), 1).astype(np.intp)
    first = np.floor(np.array([block.low for block in blocks]) / (strides * finest))
    last = np.ceil(np.array([block.high for block in blocks]) / (strides * finest))
    _require_within_limit((last - first + 1).prod(axis=1).sum())
    # Every place on the whole lattice, used or not, must have a number that fits an integer.
    reach = np.maximum(abs(first * strides), abs(last * strides)).max(axis=0)
    _require_within_limit((2 * reach + 1).prod() / 1e9)
    first, last = first.astype(np.intp), last.astype(np.intp)
    origin = (first * strides).min(axis=0)
    extent = (last * strides).max(axis=0) - origin + 1
    keys = []
    for begin, end, stride in zip(first, last, strides, strict=True):
        axes = [
            np.arange(a, b + 1) * s - o
            for a, b, s, o in zip(begin, end, stride, origin, strict=True)
        ]
        keys.append(axes[0] if len(axes) == 1 else axes[0][:, None] * extent[1] + axes[1])
    used = np.unique(np.concatenate([key.ravel() for key in keys]))
    categories = max(len(sample.totals), 1)
    _require_within_limit(len(used) * len(sample.edges) * len(sample.statistics) * categories)
    nodes = (np.array(np.unravel_index(used, extent)) + origin[:, None]) * finest[:, None]
    boxes = []
    for key, stride in zip(keys, strides, strict=True):
        places = np.searchsorted(used, key.ravel())
        is_run = places[-1] - places[0] == len(places) - 1
        boxes.append(
            Box(slice(places[0], places[-1] + 1) if is_run else places, key.shape, stride * finest)
        )
    return nodes, boxes


def _require_within_limit(cells: float) -> None:
    if not cells <= MOST_CELLS:
        raise GridLimit(
            f"integrating over the trait would take a grid of more than {MOST_CELLS:,} cells "
            "(nodes × items × categories); fit fewer items or categories at a time"
        )

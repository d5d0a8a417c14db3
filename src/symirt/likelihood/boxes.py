"""A grid in which each block of neighbouring units has a box of nodes on one shared lattice.

A block with wide posteriors takes every second or third node of the lattice. Where a posterior
might have a mode that has not been seen, all blocks share one box.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.types import Array

from .grid import (
    CACHE,
    NODE_COST,
    REACH,
    SLACK,
    Block,
    Posteriors,
    Units,
    cells_for,
    require_within_limit,
    tolerated_edge_mass,
)
from .statistics import Sample

WORTH_SPLITTING = 3_000_000  # multiplications in a block's pass
FEWEST_UNITS = 64  # in a block, below which the interpreter's time outweighs the cache's gain
WIDENING = 0.3  # the share of a box's width that is added at an edge that posteriors touch
STRIDE_MARGIN = 1.3  # wide posteriors are the least like normals, so their nodes stay closer
LATTICE_PER_CELL = 1e9  # a lattice is only numbered, never stored, so it may exceed the limit so


@dataclass(frozen=True)
class Box:
    """The region that some units need. Its arrays are (n_traits,)."""

    units: Units
    low: Array
    high: Array
    step: Array
    """The widest spacing that will do."""

    def extended(self, below: Array | float, above: Array | float) -> Box:
        """By these shares of its width."""
        width = self.high - self.low
        return replace(self, low=self.low - below * width, high=self.high + above * width)


class BoxGrid:
    def __init__(self, sample: Sample, boxes: list[Box], coarseness: float) -> None:
        if not sample.is_unimodal and len(boxes) > 1:
            low = np.min([box.low for box in boxes], axis=0)
            high = np.max([box.high for box in boxes], axis=0)
            step = np.min([box.step for box in boxes], axis=0)
            boxes = [Box(box.units, low, high, step) for box in boxes]
        self.sample, self.coarseness, self._boxes = sample, coarseness, boxes
        self.nodes, self.blocks, self._shapes = _lattice(sample, boxes)

    @classmethod
    def uniform(cls, sample: Sample, low: Array, high: Array, step: Array, dtype: type) -> BoxGrid:
        """One box for everyone, with the units in their own order."""
        n_nodes = ((high - low) / step).prod()
        size = int(max(CACHE // max(n_nodes, sample.entries_per_unit), FEWEST_UNITS))
        everyone = np.arange(sample.n_units)
        units = [
            Units(sample=sample, indices=everyone[run], kept=sample.rows(run), dtype=dtype)
            for run in (slice(start, start + size) for start in range(0, sample.n_units, size))
        ]
        return cls(sample, [Box(own, low, high, step) for own in units], 1.0)

    @classmethod
    def planned(
        cls, sample: Sample, posteriors: Posteriors, cover: Array, coarseness: float
    ) -> BoxGrid:
        """For these posteriors. If they may have unseen modes it also spans `cover`, which is
        (2, n_traits): the lowest and the highest value."""
        margin, widths = REACH * posteriors.sd, posteriors.conditional_sd
        low, high = posteriors.mean - margin, posteriors.mean + margin
        boxes = []
        everyone = np.arange(sample.n_units)
        for units in neighbours(everyone, low, high, widths, sample.entries_per_unit):
            ends = low.take(units, axis=1).min(axis=1), high.take(units, axis=1).max(axis=1)
            if not sample.is_unimodal:
                ends = np.minimum(ends[0], cover[0]), np.maximum(ends[1], cover[1])
            step = coarseness * widths.take(units, axis=1).min(axis=1)
            boxes.append(Box(Units.gathered(sample, units), *ends, step))
        return cls(sample, boxes, coarseness)

    def scaled(self, spacing: float, width: float) -> BoxGrid:
        margin = (width - 1) / 2
        boxes = [replace(b.extended(margin, margin), step=b.step * spacing) for b in self._boxes]
        return BoxGrid(self.sample, boxes, self.coarseness * spacing)

    def widened(self, posteriors: Posteriors) -> BoxGrid | None:
        tolerated = tolerated_edge_mass(self.coarseness) / len(self.blocks)
        touched = [
            _edge_masses(mass.reshape(shape)) > tolerated
            for mass, shape in zip(posteriors.block_masses, self._shapes, strict=True)
        ]
        if not any(sides.any() for sides in touched):
            return None
        pairs = zip(self._boxes, touched, strict=True)
        boxes = [box.extended(*(WIDENING * sides)) for box, sides in pairs]
        return BoxGrid(self.sample, boxes, self.coarseness)

    def resolves(self, posteriors: Posteriors) -> bool:
        for block in self.blocks:
            narrowest = posteriors.conditional_sd[:, block.units.indices].min(axis=1)
            if (block.spacing[:, 0] > SLACK * self.coarseness * narrowest).any():
                return False
        return True


def _edge_masses(mass: Array) -> Array:
    """(2, n_traits): on the low and on the high face of a box, which has an axis for each trait."""
    return np.array([[mass.take(end, axis).sum() for axis in range(mass.ndim)] for end in (0, -1)])


def neighbours(
    units: NDArray[np.intp], low: Array, high: Array, spacing: Array, entries: float
) -> Iterator[NDArray[np.intp]]:
    """Halve a set of units until it fits the cache and its box is little more than each needs.

    As in a k-d tree, each cut is at the median of whatever the units differ in most: a position,
    or the spacing that they need. The three arrays are (n_traits, n_units).
    """
    n_traits, n_units = low.shape
    finest = spacing.min(axis=1)
    n_nodes = ((high.max(axis=1) - low.min(axis=1)) / finest).prod()
    nodes_for_one = (2 * REACH) ** n_traits
    is_large = n_units * max(n_nodes, entries) > CACHE and n_units > 4 * FEWEST_UNITS
    is_loose = n_nodes > 2 * nodes_for_one
    is_costly = n_units * n_nodes * (entries + NODE_COST) > WORTH_SPLITTING
    if n_units == 1 or not (is_large or (is_loose and is_costly)):
        yield np.sort(units)
        return
    keys = np.concatenate([low + high, spacing])
    # How many nodes each key's range adds. A wider spacing widens a box by 2·REACH of it.
    added = np.ptp(keys, axis=1) / np.tile(finest, 2)
    added[n_traits:] *= 2 * REACH
    order = np.argpartition(keys[added.argmax()], n_units // 2)
    for half in (order[: n_units // 2], order[n_units // 2 :]):
        own_low, own_high, own_spacing = (a.take(half, axis=1) for a in (low, high, spacing))
        yield from neighbours(units[half], own_low, own_high, own_spacing, entries)


def _lattice(sample: Sample, boxes: list[Box]) -> tuple[Array, list[Block], list[tuple[int, ...]]]:
    """The nodes that any box uses; each box's block; and the shape of its nodes.

    Lattice points are whole multiples of the finest step. Each is given one number, so that
    `np.unique` can merge the boxes. Arrays below are (n_boxes, n_traits).
    """
    steps = np.array([box.step for box in boxes])
    finest = steps.min(axis=0)
    strides = np.maximum(steps / (STRIDE_MARGIN * finest), 1).astype(np.intp)
    first = strides * np.floor(np.array([box.low for box in boxes]) / (strides * finest))
    last = strides * np.ceil(np.array([box.high for box in boxes]) / (strides * finest))
    require_within_limit(((last - first) / strides + 1).prod(axis=1).sum())
    farthest = np.maximum(abs(first), abs(last)).max(axis=0)
    require_within_limit((2 * farthest + 1).prod() / LATTICE_PER_CELL)

    origin = first.min(axis=0)
    first, last = (first - origin).astype(np.intp), (last - origin).astype(np.intp)
    extent = last.max(axis=0) + 1
    numbers = []
    for begin, end, stride in zip(first, last, strides, strict=True):
        axes = [np.arange(a, b + 1, s) for a, b, s in zip(begin, end, stride, strict=True)]
        numbers.append(axes[0] if len(axes) == 1 else axes[0][:, None] * extent[1] + axes[1])
    used = np.unique(np.concatenate([own.ravel() for own in numbers]))
    require_within_limit(cells_for(sample, len(used)))
    nodes = (np.array(np.unravel_index(used, extent)) + origin[:, None]) * finest[:, None]

    blocks = []
    for box, own, stride in zip(boxes, numbers, strides, strict=True):
        positions = np.searchsorted(used, own.ravel())
        is_run = positions[-1] - positions[0] == len(positions) - 1
        blocks.append(
            Block(
                units=box.units,
                nodes=slice(positions[0], positions[-1] + 1) if is_run else positions,
                spacing=(stride * finest)[:, None],
            )
        )
    return nodes, blocks, [own.shape for own in numbers]

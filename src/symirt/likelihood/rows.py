"""A grid for two traits whose posteriors may have several modes: rows along the first trait.

The rows are evenly spaced in the second trait, and each has a spacing and a length of its own.
That pays where the second trait is a precision, since posteriors are narrow only where it is high.
A block of units takes a band of whole rows, so that a mode elsewhere along the first trait is seen.
"""

from dataclasses import dataclass, replace

import numpy as np

from symirt.runtime.types import Array

from .grid import (
    CACHE,
    SLACK,
    Block,
    Posteriors,
    Units,
    cells_for,
    require_within_limit,
    tolerated_edge_mass,
)
from .statistics import Sample

# In posterior SDs. Two dimensions make nodes dear, so the margins are less than on a line.
REACH = 5.5  # beyond lies 3e-7 of a normal
CORE = 3.0  # farther rows hold so little of a posterior that their nodes may be twice as far apart
SPACING = 1.2  # at a coarseness of 1, where a normal's integral errs by 2e-6

WIDENING = 0.25  # the share of a row's or a band's extent that is added where posteriors touch it
FEWEST_UNITS = 48  # in a block, below which the interpreter's time outweighs any saving


@dataclass(frozen=True)
class Rows:
    """Each array is (n_rows,)."""

    levels: Array
    """On the second trait."""
    low: Array
    high: Array
    step: Array

    @property
    def height(self) -> float:
        return float(self.levels[1] - self.levels[0])

    def at(self, levels: Array) -> Rows:
        """Other rows, shaped like their neighbours among these."""
        parts = (np.interp(levels, self.levels, part) for part in (self.low, self.high, self.step))
        return Rows(levels, *parts)

    def extended(self, below: Array | float, above: Array | float) -> Rows:
        """By these shares of their lengths."""
        length = self.high - self.low
        return replace(self, low=self.low - below * length, high=self.high + above * length)


@dataclass(frozen=True)
class Band:
    """The range of the second trait that some units need."""

    units: Units
    bottom: float
    top: float

    def extended(self, below: float, above: float) -> Band:
        extent = self.top - self.bottom
        return Band(self.units, self.bottom - below * extent, self.top + above * extent)


class RowGrid:
    def __init__(self, sample: Sample, rows: Rows, bands: list[Band], coarseness: float) -> None:
        self.sample, self.coarseness, self._rows, self._bands = sample, coarseness, rows, bands
        lengths = np.ceil((rows.high - rows.low) / rows.step) + 1
        require_within_limit(cells_for(sample, lengths.sum()))
        self._starts = np.cumulative_sum(lengths.astype(np.intp), include_initial=True)
        row_of = np.repeat(np.arange(len(lengths)), np.diff(self._starts))
        along = np.arange(len(row_of)) - self._starts[row_of]
        self.nodes = np.array([rows.low[row_of] + along * rows.step[row_of], rows.levels[row_of]])
        spacing = np.array([rows.step[row_of], np.full(len(row_of), rows.height)])
        self._spans, self.blocks = [], []
        for band in bands:
            first = max(int(rows.levels.searchsorted(band.bottom, "right")) - 1, 0)
            last = min(int(rows.levels.searchsorted(band.top)), len(lengths) - 1)
            nodes = slice(self._starts[first], self._starts[last + 1])
            self._spans.append((first, last))
            self.blocks.append(Block(units=band.units, nodes=nodes, spacing=spacing[:, nodes]))

    @classmethod
    def planned(cls, sample: Sample, posteriors: Posteriors, coarseness: float) -> RowGrid:
        mean, sd = posteriors.mean, posteriors.sd
        bottom, top = mean[1] - REACH * sd[1], mean[1] + REACH * sd[1]
        bands = [
            Band(Units.gathered(sample, units), bottom[units].min(), top[units].max())
            for units in _neighbours(mean, int(sample.entries_per_unit))
        ]
        levels = _levels(bands, SPACING * coarseness * posteriors.conditional_sd[1].min())
        ends = np.array([_ends(level, posteriors) for level in levels]).T
        steps = SPACING * coarseness * _widths(levels, posteriors)
        return cls(sample, Rows(levels, ends[0] - steps, ends[1] + steps, steps), bands, coarseness)

    def scaled(self, spacing: float, width: float) -> RowGrid:
        margin = (width - 1) / 2
        bands = [band.extended(margin, margin) for band in self._bands]
        rows = self._rows.at(_levels(bands, spacing * self._rows.height)).extended(margin, margin)
        rows = replace(rows, step=spacing * rows.step)
        return RowGrid(self.sample, rows, bands, self.coarseness * spacing)

    def widened(self, posteriors: Posteriors) -> RowGrid | None:
        starts, tolerated = self._starts, tolerated_edge_mass(self.coarseness)
        total, bands, has_grown = np.zeros(starts[-1]), [], False
        for band, (first, last), block, mass in zip(
            self._bands, self._spans, self.blocks, posteriors.block_masses, strict=True
        ):
            total[block.nodes] += mass
            by_row = np.add.reduceat(mass, starts[first : last + 1] - starts[first])
            touches = by_row[[0, -1]] > tolerated / len(self.blocks)
            bands.append(band.extended(*(WIDENING * touches)))
            has_grown |= bool(touches.any())
        on_ends = np.array([total[starts[:-1]], total[starts[1:] - 1]])
        if not has_grown and on_ends.sum() <= tolerated:
            return None
        rows = self._rows.extended(*(WIDENING * (on_ends > tolerated / on_ends.size)))
        return RowGrid(self.sample, rows.at(_levels(bands, rows.height)), bands, self.coarseness)

    def resolves(self, posteriors: Posteriors) -> bool:
        rows, allowed = self._rows, SLACK * SPACING * self.coarseness
        return bool(
            rows.height <= allowed * posteriors.conditional_sd[1].min()
            and (rows.step <= SLACK * allowed * _widths(rows.levels, posteriors)).all()
        )


def _levels(bands: list[Band], height: float) -> Array:
    first = np.floor(min(band.bottom for band in bands) / height)
    last = np.ceil(max(band.top for band in bands) / height)
    require_within_limit((last - first) ** 2)
    return height * np.arange(first, last + 1)


def _ends(level: float, posteriors: Posteriors) -> tuple[float, float]:
    """Of a row: it crosses every posterior's ellipse of `REACH` SDs, and spans every mean."""
    mean, sd = posteriors.mean, posteriors.sd
    half = sd[0] * np.sqrt(np.maximum(REACH**2 - ((level - mean[1]) / sd[1]) ** 2, 0))
    return (mean[0] - half).min(), (mean[0] + half).max()


def _widths(levels: Array, posteriors: Posteriors) -> Array:
    """For each row, the narrowest posterior that its nodes must resolve."""
    mean, sd, widths = posteriors.mean[1], posteriors.sd[1], posteriors.conditional_sd[0]
    return np.array(
        [
            (widths * np.interp(abs(level - mean) / sd, [CORE, REACH, 2 * REACH], [1, 2, 8])).min()
            for level in levels
        ]
    )


def _neighbours(mean: Array, entries: int) -> list[np.ndarray]:
    """Units in slices along the second trait, each cut again along the first."""
    n_units = mean.shape[1]
    size = int(np.clip(n_units // 16, FEWEST_UNITS, max(CACHE // max(1000, entries), FEWEST_UNITS)))
    cuts = max(round((n_units / size) ** 0.5), 1)
    return [
        np.sort(units)
        for layer in np.array_split(mean[1].argsort(kind="stable"), cuts)
        for units in np.array_split(layer[mean[0, layer].argsort(kind="stable")], cuts)
    ]

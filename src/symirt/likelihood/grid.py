"""Where the integral over the traits is taken: what the engine asks of any grid.

    ∫ p(xᵢ, θ) dθ ≈ Σ_q cell_q · p(xᵢ, θ_q)

This is the trapezoid rule. For a normal posterior with SD s and nodes h apart, its relative error
is 2·exp(−2π²s²/h²) (Trefethen & Weideman 2014): 5e-9 at h = s, and 2e-3 at h = 1.7·s. A grid's
*coarseness* is h/s for its narrowest posteriors.

Items' coefficients are computed once, on all nodes. Units are split into blocks, and each block
sums over only the nodes that its own posteriors need.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.runtime.types import Array, Values

from .matrices import n_bytes, stacked
from .statistics import Sample

REACH = 7.5  # posterior SDs that a grid extends past each unit; beyond lies 6e-14 of a normal
SLACK = 1.2  # how much coarser than planned a grid may become before it is planned again
EDGE_MASS = 1e-4  # the posterior mass, summed over persons, that may lie on a grid's edges
CACHE = 400_000  # numbers in a block's largest array, so that it stays in the processor's cache
NODE_COST = 50  # the exponential and sums for one unit and node, in multiplications
WORTH_A_THREAD = 1_000_000  # multiplications in a block's pass
KEPT_BYTES = 2**28  # of statistics, up to which blocks keep copies and need not gather them anew
MOST_CELLS = 100_000_000  # of the items' coefficients, and of the nodes of all blocks together


class GridLimit(InputError):
    """The posteriors are too narrow, for their range, to be integrated."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Units:
    """Some units that are worked on together."""

    sample: Sample
    indices: NDArray[np.intp]
    kept: list[Values] | None
    """Their part of `Sample.rows`, if there is room to keep it."""
    stand_for: float = 1.0
    """The units that each stands for, if they are a sample."""
    dtype: type = np.float64
    """The precision of a pass over them."""

    @classmethod
    def gathered(cls, sample: Sample, indices: NDArray[np.intp]) -> Units:
        size = sum(n_bytes(statistic) for part in sample.by_set for statistic in part.values)
        kept = sample.rows(indices) if size <= KEPT_BYTES else None
        if kept and sample.n_units * sample.n_varying < CACHE / 2:
            kept = [stacked(kept)]
        return cls(sample=sample, indices=indices, kept=kept)

    @cached_property
    def weights(self) -> Array:
        return self.stand_for * self.sample.weights[self.indices]

    @cached_property
    def strata(self) -> Values:
        """An index for arrays that are by stratum. With one stratum, the result broadcasts."""
        return self.sample.design.strata(self.indices)

    def persons(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The persons in these units, in order, and the position of each one's unit among them."""
        position_of = np.full(self.sample.n_units + 1, -1)  # its last entry is for unit −1
        position_of[self.indices] = np.arange(len(self.indices))
        positions = position_of[self.sample.unit_of]
        persons = np.flatnonzero(positions >= 0)
        return persons, positions[persons]

    def statistics(self) -> Values:
        """(n_varying, n_units), sparse if the sample is."""
        parts = self.sample.rows(self.indices) if self.kept is None else self.kept
        if len(parts) == 1 and parts[0].dtype == self.dtype:
            return parts[0]
        return stacked(parts, self.dtype) if parts else np.empty((0, len(self.indices)))


@dataclass(frozen=True, kw_only=True, eq=False)
class Block:
    units: Units
    nodes: slice | NDArray[np.intp]
    """Its nodes' positions in the grid."""
    spacing: Array
    """The sides of each node's cell: (n_traits, n_nodes), or (n_traits, 1) if all are alike."""

    @cached_property
    def log_cells(self) -> Array:
        return np.log(self.spacing).sum(axis=0)


@dataclass(frozen=True, kw_only=True)
class Posteriors:
    """What a pass over a grid showed. The first three are (n_traits, n_units)."""

    mean: Array
    sd: Array
    conditional_sd: Array
    """Given the other trait. It is the width that the nodes must resolve; with one trait, `sd`."""
    block_masses: Sequence[Array]
    """For each block, the posterior mass of its persons at each of its nodes."""


class Quadrature(Protocol):
    """Nodes, and which of them each block of units sums over."""

    sample: Sample
    nodes: Array
    """(n_traits, n_nodes)."""
    blocks: list[Block]


class Grid(Quadrature, Protocol):
    """A quadrature that can be checked against the posteriors, and improved."""

    coarseness: float

    def scaled(self, spacing: float, width: float) -> Grid:
        """The same grid, with every spacing and its extent multiplied."""

    def widened(self, posteriors: Posteriors) -> Grid | None:
        """Extended wherever a posterior touches an edge; None if none does."""

    def resolves(self, posteriors: Posteriors) -> bool:
        """Whether the nodes are close enough, to within `SLACK`."""


def is_heavy(grid: Quadrature) -> bool:
    """Whether a block's pass is worth a thread."""
    block = grid.blocks[0]
    n_nodes = grid.nodes[0, block.nodes].size
    cost = grid.sample.entries_per_unit + NODE_COST
    return n_nodes * len(block.units.indices) * cost > WORTH_A_THREAD


def relative_error(coarseness: float) -> float:
    """Of a grid, beside one of coarseness 1. Posteriors are not quite normal, and as a rule of
    thumb the error grows by the sixth power."""
    return coarseness**6


def tolerated_edge_mass(coarseness: float) -> float:
    """A coarser grid is meant to be cheaper, and errs more in any case."""
    return EDGE_MASS * relative_error(coarseness)


def cells_for(sample: Sample, n_nodes: float) -> float:
    """The size of the arrays from which the items' coefficients are computed."""
    return n_nodes * sum(
        len(part.item_set.items) * len(part.values) * max(len(part.totals), 1)
        for part in sample.by_set
    )


def require_within_limit(cells: float) -> None:
    if not cells <= MOST_CELLS:
        raise GridLimit(
            f"integrating over the trait would take a grid of more than {MOST_CELLS:,} cells "
            "(nodes × items × categories); fit fewer items or categories at a time"
        )

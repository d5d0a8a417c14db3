"""The pass over persons: posteriors on the grid, the marginal likelihood, and its derivatives."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.types import Array

from . import normal, threads
from .grid import Block, Box, Grid, plain_grid, plan
from .joint import Joint
from .louis import Scores, sum_of_squares
from .sample import Sample
from .space import Space

SLACK = 1.2  # how much coarser than planned a grid may become before it is planned again
AGREEMENT = 0.002  # between the log likelihoods on a grid and on a finer one
EDGE = 1e-4  # the posterior mass, summed over persons, that may lie on the grid's edges


class Marginal(Joint):
    """The log posterior at one point, integrated on one grid."""

    def __init__(self, space: Space, grid: Grid, point: Array) -> None:
        super().__init__(space, grid, point)
        sample = self.sample
        total = self.table.offsets().sum()
        expected, self.mass = np.zeros(self._rows.shape), np.zeros(len(self._base))
        self._passes = []
        pairs = list(zip(grid.blocks, grid.boxes, strict=True))
        passes = threads.each(self._pass, pairs, grid.heavy, self._rows.size)
        for box, (part, counts, mass, powers) in zip(grid.boxes, passes, strict=True):
            total += part
            expected[:, box.places] += counts
            self.mass[box.places] += mass
            self._passes.append((mass, powers))
        self.counts = np.zeros(self.table.value.shape)
        self.counts[sample.varying] = expected.reshape(-1, *self.counts.shape[1:])
        self.counts[sample.constant] = self.mass
        self.log_likelihood = float(total)
        prior, self._prior_slope = space.log_prior(point)
        self.value = self.log_likelihood + prior if np.isfinite(total) else -np.inf

    def _pass(self, pair: tuple[Block, Box]) -> tuple[float, Array, Array, Array]:
        block, box = pair
        statistics = block.statistics(self.sample)
        weights, logs = self.posteriors(box, statistics)
        part = float((logs + box.log_cell) @ block.weights)
        powers = self.grid.powers[:, box.places] @ weights
        mass = weights @ block.weights
        if self.sample.is_pooled:
            weights *= block.weights
        return part, statistics @ weights.T, mass, powers

    @cached_property
    def moments(self) -> tuple[Array, Array, Array]:
        """Trait × unit: posterior means, SDs, and SDs given the other trait."""
        traits = len(self.grid.nodes)
        powers = np.empty((len(self.grid.powers), self.sample.units))
        for block, (_, part) in zip(self.grid.blocks, self._passes, strict=True):
            powers[:, block.units] = part
        mean = powers[:traits]
        variance = np.maximum(powers[traits : 2 * traits] - mean**2, 1e-30)
        sd = np.sqrt(variance)
        if traits == 1:
            return mean, sd, sd
        shared = (powers[-1] - mean.prod(axis=0)) ** 2 / variance.prod(axis=0)
        return mean, sd, sd * np.sqrt(np.maximum(1 - shared, 0))

    @cached_property
    def slope(self) -> Array:
        """The gradient, where no more is wanted."""
        return self.gradient()

    def gradient(self, order: int = 1) -> Array:
        """By the free values. Order 2 readies `information` and `after` too."""
        self._by_item = self.table.differentiate(self.counts, order)
        self._trait_slopes = self.normal.slopes()
        if order == 2:
            self._by_items = self.table.curvature(self.counts, self._by_item)
        whole = np.concatenate([self._by_item.ravel(), self._trait_slopes @ self.mass])
        return whole[self.space.free] + self._prior_slope

    def known_information(self) -> Array:
        """Minus the Hessian by every value, if the traits were known."""
        places = np.arange(self._by_item.size).reshape(self._by_item.shape).T
        known = np.diag(self.space.prior[1])
        known[places[:, :, None], places[:, None, :]] -= self._by_items
        known[places.size :, places.size :] -= self.normal.curvature(self.mass)
        return known

    def information(self, tolerance: float) -> Array:
        """Minus the Hessian by the free values, by Louis' identity."""
        scores = Scores(self.space, self.grid, self.table, self._trait_slopes, tolerance)

        def lost(batch: list[tuple[Block, Box]]) -> Array:
            factors = []
            for block, box in batch:
                statistics = block.statistics(self.sample)
                weights = self.posteriors(box, statistics)[0]
                factors += scores.factors(block, box, statistics, weights)
            return sum_of_squares(factors)

        information, free = self.known_information(), self.space.free
        pairs = list(zip(self.grid.blocks, self.grid.boxes, strict=True))
        count = min(self.sample.units // scores.size + 1, len(pairs))
        batches = [pairs[first::count] for first in range(count)]
        is_heavy = self.grid.heavy or scores.is_large
        for covariance in threads.each(lost, batches, is_heavy, scores.size**2):
            information[scores.first :, scores.first :] -= covariance
        return information.take(free, axis=0).take(free, axis=1)

    def after(self, step: Array) -> Array:
        """The point that a step in the free values leads to."""
        whole = self.space.moved(np.zeros_like(self.point), step)
        point = self.point + whole
        split = self.space.split
        split(point)[0][...] = self.table.follow(split(whole)[0], split(self.space.is_free)[0])
        return point

    def better_grid(self) -> Grid | None:
        """A grid that resolves and contains every posterior, or None if this one does."""
        grid = self.grid
        sides = [
            self._touched(b, box, mass)
            for b, box, (mass, _) in zip(grid.blocks, grid.boxes, self._passes, strict=True)
        ]
        if any(side.any() for side in sides):
            return grid.widened(sides)
        narrow = self.moments[2]
        for block, box in zip(grid.blocks, grid.boxes, strict=True):
            if (box.spacing > SLACK * grid.coarseness * narrow[:, block.units].min(axis=1)).any():
                return self.fitted_grid(grid.coarseness)
        return None

    def fitted_grid(self, coarseness: float) -> Grid:
        """The grid planned for these posteriors."""
        mean, sd, narrow = self.moments
        # An SD far below the spacing that it was measured at is only known to be small.
        resolved = np.empty_like(sd)
        for block, box in zip(self.grid.blocks, self.grid.boxes, strict=True):
            resolved[:, block.units] = box.spacing[:, None] / 4
        trait_mean, trait_sd, _ = normal.moments(self.space.split(self.point)[1])
        cover = trait_mean + np.array([[-5], [5]]) * trait_sd
        spacing = np.minimum(np.maximum(narrow, resolved), 0.5 * trait_sd[:, None])
        return plan(self.sample, mean, np.maximum(sd, resolved), spacing, cover, coarseness)

    def _touched(self, block: Block, box: Box, mass: Array) -> NDArray[np.bool_]:
        mass = mass.reshape(box.shape)
        ends = [[mass.take(end, axis).sum() for axis in range(mass.ndim)] for end in (0, -1)]
        return np.array(ends) > EDGE * self.grid.coarseness**6 / len(self.grid.blocks)


def trait_grid(space: Space, sample: Sample, point: Array) -> Grid:
    """A grid for the traits' distribution, when nothing is known of the posteriors."""
    mean, sd, _ = normal.moments(space.split(point)[1])
    return plain_grid(sample, mean - 6 * sd, mean + 6 * sd, 0.25 * len(mean) * sd)


def glance(space: Space, sample: Sample, point: Array) -> Marginal:
    return Marginal(space, trait_grid(space, sample, point), point)


def at_point(space: Space, sample: Sample, point: Array, coarseness: float = 1.0) -> Marginal:
    """On a grid made for the posteriors there."""
    rough = glance(space, sample, point)
    return (
        integrate(space, rough.fitted_grid(coarseness), point) if rough.value > -np.inf else rough
    )


def settled(space: Space, sample: Sample, point: Array) -> Marginal:
    """On a grid that a coarser one agrees with."""
    marginal = at_point(space, sample, point)
    for _ in range(6):
        coarser, marginal = marginal, integrate(space, marginal.grid.finer(), point)
        if abs(marginal.value - coarser.value) < min(AGREEMENT, 1e-5 * sample.units):
            break
    return marginal


def integrate(space: Space, grid: Grid, point: Array, hopeless: float = -np.inf) -> Marginal:
    """Refine and widen the grid until it holds, unless the value is plainly below `hopeless`."""
    marginal = Marginal(space, grid, point)
    while marginal.value > hopeless and (better := marginal.better_grid()):
        marginal = Marginal(space, better, point)
    return marginal

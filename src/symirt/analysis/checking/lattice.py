"""Evenly spaced values of the traits, on which a fit's expectations are tabulated once."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.estimation.estimate import Estimate
from symirt.likelihood.population_term import PopulationTerm, powers_of
from symirt.responses.covariates.background import Design
from symirt.runtime.types import Array

# In SDs of the population. Over a logistic curve with slope a, the trapezoid rule with nodes h
# apart errs by about exp(−2π²/(a·h)), and interpolation by at most (a·h)²/80.
REACH = 6.0
STEP = 0.15
SECOND_REACH = 4.5
SECOND_STEP = 0.3
SLIDERS_SECOND_STEP = 0.9  # their moments are costly, and their means hardly vary with precision
MOST_NODES = 401  # along one trait, however far apart the strata lie
STRATA = 2000  # at a time


class Interpolation(NamedTuple):
    """The nodes around some positions and the share of each, (2^n_traits, n_positions)."""

    corners: NDArray[np.intp]
    shares: Array


@dataclass(frozen=True, eq=False)
class Lattice:
    estimate: Estimate
    design: Design
    """With `stratum_of` by person, for the persons whose margins are wanted."""
    axes: list[Array]

    @classmethod
    def of(cls, estimate: Estimate, design: Design, step: float = STEP) -> Lattice:
        means, sds, _ = estimate.specification.population.moments_by_stratum(estimate.point, design)
        is_discrete = all(item.support.is_discrete for item in estimate.layout.items)
        steps = step, SECOND_STEP if is_discrete else SLIDERS_SECOND_STEP
        axes = []
        for mean, sd, reach, apart in zip(means, sds, (REACH, SECOND_REACH), steps, strict=False):
            low, high = (mean - reach * sd).min(), (mean + reach * sd).max()
            count = round((high - low) / (apart * sd.min())) + 1
            axes.append(np.linspace(low, high, min(count, MOST_NODES)))
        return cls(estimate, design, axes)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis) for axis in self.axes)

    @cached_property
    def nodes(self) -> Array:
        """(n_traits, n_nodes)."""
        return np.reshape(np.meshgrid(*self.axes, indexing="ij"), (len(self.axes), -1))

    @cached_property
    def weights(self) -> Array:
        """(n_nodes,): the population's distribution, mixed over the persons' strata."""
        return self.weights_at(self.estimate.point)

    def weights_at(self, point: Array) -> Array:
        term = PopulationTerm(self.estimate.specification.population, point, self.design)
        coefficients, powers = term.coefficients.T, powers_of(self.nodes)
        sizes: np.ndarray = np.ones(1)
        if self.design.stratum_of is not None:
            sizes = np.bincount(self.design.stratum_of, minlength=len(coefficients))
        runs = (slice(first, first + STRATA) for first in range(0, len(sizes), STRATA))
        mixed = np.sum([sizes[run] @ np.exp(coefficients[run] @ powers) for run in runs], axis=0)
        return mixed / mixed.sum()

    @cached_property
    def moments(self) -> tuple[Array, Array]:
        """The mean and variance of each answer's measure, (n_contexts, n_items, n_nodes)."""
        contexts = self.estimate.specification.contexts
        with np.errstate(all="ignore"):
            pairs = [self.estimate.law(self.nodes, previous).moments() for previous in contexts]
        mean, variance = np.nan_to_num(pairs).swapaxes(0, 1)
        return mean, variance

    def around(self, traits: Array) -> Interpolation:
        """For linear interpolation at traits (n_traits, n_positions), held level past the ends."""
        corners = np.zeros((1, traits.shape[1]), np.intp)
        shares = np.ones(corners.shape)
        for axis, values in zip(self.axes, np.nan_to_num(traits), strict=True):
            place = np.interp(values, axis, np.arange(len(axis)))
            below = np.minimum(place.astype(np.intp), len(axis) - 2)
            corners = np.concatenate([corners * len(axis) + below + side for side in (0, 1)])
            shares = np.concatenate([shares * (1 - (place - below)), shares * (place - below)])
        return Interpolation(corners, shares)

"""The pass over persons: the marginal log posterior at one point, and its derivatives.

    log likelihood = Σ_units weight · log Σ_nodes cell · p(x, θ)
    gradient       = Σ_units weight · E(score | x)                          (Fisher's identity)
    information    = Σ_units weight · [E(−Hessian | x) − Cov(score | x)]    (Louis 1982)

where the score and the Hessian are those of log p(x, θ), and E and Cov are over the posterior.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from symirt.runtime.types import Array
from symirt.specification.specification import Specification

from . import threads
from .grid import CACHE, Block, Grid, Posteriors, is_heavy
from .item_term import ItemDerivatives
from .joint import Joint
from .louis import missing_information

SMALLEST_VARIANCE = 1e-30  # of a posterior; rounding can leave one that sits on a node below 0


class _BlockSums(NamedTuple):
    log_likelihood: float
    counts: Array
    """(n_varying, n_nodes of the block)."""
    mass: Array
    """The posteriors summed over persons, (n_nodes of the block,)."""
    powers: Array
    """The posterior means of the powers, (n_powers, n_units of the block)."""


class Marginal(Joint):
    """`value` is the log posterior: `log_likelihood` plus the log prior, or −∞ if not finite."""

    grid: Grid

    def __init__(self, specification: Specification, grid: Grid, point: Array) -> None:
        super().__init__(specification, grid, point)
        total = float(sum(term.offsets().sum() for term in self.item_terms))
        counts = np.zeros(self._coefficients.shape)
        self.mass = np.zeros(grid.nodes.shape[1])
        """(n_nodes,): the posteriors, summed over persons."""
        self._block_masses, self._block_powers = [], []
        passes = threads.each(
            self._sums, grid.blocks, is_heavy=is_heavy(grid), result_size=counts.size
        )
        for block, sums in zip(grid.blocks, passes, strict=True):
            total += sums.log_likelihood
            counts[:, block.nodes] += sums.counts
            self.mass[block.nodes] += sums.mass
            self._block_masses.append(sums.mass)
            self._block_powers.append(sums.powers)
        self.counts = self._counts_by_set(counts)
        """For each item set, (n_statistics, n_items, n_nodes): see `item_term`."""
        self.log_likelihood = float(total)
        log_prior, self._prior_gradient = specification.parameters.log_prior(point)
        self.value = self.log_likelihood + log_prior if np.isfinite(total) else -np.inf
        self._derivatives: dict[int, list[ItemDerivatives]] = {}

    def _sums(self, block: Block) -> _BlockSums:
        statistics, unit_weights = block.units.statistics(), block.units.weights
        posteriors, log_integrals = self.posterior_weights(block, statistics)
        powers = self.powers[:, block.nodes] @ posteriors
        mass = posteriors @ unit_weights
        if self.sample.n_units * self.grid.nodes.shape[1] < CACHE:
            self.kept_posteriors[block] = posteriors
        if self.sample.is_weighted:
            posteriors = posteriors * unit_weights
        counts = statistics @ posteriors.T
        return _BlockSums(float(log_integrals @ unit_weights), counts, mass, powers)

    def _counts_by_set(self, of_varying: Array) -> list[Array]:
        by_set, first = [], 0
        for statistics, term in zip(self.sample.by_set, self.item_terms, strict=True):
            counts = np.zeros(term.coefficients.shape)
            own = of_varying[first : first + statistics.n_varying]
            counts[statistics.varying] = own.reshape(-1, *counts.shape[1:])
            counts[statistics.constant] = self.mass
            by_set.append(counts)
            first += statistics.n_varying
        return by_set

    @cached_property
    def unit_powers(self) -> Array:
        """The posterior means of the powers, (n_powers, n_units)."""
        powers = np.empty((len(self.powers), self.sample.n_units))
        for block, part in zip(self.grid.blocks, self._block_powers, strict=True):
            powers[:, block.units.indices] = part
        return powers

    @cached_property
    def _stratum_powers(self) -> Array:
        """Their weighted sums, (n_powers, n_strata)."""
        design, weights = self.sample.design, self.sample.weights
        if design.stratum_of is None:
            return self.powers @ self.mass[:, None]
        n_strata = design.for_means.shape[1]
        return np.array(
            [np.bincount(design.stratum_of, row * weights, n_strata) for row in self.unit_powers]
        )

    @cached_property
    def posteriors(self) -> Posteriors:
        n_traits = len(self.grid.nodes)
        mean = self.unit_powers[1 : 1 + n_traits]
        products = self.unit_powers[1 + n_traits :]
        squares = products[:: n_traits + 1]  # the diagonal of the flattened θ·θᵀ
        variance = np.maximum(squares - mean**2, SMALLEST_VARIANCE)
        sd = conditional_sd = np.sqrt(variance)
        if n_traits == 2:
            squared_correlation = (products[1] - mean.prod(axis=0)) ** 2 / variance.prod(axis=0)
            conditional_sd = sd * np.sqrt(np.maximum(1 - squared_correlation, 0))
        return Posteriors(
            mean=mean, sd=sd, conditional_sd=conditional_sd, block_masses=self._block_masses
        )

    def item_derivatives(self, order: int) -> list[ItemDerivatives]:
        """For each item set. Those of order 2 serve for order 1, once they are there."""
        order = max([order, *self._derivatives])
        if order not in self._derivatives:
            pairs = zip(self.item_terms, self.counts, strict=True)
            self._derivatives[order] = [term.derivatives(counts, order) for term, counts in pairs]
        return self._derivatives[order]

    def gradient(self, order: int = 1) -> Array:
        """By the free parameters. Order 2 saves work if the information is wanted next."""
        by_value = [each.gradient.ravel() for each in self.item_derivatives(order)]
        by_value.append(self.population.gradient(self._stratum_powers))
        parameters = self.specification.parameters
        return parameters.contract(np.concatenate(by_value)) + self._prior_gradient

    def complete_information(self) -> Array:
        """Minus the Hessian that there would be if the traits were known."""
        return self._on_free_parameters(self._complete_by_value())

    def information(self, tolerance: float) -> Array:
        """Minus the Hessian of `value`, by the free parameters. `louis` explains `tolerance`."""
        by_value = self._complete_by_value()
        for span, missing in missing_information(self, self.item_derivatives(2), tolerance):
            by_value[span, span] -= missing
        return self._on_free_parameters(by_value)

    def _complete_by_value(self) -> Array:
        information = np.zeros((len(self.point), len(self.point)))
        positions = np.arange(len(self.point))
        pairs = zip(self.specification.item_sets, self.item_derivatives(2), strict=True)
        for item_set, derivatives in pairs:
            own = item_set.table(positions).T
            information[own[:, :, None], own[:, None, :]] = -derivatives.hessian
        last = slice(-self.specification.population.size, None)
        information[last, last] = -self._population_hessian
        return information

    @cached_property
    def _population_hessian(self) -> Array:
        return self.population.hessian(self._stratum_powers)

    def _on_free_parameters(self, by_value: Array) -> Array:
        parameters = self.specification.parameters
        information = parameters.contract_matrix(by_value)
        information.flat[:: len(information) + 1] += parameters.prior_precision
        return information

    def after(self, step: Array) -> Array:
        """The point that a Newton step in the free parameters leads to."""
        parameters = self.specification.parameters
        move = parameters.move(step)
        point = self.point + move
        pairs = zip(self.specification.item_sets, self.item_derivatives(2), strict=True)
        for item_set, derivatives in pairs:
            item_set.table(point)[...] = derivatives.corrected_step(
                item_set.table(move), item_set.table(parameters.is_untied)
            )
        return point

"""The population's term of the log joint density, and its derivatives.

In a stratum with means μ, SDs σ and correlation ρ = tanh z, write u = (θ − μ)/σ, and P for the
inverse of the correlation matrix. Then

    log p(θ) = −½ uᵀPu − Σ log σ + log cosh z − (n_traits/2)·log 2π.

That is a quadratic in θ, and so are its derivatives. So each is a linear function of the *powers*
1, θ_a and θ_a·θ_b, and its posterior mean follows from the posterior means of the powers.

A stratum's *moments* are its μ, its log σ and z, in that order. In `einsum` strings a and b are
traits, and n is a stratum or a unit.
"""

import math
from functools import cached_property

import numpy as np

from symirt.responses.covariates.background import Design
from symirt.runtime.types import Array, Values
from symirt.specification.population import Population

from .matrices import columns


def powers_of(nodes: Array) -> Array:
    """(1 + n_traits + n_traits², n_nodes)."""
    products = (nodes[:, None] * nodes).reshape(-1, nodes.shape[1])
    return np.concatenate([np.ones((1, nodes.shape[1])), nodes, products])


class PopulationTerm:
    def __init__(self, population: Population, point: Array, design: Design) -> None:
        self.design, self.n_traits = design, len(population.traits)
        self.mean, self.sd, self.correlation = population.moments_by_stratum(point, design)
        self.precision = np.ones((1, 1))
        self._log_cosh = 0.0
        if self.n_traits == 2:
            z = population.split(point).fisher_z[0]
            even, odd = np.cosh(2 * z), np.sinh(2 * z)
            self.precision = np.array([[even + 1, -odd], [-odd, even + 1]]) / 2
            self._precision_by_z = np.array([[odd, -even], [-even, odd]])
            self._precision_by_zz = 2 * np.array([[even, -odd], [-odd, even]])
            self._log_cosh = np.log(np.cosh(z))

    @cached_property
    def coefficients(self) -> Array:
        """(n_powers, n_strata): log p(θ) is their product with the powers."""
        inverse_covariance = self.precision[..., None] / (self.sd[:, None] * self.sd)
        linear = (inverse_covariance * self.mean).sum(axis=1)
        common = self._log_cosh - self.n_traits * math.log(math.tau) / 2
        constant = common - (np.log(self.sd) + 0.5 * linear * self.mean).sum(axis=0)
        quadratic = -0.5 * inverse_covariance.reshape(self.n_traits**2, -1)
        return np.concatenate([constant[None], linear, quadratic])

    def log_density(self, traits: Array, strata: Values) -> Array:
        """At one position (n_traits, n) for each of `strata`."""
        return (powers_of(traits) * self.coefficients[:, strata]).sum(axis=0)

    @cached_property
    def _terms(self) -> list[Array]:
        """For each moment, the terms that it is linear in, (n_terms, n_strata)."""
        for_means, for_sds, traits = self.design.for_means, self.design.for_sds, self.n_traits
        return [*[for_means] * traits, *[for_sds] * traits, *[for_means[:1]] * (traits - 1)]

    def _standardised(self, sums: Array, strata: Values) -> tuple[Array, Array, Array]:
        """From weighted sums of the powers of θ (n_powers, n) to those of 1, u and u·uᵀ."""
        mean, sd, traits = self.mean[:, strata], self.sd[:, strata], self.n_traits
        total, first = sums[0], sums[1 : 1 + traits]
        centred = first - mean * total
        second = sums[1 + traits :].reshape(traits, traits, -1)
        second = second - first[:, None] * mean - mean[:, None] * centred
        return total, centred / sd, second / (sd[:, None] * sd)

    def scores(self, sums: Array, strata: Values = slice(None)) -> Array:
        """Weighted sums of ∂ log p(θ)/∂ working value, (n_values, n), from those of the powers."""
        pairs = zip(self._terms, self._by_moment(sums, strata), strict=True)
        return np.concatenate([columns(terms, strata) * slope for terms, slope in pairs])

    def gradient(self, sums: Array) -> Array:
        """The sum of the scores, (n_values,). `sums` is by stratum."""
        pairs = zip(self._terms, self._by_moment(sums, slice(None)), strict=True)
        return np.concatenate([terms @ slope for terms, slope in pairs])

    def _by_moment(self, sums: Array, strata: Values) -> Array:
        """Weighted sums of ∂ log p(θ)/∂ moment, (n_moments, n).

        By μ the derivative is Pu/σ; by log σ, u∘Pu − 1; and by z, ρ − ½ uᵀP′u.
        """
        total, first, second = self._standardised(sums, strata)
        by_moment = [
            self.precision @ first / self.sd[:, strata],
            _diagonal(self.precision, second) - total,
        ]
        if self.n_traits == 2:
            form = _diagonal(self._precision_by_z, second).sum(axis=0)
            by_moment.append((self.correlation * total - 0.5 * form)[None])
        return np.concatenate(by_moment)

    def hessian(self, sums: Array) -> Array:
        """The sum of the second derivatives, (n_values, n_values). `sums` is by stratum."""
        total, first, second = self._standardised(sums, slice(None))
        traits, sd, precision = self.n_traits, self.sd, self.precision[..., None]
        means, sds, identity = slice(traits), slice(traits, 2 * traits), np.eye(traits)[..., None]
        by_moments = np.empty((3 * traits - 1, 3 * traits - 1, len(total)))
        by_moments[means, means] = -precision * total / (sd[:, None] * sd)
        crossed = -(precision * first + identity * (self.precision @ first)) / sd[:, None]
        by_moments[means, sds], by_moments[sds, means] = crossed, crossed.swapaxes(0, 1)
        by_moments[sds, sds] = -precision * second - identity * _diagonal(self.precision, second)
        if traits == 2:
            by_z = [self._precision_by_z @ first / sd, _diagonal(self._precision_by_z, second)]
            by_moments[-1, :-1] = by_moments[:-1, -1] = np.concatenate(by_z)
            form = _diagonal(self._precision_by_zz, second).sum(axis=0)
            by_moments[-1, -1] = (1 - self.correlation**2) * total - 0.5 * form
        terms = list(enumerate(self._terms))
        blocks = [[x * by_moments[a, b] @ y.T for b, y in terms] for a, x in terms]
        return np.concatenate([np.concatenate(row, axis=1) for row in blocks])


def _diagonal(matrix: Array, second: Array) -> Array:
    """Sums of u∘(matrix·u), (n_traits, n), from those of u·uᵀ."""
    return (matrix[..., None] * second).sum(axis=1)

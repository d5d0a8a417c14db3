"""The items' term of the log joint density, and the chain rule to their working values.

With the posteriors held, all that matters of the persons is `counts`, (n_statistics, n_items,
n_nodes): each statistic summed over persons, weighted by their posterior at each node. The
expected log likelihood is then

    Q = Σ counts · coefficients + Σ totals · intercepts.

Its gradient is that of the marginal likelihood (Fisher's identity), and its Hessian is minus the
information that there would be if the traits were known.

In `einsum` strings: c statistic, j item, q node, l and m links, s scalar parameter, k category.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.family import Coefficients, Items
from symirt.runtime.types import Array, Values

from .links import Links

MOST_NEGATIVE = -1e300  # stands for an intercept of −∞, so that 0 answers times it are 0


class ItemTerm:
    """Some items on some nodes. `totals` and `needed` are as in `ItemStatistics`."""

    def __init__(self, family: Items, links: Links, totals: Array, needed: Values) -> None:
        self.links, self.totals = links, totals
        self.intercepts = links.natural[links.n_scalars :]
        self._coefficients = family.coefficients(links.values, self.intercepts, needed)

    @property
    def coefficients(self) -> Array:
        """(n_statistics, n_items, n_nodes)."""
        return self._coefficients.value

    def offsets(self) -> Array:
        """Σ totals · intercepts for each item: the part that is the same at every node."""
        if not len(self.intercepts):
            return np.zeros(self.intercepts.shape[1])
        return np.einsum("kj,kj->j", np.maximum(self.intercepts, MOST_NEGATIVE), self.totals)

    def derivatives(self, counts: Array, order: int) -> ItemDerivatives:
        """`order` is the highest that will be asked for: 1 for the gradient, 2 for the Hessian."""
        return ItemDerivatives(self, self._coefficients.differentiated(counts, order), counts)


class ItemDerivatives:
    """Of Q, by the working values. `hessian` and `corrected_step` need order 2."""

    def __init__(self, term: ItemTerm, coefficients: Coefficients, counts: Array) -> None:
        self._links, self._coefficients, self._counts = term.links, coefficients, counts
        self._scalars, self._has_intercepts = term.links.n_scalars, len(term.intercepts) > 0
        self._by_link, by_intercept = coefficients.gradient(counts)
        self.gradient = np.empty_like(term.links.working)
        """(n_rows, n_items)."""
        if self._scalars:
            by_scalar = np.einsum("jslq,ljq->sj", term.links.jacobian, self._by_link)
            self.gradient[: self._scalars] = by_scalar
        if self._has_intercepts:
            self.gradient[self._scalars :] = by_intercept + term.totals

    @cached_property
    def _curvature(self) -> tuple[Array, Array, Array]:
        return self._coefficients.curvature(self._counts)

    @cached_property
    def link_curvature(self) -> Array:
        """Σ ∂Q/∂ℓ · ∂²ℓ, (n_items, n_scalars, n_scalars)."""
        return self._links.curvature(self._by_link, self.gradient[: self._scalars])

    @cached_property
    def hessian(self) -> Array:
        """(n_items, n_rows, n_rows). Between two items it is 0.

        With J the links' Jacobian, the scalars' block is J·(∂²Q/∂ℓ∂ℓᵀ)·Jᵀ + Σ ∂Q/∂ℓ · ∂²ℓ.
        """
        scalars, (n_rows, n_items) = self._scalars, self.gradient.shape
        by_two_links, by_link_and_intercept, by_two_intercepts = self._curvature
        hessian = np.empty((n_items, n_rows, n_rows))
        if self._has_intercepts:
            hessian[:, scalars:, scalars:] = by_two_intercepts
        if not scalars:
            return hessian
        # Links and nodes are summed over together, so they are flattened into one axis.
        jacobian = self._links.jacobian.reshape(n_items, scalars, -1)
        half = np.einsum("lmjq,jsmq->jslq", by_two_links, self._links.jacobian)
        hessian[:, :scalars, :scalars] = half.reshape(jacobian.shape) @ jacobian.mT
        hessian[:, :scalars, :scalars] += self.link_curvature
        if self._has_intercepts:
            crossed = by_link_and_intercept.transpose(2, 0, 3, 1)
            border = jacobian @ crossed.reshape(n_items, jacobian.shape[2], -1)
            hessian[:, :scalars, scalars:], hessian[:, scalars:, :scalars] = border, border.mT
        return hessian

    def corrected_step(self, step: Array, is_untied: NDArray[np.bool_]) -> Array:
        """The working values after a step: see `Links.corrected_step`."""
        information = abs(np.einsum("lljq->ljq", self._curvature[0]))
        return self._links.corrected_step(step, information, is_untied)

    def coefficient_slopes(self, statistic: int) -> Array:
        """The derivatives of one statistic's coefficient, (n_rows, n_items, n_nodes)."""
        by_link, by_intercept = self._coefficients.slopes(statistic)
        links = self._links
        slopes = np.zeros((*links.working.shape, links.nodes.shape[1]))
        for link, slope in by_link.items() if self._scalars else ():
            slopes[: self._scalars] += slope * links.jacobian[:, :, link].transpose(1, 0, 2)
        if self._has_intercepts and by_intercept is not None:
            slopes[self._scalars :] = by_intercept
        return slopes

"""The coefficient table of some items on some nodes, and the chain rule to their parameters."""

import numpy as np

from symirt.runtime.family import Items
from symirt.runtime.types import Array, Values

from .links import Links


class ItemTable:
    """`totals` is category × item. `counts` is each statistic's expected total at each node."""

    def __init__(self, items: Items, links: Links, totals: Array, needed: Values) -> None:
        self.links, self.totals, self.scalars = links, totals, links.scalars
        self.intercepts = links.natural[self.scalars :]
        self.table = items.table(links.values, self.intercepts, needed)

    @property
    def value(self) -> Array:
        return self.table.value

    def offsets(self) -> Array:
        """Each item's part of the log likelihood that is the same at every node."""
        if not len(self.intercepts):
            return np.zeros(self.intercepts.shape[1])
        return np.einsum("kj,kj->j", np.maximum(self.intercepts, -1e300), self.totals)

    def differentiate(self, counts: Array, order: int) -> Array:
        """The gradient of Σ counts · value + offsets. Call it before the methods below."""
        self.table = self.table.differentiated(counts, order)
        self._by_link, by_intercept = self.table.gradient(counts)
        gradient = np.empty_like(self.links.working)
        if self.scalars:
            gradient[: self.scalars] = np.einsum("jslq,ljq->sj", self.links.jacobian, self._by_link)
        if len(self.intercepts):
            gradient[self.scalars :] = by_intercept + self.totals
        return gradient

    def curvature(self, counts: Array, gradient: Array) -> Array:
        """Its Hessian: item × parameter × parameter."""
        scalars, (parameters, items) = self.scalars, gradient.shape
        by_links, crossed, own = self.table.curvature(counts)
        self._weights = abs(np.einsum("lljq->ljq", by_links))
        hessian = np.empty((items, parameters, parameters))
        if len(self.intercepts):
            hessian[:, scalars:, scalars:] = own
        if not scalars:
            return hessian
        jacobian = self.links.jacobian
        flat = jacobian.reshape(items, scalars, -1)
        bent = np.einsum("lmjq,jsmq->jslq", by_links, jacobian).reshape(flat.shape)
        corner = self.links.curvature(self._by_link, gradient[:scalars])
        hessian[:, :scalars, :scalars] = bent @ flat.mT + corner
        if len(self.intercepts):
            border = flat @ crossed.transpose(2, 0, 3, 1).reshape(items, flat.shape[2], -1)
            hessian[:, :scalars, scalars:], hessian[:, scalars:, :scalars] = border, border.mT
        return hessian

    def follow(self, step: Array, is_free: Array) -> Array:
        """The working values after a step. Call `curvature` first."""
        return self.links.follow(step, self._weights, is_free)

    def slopes(self, statistic: int) -> Array:
        """One coefficient's derivatives: parameter × item × node."""
        by_link, by_intercept = self.table.slopes(statistic)
        slopes = np.zeros((*self.links.working.shape, self.links.nodes.shape[1]))
        for link, slope in by_link.items() if self.scalars else ():
            slopes[: self.scalars] += slope * self.links.jacobian[:, :, link].transpose(1, 0, 2)
        if len(self.intercepts) and by_intercept is not None:
            slopes[self.scalars :] = by_intercept
        return slopes

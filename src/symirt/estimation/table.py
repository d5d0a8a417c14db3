"""The coefficient table of some items on some nodes, and the chain rule to their parameters."""

from functools import cached_property

import numpy as np

from symirt.runtime.model import Items, Model
from symirt.runtime.types import Array, Values

from .scales import stretch, to_natural


class ItemTable:
    """`working` is parameter × item; `nodes` is trait × node; `totals` is category × item."""

    def __init__(
        self, model: Model, items: Items, working: Array, nodes: Array, totals: Array, needed: Values
    ) -> None:
        self.model, self.totals = model, totals
        self.natural = to_natural(model, working)
        self.scalars = len(model.parameters)
        self.arguments = (*nodes, *self.natural[: self.scalars, :, None])
        self.links = model.links(*self.arguments)
        self.table = items.table(self.links, self.natural[self.scalars :], needed)
        self.value = self.table.value

    def offsets(self) -> Array:
        """Each item's part of the log likelihood that is the same at every node."""
        intercepts = self.natural[self.scalars :]
        if not len(intercepts):
            return np.zeros(intercepts.shape[1])
        return np.einsum("kj,kj->j", np.maximum(intercepts, -1e300), self.totals)

    @cached_property
    def jacobian(self) -> Array:
        """Item × scalar parameter × link × node, on the working scale."""
        _, items, nodes = self.value.shape
        jacobian = np.empty((items, self.scalars, len(self.links), nodes))
        first = stretch(self.model, self.natural)[0][..., None]
        for link, slopes in enumerate(self.model.link_slopes(*self.arguments)):
            for row, slope in enumerate(slopes[len(self.model.traits) :]):
                np.multiply(slope, first[row], out=jacobian[:, row, link])
        return jacobian

    def differentiate(self, counts: Array, order: int) -> Array:
        """The gradient of Σ counts · value + offsets. Call it before the two methods below."""
        self.table = self.table.differentiated(counts != 0, order)
        self.by_link, by_intercept = self.table.gradient(counts)
        gradient = np.empty_like(self.natural)
        if self.scalars:
            gradient[: self.scalars] = np.einsum("jslq,ljq->sj", self.jacobian, self.by_link)
        if self.model.intercepts:
            gradient[self.scalars :] = by_intercept + self.totals
        return gradient

    def curvature(self, counts: Array, gradient: Array) -> Array:
        """Its Hessian: item × parameter × parameter."""
        scalars, (parameters, items) = self.scalars, self.natural.shape
        self.by_links, crossed, own = self.table.curvature(counts)
        hessian = np.empty((items, parameters, parameters))
        if self.model.intercepts:
            hessian[:, scalars:, scalars:] = own
        if not scalars:
            return hessian
        flat = self.jacobian.reshape(items, scalars, -1)
        bent = np.einsum("lmjq,jsmq->jslq", self.by_links, self.jacobian).reshape(flat.shape)
        hessian[:, :scalars, :scalars] = bent @ flat.mT
        first, ratio = stretch(self.model, self.natural)
        for (link, row, column), second in self.model.link_curvatures(*self.arguments).items():
            term = (self.by_link[link] * second).sum(axis=1) * first[row] * first[column]
            hessian[:, row, column] += term
            hessian[:, column, row] = hessian[:, row, column]
        each = np.arange(scalars)
        hessian[:, each, each] += (gradient[:scalars] * ratio).T
        if self.model.intercepts:
            border = flat @ crossed.transpose(2, 0, 3, 1).reshape(items, flat.shape[2], -1)
            hessian[:, :scalars, scalars:], hessian[:, scalars:, :scalars] = border, border.mT
        return hessian

    def slopes(self, statistic: int) -> Array:
        """One coefficient's derivatives: parameter × item × node."""
        by_link, by_intercept = self.table.slopes(statistic)
        slopes = np.zeros((*self.natural.shape, self.value.shape[2]))
        for link, slope in by_link.items() if self.scalars else ():
            slopes[: self.scalars] += slope * self.jacobian[:, :, link].transpose(1, 0, 2)
        if self.model.intercepts and by_intercept is not None:
            slopes[self.scalars :] = by_intercept
        return slopes

"""A model's links for some items on some nodes, with derivatives on the working scale."""

from functools import cached_property

import numpy as np

from symirt.runtime.model import Model
from symirt.runtime.types import Array

from .scales import stretch, to_natural

RIDGE = 5.0  # information below which a direction is left as the step had it


class Links:
    """`working` is parameter × item, and `nodes` is trait × node."""

    def __init__(self, model: Model, working: Array, nodes: Array) -> None:
        self.model, self.working, self.nodes = model, working, nodes
        self.scalars = len(model.parameters)
        self.natural = to_natural(model, working)
        self._arguments = (*nodes, *self.natural[: self.scalars, :, None])
        self.values = model.links(*self._arguments)

    @cached_property
    def _stretch(self) -> tuple[Array, Array]:
        return stretch(self.model, self.natural)

    @cached_property
    def jacobian(self) -> Array:
        """Item × scalar parameter × link × node."""
        items, nodes = self.working.shape[1], self.nodes.shape[1]
        jacobian = np.empty((items, self.scalars, len(self.values), nodes))
        for link, slopes in enumerate(self.model.link_slopes(*self._arguments)):
            for row, slope in enumerate(slopes[len(self.nodes) :]):
                np.multiply(slope, self._stretch[0][row, :, None], out=jacobian[:, row, link])
        return jacobian

    def curvature(self, by_link: Array, gradient: Array) -> Array:
        """Σ by_link · the links' second derivatives, given the gradient that by_link leads to."""
        first, ratio = self._stretch
        hessian = np.zeros((self.working.shape[1], self.scalars, self.scalars))
        for (link, row, column), second in self.model.link_curvatures(*self._arguments).items():
            hessian[:, row, column] += (by_link[link] * second).sum(axis=1)
            hessian[:, column, row] = hessian[:, row, column]
        hessian *= first.T[:, :, None] * first.T[:, None, :]
        np.einsum("jss->js", hessian)[...] += (gradient * ratio).T
        return hessian

    def follow(self, step: Array, weights: Array, is_free: Array) -> Array:
        """The working values after a step, bent so that the links move in a straight line.

        The likelihood is nearly quadratic in the links, while in the parameters its ridges curve.
        `weights` (link × item × node) says how much each link matters.
        """
        working, scalars = self.working + step, self.scalars
        if not scalars:
            return working
        moves = np.einsum("jslq,sj->ljq", self.jacobian, step[:scalars])
        targets = [value + move for value, move in zip(self.values, moves, strict=True)]
        free, bend = is_free[:scalars].T, np.zeros((len(step.T), scalars))
        for _ in range(2):
            there = Links(self.model, working, self.nodes)
            misses = np.array([a - b for a, b in zip(targets, there.values, strict=True)])
            if abs(misses).max() < 1e-4:
                break
            flat = there.jacobian.reshape(*free.shape, -1) * free[..., None]
            weighted = flat * weights.transpose(1, 0, 2).reshape(len(free), 1, -1)
            pull = weighted @ misses.transpose(1, 0, 2).reshape(len(free), -1, 1)
            normal = weighted @ flat.mT
            ridge = RIDGE + 1e-12 * np.einsum("jss->j", normal)[:, None, None]
            change = np.linalg.solve(
                normal + ridge * np.eye(scalars), pull - RIDGE * bend[..., None]
            )
            change = np.nan_to_num(change[..., 0])
            change /= np.maximum(abs(change).max(axis=1, keepdims=True), 1)
            bend += change
            working[:scalars] += change.T
        return working

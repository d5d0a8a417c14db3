"""A model's links for some items on some nodes, with derivatives by the working values.

A link is an expression in the traits and an item's scalar parameters, such as the log odds of a
binary answer. The family turns the links into a law.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.model import Model
from symirt.runtime.types import Array, Values
from symirt.specification import scales

CORRECTIONS = 2  # Gauss-Newton iterations in `corrected_step`; more gain next to nothing
STRAIGHT = 1e-4  # a link this near its target needs no correction
RIDGE = 5.0  # information below which a direction is left as the step had it
RELATIVE_RIDGE = 1e-12  # of the trace; beside huge information, RIDGE would be lost to rounding
LONGEST_CORRECTION = 1.0  # on a working scale; a longer one is not to be trusted


class Links:
    """`working` is (n_rows, n_items), and `nodes` is (n_traits of the model, n_nodes)."""

    def __init__(self, model: Model, working: Array, nodes: Array) -> None:
        self.model, self.working, self.nodes = model, working, nodes
        self.n_scalars = len(model.parameters)
        self.natural = scales.to_natural(model, working)
        self._arguments = (*nodes, *self.natural[: self.n_scalars, :, None])
        self.values = model.links(*self._arguments)
        """One for each link, broadcasting to (n_items, n_nodes)."""

    @cached_property
    def _scale_derivatives(self) -> tuple[Array, Array]:
        return scales.derivatives(self.model, self.natural)

    @cached_property
    def jacobian(self) -> Array:
        """∂ link/∂ working value, (n_items, n_scalars, n_links, n_nodes)."""
        n_items, (n_traits, n_nodes) = self.working.shape[1], self.nodes.shape
        scale_slope, _ = self._scale_derivatives
        jacobian = np.empty((n_items, self.n_scalars, len(self.values), n_nodes))
        for link, slopes in enumerate(self.model.link_slopes(*self._arguments)):
            for row, slope in enumerate(slopes[n_traits:]):
                np.multiply(slope, scale_slope[row, :, None], out=jacobian[:, row, link])
        return jacobian

    def curvature(self, by_link: Array, gradient: Array) -> Array:
        """Σ over links and nodes of by_link · ∂² link/∂w ∂wᵀ, (n_items, n_scalars, n_scalars).

        `by_link` is (n_links, n_items, n_nodes), and `gradient` (n_scalars, n_items) is the same
        sum with the first derivatives. For a natural value v(w),

            ∂²f/∂w∂w′ = v′(w)·v′(w′)·∂²f/∂v∂v′, plus (v″/v′)·∂f/∂w on the diagonal.
        """
        slope, relative_curvature = self._scale_derivatives
        hessian = np.zeros((self.working.shape[1], self.n_scalars, self.n_scalars))
        for (link, row, column), second in self.model.link_curvatures(*self._arguments).items():
            hessian[:, row, column] += (by_link[link] * second).sum(axis=1)
            hessian[:, column, row] = hessian[:, row, column]
        hessian *= slope.T[:, :, None] * slope.T[:, None, :]
        np.einsum("jss->js", hessian)[...] += (gradient * relative_curvature).T
        return hessian

    def extrapolated(self, step: Array) -> list[Values]:
        """ℓ(w) + J·s for each link ℓ, where the step s is (n_rows, n_items)."""
        if not self.n_scalars:
            return self.values
        moves = np.einsum("jslq,sj->ljq", self.jacobian, step[: self.n_scalars])
        return [value + move for value, move in zip(self.values, moves, strict=True)]

    def corrected_step(
        self, step: Array, information: Array, is_untied: NDArray[np.bool_]
    ) -> Array:
        """The working values after a step, corrected so that the links move in a straight line.

        The log likelihood is nearly quadratic in the links ℓ, but the links are curved in the
        working values w, so a long Newton step s leaves the ridge that it meant to follow. The
        step predicted the links ℓ(w) + J·s. Each item therefore adds the correction c that
        minimises

            Σ information·(ℓ(w) + J·s − ℓ(w + s + c))² + RIDGE·|c|²,

        found by Gauss-Newton. To second order this is geodesic acceleration (Transtrum & Sethna
        2012). `information` (n_links, n_items, n_nodes) is that on each link. `step` and
        `is_untied` are (n_rows, n_items): only an untied value can be corrected alone.
        """
        working, scalars = self.working + step, self.n_scalars
        if not scalars:
            return working
        n_items, targets = working.shape[1], self.extrapolated(step)
        by_item = information.transpose(1, 0, 2).reshape(n_items, 1, -1)
        correction = np.zeros((n_items, scalars))
        for _ in range(CORRECTIONS):
            reached = Links(self.model, working, self.nodes)
            misses = np.array([a - b for a, b in zip(targets, reached.values, strict=True)])
            if abs(misses).max() < STRAIGHT:
                break
            # Links and nodes share one axis from here on: (n_items, n_scalars, n_links·n_nodes).
            jacobian = reached.jacobian.reshape(n_items, scalars, -1)
            jacobian = jacobian * is_untied[:scalars].T[..., None]
            weighted = jacobian * by_item
            normal_matrix = weighted @ jacobian.mT
            right_side = weighted @ misses.transpose(1, 0, 2).reshape(n_items, -1, 1)
            ridge = RIDGE + RELATIVE_RIDGE * np.einsum("jss->j", normal_matrix)[:, None, None]
            change = np.linalg.solve(
                normal_matrix + ridge * np.eye(scalars), right_side - RIDGE * correction[..., None]
            )
            change = np.nan_to_num(change[..., 0])
            change /= np.maximum(abs(change).max(axis=1, keepdims=True) / LONGEST_CORRECTION, 1)
            correction += change
            working[:scalars] += change.T
        return working

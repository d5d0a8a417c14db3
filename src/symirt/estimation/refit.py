"""With the posteriors held fixed, fit each item alone: all items and starts at once, as arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.types import Array

from .links import Links
from .newton import LONGEST_STEP
from .sample import Sample
from .space import Space
from .table import ItemTable


@dataclass(frozen=True)
class Expected:
    """Each statistic's expected total (statistic × item × node) at some nodes."""

    space: Space
    sample: Sample
    nodes: Array
    counts: Array

    def binned(self, most: int) -> "Expected":
        """On fewer nodes, keeping each count's total and mean. It is for one trait."""
        live = np.flatnonzero(abs(self.counts).sum(axis=(0, 1)) > 1e-2)
        if len(self.nodes) > 1 or len(live) <= most:
            return self
        nodes = np.linspace(self.nodes[0, live[0]], self.nodes[0, live[-1]], most)
        distance = self.nodes[0, live, None] - nodes
        shares = np.maximum(1 - abs(distance) / (nodes[1] - nodes[0]), 0)
        counts = self.counts[..., live] @ shares
        return Expected(self.space, self.sample, nodes[None], counts)

    def value(self, working: Array, items: NDArray[np.intp]) -> Array:
        """The log posterior of each column of values. `items` says whose each column is."""
        table, counts = self._table(working, items)
        distance, precision = self._prior(working, items)
        value = np.einsum("cjq,cjq->j", counts, table.value) + table.offsets()
        value -= 0.5 * (precision * distance**2).sum(axis=0)
        return np.where(np.isfinite(value), value, -np.inf)

    def climb(
        self, working: Array, items: NDArray[np.intp], most_steps: int, gain_left: float
    ) -> tuple[Array, Array]:
        """Each column's values and log posterior, after Newton steps in its own trust radius."""
        working, value = working.copy(), self.value(working, items)
        radius = np.full(len(items), LONGEST_STEP / 2)
        going = np.flatnonzero(np.isfinite(value))
        for _ in range(most_steps):
            if not going.size:
                break
            trial, length, promised = self._propose(working[:, going], items[going], radius[going])
            reached = self.value(trial, items[going])
            ratio = (reached - value[going]) / promised
            growth = np.where(ratio > 0.6, 2.5, np.where(ratio > 0.2, 1, 0.35))
            radius[going] = np.minimum(length * growth, 2 * LONGEST_STEP)
            better = ratio > 0
            working[:, going[better]], value[going[better]] = trial[:, better], reached[better]
            going = going[promised > gain_left]
        return working, value

    def _propose(self, working: Array, items: NDArray[np.intp], radius: Array) -> tuple[Array, ...]:
        table, counts = self._table(working, items)
        distance, precision = self._prior(working, items)
        is_free = self.space.split(self.space.is_free)[0][:, items]
        gradient = table.differentiate(counts, 2)
        information = -table.curvature(counts, gradient) * is_free.T[:, None] * is_free.T[..., None]
        np.einsum("jpp->jp", information)[...] += (precision + ~is_free).T
        gradient = ((gradient - precision * distance) * is_free).T
        step, promised = _steps(_finite(gradient), _finite(information), radius)
        return table.follow(step.T * is_free, is_free), np.linalg.norm(step, axis=1), promised

    def _table(self, working: Array, items: NDArray[np.intp]) -> tuple[ItemTable, Array]:
        model, counts, totals = self.space.model, self.counts[:, items], self.sample.totals
        family = model.family.items(self.sample.edges[items], len(totals))
        links = Links(model, working, self.nodes)
        return ItemTable(family, links, totals[:, items], counts > 0), counts

    def _prior(self, working: Array, items: NDArray[np.intp]) -> tuple[Array, Array]:
        mean, precision = (self.space.split(part)[0][:, items] for part in self.space.prior)
        return np.where(precision > 0, working - mean, 0), precision


def _finite(array: Array) -> Array:
    return np.where(np.isfinite(array), array, 0)


def _steps(gradient: Array, information: Array, radius: Array) -> tuple[Array, Array]:
    """The best step of each quadratic within its radius, and the gain that it promises."""
    curvatures, directions = np.linalg.eigh(information)
    along = np.einsum("jpk,jp->jk", directions, gradient)
    # The damping lies between this bound and the root that Newton's method rises to from it.
    damping = (
        np.maximum((abs(along) / radius[:, None] - curvatures).max(axis=1), 0)[:, None] + 1e-10
    )
    for _ in range(3):
        step = along / (curvatures + damping)
        squared = (step**2).sum(axis=1, keepdims=True)
        slope = (step**2 / (curvatures + damping)).sum(axis=1, keepdims=True) + 1e-300
        damping += np.maximum(np.sqrt(squared) / radius[:, None] - 1, 0) * squared / slope
    step = along / (curvatures + damping)
    promised = (step * (along - 0.5 * curvatures * step)).sum(axis=1)
    return np.einsum("jpk,jk->jp", directions, step), promised

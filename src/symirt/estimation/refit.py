"""With the posteriors held fixed, fit each item alone: all items and starts at once, as arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.types import Array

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
        nodes = np.linspace(*self.nodes[0, live[[0, -1]]], most)
        distance = self.nodes[0, live, None] - nodes
        shares = np.maximum(1 - abs(distance) / (nodes[1] - nodes[0]), 0)
        counts = self.counts[..., live] @ shares
        return Expected(self.space, self.sample, nodes[None], counts)

    def evaluate(self, working: Array, items: NDArray[np.intp]) -> tuple[ItemTable, Array]:
        """The table and the log posterior of each column of values, which belongs to one item."""
        model, counts = self.space.model, self.counts[:, items]
        family = model.family.items(self.sample.edges[items], len(self.sample.totals))
        totals = self.sample.totals[:, items]
        table = ItemTable(model, family, working, self.nodes, totals, counts != 0)
        value = np.einsum("cjq,cjq->j", counts, table.value) + table.offsets()
        distance, precision = self._prior(working, items)
        value -= 0.5 * (precision * distance**2).sum(axis=0)
        return table, np.where(np.isfinite(value), value, -np.inf)

    def _prior(self, working: Array, items: NDArray[np.intp]) -> tuple[Array, Array]:
        mean, precision = (self.space.split(part)[0][:, items] for part in self.space.prior)
        return np.where(precision > 0, working - mean, 0), precision

    def _derivatives(self, table: ItemTable, working: Array, items: NDArray[np.intp]) -> tuple[Array, Array]:
        counts, free = self.counts[:, items], self.space.split(self.space.is_free)[0][:, items].T
        gradient = table.differentiate(counts, 2)
        information = -table.curvature(counts, gradient) * free[:, :, None] * free[:, None, :]
        distance, precision = self._prior(working, items)
        np.einsum("jpp->jp", information)[...] += precision.T + ~free
        return np.nan_to_num((gradient - precision * distance).T * free), np.nan_to_num(information)

    def climb(
        self, working: Array, items: NDArray[np.intp], most_steps: int, gain_left: float
    ) -> tuple[Array, Array]:
        """Each column's values and log posterior, after Newton steps within its own trust radius."""
        working = working.copy()
        table, value = self.evaluate(working, items)
        gradient, information = self._derivatives(table, working, items)
        radius = np.full(len(items), LONGEST_STEP / 2)
        going = np.flatnonzero(np.isfinite(value))
        for _ in range(most_steps):
            step, promised = _steps(gradient[going], information[going], radius[going])
            worthwhile = promised > gain_left
            going, step, promised = going[worthwhile], step[worthwhile], promised[worthwhile]
            if not going.size:
                break
            trial = working[:, going] + step.T
            table, reached = self.evaluate(trial, items[going])
            ratio, length = (reached - value[going]) / promised, np.linalg.norm(step, axis=1)
            radius[going] = np.minimum(length * np.select([ratio > 0.7, ratio > 0.2], [2.5, 1], 0.35), 4)
            better = ratio > 0
            slopes, bends = self._derivatives(table, trial, items[going])
            moved = going[better]
            working[:, moved], value[moved] = trial[:, better], reached[better]
            gradient[moved], information[moved] = slopes[better], bends[better]
        return working, value


def _steps(gradient: Array, information: Array, radius: Array) -> tuple[Array, Array]:
    """The best step of each quadratic within its radius, and the gain that it promises."""
    curvatures, directions = np.linalg.eigh(information)
    along = np.einsum("jpk,jp->jk", directions, gradient)
    # The damping lies between this bound and the root that Newton's method rises to from it.
    damping = np.maximum((abs(along) / radius[:, None] - curvatures).max(axis=1), 0)[:, None] + 1e-10
    for _ in range(3):
        step = along / (curvatures + damping)
        squared = (step**2).sum(axis=1, keepdims=True)
        slope = (step**2 / (curvatures + damping)).sum(axis=1, keepdims=True) + 1e-300
        damping += np.maximum(np.sqrt(squared) / radius[:, None] - 1, 0) * squared / slope
    step = along / (curvatures + damping)
    promised = (step * (along - 0.5 * curvatures * step)).sum(axis=1)
    return np.einsum("jpk,jk->jp", directions, step), promised

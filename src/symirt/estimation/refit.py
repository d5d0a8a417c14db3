"""With the posteriors held, fit each item alone: the M step of EM (Bock & Aitkin 1981).

It maximises Q (see `item_term`) plus the log prior. Items do not interact in Q, so all items and
all their starts are stepped at once, as the columns of one array.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from symirt.likelihood.item_term import ItemTerm
from symirt.likelihood.links import Links
from symirt.likelihood.statistics import ItemStatistics
from symirt.runtime.types import Array
from symirt.specification.parameters import Parameters

from .newton import LONGEST_STEP
from .trust_region import Quadratics, maximise_each

EMPTY_NODE = 1e-2  # a node whose counts sum to less is left out of the bins
BATCH = 40_000  # columns × nodes that are stepped at a time, which keeps them in the cache
SAME_VALUES = 0.3  # on a working scale; a refit that comes back this near has found nothing new
SCREENING_GAIN = 0.1  # starts are compared once less than this is left to gain


@dataclass(frozen=True, kw_only=True)
class ItemRefit:
    """For one item set. Points are (n_rows, n_columns), and `which` gives each column's item."""

    statistics: ItemStatistics
    nodes: Array
    """(n_traits of the model, n_nodes)."""
    counts: Array
    """(n_statistics, n_items, n_nodes)."""
    is_movable: NDArray[np.bool_]
    prior_mean: Array
    prior_precision: Array
    """These three are (n_rows, n_items)."""

    @classmethod
    def of(
        cls,
        statistics: ItemStatistics,
        parameters: Parameters,
        nodes: Array,
        counts: Array,
        *,
        keeps_ties: bool,
    ) -> ItemRefit:
        """Tied values are either held, or moved as if untied, for the caller to tie again."""
        table = statistics.item_set.table
        is_movable = table(parameters.is_untied if keeps_ties else ~parameters.is_fixed)
        return cls(
            statistics=statistics,
            nodes=nodes[statistics.item_set.traits],
            counts=counts,
            is_movable=is_movable,
            prior_mean=table(parameters.move(parameters.prior_mean)),
            prior_precision=table(parameters.move(parameters.prior_precision)) * is_movable,
        )

    def binned(self, n_nodes: Sequence[int]) -> ItemRefit:
        """On a few nodes along each trait. Each count is shared between the nodes around it, by
        linear interpolation, which keeps its total and its mean."""
        sizes = abs(self.counts).sum(axis=(0, 1))
        live = np.flatnonzero(sizes > EMPTY_NODE)
        if len(live) <= np.prod(n_nodes[: len(self.nodes)]):
            return self
        axes, shares = [], np.ones((len(live), 1))
        for positions, count in zip(self.nodes[:, live], n_nodes, strict=False):
            axis, step = np.linspace(positions.min(), positions.max(), count, retstep=True)
            own = np.maximum(1 - abs(positions[:, None] - axis) / step, 0)
            axes.append(axis)
            shares = (shares[:, :, None] * own[:, None]).reshape(len(live), -1)
        nodes = np.array(np.meshgrid(*axes, indexing="ij")).reshape(len(axes), -1)
        is_used = sizes[live] @ shares > EMPTY_NODE
        counts = self.counts[..., live] @ shares[:, is_used]
        return replace(self, nodes=nodes[:, is_used], counts=counts)

    def best_of(self, starts: Array, most_steps: int, apart_from: Array | None = None) -> Array:
        """From every start (n_starts, n_rows, n_items), each item's highest maximum; or its highest
        that is another than `apart_from`, if it has one."""
        n_starts, n_rows, n_items = starts.shape
        columns = starts.transpose(1, 0, 2).reshape(n_rows, -1)
        which = np.tile(np.arange(n_items), n_starts)
        size = max(BATCH // self.nodes.shape[1], 1)
        batches = [
            self.maximise(columns[:, run], which[run], most_steps, SCREENING_GAIN)
            for run in (slice(start, start + size) for start in range(0, len(which), size))
        ]
        points, values = (np.concatenate(parts, axis=-1) for parts in zip(*batches, strict=True))
        if apart_from is not None:
            is_other = self.differ(points, apart_from[:, which], which)
            values = np.where(is_other, values, -np.inf)
        best = values.reshape(n_starts, n_items).argmax(axis=0)
        return points[:, best * n_items + np.arange(n_items)]

    def differ(self, points: Array, others: Array, which: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether two maxima of an item are two, and not one that was reached twice."""
        distances = np.where(self.is_movable[:, which], abs(points - others), 0)
        return distances.max(axis=0) > SAME_VALUES

    def maximise(
        self, points: Array, which: NDArray[np.intp], most_steps: int, gain_left: float
    ) -> tuple[Array, Array]:
        """The points reached, and their values."""
        found = maximise_each(
            self,
            points,
            which,
            radius=LONGEST_STEP / 2,
            largest_radius=2 * LONGEST_STEP,
            most_steps=most_steps,
            gain_left=gain_left,
        )
        return found.points, found.values

    def value(self, points: Array, which: NDArray[np.intp]) -> Array:
        term, counts = self._term(points, which)
        distance, precision = self._prior(points, which)
        value = np.einsum("cjq,cjq->j", counts, term.coefficients) + term.offsets()
        value -= 0.5 * (precision * distance**2).sum(axis=0)
        return np.where(np.isfinite(value), value, -np.inf)

    def quadratics(self, points: Array, which: NDArray[np.intp], values: Array) -> Quadratics:
        """A value that may not move has no gradient, and a 1 alone in its row of information."""
        term, counts = self._term(points, which)
        distance, precision = self._prior(points, which)
        derivatives, is_movable = term.derivatives(counts, 2), self.is_movable[:, which]
        information = -derivatives.hessian * is_movable.T[:, None] * is_movable.T[..., None]
        np.einsum("jpp->jp", information)[...] += (precision + ~is_movable).T
        return Quadratics(
            ((derivatives.gradient - precision * distance) * is_movable).T,
            information,
            lambda step: derivatives.corrected_step(step * is_movable, is_movable),
        )

    def _term(self, points: Array, which: NDArray[np.intp]) -> tuple[ItemTerm, Array]:
        item_set, counts = self.statistics.item_set, self.counts[:, which]
        links = Links(item_set.model, points, self.nodes)
        totals = self.statistics.totals[:, which]
        return ItemTerm(item_set.family.take(which), links, totals, counts != 0), counts

    def _prior(self, points: Array, which: NDArray[np.intp]) -> tuple[Array, Array]:
        precision = self.prior_precision[:, which]
        return np.where(precision > 0, points - self.prior_mean[:, which], 0), precision

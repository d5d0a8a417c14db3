"""The information that is missing because the traits are not known (Louis 1982):

    Σ_units weight · Cov(S(θ) | x),

where S(θ), (n_values,), is a unit's score: the gradient of log p(x, θ) by the working values.

Taken node by node, that would cost n_units · n_nodes · n_values². But S is smooth across a
posterior. Let P₀ = 1, P₁, P₂, … be the polynomials in θ that are orthonormal under one unit's
posterior weights w. By Parseval's identity,

    Cov(S | x) = Σ_{d ≥ 1} f_d · f_dᵀ,      f_d = Σ_nodes w_q · P_d(θ_q) · S(θ_q),

and the sum converges in a few degrees. The f_d of a block of units are the columns of a *factor*
F, (n_values, n_units), and the block adds F·Fᵀ. `factors` computes them.

The expansion stops at the degree that adds less than `tolerance` times every variance so far.
Two cases are cheaper still. Where every unit has the same S, no expansion is needed. And where the
tolerance is rough and units are many, a sample of them stands for all.

With few items, an unfolding model's posterior can have several narrow modes, and the expansion then
converges too slowly. There `pair_counts` gives the items' part directly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from symirt.runtime.types import Array, Values

from . import threads
from .factors import DenseFactors, Slopes, SparseFactors, sum_of_squares
from .grid import Block, Units, is_heavy
from .item_term import ItemDerivatives
from .joint import Joint
from .pair_counts import covariance_by_pairs

HIGHEST_DEGREE = {1: 24, 2: 8}  # by the number of traits; two have d + 1 polynomials of degree d
NEGLIGIBLE_WEIGHT = 1e-5  # times the tolerance: a node that no unit weighs more is left out
SMALL_VARIANCE = 1e-3  # of the mean variance; smaller ones need converge only to that size
LARGE = 1e7  # multiplications in F·Fᵀ, above which single precision and threads pay
ROUGH_ENOUGH = 1e-2  # a tolerance at which single precision, and a sample of the units, serve
SAMPLED_PER_VALUE = 25  # units in that sample, for each working value
FEWEST_SAMPLED = 5000
WORTH_SAMPLING = 3  # units for each one that is sampled
SPARSE_CELLS = 600_000  # stored statistics × nodes at a time, since sparse factors hold them all
SPARSE_PARTS = 2  # of the sum, and so threads; each holds a whole matrix
MOST_PAIRED = 64  # statistics; with more, posteriors are regular, and the expansion is quicker
MOST_PAIR_COUNTS = 2**25  # pairs × nodes: 256 MB
STRAIGHT = 1e-12  # the share of a slope that a line leaves over, if the slope is linear in θ
# A polynomial's squared norm, once its degree exceeds what the nodes can hold. What is left is
# rounding, which has grown to 1e-10 by the highest degree.
EXHAUSTED = 1e-14


def missing_information(
    joint: Joint, derivatives: Sequence[ItemDerivatives], tolerance: float
) -> Iterator[tuple[slice, Array]]:
    """Parts to be summed, each with the span of working values that it is for."""
    expansion = _Expansion(joint, derivatives, tolerance)
    span = slice(expansion.first, None)
    if expansion.has_common_score:
        yield span, expansion.of_common_score()
    elif expansion.counts_pairs:
        yield span, expansion.with_counted_pairs()
    else:
        yield from ((span, part) for part in expansion.parts())


def sampled_share(joint: Joint) -> float:
    """Of the units, that a rough information is taken from. A sample might miss a small stratum or
    a heavy unit, so where there could be one it is 1."""
    sample = joint.sample
    share = max(SAMPLED_PER_VALUE * len(joint.point), FEWEST_SAMPLED) / sample.n_units
    are_alike = sample.design.stratum_of is None and not sample.is_weighted
    return share if are_alike and share * WORTH_SAMPLING < 1 else 1.0


def _is_worth_pairing(joint: Joint) -> bool:
    sample, (n_traits, n_nodes) = joint.sample, joint.grid.nodes.shape
    is_irregular = joint.specification.is_unfolding or (n_traits == 2 and not sample.is_unimodal)
    is_small = sample.n_varying <= MOST_PAIRED and not sample.is_sparse
    return is_irregular and is_small and sample.n_varying**2 / 2 * n_nodes < MOST_PAIR_COUNTS


def _sampled(block: Block, share: float, rng: np.random.Generator) -> Block:
    """A block's units have like posteriors, so the sample as a whole is a stratified one."""
    sample, indices = block.units.sample, block.units.indices
    chosen = np.sort(rng.choice(indices, int(share * len(indices)) + 1, replace=False))
    units = Units(sample=sample, indices=chosen, kept=None, stand_for=len(indices) / len(chosen))
    return replace(block, units=units)


class _Expansion:
    """It covers the `size` values of a point from position `first` to the end."""

    def __init__(
        self, joint: Joint, derivatives: Sequence[ItemDerivatives], tolerance: float
    ) -> None:
        self.joint, self.tolerance = joint, tolerance
        sample, is_fixed = joint.sample, joint.specification.parameters.is_fixed
        # Whole rows of fixed values at the start, such as the lowest intercepts, are skipped.
        leading = sample.by_set[0].item_set
        n_skipped = int(np.cumprod(leading.table(is_fixed).all(axis=1)).sum())
        self.first = n_skipped * len(leading.items)
        self.size = len(joint.point) - self.first
        self.is_large = sample.n_units * self.size**2 > LARGE

        self.slopes: list[Slopes] = []
        first_row = 0
        for statistics, of_set in zip(sample.by_set, derivatives, strict=True):
            item_set, n_items = statistics.item_set, len(statistics.item_set.items)
            may_be_linear = self.is_large and item_set.model.unimodal
            for statistic in statistics.constant + statistics.varying:
                own = None
                if statistic in statistics.varying:
                    own, first_row = slice(first_row, first_row + n_items), first_row + n_items
                table = of_set.coefficient_slopes(statistic)
                varies = (table != table[..., :1]).any(axis=(1, 2))
                varies[: n_skipped * (item_set is leading)] = False
                if varies.any():
                    top, bottom = np.flatnonzero(varies)[[0, -1]]
                    matrix = table[top : bottom + 1].reshape(-1, table.shape[2])
                    start = item_set.first + top * n_items - self.first
                    is_linear = may_be_linear and _is_linear(matrix, joint)
                    values = slice(start, start + len(matrix))
                    self.slopes.append(Slopes(matrix, values, own, is_linear))
        self.has_common_score = sample.design.stratum_of is None and all(
            slopes.statistic is None for slopes in self.slopes
        )
        """Whether S is the same for every unit, but for a constant: as in a complete Rasch test."""
        self.counts_pairs = tolerance < ROUGH_ENOUGH and _is_worth_pairing(joint)
        """Whether `pair_counts` gives the items' part. The rest ends with the second degree."""

    def parts(self) -> Iterator[Array]:
        """Of Σ F·Fᵀ, each from some of the blocks."""
        joint, blocks = self.joint, self.joint.grid.blocks
        if self.tolerance > ROUGH_ENOUGH and (share := sampled_share(joint)) < 1:
            rng = np.random.default_rng(0)
            blocks = [_sampled(block, share, rng) for block in blocks]
        # Each part costs n_values² to write, so it should stand for at least n_values units.
        count = min(joint.sample.n_units // self.size + 1, len(blocks))
        if joint.sample.is_sparse:
            count = min(count, SPARSE_PARTS)
        return threads.each(
            lambda batch: sum_of_squares(chain(*map(self.factors, batch)), self.size),
            [blocks[first::count] for first in range(count)],
            is_heavy=is_heavy(joint.grid) or self.is_large,
            result_size=self.size**2,
        )

    def with_counted_pairs(self) -> Array:
        total = sum(self.parts(), np.zeros((self.size, self.size)))
        of_items = self.size - self.joint.specification.population.size
        total[:of_items, :of_items] = covariance_by_pairs(self.joint, self.slopes, of_items)
        return total

    def of_common_score(self) -> Array:
        """With S (n_values, n_nodes), the sum is S · Σ_units weight·(diag w − w·wᵀ) · Sᵀ."""
        joint, n_nodes = self.joint, self.joint.grid.nodes.shape[1]
        score = np.zeros((self.size, n_nodes))
        for slopes in self.slopes:
            score[slopes.values] += slopes.matrix
        of_population = joint.population.scores(joint.powers)
        score[-len(of_population) :] = of_population
        total = np.zeros((self.size, self.size))
        for block in joint.grid.blocks:
            weights = joint.posteriors_of(block, block.units.statistics())
            mass, own = weights @ block.units.weights, score[:, block.nodes]
            own = own - own[:, [mass.argmax()]]  # which keeps digits in the difference below
            means = own @ weights * block.units.weights
            total += own * mass @ own.T - np.linalg.multi_dot([means, weights.T, own.T])
        return total

    def factors(self, block: Block) -> Iterator[DenseFactors | SparseFactors]:
        """Of the whole block or, if it is sparse, of one run of its units after another."""
        statistics = block.units.statistics()
        weights = self.joint.posteriors_of(block, statistics)
        # A NaN stays, so that a likelihood that overflows is reported as such.
        is_live = ~(weights.max(axis=1) <= NEGLIGIBLE_WEIGHT * self.tolerance)
        all_nodes = self.joint.grid.nodes
        nodes, weights = np.arange(all_nodes.shape[1])[block.nodes][is_live], weights[is_live]
        # A constant adds nothing to a covariance, and without one single precision goes further.
        centre = nodes[weights.sum(axis=1).argmax()]
        slopes = [
            s._replace(matrix=s.matrix.take(nodes, axis=1) - s.matrix[:, centre, None])
            for s in self.slopes
        ]
        if not self.joint.sample.is_sparse:
            dense = DenseFactors(slopes, statistics, self.size)
            yield self._expanded(dense, block.units, nodes, weights)
            return
        all_slopes, indices = np.concatenate([s.matrix for s in slopes]), block.units.indices
        length = max(SPARSE_CELLS * len(indices) // (statistics.nnz * len(nodes)), 1)
        for run in (slice(start, start + length) for start in range(0, len(indices), length)):
            sparse = SparseFactors(slopes, all_slopes, statistics[:, run], self.size)
            units = replace(block.units, indices=indices[run], kept=None)
            yield self._expanded(sparse, units, nodes, weights[:, run])

    def _expanded(
        self, factors: DenseFactors | SparseFactors, units: Units, nodes: Values, weights: Array
    ) -> DenseFactors | SparseFactors:
        """With a factor for each polynomial, up to the degree at which the expansion has converged.

        `weights` has the units' posteriors on the grid's nodes at the positions `nodes`.
        """
        powers, population = self.joint.powers[:, nodes], self.joint.population
        root_weights = np.sqrt(weights * (1 / weights.sum(axis=0)))
        scale = root_weights * np.sqrt(units.weights)
        # Only the first degree is large enough to need double precision.
        first_in_single = 1 if self.tolerance > ROUGH_ENOUGH else 2
        places, variance = self.joint.grid.nodes[:, nodes], np.zeros(self.size)
        for degree, polynomials in enumerate(_polynomials(places, root_weights), 1):
            if degree == first_in_single and self.is_large:
                factors.lower_precision()
            if degree == 2:
                factors.drop_linear()
            added = np.zeros(self.size)
            for polynomial in polynomials:
                weighted = polynomial * scale
                if degree <= 2:
                    of_population = population.scores(powers @ weighted, units.strata)
                else:  # the population's score is a quadratic
                    of_population = np.zeros_like(of_population)
                added += factors.append(weighted, of_population)
            variance += added
            if self.counts_pairs and degree == 2:
                break
            if (added <= self.tolerance * (variance + SMALL_VARIANCE * variance.mean())).all():
                break
        return factors


def _is_linear(matrix: Array, joint: Joint) -> bool:
    """Whether every row is a linear function of the nodes, and so adds to the first degree only."""
    lines = joint.powers[: 1 + len(joint.grid.nodes)]
    left_over = matrix - matrix @ np.linalg.pinv(lines) @ lines
    return bool((abs(left_over).max(axis=1) <= STRAIGHT * abs(matrix).max(axis=1)).all())


def _polynomials(nodes: Array, root_weights: Array) -> Iterator[list[Array]]:
    """Degree by degree from 1: each unit's √w·P_d, (n_nodes, n_units).

    This is the Stieltjes procedure (Gautschi 2004): multiply the last degree by θ, and take away
    the part that lies in the last two degrees. It is orthogonal to all lower ones already.
    """
    centred = [axis[:, None] - axis @ (root_weights * root_weights) for axis in nodes]
    older: list[Array] = []
    last = [root_weights]
    for _ in range(HIGHEST_DEGREE[len(nodes)]):
        newest: list[Array] = []
        for raised in [centred[0] * p for p in last] + [axis * last[-1] for axis in centred[1:]]:
            for other in (*older, *last, *newest):
                raised -= other * np.einsum("qn,qn->n", raised, other)
            squared_norm = np.einsum("qn,qn->n", raised, raised)
            raised *= (squared_norm > EXHAUSTED) / np.sqrt(np.maximum(squared_norm, EXHAUSTED))
            newest.append(raised)
        yield newest
        older, last = last, newest

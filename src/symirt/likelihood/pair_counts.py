"""The items' part of the missing information, exactly and without an expansion.

A unit's score by an item's value v is S_v(θ) = Σ_c x_c · slope_cv(θ), over that item's statistics
x_c. So with w a unit's weight times its posterior,

    Σ_units weight · E(S_v·S_v′) = Σ_nodes Σ_c Σ_c′ slope_cv · count_cc′ · slope_c′v′,
    count_cc′ = Σ_units w · x_c · x_c′,

and Σ_units weight · E(S_v)·E(S_v′) is taken from that. The cost grows with the square of the
number of statistics, but not with how irregular the posteriors are.
"""

from itertools import combinations_with_replacement

import numpy as np

from symirt.runtime.types import Array

from . import threads
from .factors import DenseFactors, Slopes
from .grid import Block, is_heavy
from .joint import Joint


def covariance_by_pairs(joint: Joint, slopes: list[Slopes], size: int) -> Array:
    """Σ_units weight · Cov(S | x), (size, size), over the items' values."""
    blocks, n_nodes = joint.grid.blocks, joint.grid.nodes.shape[1]
    ones = joint.sample.n_varying  # a row of them is added, for the statistics that are always 1
    left, right = np.triu_indices(ones + 1)

    def sums_of(block: Block) -> tuple[Array, Array]:
        statistics, weights = block.units.statistics(), block.units.weights
        posteriors = joint.posteriors_of(block, statistics)
        own = [s._replace(matrix=s.matrix[:, block.nodes]) for s in slopes]
        means = DenseFactors(own, statistics, size).of_items(posteriors * np.sqrt(weights))
        rows = np.vstack([statistics, np.ones(len(weights))])
        return rows[left] * (rows * weights)[right] @ posteriors.T, means @ means.T

    counts, total = np.zeros((len(left), n_nodes)), np.zeros((size, size))
    sums = threads.each(sums_of, blocks, is_heavy=is_heavy(joint.grid), result_size=counts.size)
    for block, (of_block, squared_means) in zip(blocks, sums, strict=True):
        counts[:, block.nodes] += of_block
        total -= squared_means

    pair_of = np.empty((ones + 1, ones + 1), np.intp)
    pair_of[left, right] = pair_of[right, left] = np.arange(len(left))
    for one, other in combinations_with_replacement(slopes, 2):
        pairs = pair_of[one.statistic or slice(ones, None), other.statistic or slice(ones, None)]
        part = _contracted(one.matrix, counts[pairs], other.matrix)
        total[one.values, other.values] += part
        if one is not other:
            total[other.values, one.values] += part.T
    return total


def _contracted(first: Array, counts: Array, second: Array) -> Array:
    """Σ_nodes first[v]·counts[item of v, item of v′]·second[v′].

    `counts` is (n_items, n_items, n_nodes), or has length 1 where all items share a statistic.
    """
    n_first, n_second, n_nodes = counts.shape
    # Values go by row of the items' table, and then by item.
    by_item = second.reshape(-1, n_second, n_nodes)
    result = np.empty((len(first), len(second)))
    for item, of_item in enumerate(counts):
        result[item::n_first] = first[item::n_first] @ (by_item * of_item).reshape(-1, n_nodes).T
    return result

"""Persons who share a posterior are integrated once.

They share one if they are of one stratum and weight, answered the same items, and gave the same
answers or, where the model makes sums over items sufficient, the same sums.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csc_array

from symirt.runtime.types import Array, Values
from symirt.specification.item_sets import ItemSet

from .matrices import columns

PROBED_PERSONS = 2000  # looked at first, in a large sample, to see whether pooling might pay
PROBED_DISTINCT = 0.9  # the share of them that differ, above which it will not
WORTH_POOLING = 0.7  # n_pools / n_persons, below which the saving repays the work
MOST_CODES = 2**31  # beyond which pools are renumbered, so that a product of codes fits 64 bits

type Codes = NDArray[np.intp]


def find_pools(
    item_sets: Sequence[ItemSet], statistics: Sequence[list[Values]], described: list[Values]
) -> Codes | None:
    """Each person's pool, or None if too few would share one. `statistics` is by set.

    `described` has whatever else the members must agree on, such as their strata.
    """
    if not all(s.is_discrete and not s.model.family.series for s in item_sets):
        return None

    n_persons = statistics[0][0].shape[1]

    def pools_of(persons: slice) -> Codes:
        keys = [key[persons] for key in described]
        for item_set, own in zip(item_sets, statistics, strict=True):
            for statistic in own:
                keys += _keys(statistic[:, persons], item_set.model.sufficient)
        return _distinct(keys, len(range(n_persons)[persons]))

    if n_persons > 2 * PROBED_PERSONS:
        probe = pools_of(slice(None, None, n_persons // PROBED_PERSONS))
        if probe.max() > PROBED_DISTINCT * len(probe):
            return None
    pools = pools_of(slice(None))
    return pools if n_persons and pools.max() < WORTH_POOLING * n_persons else None


def _keys(statistic: Values, is_sum_sufficient: bool) -> list[Values]:
    """What the members of a pool must agree on, each (n_persons,).

    A boolean statistic, such as "answered", has a coefficient of its own for each item, so they
    must agree on it item by item.
    """
    if is_sum_sufficient and statistic.dtype != bool:
        return [statistic.sum(axis=0, dtype=float)]
    if isinstance(statistic, csc_array):
        entries = np.column_stack([statistic.indices, statistic.data])
        return [np.array([entries[a:b].tobytes() for a, b in pairwise(statistic.indptr)], object)]
    if statistic.dtype == bool:
        return [] if statistic.all() else list(np.packbits(statistic, axis=0))
    return list(statistic)


def _distinct(keys: list[Values], n_persons: int) -> Codes:
    """Number the distinct combinations of the keys."""
    pools = np.zeros(n_persons, np.intp)
    for key in keys:
        codes, values = pd.factorize(key)
        if pools.max(initial=0) > MOST_CODES:
            pools = pd.factorize(pools)[0]
        pools = pools * len(values) + codes
    return pd.factorize(pools)[0]


def pooled(statistic: Values, pools: Codes, member: Codes, sizes: Array) -> Values:
    """The log likelihood is linear in the statistics, so a pool's mean stands for its members.

    `member` is one person of each pool.
    """
    if statistic.dtype == bool:
        return columns(statistic, member)
    if isinstance(statistic, csc_array):
        persons = np.arange(len(pools), dtype=np.int32)
        return statistic @ csc_array((1 / sizes[pools], (persons, pools.astype(np.int32))))
    return np.array([np.bincount(pools, row) for row in statistic]) / sizes

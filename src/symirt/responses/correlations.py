"""The items' correlations, from which redundancy and keying are judged."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from symirt.responses.types import present
from symirt.runtime.types import Array

_BLOCK_CELLS = 2**16
"""So many floats stay in the processor's cache."""
_FEWEST_BLOCK_ROWS = 512


def item_correlations(values: NDArray[Any]) -> Array:
    """(n_items, n_items), from (n_items, n_rows). A missing answer is put at its item's mean."""
    size = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // len(values))
    blocks = [values[:, start : start + size] for start in range(0, values.shape[1], size)]
    totals, counts = np.zeros((2, len(values), 1))
    for block in blocks:
        totals += _gaps_as_zeros(block).sum(axis=1, keepdims=True, dtype=np.float64)
        counts += present(block).sum(axis=1, keepdims=True, dtype=np.int32)
    means = totals / np.maximum(counts, 1)
    products = np.zeros((len(values), len(values)))
    for block in blocks:
        centred = _gaps_as_zeros(block) - means
        centred *= present(block)
        products += centred @ centred.T
    spread = np.sqrt(products.diagonal())
    spread[spread == 0] = 1  # A constant item correlates with nothing.
    products /= spread * spread[:, None]
    np.fill_diagonal(products, 1)
    return products


def _gaps_as_zeros(block: NDArray[Any]) -> NDArray[Any]:
    return block * present(block) if block.dtype == np.int8 else np.where(present(block), block, 0)

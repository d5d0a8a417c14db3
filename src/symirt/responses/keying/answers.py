"""The answers of an incomplete table, as a sparse matrix (n_items, n_persons)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from symirt.responses.sparse import PROBED_ROWS, AnswerList
from symirt.responses.types import present

NO_VARIANCE = 1e-12
"""It stands for a variance of 0 in a divisor."""
_FEWEST_ITEMS = 250
"""A shorter test gets as large a sample as one of this length, since that costs little."""


def standardised_sample(values: NDArray[Any], per_item: int) -> csr_array:
    """Evenly spaced persons, with at least `per_item` answers to the average item if there are.

    Each item has mean 0 and variance 1. An answer of 0 is stored, and a missing one is not.
    """
    share = np.mean(present(values[:, :: 1 + values.shape[1] // PROBED_ROWS]))
    wanted = per_item * max(len(values), _FEWEST_ITEMS)
    sample = values[:, :: max(int(share * values.size / wanted), 1)]
    # Sliders are still in the user's units, which may be negative.
    given = AnswerList.of(sample if sample.dtype == np.int8 else sample - np.nanmin(sample))
    items, counts = given.items, np.maximum(np.diff(given.starts), 1)
    centred = given.values - (np.bincount(items, given.values, len(counts)) / counts)[items]
    spread = np.sqrt(np.bincount(items, centred**2, len(counts)) / counts)
    standard = centred / np.maximum(spread, NO_VARIANCE)[items]
    return csr_array((standard, given.rows, given.starts), sample.shape)


def ones_for(answers: csr_array) -> csr_array:
    """1 for each stored answer."""
    return csr_array((np.ones(answers.nnz), answers.indices, answers.indptr), answers.shape)

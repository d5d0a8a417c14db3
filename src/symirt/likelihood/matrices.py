"""The few operations on statistics that NumPy and `scipy.sparse` spell differently.

A matrix of statistics has a column for each unit. It is a NumPy array or, where persons answer few
of the items, a `csc_array` with no stored zeros. `@`, `+` and `sum` serve both as they are.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from symirt.runtime.types import Values


def has_any(matrix: Values, axis: int) -> NDArray[np.bool_]:
    """Whether any value along an axis is other than 0."""
    return (
        matrix.astype(bool).sum(axis=axis) > 0
        if isinstance(matrix, csc_array)
        else matrix.any(axis=axis)
    )


def is_all_true(matrix: Values) -> bool:
    return matrix.dtype == bool and not isinstance(matrix, csc_array) and bool(matrix.all())


def columns(matrix: Values, units: Values) -> Values:
    """`units` is a slice or some positions."""
    if isinstance(matrix, csc_array) or isinstance(units, slice):
        return matrix[:, units]
    return matrix.take(units, axis=1)


def stacked(parts: Sequence[Values], dtype: type = np.float64) -> Values:
    """One above another, as floats. A sparse matrix comes in one part."""
    if isinstance(parts[0], csc_array):
        (whole,) = parts
        return csc_array((whole.data.astype(dtype), whole.indices, whole.indptr), whole.shape)
    return np.concatenate(parts, dtype=dtype)


def as_array(matrix: Values) -> Values:
    return matrix.toarray() if isinstance(matrix, csc_array) else matrix


def n_bytes(matrix: Values) -> int:
    return (
        matrix.data.nbytes + matrix.indices.nbytes
        if isinstance(matrix, csc_array)
        else matrix.nbytes
    )

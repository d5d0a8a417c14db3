"""Names for the arrays that pass through generated code."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Shape: TypeAlias = tuple[int, ...]

Values: TypeAlias = Any
"""A number, or anything that NumPy reads as an array of numbers."""

Jet: TypeAlias = list[Values]
"""A function of (a, b) and its derivatives, up to some order: f, f_a, f_b, f_aa, f_ab, f_bb."""
JET_LENGTHS = (1, 3, 6)  # by order


def as_numeric(argument: Values) -> Array:
    """An array of real numbers, of any type. Text, None and complex numbers raise `TypeError`."""
    array = np.asarray(argument)
    return array if array.dtype.kind in "fiub" else array.astype(float, casting="same_kind")

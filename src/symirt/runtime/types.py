"""Names for the arrays that pass through generated code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Shape = tuple[int, ...]

type Values = Any
"""A number, or anything that NumPy reads as an array of numbers."""

type Jet = list[Values]
"""A function of (a, b) and its derivatives, up to some order: f, f_a, f_b, f_aa, f_ab, f_bb."""
JET_LENGTHS = (1, 3, 6)  # by order


def as_numeric(argument: Values) -> Array:
    """An array of real numbers, of any type. Text, None and complex numbers raise `TypeError`."""
    array = np.asarray(argument)
    return array if array.dtype.kind in "fiub" else array.astype(float, casting="same_kind")

"""Where each kind of argument is valid. NaN is in no domain."""

import math
import sys
from dataclasses import dataclass

import numpy as np

from .types import Array, Values


@dataclass(frozen=True, eq=False, slots=True)
class Domain:
    """The floats from `low` to `high`, both included, or only the `whole` numbers among them."""

    low: float
    high: float = math.inf
    whole: bool = False

    def __call__(self, value: Values) -> Values:
        """Whether each entry is inside."""
        inside = (value >= np.float64(self.low)) & (value <= np.float64(self.high))
        return inside & (value == np.floor(value)) if self.whole else inside

    def contains(self, number: Values) -> bool:
        return self.low <= number <= self.high and not (self.whole and number % 1)

    def contains_all(self, array: Array) -> bool:
        """A quick test that every entry is inside. `argmin` finds a NaN first."""
        if not array.item(array.argmin()) >= self.low:
            return False
        if self.high < math.inf and array.item(array.argmax()) > self.high:
            return False
        if self.whole and array.dtype.kind == "f":
            return not np.count_nonzero(array != np.rint(array))
        return True


class Vector(Domain):
    """An argument with an entry for each category, or for each step, on its first axis."""

    missing = 0
    """How many fewer entries it has than there are categories."""

    def __call__(self, value: Values) -> Values:
        return Domain.__call__(self, value).all(axis=0)


class Intercepts(Vector):
    def __call__(self, value: Values) -> Values:
        """−∞ marks an unused category, and one must be used."""
        return np.isfinite(value.max(axis=0))


class Steps(Vector):
    missing = 1


class Rising(Steps):
    is_out_of_order: np.ufunc = np.greater
    """Of an entry and the next."""

    def __call__(self, value: Values) -> Values:
        faults = self.is_out_of_order(value[:-1], value[1:])
        return Steps.__call__(self, value) & ~faults.any(axis=0)

    def contains_all(self, array: Array) -> bool:
        faults = self.is_out_of_order(array[:-1], array[1:])
        return Steps.contains_all(self, array) and not np.count_nonzero(faults)


class Falling(Rising):
    is_out_of_order = np.less


def categories(size: int) -> Domain:
    return Domain(0.0, size - 1.0, whole=True)


real = Domain(-math.inf)
positive = Domain(math.nextafter(0, 1))
nonnegative = Domain(0.0)
proportion = Domain(0.0, math.nextafter(1, 0))
unit = Domain(0.0, 1.0)
censor = Domain(0.0, math.nextafter(0.5, 0))
binary = categories(2)
count = Domain(0.0, sys.float_info.max, whole=True)
category = Domain(0.0, whole=True)  # each call's intercepts set the highest
intercepts = Intercepts(-sys.float_info.max, sys.float_info.max)
entries = Vector(-sys.float_info.max, sys.float_info.max)
steps = Steps(-math.inf)
rising = Rising(-math.inf)
falling = Falling(-math.inf)

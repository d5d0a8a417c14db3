"""The parameters of a fit: which are free, and their priors.

A point is one vector of working values: parameter by item, flattened, and then the traits'.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.model import Model
from symirt.runtime.types import Array

from . import normal

Priors = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Space:
    model: Model
    items: int
    is_free: NDArray[np.bool_]
    priors: Priors

    @cached_property
    def free(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.is_free)

    def split(self, point: NDArray) -> tuple[NDArray, NDArray]:
        """Views of the items' values (parameter × item) and of the traits'."""
        traits = normal.size(len(self.model.traits))
        return point[:-traits].reshape(-1, self.items), point[-traits:]

    def moved(self, point: Array, step: Array) -> Array:
        point = point.copy()
        point[self.free] += step
        return point

    @cached_property
    def prior(self) -> tuple[Array, Array]:
        """Each value's prior mean and precision. A fixed value has no prior."""
        mean, precision = np.zeros((2, len(self.is_free)))
        for row, parameter in enumerate(self.model.parameters):
            if parameter.label in self.priors:
                centre, sd = self.priors[parameter.label]
                self.split(mean)[0][row], self.split(precision)[0][row] = centre, sd**-2
        return mean, precision * self.is_free

    def log_prior(self, point: Array) -> tuple[float, Array]:
        """The value, without constants, and its gradient by the free values."""
        if not self.priors:
            return 0.0, np.zeros(len(self.free))
        mean, precision = self.prior
        distance = point[self.free] - mean[self.free]
        slope = -precision[self.free] * distance
        return 0.5 * float(slope @ distance), slope

    def labels(self, names: list[str]) -> list[str]:
        """What to call each value in a message."""
        rows = [parameter.label for parameter in self.model.parameters]
        rows += [f"beta_{k}" for k in range(len(self.split(self.is_free)[0]) - len(rows))]
        traits = [trait.name for trait in self.model.traits]
        return [
            *(f"{row} of {name}" for row in rows for name in names),
            *(f"the {moment} of {trait}" for moment in ("mean", "SD") for trait in traits),
            *["the correlation of the traits"] * (len(traits) - 1),
        ]

"""Working scales, on which every parameter is free: log if positive, logit if a proportion."""

import numpy as np
from scipy.special import expit, logit

from symirt.runtime.model import Model
from symirt.runtime.types import Array

NAMES = {"real": "{}", "positive": "log {}", "nonnegative": "log {}", "proportion": "logit {}"}


def slopes_of(model: Model) -> set[str]:
    """The parameters that absorb a change of a trait's unit, but not a shift of it."""
    return {name for trait in model.traits for name in trait.scales if name not in trait.shifts}


def to_natural(model: Model, working: Array) -> Array:
    """Rows are the scalar parameters, then the intercepts."""
    natural = working.copy()
    for row, parameter in enumerate(model.parameters):
        if parameter.domain != "real":
            natural[row] = (expit if parameter.domain == "proportion" else np.exp)(working[row])
    return natural


@np.errstate(divide="ignore")
def to_working(model: Model, natural: Array) -> Array:
    working = natural.copy()
    for row, parameter in enumerate(model.parameters):
        if parameter.domain != "real":
            working[row] = (logit if parameter.domain == "proportion" else np.log)(natural[row])
    return working


def stretch(model: Model, natural: Array) -> tuple[Array, Array]:
    """Each scalar's derivative by its working value, and the second derivative over the first."""
    first = np.ones_like(natural[: len(model.parameters)])
    ratio = np.zeros_like(first)
    for row, parameter in enumerate(model.parameters):
        if parameter.domain == "proportion":
            first[row], ratio[row] = natural[row] * (1 - natural[row]), 1 - 2 * natural[row]
        elif parameter.domain != "real":
            first[row], ratio[row] = natural[row], 1
    return first, ratio

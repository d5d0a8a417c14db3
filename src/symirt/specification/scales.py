"""Working scales, on which a parameter can take any real value.

A natural value is the one in the model's formula. Its working value is its log if it is positive,
its logit if it is a proportion, and else the value itself. Arrays have a row for each parameter.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from symirt.runtime.model import Model
from symirt.runtime.types import Array


class Scale(NamedTuple):
    name: str
    """For a parameter's name in {}."""
    to_working: Callable[[Array], Array]
    to_natural: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    """d natural/d working, as a function of the natural value."""
    relative_curvature: Callable[[Array], Array]
    """The second derivative over the first, likewise."""


IDENTITY = Scale("{}", np.asarray, np.asarray, np.ones_like, np.zeros_like)
LOG = Scale("log {}", np.log, np.exp, np.asarray, np.ones_like)
LOGIT = Scale("logit {}", logit, expit, lambda p: p * (1 - p), lambda p: 1 - 2 * p)
FISHER_Z = Scale("atanh {}", np.arctanh, np.tanh, lambda r: 1 - r**2, lambda r: -2 * r)
BY_DOMAIN = {"real": IDENTITY, "positive": LOG, "nonnegative": LOG, "proportion": LOGIT}


def multiplied(factor: float) -> Scale:
    """For a working value that is the natural one times a factor."""
    return IDENTITY._replace(
        to_working=lambda natural: natural * factor,
        to_natural=lambda working: working / factor,
        slope=lambda natural: np.ones_like(natural) / factor,
    )


def _transformed(model: Model) -> list[tuple[int, Scale]]:
    scales = (BY_DOMAIN[parameter.domain] for parameter in model.parameters)
    return [(row, scale) for row, scale in enumerate(scales) if scale is not IDENTITY]


def to_natural(model: Model, working: Array) -> Array:
    natural = working.copy()
    for row, scale in _transformed(model):
        natural[row] = scale.to_natural(working[row])
    return natural


@np.errstate(divide="ignore")
def to_working(model: Model, natural: Array) -> Array:
    working = natural.copy()
    for row, scale in _transformed(model):
        working[row] = scale.to_working(natural[row])
    return working


def to_reported(model: Model, working: Array) -> Array:
    """Natural values, with the intercepts moved to sum to zero if the model has them so."""
    natural = to_natural(model, working)
    if model.intercepts and model.intercepts.constraint == "sum":
        intercepts = natural[len(model.parameters) :]
        intercepts -= intercepts.mean(axis=0, where=np.isfinite(intercepts))
    return natural


def derivatives(model: Model, natural: Array) -> tuple[Array, Array]:
    """`Scale.slope` and `Scale.relative_curvature` of the scalar parameters."""
    slope = np.ones_like(natural[: len(model.parameters)])
    relative_curvature = np.zeros_like(slope)
    for row, scale in _transformed(model):
        slope[row] = scale.slope(natural[row])
        relative_curvature[row] = scale.relative_curvature(natural[row])
    return slope, relative_curvature

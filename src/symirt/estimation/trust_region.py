"""Newton's method for many small problems at once, each within a trust radius of its own.

Items are refitted with it, and persons' modes found. A step s maximises gᵀs − ½ sᵀIs subject to
|s| ≤ radius (Moré & Sorensen 1983). The radius grows where the quadratic proves right.

Points are columns, (n_variables, n_problems). `which` says whose each column is.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.types import Array

# The gain, as a share of that promised, above which the radius grows and below which it shrinks.
GOOD, POOR = 0.6, 0.2
GROWTH, SHRINKAGE = 2.5, 0.35
ROOT_STEPS = 3  # towards the damping that puts a step on its radius; near it is near enough
TINY_DAMPING = 1e-10  # keeps a direction with no curvature from dividing by zero


class Quadratics(NamedTuple):
    gradient: Array
    """(n_problems, n_variables)."""
    information: Array
    """Minus the Hessian, (n_problems, n_variables, n_variables)."""
    after: Callable[[Array], Array]
    """The points that steps (n_variables, n_problems) lead to."""


class Objective(Protocol):
    def value(self, points: Array, which: NDArray[np.intp]) -> Array:
        """(n_problems,). It is −∞ or NaN where there is none."""

    def quadratics(self, points: Array, which: NDArray[np.intp], values: Array) -> Quadratics:
        """`values` are those at the points."""


class Maxima(NamedTuple):
    points: Array
    values: Array
    information: Array
    """Before each problem's last step."""
    last_step: Array
    """Its length. At a true maximum it is short; where the values only level off, it is not."""


def maximise_each(
    objective: Objective,
    starts: Array,
    which: NDArray[np.intp],
    *,
    radius: float,
    largest_radius: float,
    most_steps: int,
    gain_left: float,
) -> Maxima:
    """Each problem stops after a step that promised less than `gain_left`."""
    points, values = starts.copy(), objective.value(starts, which)
    information = np.full((len(which), len(starts), len(starts)), np.nan)
    radii, last_step = np.full(len(which), radius), np.full(len(which), np.inf)
    going = np.flatnonzero(np.isfinite(values))
    for _ in range(most_steps):
        if not going.size:
            break
        gradient, curvature, after = objective.quadratics(
            points[:, going], which[going], values[going]
        )
        steps, promised = _steps(_finite(gradient), _finite(curvature), radii[going])
        trials = after(steps.T)
        reached = objective.value(trials, which[going])
        share = (reached - values[going]) / promised
        information[going], last_step[going] = curvature, np.linalg.norm(steps, axis=1)
        factor = np.where(share > GOOD, GROWTH, np.where(share > POOR, 1, SHRINKAGE))
        radii[going] = np.minimum(last_step[going] * factor, largest_radius)
        gains = share > 0
        points[:, going[gains]], values[going[gains]] = trials[:, gains], reached[gains]
        going = going[promised > gain_left]
    return Maxima(points, values, information, last_step)


def _finite(array: Array) -> Array:
    return np.where(np.isfinite(array), array, 0)


def _steps(gradient: Array, information: Array, radii: Array) -> tuple[Array, Array]:
    """Each quadratic's best step within its radius, and the gain that it promises.

    Along the eigenvectors of I, with eigenvalues λ, the step is g/(λ + d) for a damping d ≥ 0.
    No one entry may pass the radius, which bounds d from below; Newton's method on
    1/|s(d)| = 1/radius rises from there to the d that is wanted.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(information)
    along, radii = np.einsum("jpk,jp->jk", eigenvectors, gradient), radii[:, None]
    bound = (abs(along) / radii - eigenvalues).max(axis=1, keepdims=True)
    damping = np.maximum(bound, 0) + TINY_DAMPING
    for _ in range(ROOT_STEPS):
        step = along / (eigenvalues + damping)
        squared = (step**2).sum(axis=1, keepdims=True)
        slope = (step**2 / (eigenvalues + damping)).sum(axis=1, keepdims=True)
        excess = np.maximum(np.sqrt(squared) / radii - 1, 0)
        damping += excess * squared / np.maximum(slope, np.finfo(float).tiny)
    step = along / (eigenvalues + damping)
    promised = (step * (along - 0.5 * eigenvalues * step)).sum(axis=1)
    return np.einsum("jpk,jk->jp", eigenvectors, step), promised

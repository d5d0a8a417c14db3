"""Newton's method for many small problems at once, with derivatives by central differences."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.types import Array

Objective = Callable[[Array, NDArray[np.intp]], Array]
MOST_STEPS = 50


def maximise(
    objective: Objective, start: Array, scale: Array
) -> tuple[Array, Array, NDArray[np.bool_]]:
    """Each unit's maximum (trait × unit), minus the Hessian there, and whether it was reached.

    `scale` is roughly each peak's width. `objective` takes positions and whose they are.
    """
    traits, units = start.shape
    position, curvature = start.copy(), np.full((units, traits, traits), np.nan)
    is_found, going = np.zeros(units, bool), np.arange(units)
    radius, last = np.ones(units), np.zeros((units, traits))
    for _ in range(MOST_STEPS):
        if not going.size:
            break
        widths = scale[:, going]
        gradient, bend = _derivatives(objective, position[:, going], going, widths)
        is_sound = np.isfinite(bend).all(axis=(1, 2))
        going, widths, gradient, bend = (
            going[is_sound],
            widths[:, is_sound],
            gradient[is_sound],
            bend[is_sound],
        )
        values, vectors = np.linalg.eigh(bend)
        along = np.einsum("nab,na->nb", vectors, gradient) / np.maximum(abs(values), 1e-9)
        step = np.einsum("nab,nb->na", vectors, along)
        length = np.linalg.norm(step, axis=1)
        # The radius shrinks when a step turns back, and grows while steps keep their course.
        radius[going] *= np.where((step * last[going]).sum(axis=1) < 0, 0.4, 1.5)
        last[going] = step * np.minimum(radius[going] / (length + 1e-300), 1)[:, None]
        position[:, going] += last[going].T * widths
        curvature[going] = bend / (widths.T[:, :, None] * widths.T[:, None, :])
        is_found[going] = (length < 1e-4) & (values[:, 0] > 0)
        going = going[~is_found[going]]
    return position, curvature, is_found


def _derivatives(
    objective: Objective, position: Array, units: NDArray[np.intp], widths: Array
) -> tuple[Array, Array]:
    """The gradient (unit × trait) and minus the Hessian, by steps measured in widths."""
    step, traits = 3e-3, len(position)
    here = objective(position, units)

    def along(direction: Array) -> tuple[Array, Array]:
        move = step * direction[:, None] * widths
        up, down = objective(position + move, units), objective(position - move, units)
        return (up - down) / (2 * step), (2 * here - up - down) / step**2

    gradient, bend = np.empty((len(units), traits)), np.empty((len(units), traits, traits))
    for axis, direction in enumerate(np.eye(traits)):
        gradient[:, axis], bend[:, axis, axis] = along(direction)
    if traits == 2:
        bend[:, 0, 1] = bend[:, 1, 0] = (along(np.ones(2))[1] - bend[:, 0, 0] - bend[:, 1, 1]) / 2
    return gradient, bend

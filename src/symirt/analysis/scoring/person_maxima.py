"""Each person's maximum of a function of their own traits, by central differences."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.estimation.trust_region import Quadratics, maximise_each
from symirt.runtime.types import Array

type Function = Callable[[Array, NDArray[np.intp]], Array]
"""Takes positions (n_traits, n_chosen) and whose they are."""

# Lengths are in widths of the person's function: the SDs of a normal with its curvature.
DIFFERENCE = 3e-3  # the derivatives then err by about 1e-6 of their size
ARRIVED = 1e-2  # a longer last step shows a function that only levels off
FIRST_RADIUS, LARGEST_RADIUS = 1.5, 100.0
GAIN_LEFT = 5e-7  # what a step of 1e-3 gains; after such a step, the error is about 1e-6
MOST_STEPS = 50


class PersonMaxima(NamedTuple):
    position: Array
    """(n_traits, n_units)."""
    curvature: Array
    """Minus the Hessian there, (n_units, n_traits, n_traits)."""
    is_found: NDArray[np.bool_]


def person_maxima(function: Function, start: Array, widths: Array) -> PersonMaxima:
    """`start` and `widths` are (n_traits, n_units)."""
    found = maximise_each(
        _InWidths(function, widths),
        start / widths,
        np.arange(start.shape[1]),
        radius=FIRST_RADIUS,
        largest_radius=LARGEST_RADIUS,
        most_steps=MOST_STEPS,
        gain_left=GAIN_LEFT,
    )
    is_peak = np.linalg.eigvalsh(np.nan_to_num(found.information))[:, 0] > 0
    return PersonMaxima(
        found.points * widths,
        found.information / (widths.T[:, :, None] * widths.T[:, None, :]),
        is_peak & (found.last_step < ARRIVED),
    )


@dataclass(frozen=True)
class _InWidths:
    function: Function
    widths: Array

    def value(self, points: Array, which: NDArray[np.intp]) -> Array:
        return self.function(points * self.widths[:, which], which)

    def quadratics(self, points: Array, which: NDArray[np.intp], values: Array) -> Quadratics:
        def along(direction: Array) -> tuple[Array, Array]:
            move = DIFFERENCE * direction[:, None]
            up, down = self.value(points + move, which), self.value(points - move, which)
            return (up - down) / (2 * DIFFERENCE), (2 * values - up - down) / DIFFERENCE**2

        n_traits = len(points)
        gradient = np.empty((len(which), n_traits))
        information = np.empty((len(which), n_traits, n_traits))
        for axis, direction in enumerate(np.eye(n_traits)):
            gradient[:, axis], information[:, axis, axis] = along(direction)
        if n_traits == 2:
            crossed = (along(np.ones(2))[1] - information[:, 0, 0] - information[:, 1, 1]) / 2
            information[:, 0, 1] = information[:, 1, 0] = crossed
        return Quadratics(gradient, information, lambda step: points + step)

"""What the choice of items in an adaptive test says of their keying.

Such a test gives each person items near their level, so the first axis of a correspondence analysis
of who answered what recovers that level (Hill 1974, Applied Statistics 23). It uses no answer, and
so needs no keying. In other designs the axis is noise, or measures something else.
"""

import numpy as np
from scipy.sparse import csr_array

from symirt.responses.keying.answers import NO_VARIANCE, ones_for
from symirt.runtime.types import Array

_AVERAGING_STEPS = 60


def z_by_design(answers: csr_array) -> Array:
    """For each item, √count times the correlation of its answers with that level.

    The level's direction is arbitrary, and is taken so that most items rise with it.
    """
    answered = ones_for(answers)
    by_item, by_person = (np.maximum(answered.sum(axis=axis), 1) for axis in (1, 0))
    levels = np.cos(np.arange(len(by_person)))  # Any irregular start serves.
    for _ in range(_AVERAGING_STEPS):
        levels = (answered @ levels / by_item) @ answered / by_person
        levels -= np.average(levels, weights=by_person)
        levels /= np.abs(levels).max() or 1
    scatter = answered @ levels**2 - (answered @ levels) ** 2 / by_item
    z = answers @ levels / np.sqrt(np.maximum(scatter / by_item, NO_VARIANCE) * by_item)
    return z if np.sign(z).sum() >= 0 else -z

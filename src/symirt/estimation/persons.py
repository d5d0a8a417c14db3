"""What the posteriors say of each person."""

from dataclasses import dataclass

import numpy as np

from symirt.runtime.types import Array

from .marginal import Marginal
from .modes import peaks


@dataclass(frozen=True)
class Scores:
    """Posterior means and SDs, trait × person. They are NaN for a person with nothing to fit."""

    mean: Array
    sd: Array
    ambiguous: Array
    """By person: 1 where a second mode is at least a tenth as high as the first."""


def scores_of(marginal: Marginal) -> Scores:
    sample = marginal.sample
    gaps = peaks(marginal)[2] if sample.model.unfolding else np.full(sample.units, np.inf)
    return Scores(*map(sample.by_person, (*marginal.moments[:2], gaps < np.log(10))))

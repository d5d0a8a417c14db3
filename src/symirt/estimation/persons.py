"""What the posteriors say of each person."""

from dataclasses import dataclass

import numpy as np

from symirt.likelihood.marginal import Marginal
from symirt.likelihood.modes import modes_of
from symirt.runtime.types import Array

AMBIGUOUS_LEAD = np.log(10)  # a second mode is then at least a tenth as high as the first


@dataclass(frozen=True)
class Scores:
    """Estimates and their errors, (n_traits, n_persons); NaN for a person with nothing to fit."""

    mean: Array
    sd: Array
    ambiguous: Array
    """(n_persons,): 1 where the posterior has a second mode that matters."""


def scores_of(marginal: Marginal) -> Scores:
    sample, posteriors = marginal.sample, marginal.posteriors
    is_ambiguous = np.zeros(sample.n_units, bool)
    if marginal.specification.is_unfolding:
        is_ambiguous = modes_of(marginal).lead < AMBIGUOUS_LEAD
    return Scores(*map(sample.by_person, (posteriors.mean, posteriors.sd, is_ambiguous)))

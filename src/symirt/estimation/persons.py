"""What the posteriors say of each person."""

from collections.abc import Sequence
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


def scores_of(marginal: Marginal, design_effects: Sequence[float] = ()) -> Scores:
    sample, posteriors = marginal.sample, marginal.posteriors
    is_ambiguous = np.zeros(sample.n_units, bool)
    if marginal.specification.is_unfolding:
        is_ambiguous = modes_of(marginal).lead < AMBIGUOUS_LEAD
    errors = posteriors.sd * inflation(marginal, design_effects)
    return Scores(*map(sample.by_person, (posteriors.mean, errors, is_ambiguous)))


def inflation(marginal: Marginal, design_effects: Sequence[float]) -> Array | float:
    """What a design effect D multiplies the errors of shrunken scores by, (n_traits, n_units).

    The share k = 1 − posterior variance/prior variance of a squared error is noise in the answers,
    and the rest is shrinkage. Only the noise grows, so the factor is √(1 + (D − 1)·k).
    """
    if not design_effects:
        return 1.0
    sd = marginal.population.sd[:, marginal.sample.design.strata()]
    share = 1 - (marginal.posteriors.sd / sd) ** 2
    return np.sqrt(1 + (np.array(design_effects)[:, None] - 1) * share.clip(0))

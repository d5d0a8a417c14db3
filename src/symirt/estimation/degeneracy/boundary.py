"""Traits on which nobody differs.

An SD of 0 lies at −∞ on its working scale, so Newton's method approaches it for ever, and a grid
cannot be laid over it. Such a trait is held *flat* instead: at an SD too small to change any
result, and uncorrelated with the other trait. It is reported with an SD of 0.
"""

import numpy as np

from symirt.likelihood.marginal import Marginal
from symirt.runtime.types import Array

from ..problem import Problem

# A trait's signal is its variance times the information on it in a person's answers.
VANISHED = 2e-4  # with less, the log likelihood is within about 0.001 of that at an SD of 0
FLAT = 1e-5  # that of a trait which is held flat
FAINT = 0.1  # with less, a trait is the likely cause of a fit that does not converge
CLEAR = 2.0  # standard errors by which an SD must exceed 0, for people to be seen to differ


def _signals(marginal: Marginal) -> Array:
    """(n_traits,), and ∞ where the SD is not estimated.

    Given the other trait, the posterior precision is the information plus the prior's precision.
    """
    specification, population = marginal.specification, marginal.population
    sd = population.sd[:, marginal.sample.design.strata()]
    from_prior = population.precision.diagonal()[:, None]
    gained = (sd / marginal.posteriors.conditional_sd) ** 2 - from_prior
    is_fixed = specification.population.split(specification.parameters.is_fixed).log_sds[:, 0]
    return np.where(is_fixed, np.inf, np.maximum(gained.mean(axis=1), FLAT))


def has_vanished(marginal: Marginal) -> bool:
    return bool(_signals(marginal).min() < VANISHED)


def is_faint(marginal: Marginal) -> bool:
    return bool(_signals(marginal).min() < FAINT)


def flattest_trait(marginal: Marginal) -> dict[str, float]:
    """The trait with the least signal, and the SD to hold it at; empty if no SD is estimated."""
    signals, specification = _signals(marginal), marginal.specification
    at = int(signals.argmin())
    sd = specification.population.moments(marginal.point).sd[at] * np.sqrt(FLAT / signals[at])
    return {specification.traits[at].name: float(sd)} if np.isfinite(signals[at]) else {}


def flat_warnings(problem: Problem, point: Array, covariance: Array) -> list[str]:
    specification, warnings = problem.specification, []
    positions = specification.population.split(np.arange(len(point))).log_sds[:, :1]
    variances = specification.parameters.covariance_blocks(covariance, positions).ravel()
    for trait, variance in zip(specification.own_traits, variances, strict=False):
        if trait.name in problem.settings.flat:
            warnings.append(
                f"Nobody differs on {trait.name}: its SD is estimated at 0, so its scores are all "
                "the same and its reliability is 0."
            )
        elif variance > CLEAR**-2:  # of log SD, so the SD's own relative error
            warnings.append(
                f"People do not clearly differ on {trait.name}: its SD is within {CLEAR:g} "
                "standard errors of 0. Do not compare their scores."
            )
    return warnings

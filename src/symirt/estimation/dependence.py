"""How far a diary's own standard errors understate the error in a person's score.

Items answered at one moment move together, and a person drifts from day to day. So the score
contributions s = ∂ log p(answer)/∂θ are summed in clusters g, which are occasions or days. With V
a person's posterior covariance and P the population's precision, the *design effect* of a trait is

    Σ_persons Σ_g (V·s_g)² / V      over      Σ_persons (V − V·P·V) / V,

with each matrix at that trait's diagonal entry: the sandwich variance of the scores (Liang &
Zeger 1986) over the one that the model expects. One person has too few days to show it, so it is
pooled over all.
"""

import numpy as np
from numpy.typing import NDArray

from symirt.likelihood.marginal import Marginal
from symirt.responses import Responses, transitions
from symirt.runtime.types import Array

DIFFERENCE = 1e-4  # on a trait, for the score contributions
MOST_ANSWERS = 100_000  # in a sample of the persons, which gives the ratio to about 1%
CLEAR = 3.0  # standard errors, by which a design effect must exceed 1 to count


def design_effects(marginal: Marginal, responses: Responses) -> Array:
    """(n_traits,), and at least 1."""
    assert responses.owner is not None and responses.follows is not None
    values, previous = transitions(responses)
    is_paired = values >= 0
    stride = 1 + int(is_paired.sum()) // MOST_ANSWERS
    rows = np.flatnonzero(is_paired.any(axis=0) & (responses.owner % stride == 0))
    units = marginal.sample.unit_of[responses.owner[rows]]
    scores = _contributions(marginal, units, values[:, rows], previous[:, rows])
    clusterings = [np.arange(len(rows))]
    if responses.layout.options.keys() & {"within", "max_gap"}:
        # An unbroken chain of answers is then a day, or a part of one.
        clusterings.append(np.unique(np.cumsum(~responses.follows)[rows], return_inverse=True)[1])
    sizes = is_paired[:, rows].sum(axis=0)
    return np.max([_ratio(marginal, scores, units, sizes, each) for each in clusterings], axis=0)


def _contributions(
    marginal: Marginal, units: NDArray[np.intp], values: NDArray, previous: NDArray
) -> Array:
    """(n_traits, n_rows), at the persons' scores, summed over the items."""
    traits = marginal.posteriors.mean[:, units]

    def log_likelihood(move: Array) -> Array:
        law = marginal.specification.law(marginal.point, traits + move[:, None], previous)
        return np.log(np.where(values >= 0, law.density(values), 1)).sum(axis=0)

    moves = DIFFERENCE * np.eye(len(traits))
    return np.array([log_likelihood(m) - log_likelihood(-m) for m in moves]) / (2 * DIFFERENCE)


def _ratio(
    marginal: Marginal,
    scores: Array,
    units: NDArray[np.intp],
    sizes: NDArray[np.intp],
    cluster_of: NDArray[np.intp],
) -> Array:
    """The last three are by row: its unit, its number of answers, and its cluster."""
    n_traits, n_units = len(scores), marginal.sample.n_units
    unit_of = np.empty(cluster_of.max() + 1, np.intp)
    unit_of[cluster_of] = units
    shares = np.bincount(cluster_of, sizes) / np.bincount(units, sizes)[unit_of]
    # A person's score is fitted to these answers, so the sums are centred, at a cost in freedom.
    sums = np.array(
        [np.bincount(cluster_of, s) - shares * np.bincount(units, s)[unit_of] for s in scores]
    )
    freedom = np.bincount(unit_of, shares * (1 - shares), n_units)

    mean = marginal.posteriors.mean
    products = marginal.unit_powers[1 + n_traits :].reshape(n_traits, n_traits, -1)
    covariance = products - mean[:, None] * mean
    quadratic = marginal.population.coefficients[1 + n_traits :].reshape(n_traits, n_traits, -1)
    precision = -2 * quadratic[..., marginal.sample.design.strata()]
    variance = np.einsum("aan->an", covariance)
    from_prior = np.einsum("abn,bcn,can->an", covariance, precision, covariance)

    influence = np.einsum("abg,bg->ag", covariance[..., unit_of], sums)
    observed = (influence**2 / variance[:, unit_of]).sum(axis=1)
    ratio = observed / ((1 - from_prior / variance) @ freedom)
    degrees = max(len(unit_of) - len(np.unique(unit_of)), 1)
    return np.where(np.isfinite(ratio) & (ratio > 1 + CLEAR * np.sqrt(2 / degrees)), ratio, 1.0)

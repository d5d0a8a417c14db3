"""The covariance of the estimates where persons are weighted, or are not independent.

With V the inverse of the information, and t_c the weighted sum of the scores of cluster c's
persons, it is the sandwich (Binder 1983)

    V · (G/(G − 1) · Σ_c t_c·t_cᵀ + the priors' precision) · V,

for G clusters. With weights alone, each person is a cluster.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from symirt.likelihood.marginal import Marginal
from symirt.likelihood.person_scores import PersonScores, person_scores
from symirt.responses import Responses
from symirt.responses.covariates.background import Background
from symirt.runtime.types import Array


def robust_covariance(plain: Array, marginal: Marginal, responses: Responses) -> tuple[Array, int]:
    """And the number of clusters, which is 0 where the plain covariance serves."""
    if responses.background.weights is None and responses.background.clusters is None:
        return plain, 0
    return sandwich(plain, marginal, responses)


def sandwich(plain: Array, marginal: Marginal, responses: Responses) -> tuple[Array, int]:
    background, parameters = responses.background, marginal.specification.parameters
    by_free = (
        PersonScores(persons, parameters.contract(scores))
        for persons, scores in person_scores(marginal, responses)
    )
    meat, count = variance_of_sum(
        by_free, len(parameters), background, marginal.sample.unit_of >= 0
    )
    return plain @ (meat + np.diag(parameters.prior_precision)) @ plain, count


def variance_of_sum(
    parts: Iterable[PersonScores], size: int, background: Background, is_fitted: NDArray[np.bool_]
) -> tuple[Array, int]:
    """Of the persons' weighted scores, (size, size); and the number of clusters."""
    weights, clusters = background.scaled_weights(is_fitted), background.clusters
    if clusters is None:
        count, total = int(is_fitted.sum()), np.zeros((size, size))
        for persons, scores in parts:
            weighted = scores * weights[persons]
            total += weighted @ weighted.T
    else:
        count, sums = len(np.unique(clusters[is_fitted])), np.zeros((clusters.max() + 1, size))
        for persons, scores in parts:
            present, own = np.unique(clusters[persons], return_inverse=True)
            members = sparse.csr_array((weights[persons], (own, np.arange(len(persons)))))
            sums[present] += members @ scores.T
        total = sums.T @ sums
    return total * count / (count - 1), count

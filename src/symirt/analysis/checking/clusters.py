"""Whether the residuals hold further dimensions, and which items then belong together."""

import numpy as np

from symirt.runtime.types import Array

from .dependence import Dependence

MARGIN = 0.3  # by which an eigenvalue must pass the largest that chance gives
LEAST_CORRELATION = 0.04  # of residuals, on average, among the items of a dimension
LEAST_LOADING = 0.3  # of an item on its cluster
FEWEST_ITEMS = 3  # in a cluster; two are a dependent pair
LEAST_COHERENCE = 0.08  # the mean correlation of a cluster's answers
SAME_TRAIT = 0.85  # the correlation of two clusters, freed of error, above which they are one
ROTATIONS = 100  # varimax settles in far fewer


def clusters(dependence: Dependence, observed: Array) -> list[np.ndarray]:
    """The items of each cluster, or nothing if one trait is all that there is.

    The fitted trait may be one cluster's or lie between several, so it is rotated together with the
    residuals' dimensions. Wrong slopes leave such dimensions too. They are told apart by the
    `observed` correlations, in which a cluster must hang together, and apart from another.
    """
    further = _dimensions(dependence.excess, dependence.excess_errors)
    if not further.shape[1]:
        return []
    first = dependence.loadings(0)
    rotated = _varimax(np.column_stack([first, further * np.sqrt(abs(1 - first**2))[:, None]]))
    # (n_items, n_clusters): an item's sign in its cluster, and 0 in the others.
    is_member = abs(rotated) >= np.maximum(abs(rotated).max(axis=1, keepdims=True), LEAST_LOADING)
    keys = (np.sign(rotated) * is_member)[:, is_member.sum(axis=0) >= FEWEST_ITEMS]
    is_pair = ~np.eye(len(observed), dtype=bool) & np.isfinite(observed)
    n_pairs = np.maximum(abs(keys).T @ is_pair @ abs(keys), 1)
    average = keys.T @ np.where(is_pair, observed, 0) @ keys / n_pairs
    kept = np.flatnonzero(average.diagonal() >= LEAST_COHERENCE)
    within = average.diagonal()[kept]
    if np.all(abs(average[np.ix_(kept, kept)]) > SAME_TRAIT * np.sqrt(np.outer(within, within))):
        return []
    return sorted((np.flatnonzero(keys[:, cluster]) for cluster in kept), key=min)


def _dimensions(excess: Array, errors: Array) -> Array:
    """(n_items, n_dimensions): the principal components that are neither chance nor slight.

    By chance the largest eigenvalue is near (1 + σ)², where σ² is the sum of the squared errors in
    a row (Marchenko & Pastur 1967). A component that m items share with correlation r has the
    eigenvalue 1 + (m − 1)·r, and 1/Σv⁴ counts the items of an eigenvector v.
    """
    is_pair = ~np.eye(len(excess), dtype=bool) & np.isfinite(excess + errors)
    values, vectors = np.linalg.eigh(np.where(is_pair, excess, np.eye(len(excess))))
    noise = np.sqrt(np.where(is_pair, errors**2, 0).sum(axis=1).max())
    is_clear = values > (1 + noise) ** 2 + MARGIN
    is_large = values - 1 > LEAST_CORRELATION * (1 / (vectors**4).sum(axis=0) - 1)
    return (vectors * np.sqrt(abs(values)))[:, is_clear & is_large]


def _varimax(loadings: Array) -> Array:
    """Kaiser's (1958) rotation, towards one large loading for each item."""
    rotated = loadings
    for _ in range(ROTATIONS):
        gradient = loadings.T @ (rotated**3 - rotated * (rotated**2).mean(axis=0))
        left, _, right = np.linalg.svd(gradient)
        rotated = (rotated + loadings @ left @ right) / 2
    return np.asarray(loadings @ left @ right)

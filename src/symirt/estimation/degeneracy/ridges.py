"""Exact ridges: directions in which no person's likelihood changes.

The information is singular on one, but only to within the errors of the grid and of the last
step, and these can pass for a slight curvature. The persons' scores tell the two apart. Along a
direction that the data identify, the sum of their squares estimates the information (Rothenberg
1971). Along a ridge each is 0, so those errors enter only as their squares.
"""

from contextlib import suppress

import numpy as np

from symirt.likelihood.grid import GridLimit
from symirt.likelihood.marginal import Marginal
from symirt.likelihood.person_scores import person_scores
from symirt.responses import Responses
from symirt.runtime.types import Array

SUSPECT = 100  # a variance this many times that with all else known is worth the pass over persons
RIDGE_SHARE = 1e-3  # of the information along a direction; the scores give about 1, or about 0
DOUBTFUL_SHARE = 0.2  # below it, the scores are taken again on a finer grid
FINER = 0.5  # that grid's spacing, relative to the fit's
MOST_DIRECTIONS = 20  # the flattest, among which a ridge is sought
PERSONS_EACH = 10  # for each direction; with fewer, the scores might miss one by chance
ITERATIONS = 3  # of the power method


def ridge(
    marginal: Marginal, responses: Responses, covariance: Array, complete: Array
) -> Array | None:
    """Each free parameter's part in a ridge, or None if there is none.

    `complete` is the information on each if the traits were known, which serves as its unit.
    """
    units = np.sqrt(complete)
    if (covariance.diagonal() * complete).max() < SUSPECT:
        return None
    count = min(MOST_DIRECTIONS, max(marginal.sample.n_persons // PERSONS_EACH, 1))
    directions = _flattest(covariance * np.outer(units, units), count) / units[:, None]
    flat = _unmoved(marginal, responses, directions, DOUBTFUL_SHARE)
    # No ridge lies where a prior acts, so a finer grid would show none.
    from_priors = (flat.T * marginal.specification.parameters.prior_precision) @ flat
    if not (np.linalg.eigvalsh(from_priors) < RIDGE_SHARE).any():
        return None
    with suppress(GridLimit):
        marginal = Marginal(marginal.specification, marginal.grid.scaled(FINER, 1), marginal.point)
    flat = _unmoved(marginal, responses, directions, RIDGE_SHARE)
    # An effect that rests on one person has no score either, but its variance is not inflated.
    inflation = ((units[:, None] * flat) ** 2).sum(axis=1)
    return np.sqrt(inflation) if inflation.sum() > SUSPECT else None


def _unmoved(marginal: Marginal, responses: Responses, directions: Array, share: float) -> Array:
    """The combinations of the directions along which the squared scores sum to under `share`."""
    parameters = marginal.specification.parameters
    moves = parameters.move(directions)
    weights = responses.background.scaled_weights(marginal.sample.unit_of >= 0)
    squares = (directions.T * parameters.prior_precision) @ directions
    for persons, scores in person_scores(marginal, responses):
        along = moves.T @ scores
        squares += (along * weights[persons]) @ along.T
    shares, axes = np.linalg.eigh(np.nan_to_num(squares))
    return directions @ axes[:, shares < share]


def _flattest(covariance: Array, count: int) -> Array:
    """Directions, as columns, that span the largest variances. Each has an information of 1."""
    spanned = covariance[:, np.argsort(-covariance.diagonal())[:count]]
    for _ in range(ITERATIONS):
        basis = np.linalg.qr(spanned)[0]
        spanned = covariance @ basis
    variances, axes = np.linalg.eigh(basis.T @ spanned)
    return spanned @ axes / np.sqrt(variances)

"""Which items run against the others.

The first principal component says so where nearly everything was answered. Elsewhere the choice of
items may have shaped their correlations, and the likelihood of `one_factor` takes its place.
Some items then have few answers, so each direction gets a probability.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.special import expit, log_ndtr, logit

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import listed
from symirt.responses.correlations import item_correlations
from symirt.responses.keying.adaptive import z_by_design
from symirt.responses.keying.answers import standardised_sample
from symirt.responses.keying.one_factor import PLAIN_Z, OneFactor, likeliest_signs
from symirt.responses.types import Responses, present
from symirt.runtime.types import Array

_SAMPLE_ROWS = 3000
"""Enough persons to find the first principal component's signs."""
_INCOMPLETE = 0.12
"""Past this share of missing answers, who answered what may have shaped the correlations."""
_SEARCH_ANSWERS = 400
"""For the average item: enough to find most signs, and so the trait."""
_DECIDING_ANSWERS = 4000
"""For the average item: many more, so that a rarely given one keeps its answers."""
_ADAPTIVE_COSINE = 0.7
"""Between the items' z by the model and by the design. It is above 0.8 in simulated adaptive and
multistage tests, and below 0.2 where items are given at random."""
_USUAL_CORRELATION = 0.2
"""The SD of the prior on an item's correlation with the rest, among those who were given it."""
_SHARE_STEPS = 100
_CLEAR_CORRELATION = 0.1
_CLEAR_Z = 3.3
"""One sound item in 2,000 falls this far by chance."""


def chances_of_falling(responses: Responses, rising: Collection[str]) -> Array:
    """For each item, the probability that it runs against most of `rising`, or the larger side.

    A nearly complete table is taken at its word, and gives only 0 and 1.
    """
    values, names = responses.values, responses.names
    if not _is_incomplete(values):
        loadings = _oriented(_principal_axis(item_correlations(values)), names, rising)
        return (loadings < 0).astype(np.float64)
    return (1 - _oriented(_expected_signs(values, _DECIDING_ANSWERS), names, rising)) / 2


def first_component(responses: Responses) -> Array:
    """Loadings for a start, which needs only their signs, and so only a sample of the persons."""
    values = responses.values
    if _is_incomplete(values):
        return _oriented(_expected_signs(values, _SEARCH_ANSWERS), responses.names, ())
    return _oriented(_principal_axis(item_correlations(_sample(values))), responses.names, ())


def _expected_signs(values: NDArray[Any], per_item: int) -> Array:
    """The posterior mean of each item's sign, from −1 to 1.

    At either end of an adaptive test the model places persons poorly, and can take a whole block
    of items for reversed. The design places them well, so there the two z are averaged.
    """
    model = likeliest_signs(standardised_sample(values, _SEARCH_ANSWERS))
    signs = np.sign(model.loadings)
    if (signs * model.z > PLAIN_Z).all():
        return signs
    answers = standardised_sample(values, per_item)
    by_design = z_by_design(answers)
    agreement = by_design @ model.z
    if abs(agreement) > _ADAPTIVE_COSINE * np.linalg.norm(by_design) * np.linalg.norm(model.z):
        by_design *= np.sign(agreement)
        model = OneFactor.fitted(answers, np.copysign(1, by_design))
        return _posterior_signs((model.z + by_design) / 2, model.counts)
    if answers.nnz > model.answers.nnz:
        model = OneFactor.fitted(answers, signs)
    return _posterior_signs(model.z, model.counts)


def _posterior_signs(z: Array, counts: Array) -> Array:
    """With z ~ N(r √count, 1) and a half-normal prior of scale τ on |r|, the Bayes factor for a
    falling item is Φ(−w) / Φ(w), where w = z √(count / (count + 1/τ²)).

    The share of falling items is estimated by EM, with half an item added to either side. So where
    no other item falls, one with few answers is taken to rise too.
    """
    shrunk = z * np.sqrt(counts / (counts + _USUAL_CORRELATION**-2))
    log_factors, share = log_ndtr(-shrunk) - log_ndtr(shrunk), 0.5
    for _ in range(_SHARE_STEPS):
        falls = expit(logit(share) + log_factors)
        share = (falls.sum() + 0.5) / (len(falls) + 1)
    return 1 - 2 * falls


def refuse_falling(responses: Responses, must_rise: list[bool], anchors: Collection[str]) -> None:
    """Refuse items whose correlation with the rest is negative beyond doubt."""
    judge = _by_likelihood if _is_incomplete(responses.values) else _by_correlations
    falls = judge(responses.values, responses.names, anchors) & must_rise
    if falling := [name for name, does in zip(responses.names, falls, strict=True) if does]:
        raise InputError(
            "This model needs every item to rise with the trait, but these run against the rest: "
            f"{listed(falling)}. List the items to reverse with {keyword('reverse')}, or let "
            f"{keyword('reverse', 'auto')} find them. An empty list fits the items as they are."
        )


def _by_correlations(
    values: NDArray[Any], names: Sequence[str], anchors: Collection[str]
) -> NDArray[np.bool_]:
    if (item_correlations(_sample(values)).sum(axis=1) >= 1).all():
        return np.zeros(len(names), bool)
    correlations, answered = item_correlations(values), present(values)
    loadings = _oriented(_principal_axis(correlations), names, anchors)
    root = np.sqrt(np.count_nonzero(answered.any(axis=0)))
    # Noise has a first component too, of about this size at most (Marchenko and Pastur).
    if loadings @ correlations @ loadings < (1 + (np.sqrt(len(names)) + 1) / root) ** 2:
        return np.zeros(len(names), bool)
    rest = loadings > 0
    with_rest = correlations[:, rest].sum(axis=1) / np.sqrt(correlations[rest][:, rest].sum())
    # An item's missing answers shrink `with_rest`, so z counts all persons.
    return ~rest & _is_clear(with_rest * root, answered.sum(axis=1))


def _by_likelihood(
    values: NDArray[Any], names: Sequence[str], anchors: Collection[str]
) -> NDArray[np.bool_]:
    model = likeliest_signs(standardised_sample(values, _SEARCH_ANSWERS))
    loadings = _oriented(model.loadings, names, anchors)
    z = np.sign(loadings @ model.loadings) * model.z
    return (loadings < 0) & _is_clear(z, model.counts)


def _is_clear(z: Array, counts: NDArray[Any]) -> NDArray[np.bool_]:
    return (z < -_CLEAR_Z) & (z < -_CLEAR_CORRELATION * np.sqrt(counts))


def _sample(values: NDArray[Any]) -> NDArray[Any]:
    return values[:, :: 1 + values.shape[1] // _SAMPLE_ROWS]


def _is_incomplete(values: NDArray[Any]) -> bool:
    is_given = present(_sample(values))
    cells = len(values) * np.count_nonzero(is_given.any(axis=0))
    return bool(np.count_nonzero(is_given) <= (1 - _INCOMPLETE) * cells)


def _principal_axis(correlations: Array) -> Array:
    last = len(correlations) - 1
    return eigh(correlations, subset_by_index=[last, last])[1][:, 0]


def _oriented(loadings: Array, names: Sequence[str], rising: Collection[str]) -> Array:
    """The first vote decides: that of `rising`, then the count, the weight and the first name."""
    loadings = loadings.round(9)
    chosen = loadings[[name in rising for name in names]].sum().round(6)
    votes = [chosen, np.sign(loadings).sum(), loadings.sum().round(6), *loadings[np.argsort(names)]]
    return loadings * np.sign(next((vote for vote in votes if vote), 1))

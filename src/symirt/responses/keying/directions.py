"""Which items run against the others.

The first principal component says so where nearly everything was answered. Elsewhere the choice of
items may have shaped their correlations, and the likelihood of `one_factor` takes its place.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import listed
from symirt.responses.correlations import item_correlations
from symirt.responses.keying.one_factor import likeliest_signs
from symirt.responses.types import Responses, present

Array = NDArray[np.float64]

_SAMPLE_ROWS = 3000
"""Enough persons to find the first principal component's signs."""
_INCOMPLETE = 0.12
"""Past this share of missing answers, who answered what may have shaped the correlations."""
_SURE_Z = 2.0
_CLEAR_CORRELATION = 0.1
_CLEAR_Z = 3.3
"""One sound item in 2,000 falls this far by chance."""


class Directions(NamedTuple):
    loadings: Array
    is_doubtful: NDArray[np.bool_]
    """Whether the design leaves an item's direction open."""


def directions(responses: Responses, rising: Collection[str] = ()) -> Directions:
    """The loadings are positive for most of `rising`, or else on the larger side."""
    values, names = responses.values, responses.names
    if not _is_incomplete(values):
        loadings = _oriented(_component(item_correlations(values)), names, rising)
        return Directions(loadings, np.zeros(len(names), bool))
    model = likeliest_signs(values)
    is_doubtful = np.sign(model.loadings) * model.z < _SURE_Z
    return Directions(_oriented(model.loadings, names, rising), is_doubtful)


def first_component(responses: Responses) -> Array:
    """For a start, where a sample of a complete table serves."""
    if _is_incomplete(responses.values):
        return directions(responses).loadings
    return _oriented(_component(item_correlations(_sample(responses.values))), responses.names, ())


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
    loadings = _oriented(_component(correlations), names, anchors)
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
    model = likeliest_signs(values)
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


def _component(correlations: Array) -> Array:
    last = len(correlations) - 1
    return eigh(correlations, subset_by_index=[last, last])[1][:, 0]


def _oriented(loadings: Array, names: Sequence[str], rising: Collection[str]) -> Array:
    """The first vote decides: that of `rising`, then the count, the weight and the first name."""
    loadings = loadings.round(9)
    chosen = loadings[[name in rising for name in names]].sum().round(6)
    votes = [chosen, np.sign(loadings).sum(), loadings.sum().round(6), *loadings[np.argsort(names)]]
    return loadings * np.sign(next(vote for vote in votes if vote))

"""Rough orderings of the persons, read from the answers without any model.

Each is a vector of normal scores, (n_units,).
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import ndtri

from symirt.responses import Responses
from symirt.runtime.types import Array

from .problem import Problem

SMALLEST_SHARE = 1e-3  # added to every answer, so that a person who gave only zeros has a profile


class Answers(NamedTuple):
    """As shares of each item's scale. A missing one is put at its item's mean."""

    deviations: Array
    """(n_items, n_rows): from the item's mean."""
    means: Array
    """(n_items, 1)."""


def answers_of(responses: Responses) -> Answers:
    tops = np.array([[item.support.top] for item in responses.layout.items])
    is_given = responses.values >= 0
    shares = np.where(is_given, responses.values, 0.0) / tops
    means = shares.sum(axis=1, keepdims=True) / np.maximum(is_given.sum(axis=1, keepdims=True), 1)
    return Answers((shares - means) * is_given, means)


class MainOrderings(NamedTuple):
    """Two readings of the data's main dimension."""

    of_profiles: Array
    """The first principal component once each person's own mean is taken out. It recovers the
    order of single-peaked items (Ross & Cliff 1964), and is blind to answering low throughout."""
    of_answers: Array
    """The plain first principal component, which recovers it where items only rise or fall."""


def main_orderings(problem: Problem) -> MainOrderings:
    deviations = answers_of(problem.responses).deviations
    profiles = deviations - deviations.mean(axis=0)
    found = _principal_axes(profiles)[:, 0] @ profiles, _components(deviations)[0]
    return MainOrderings(*(normal_scores(problem, scores) for scores in found))


def correspondence_orderings(problem: Problem) -> list[Array]:
    """The first two axes of a correspondence analysis (Hill 1974).

    They are the principal axes of (p − c)/√c, where p is a person's answers as shares of their
    total and c is everyone's, with each person weighted by their total.
    """
    deviations, means = answers_of(problem.responses)
    table = deviations + means + SMALLEST_SHARE
    overall = table.sum(axis=1, keepdims=True) / table.sum()
    departures = (table / table.sum(axis=0) - overall) / np.sqrt(overall)
    axes = _principal_axes(departures * np.sqrt(table.sum(axis=0))).T @ departures
    return [normal_scores(problem, scores) for scores in axes]


def lesser_orderings(problem: Problem) -> list[Array]:
    """Real answers have more than one dimension, and a flexible model may prefer a lesser one.

    One is how far a person's answers lie from the middle, which a model of the variance can use.
    """
    deviations, means = answers_of(problem.responses)
    first, second = _components(deviations)[[0, -1]]
    extremity = _standard(abs(deviations + means - 0.5).mean(axis=0))
    found = extremity, first - second, first + second, second, first + extremity, first - extremity
    return [normal_scores(problem, scores) for scores in found]


def _principal_axes(table: Array) -> Array:
    """The first two of the rows, as columns."""
    size = len(table)
    return eigh(table @ table.T, subset_by_index=[max(size - 2, 0), size - 1])[1][:, ::-1]


def _standard(rows: Array) -> Array:
    return rows / np.maximum(rows.std(axis=-1, keepdims=True), np.finfo(float).eps)


def _components(deviations: Array) -> Array:
    """The first two principal components, each rising with most items."""
    loadings = _principal_axes(_standard(deviations))
    return _standard((np.copysign(1, loadings.sum(axis=0)) * loadings).T @ _standard(deviations))


def normal_scores(problem: Problem, scores: Array) -> Array:
    """From any numbers for the persons to the units' normal scores, by rank."""
    unit_of = problem.sample.unit_of
    has_unit = unit_of >= 0
    ranks = scores[has_unit].argsort(kind="stable").argsort()
    normal = ndtri((ranks + 0.5) / len(ranks))
    return np.bincount(unit_of[has_unit], normal) / np.bincount(unit_of[has_unit])

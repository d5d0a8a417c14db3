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
    first_axis: Array
    """Of a correspondence analysis, which recovers the order of single-peaked items (Hill 1974)."""
    first_component: Array
    """The principal component, which recovers it where items only rise or fall."""
    second_axis: Array


def main_orderings(problem: Problem) -> MainOrderings:
    deviations, means = answers_of(problem.responses)
    table = deviations + means + SMALLEST_SHARE
    profiles = table / table.sum(axis=0)
    masses = table.sum(axis=1, keepdims=True) / table.sum()
    departures = (profiles - masses) / np.sqrt(masses)
    axes = _principal_axes(departures * np.sqrt(table.sum(axis=0))).T @ departures
    found = axes[0], _components(deviations)[0], axes[-1]
    return MainOrderings(*(_normal_scores(problem, scores) for scores in found))


def lesser_orderings(problem: Problem) -> list[Array]:
    """Real answers have more than one dimension, and a flexible model may prefer a lesser one.

    One is how far a person's answers lie from the middle, which a model of the variance can use.
    """
    deviations, means = answers_of(problem.responses)
    first, second = _components(deviations)[[0, -1]]
    extremity = _standard(abs(deviations + means - 0.5).mean(axis=0))
    found = extremity, first - second, first + second, second, first + extremity, first - extremity
    return [_normal_scores(problem, scores) for scores in found]


def strength(problem: Problem, scores: Array) -> float:
    """The answers' sum of squares that a cubic in the units' scores explains."""
    basis = np.linalg.qr(np.vander(scores[problem.sample.unit_of], 4))[0]
    return float(((answers_of(problem.responses).deviations @ basis) ** 2).sum())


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


def _normal_scores(problem: Problem, scores: Array) -> Array:
    unit_of = problem.sample.unit_of
    has_unit = unit_of >= 0
    ranks = scores[has_unit].argsort(kind="stable").argsort()
    normal = ndtri((ranks + 0.5) / len(ranks))
    return np.bincount(unit_of[has_unit], normal) / np.bincount(unit_of[has_unit])

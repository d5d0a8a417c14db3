"""Rough orderings of persons and items, read from the answers without any model."""

import numpy as np
from scipy.linalg import eigh
from scipy.special import ndtri

from symirt.responses import Responses
from symirt.runtime.types import Array

from .sample import Sample

GLANCE = 3000  # persons that are enough to find the principal axes


def centred(values: Array, is_slider: bool) -> tuple[Array, Array]:
    """Answers less their item's mean, with 0 for a missing one; and those means."""
    seen = ~np.isnan(values) if is_slider else values >= 0
    filled = np.where(seen, values, 0.0)
    means = filled.sum(axis=1, keepdims=True) / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    return (filled - means) * seen, means


def _axes(table: Array, count: int) -> Array:
    """The leading principal axes of the rows, as columns."""
    size = len(table)
    return eigh(table @ table.T, subset_by_index=[max(size - count, 0), size - 1])[1][:, ::-1]


def falling_items(responses: Responses) -> Array:
    """The items on the lesser side of the first principal component."""
    glance = responses.values[:, :: max(responses.values.shape[1] // GLANCE, 1)]
    table = centred(glance, responses.layout.demands.kind == "slider")[0]
    loadings = _axes(_standard(table), 1)[:, 0]
    return loadings * loadings.sum() < 0


def orderings(responses: Responses, sample: Sample) -> list[Array]:
    """Normal scores for each unit, from correspondence analysis and from principal components."""
    table, means = centred(responses.values, responses.layout.demands.kind == "slider")
    filled = table + means + 1e-3
    profiles = filled / filled.sum(axis=0)
    masses = filled.sum(axis=1, keepdims=True) / filled.sum()
    departures = (profiles - masses) / np.sqrt(masses)
    by_profile = _axes(departures * np.sqrt(filled.sum(axis=0)), 2).T @ departures
    found = by_profile[0], _components(table)[0], *by_profile[1:]
    return [_normal_scores(sample, scores) for scores in found]


def unlikely_orderings(responses: Responses, sample: Sample) -> list[Array]:
    """Real answers have more than one dimension, and a flexible model may prefer a lesser one.

    One is how far a person's answers lie from the middle, which a model of the variance can use.
    """
    table, means = centred(responses.values, responses.layout.demands.kind == "slider")
    first, second = _components(table)[[0, -1]]
    middles = 0.5 if responses.layout.demands.kind == "slider" else sample.edges[:, None] / 2
    extremity = _standard(abs(table + means - middles).mean(axis=0))
    found = extremity, first - second, first + second, second, first + extremity, first - extremity
    return [_normal_scores(sample, scores) for scores in found]


def strength(responses: Responses, sample: Sample, scores: Array) -> float:
    """The answers' sum of squares that a cubic in the units' scores explains."""
    table = centred(responses.values, responses.layout.demands.kind == "slider")[0]
    basis = np.linalg.qr(np.vander(scores[sample.unit_of], 4))[0]
    return float(((table @ basis) ** 2).sum())


def _standard(rows: Array) -> Array:
    return rows / (rows.std(axis=-1, keepdims=True) + 1e-12)


def _components(table: Array) -> Array:
    """The first two principal components, each rising with most items."""
    loadings = _axes(_standard(table), 2)
    return _standard((np.copysign(1, loadings.sum(axis=0)) * loadings).T @ _standard(table))


def _normal_scores(sample: Sample, scores: Array) -> Array:
    seen = sample.unit_of >= 0
    ranks = scores[seen].argsort(kind="stable").argsort()
    return np.bincount(sample.unit_of[seen], ndtri((ranks + 0.5) / len(ranks))) / sample.weights

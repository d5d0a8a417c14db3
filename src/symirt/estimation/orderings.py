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
    loadings = _axes(table / (table.std(axis=1, keepdims=True) + 1e-12), 1)[:, 0]
    return loadings * loadings.sum() < 0


def orderings(responses: Responses, sample: Sample) -> list[Array]:
    """Normal scores for each unit, from correspondence analysis and from principal components."""
    table, means = centred(responses.values, responses.layout.demands.kind == "slider")
    filled = table + means + 1e-3
    profiles = filled / filled.sum(axis=0)
    masses = filled.sum(axis=1, keepdims=True) / filled.sum()
    departures = (profiles - masses) / np.sqrt(masses)
    standard = table / (table.std(axis=1, keepdims=True) + 1e-12)
    by_profile = _axes(departures * np.sqrt(filled.sum(axis=0)), 2).T @ departures
    loadings = _axes(standard, 1)[:, 0]
    rising = np.copysign(1, loadings.sum()) * loadings @ standard
    seen = sample.unit_of >= 0
    found = []
    for scores in (by_profile[0], rising, *by_profile[1:]):
        ranks = scores[seen].argsort(kind="stable").argsort()
        by_person = ndtri((ranks + 0.5) / len(ranks))
        found.append(np.bincount(sample.unit_of[seen], by_person) / sample.weights)
    return found

"""Whether the data has the second trait that a model declares to protect its own.

BIC decides. Fitting two traits costs many times what one does, so a cheap estimate of the gain
comes first, and rules out data that plainly lacks it.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.likelihood.grid import Block, Units
from symirt.likelihood.joint import Joint
from symirt.likelihood.marginal import Marginal
from symirt.likelihood.statistics import Sample
from symirt.reading.words import listed
from symirt.runtime.types import Array
from symirt.specification.item_sets import traits_of
from symirt.specification.settings import Settings

from .problem import Problem

DIFFERENCE = 0.01  # on the second trait, for the derivatives of each person's log likelihood
TRIED_SDS = np.geomspace(0.01, 3, 40)
LEAST_INFORMATION = 0.1  # of the median's; a person with two modes may seem to have none
WORTH_FITTING = 0.4  # of the gain that BIC asks for; refitting the items adds less than the rest


def adjusted_settings(settings: Settings) -> Settings | None:
    """With every model that declares an adjustment in its adjusted form; None if none can be."""
    models = {item: model.adjusted or model for item, model in settings.models.items()}
    before, after = (len(traits_of(list(each.values()))) for each in (settings.models, models))
    if (before, after) != (1, 2):
        return None
    simpler = {name: model.adjusted or model for name, model in settings.simpler.items()}
    return replace(settings, models=models, simpler=simpler)


def require_adjusted(settings: Settings) -> Settings:
    if (adjusted := adjusted_settings(settings)) is None:
        names = listed(dict.fromkeys(model.name for model in settings.models.values()))
        raise InputError(
            f"{names} has no second trait to adjust for; leave out {keyword('adjust')}"
        )
    return adjusted


class ApproximateGain(NamedTuple):
    gain: float
    """In log likelihood."""
    sd: float
    """Of the second trait."""


def approximate_gain(adjusted: Problem, published: Marginal) -> ApproximateGain:
    """What the second trait η would gain, with the items held at the published model's estimates.

    Let s and −c be the first two derivatives of a person's log likelihood at η = 0. Integrating
    that quadratic over η ~ N(0, v) adds ½·v·s²/(1 + v·c) − ½·log(1 + v·c).
    """
    if not np.array_equal(adjusted.sample.unit_of, published.sample.unit_of):
        return ApproximateGain(np.inf, 1.0)  # the two pool their persons differently
    point = adjusted.carried_from(published.specification, published.point)
    down, here, up = (
        _log_likelihoods(adjusted, published, point, level)
        for level in (-DIFFERENCE, 0, DIFFERENCE)
    )
    score, information = (up - down) / (2 * DIFFERENCE), (2 * here - up - down) / DIFFERENCE**2
    information = np.maximum(information, LEAST_INFORMATION * abs(np.median(information)))
    gains = [
        (v * score**2 / (1 + v * information) - np.log1p(v * information)) @ adjusted.sample.weights
        for v in TRIED_SDS**2
    ]
    return ApproximateGain(float(np.max(gains)) / 2, float(TRIED_SDS[np.argmax(gains)]))


@dataclass
class _Line:
    """The published model's nodes, at one level of the second trait."""

    sample: Sample
    nodes: Array
    blocks: list[Block]


def _log_likelihoods(adjusted: Problem, published: Marginal, point: Array, level: float) -> Array:
    """Each unit's, up to a constant. At `point` the second trait is standard normal."""
    first, sample = published.grid.nodes[0], adjusted.sample
    blocks = [
        replace(block, units=Units(sample=sample, indices=block.units.indices, kept=None))
        for block in published.grid.blocks
    ]
    line = _Line(sample, np.array([first, np.full(len(first), level)]), blocks)
    joint, values = Joint(adjusted.specification, line, point), np.empty(sample.n_units)
    for block in blocks:
        values[block.units.indices] = joint.posterior_weights(block, block.units.statistics())[1]
    return values + level**2 / 2

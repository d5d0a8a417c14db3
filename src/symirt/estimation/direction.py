"""Which way the trait points."""

import numpy as np
from numpy.typing import NDArray

from symirt.responses import Responses
from symirt.runtime.types import Array, Values

from .laws import moments_on
from .marginal import Marginal
from .orderings import centred
from .sample import Sample
from .space import Space


def _signed(space: Space) -> NDArray[np.bool_]:
    """Which values of a point change sign when the first trait is reversed."""
    signed = np.zeros(len(space.is_free), bool)
    items, trait = space.split(signed)
    for row, parameter in enumerate(space.model.parameters):
        items[row] = parameter.label in (space.model.mirror or ())
    trait[0], trait[4:] = True, True  # its mean, and any correlation
    return signed


def is_symmetric(space: Space) -> bool:
    """Whether both directions of the trait are bound to fit equally."""
    signed = _signed(space)
    is_anchored = (space.split(signed)[0] & ~space.split(space.is_free)[0]).any()
    return not (space.model.mirror is None or is_anchored or space.prior[0][signed].any())


def mirrored(space: Space, point: Array, items: Values = True) -> Array:
    """The point at which some items, or all, describe the first trait reversed."""
    signed = _signed(space) & space.is_free
    space.split(signed)[0][...] &= items
    return np.where(signed, -point, point)


def item_rises(responses: Responses, sample: Sample, scores: Array, item: int) -> bool:
    """Whether the item's answers correlate positively with the units' scores."""
    answers = centred(responses.values[item : item + 1], sample.model.family.kind == "slider")[0]
    units = sample.unit_of if responses.owner is None else sample.unit_of[responses.owner]
    return bool(answers[0] @ np.append(scores, scores.mean())[units] > 0)


def is_conventional(marginal: Marginal) -> bool:
    """The fixed rule: unfolding items lie below zero on average; others' total rises."""
    sample, links = marginal.sample, marginal.table.links
    model = sample.model
    located = [p.label in model.traits[0].shifts for p in model.parameters]
    if model.unfolding and any(located):
        return bool(links.natural[located.index(True)].sum() <= 0)
    deviation = links.nodes[0] - np.average(links.nodes[0], weights=marginal.mass)
    covariances = np.nan_to_num(moments_on(marginal)[0]) @ (marginal.mass * deviation)
    # Items that balance exactly leave it to the one that follows the trait most closely.
    return bool(covariances.sum() + 1e-6 * covariances[abs(covariances).argmax()] > 0)

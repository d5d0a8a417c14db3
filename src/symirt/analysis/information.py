"""Fisher information on the traits, under the censored law."""

import math

import numpy as np
from numpy.typing import NDArray

from symirt.estimation.estimate import Estimate
from symirt.likelihood.matrices import columns
from symirt.likelihood.statistics import Sample
from symirt.runtime.types import Array, Values
from symirt.specification.item_sets import ItemSet


@np.errstate(all="ignore")
def item_information(estimate: Estimate, traits: Array, previous: Values = None) -> Array:
    """In one answer: (n_traits, n_traits, n_items, n_positions), at traits (n_traits, n_positions).

    With I the family's information on the links ℓ, it is (∂ℓ/∂θ)ᵀ·I·(∂ℓ/∂θ).
    """
    specification = estimate.specification
    pairs = zip(specification.item_sets, estimate.natural, strict=True)
    parts = [set_information(item_set, natural, traits, previous) for item_set, natural in pairs]
    return specification.by_item(parts, axis=2)


def information_by_context(estimate: Estimate, traits: Array) -> Array:
    """The same, for each previous answer of a diary along a first axis; else that has one entry."""
    contexts = estimate.specification.contexts
    return np.array([item_information(estimate, traits, previous) for previous in contexts])


def information_in_answers(sample: Sample, by_context: Array, units: NDArray[np.intp]) -> Array:
    """Summed over each unit's answers, (n_traits, n_traits, n_positions, n_units)."""
    shape = *by_context.shape[1:3], by_context.shape[-1]
    total = np.zeros((math.prod(shape), len(units)))
    for statistics in sample.by_set:
        for table, n_answers in zip(by_context, statistics.exposure, strict=True):
            in_one = table[:, :, statistics.item_set.positions].mT
            total += in_one.reshape(len(total), -1) @ columns(n_answers, units)
    return total.reshape(*shape, len(units))


def set_information(
    item_set: ItemSet, natural: Array, traits: Array, previous: Values, items: Values = None
) -> Array:
    """The same for the items of one set, or some of them, as in `ItemSet.law`."""
    model = item_set.model
    by_links = item_set.law(natural, traits, previous, items=items).information()
    scalars = natural[: len(model.parameters), :, None]
    slopes = np.zeros((len(by_links), len(traits), *by_links.shape[2:]))
    for link, row in enumerate(model.link_slopes(*traits[item_set.traits], *scalars)):
        for trait, slope in zip(item_set.traits, row, strict=False):
            slopes[link, trait] = slope
    return np.einsum("lajn,lmjn,mbjn->abjn", slopes, by_links, slopes)

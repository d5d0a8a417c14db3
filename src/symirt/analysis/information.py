"""Fisher information on the traits, under the censored law."""

import numpy as np

from symirt.estimation.estimate import Estimate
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

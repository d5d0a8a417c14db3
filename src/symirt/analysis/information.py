"""Fisher information on the traits, under the censored law."""

import numpy as np

from symirt.estimation.estimate import Estimate
from symirt.runtime.types import Array, Values


@np.errstate(all="ignore")
def item_information(estimate: Estimate, traits: Array, previous: Values = None) -> Array:
    """In one answer: (n_traits, n_traits, n_items, n_positions), at traits (n_traits, n_positions).

    With I the family's information on the links ℓ, it is (∂ℓ/∂θ)ᵀ·I·(∂ℓ/∂θ).
    """
    specification, parts = estimate.specification, []
    for item_set, natural in zip(specification.item_sets, estimate.natural, strict=True):
        model = item_set.model
        by_links = item_set.law(natural, traits, previous).information()
        scalars = natural[: len(model.parameters), :, None]
        slopes = np.zeros((len(by_links), len(traits), *by_links.shape[2:]))
        for link, row in enumerate(model.link_slopes(*traits[item_set.traits], *scalars)):
            for trait, slope in zip(item_set.traits, row, strict=False):
                slopes[link, trait] = slope
        parts.append(np.einsum("lajn,lmjn,mbjn->abjn", slopes, by_links, slopes))
    return specification.by_item(parts, axis=2)

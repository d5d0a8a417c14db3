"""Fisher information on the traits, under the censored law."""

import numpy as np

from symirt.estimation.estimate import Estimate
from symirt.runtime.types import Array, Values


@np.errstate(all="ignore")
def item_information(estimate: Estimate, traits: Array, previous: Values = None) -> Array:
    """Trait × trait × item × position, for one response at traits that are trait × position."""
    model = estimate.model
    by_links = estimate.law(traits, previous).information()
    scalars = estimate.natural[: len(model.parameters), :, None]
    zeros = np.zeros(by_links.shape[2:])
    rows = model.link_slopes(*traits, *scalars)
    slopes = np.array([[slope + zeros for slope in row[: len(traits)]] for row in rows])
    return np.einsum("lajn,lmjn,mbjn->abjn", slopes, by_links, slopes)


def contexts(estimate: Estimate) -> list[int | None]:
    """The previous responses that an item's law can depend on."""
    return list(range(int(estimate.edges.max()) + 1)) if estimate.model.family.series else [None]

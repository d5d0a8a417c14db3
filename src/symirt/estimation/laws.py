"""The law of each item's response at given trait values."""

from typing import Any

import numpy as np

from symirt.runtime.family import Law
from symirt.runtime.model import Model
from symirt.runtime.types import Array

from .joint import Joint


def law_at(model: Model, edges: Array, natural: Array, traits: Array, previous: Any = None) -> Law:
    """Item × position, for natural values (parameter × item) and traits (trait × position)."""
    scalars = len(model.parameters)
    links = model.links(*traits, *natural[:scalars, :, None])
    zeros = np.zeros((len(edges), traits.shape[1]))
    items = model.family.items(edges, len(natural) - scalars)
    return items.law([link + zeros for link in links], natural[scalars:], previous)


def moments_on(joint: Joint) -> tuple[Array, Array]:
    """The uncensored response's mean and variance, item × node; in a series, after the lowest."""
    model, links = joint.sample.model, joint.table.links
    edges = joint.sample.edges * (model.family.kind == "rating")
    previous = 0 if model.family.series else None
    return law_at(model, edges, links.natural, links.nodes, previous).moments()

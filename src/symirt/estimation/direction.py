"""Which way the trait points."""

import numpy as np

from symirt.responses import Responses
from symirt.runtime.types import Array

from .laws import law_at
from .marginal import Marginal
from .sample import Sample
from .starts import centred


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
    previous = 0 if sample.model.family.series else None
    law = law_at(
        sample.model,
        sample.edges * (sample.model.family.kind == "rating"),
        links.natural,
        links.nodes,
        previous,
    )
    deviation = links.nodes[0] - np.average(links.nodes[0], weights=marginal.mass)
    covariances = np.nan_to_num(law.moments()[0]) @ (marginal.mass * deviation)
    # Items that balance exactly leave it to the one that follows the trait most closely.
    return bool(covariances.sum() + 1e-6 * covariances[abs(covariances).argmax()] > 0)

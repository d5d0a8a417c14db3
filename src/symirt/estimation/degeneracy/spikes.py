"""Degenerate fits of sliders, in which a density has all but no width.

A density has no upper bound. So where an item's law can shrink onto some answers, the likelihood
rises for as long as it shrinks, as in a mixture of normals. Such a *spike* describes those answers
and nobody else's. It comes in three forms, each with a function below.
"""

import numpy as np
from numpy.typing import NDArray

from symirt.likelihood.integration import trial_limit
from symirt.likelihood.marginal import Marginal
from symirt.reading.words import listed
from symirt.responses import Responses
from symirt.runtime.types import Values

from ..direction import answer_moments

FEWEST = 5  # persons; fewer make no heap, and are alone at an end of the trait
HALF_POINT = 0.005  # of a scale from 0 to 100. A law with half this SD is narrower than any hand.
END_WIDTH = 0.05  # near an end all laws are narrow, so a spike's SD is under this share of the way
INCREDIBLE = 2000.0  # information in an answer, on a trait of SD 1; real ones give up to 50
MANY = 0.05  # the share of persons who must be placed that well
ONE_ITEM = 0.9  # the share of their information from which one item is to blame
OUTLYING = 5.0  # SDs on the second trait, which one person in three million exceeds
NARROWER = 8.0  # than the median posterior
COSTLY_NODES = {1: 400, 2: 1500}  # by the number of traits; sound fits seldom need more


def spike(marginal: Marginal, responses: Responses) -> str:
    """What is degenerate about the fit; empty if nothing is."""
    if all(item_set.is_discrete for item_set in marginal.specification.item_sets):
        return ""
    if interpolated_units(marginal).size:
        return "a spike of density fits every answer of one person at an end of the trait"
    return _on_heaps(marginal, responses) or _on_one_item(marginal, responses)


def is_lost_to_spike(marginal: Marginal, responses: Responses) -> bool:
    """For use at every step. Only a spike that has made the grid costly is looked for."""
    n_traits, n_nodes = marginal.grid.nodes.shape
    return n_nodes > COSTLY_NODES[n_traits] and bool(spike(marginal, responses))


def interpolated_units(marginal: Marginal) -> NDArray[np.intp]:
    """Alone at an end of the trait, a person can have every curve bent through their answers. Their
    precision then rises far past what its distribution allows."""
    posteriors = marginal.posteriors
    if len(posteriors.mean) == 1 or marginal.sample.is_unimodal:
        return np.empty(0, np.intp)
    mean, sd, _ = marginal.specification.population.overall(marginal.point)
    order, widths = posteriors.mean[0].argsort(), posteriors.conditional_sd[0]
    alone = np.concatenate([order[:FEWEST], order[-FEWEST:]])
    is_outlying = posteriors.mean[1, alone] > mean[1] + OUTLYING * sd[1]
    return alone[is_outlying & (NARROWER * widths[alone] < np.median(widths))]


def _on_heaps(marginal: Marginal, responses: Responses) -> str:
    """An item's law stands still on one value that many persons gave."""
    specification, items = marginal.specification, responses.layout.items
    mean, variance = answer_moments(marginal)
    to_end = 0.5 - abs(mean - 0.5)
    is_sharp = variance < np.minimum(HALF_POINT / 2, END_WIDTH * to_end) ** 2
    is_sharp &= to_end > np.maximum([[item.censor] for item in items], HALF_POINT)
    answered: list[Values] = [
        np.sum(item_set.family.exposure(list(counts)), axis=0) * (not item_set.is_discrete)
        for item_set, counts in zip(specification.item_sets, marginal.counts, strict=True)
    ]
    sharp_answers = is_sharp * specification.by_item(answered)  # (n_items, n_nodes)
    heaps = []
    for at in np.flatnonzero(sharp_answers.sum(axis=1) >= FEWEST).tolist():
        centre, answers = mean[at, sharp_answers[at].argmax()], responses.values[at]
        near = answers[abs(answers - centre) <= HALF_POINT]
        values, counts = np.unique(near, return_counts=True)
        # A precise item passes through many values as the trait moves; a spike stays on one.
        stays = np.average(abs(mean[at] - centre) <= HALF_POINT, weights=sharp_answers[at]) >= 0.5
        if stays and counts.max(initial=0) >= max(FEWEST, len(near) / 2):
            heaps.append(f"{items[at].name} at {items[at].decoded(values[counts.argmax()]):g}")
    return f"a spike of density fits a heap of equal answers ({listed(heaps)})" if heaps else ""


def _on_one_item(marginal: Marginal, responses: Responses) -> str:
    """The trait becomes one item's answer."""
    sample, posteriors = marginal.sample, marginal.posteriors
    relative_sd = posteriors.sd[0] / marginal.population.sd[0].mean()
    is_pinned = 1 / (relative_sd**2 * sample.answers_by_unit) > INCREDIBLE
    # A few are enough once they have taken the grid half way to where trial points fail.
    is_costly = 2 * marginal.grid.nodes.shape[1] > trial_limit(
        marginal.specification, marginal.grid
    )
    if is_pinned.mean() < MANY and not (is_costly and is_pinned.any()):
        return ""
    here = posteriors.mean[:, is_pinned]
    beside = here + posteriors.sd[:, is_pinned] * (np.arange(len(here)) == 0)[:, None]
    (mean, variance), (moved, _) = (
        marginal.specification.law(marginal.point, traits, censored=False).moments()
        for traits in (here, beside)
    )
    information = (moved - mean) ** 2 / variance
    shares = np.nan_to_num(information / information.sum(axis=0)).mean(axis=1)
    if shares.max() > ONE_ITEM or is_pinned.sum() < FEWEST:
        name = responses.names[shares.argmax()]
        return f"a spike of density fits answers to {name} with no error at all"
    return ""

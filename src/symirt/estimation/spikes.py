"""Degenerate fits of sliders, which gain likelihood from densities that have all but no width."""

import numpy as np

from symirt.likelihood.marginal import Marginal
from symirt.reading.words import listed
from symirt.responses import Responses
from symirt.runtime.types import Array

from .direction import answer_moments

FEWEST = 5  # persons
# An answer's information on a trait of unit SD. Real questionnaires give up to about 50.
SUSPECT, INCREDIBLE = 2000.0, 20_000.0


def spike(marginal: Marginal, responses: Responses) -> str:
    """What is degenerate about the fit; empty if nothing is."""
    if all(item_set.is_discrete for item_set in marginal.specification.item_sets):
        return ""
    mean, variance = answer_moments(marginal)
    heaps = _sharp_heaps(marginal, responses, mean, variance)
    suspect, pinned = _pinned(marginal)
    heaps = heaps or _shared(responses, suspect)
    if heaps:
        where = [
            f"{responses.names[at]} at {responses.layout.items[at].decoded(x):g}"
            for at, x in heaps.items()
        ]
        return f"a spike of density fits a heap of equal answers ({listed(where)})"
    if pinned.any() and len(marginal.grid.nodes) == 1:
        places = marginal.sample.by_person(marginal.posteriors.mean[0])[pinned]
        nodes = np.searchsorted(marginal.grid.nodes[0], places).clip(0, mean.shape[1] - 1)
        information = (np.gradient(mean, marginal.grid.nodes[0], axis=1) ** 2 / variance)[:, nodes]
        shares = np.nan_to_num(information / information.sum(axis=0)).mean(axis=1)
        if shares.max() > 0.9 or pinned.sum() < FEWEST:
            name = responses.names[shares.argmax()]
            return f"a spike of density fits answers to {name} with no error at all"
    return ""


def _pinned(marginal: Marginal) -> list[np.ndarray]:
    """The persons placed suspiciously well, and incredibly well; nobody if under one in twenty."""
    sample = marginal.sample
    unit = marginal.population.sd[0].mean()
    answers = sample.answers_by_unit
    information = sample.by_person((unit / marginal.posteriors.sd[0]) ** 2 / answers)
    groups = information > SUSPECT, information > INCREDIBLE
    return [group & (group.sum() >= 0.05 * sample.n_units) for group in groups]


def _shared(responses: Responses, persons: np.ndarray) -> dict[int, float]:
    """The items to which most of these persons gave one and the same answer."""
    heaps = {}
    for index, answers in enumerate(responses.values[:, persons] if persons.any() else ()):
        values, counts = np.unique(answers[(answers > 0) & (answers < 1)], return_counts=True)
        if counts.max(initial=0) >= max(FEWEST, 0.7 * len(answers)):
            heaps[index] = values[counts.argmax()]
    return heaps


def _sharp_heaps(
    marginal: Marginal, responses: Responses, mean: Array, variance: Array
) -> dict[int, float]:
    """The items that fit a heap of equal answers by a density far narrower than a scale point."""
    specification, items, heaps = marginal.specification, responses.layout.items, {}
    half_point = np.maximum([[item.censor] for item in items], 0.005)
    # Near an end every beta law is narrow, so there a spike must be narrow for its distance too.
    widest = np.minimum(half_point / 2, 0.05 * (0.5 - abs(mean - 0.5)))
    is_sharp = (variance < widest**2) & (abs(mean - 0.5) < 0.5 - half_point)
    pairs = zip(specification.item_sets, marginal.counts, strict=True)
    answered = [np.sum(s.family.exposure(list(c)), axis=0) * (not s.is_discrete) for s, c in pairs]
    held = is_sharp * specification.by_item(answered)
    for index in np.flatnonzero(held.sum(axis=1) >= FEWEST).tolist():
        centre, reach = mean[index, held[index].argmax()], half_point[index]
        answers = responses.values[index]
        near = answers[abs(answers - centre) <= reach]
        values, counts = np.unique(near, return_counts=True)
        # A precise item passes through many values as the trait moves; a spike stays on one.
        stays = held[index] @ (abs(mean[index] - centre) <= reach) >= held[index].sum() / 2
        if stays and counts.max(initial=0) >= max(FEWEST, len(near) / 2):
            heaps[index] = values[counts.argmax()]
    return heaps


def is_lost_to_spike(marginal: Marginal, responses: Responses) -> bool:
    """For use at every step. Only a spike that has made the grid costly is looked for."""
    return marginal.grid.nodes.shape[1] > 400 and bool(spike(marginal, responses))

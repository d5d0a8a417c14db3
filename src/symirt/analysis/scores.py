"""Person scores: the posterior mean (EAP), its mode (MAP), and Warm's weighted likelihood (WLE)."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.estimation import threads
from symirt.estimation.estimate import Estimate
from symirt.estimation.fitting import Scores, scores_of
from symirt.estimation.marginal import Marginal, settled
from symirt.estimation.modes import two_best_modes
from symirt.estimation.sample import summarise
from symirt.responses import Responses
from symirt.runtime.types import Array

from .maximise import maximise
from .objectives import Objectives, Units

METHODS = ("eap", "map", "wle")
RIVAL = np.log(10)  # a second mode at least a tenth as high makes a person's location ambiguous


def posterior(estimate: Estimate, responses: Responses) -> Marginal | None:
    """None if nobody has anything to score."""
    sample = summarise(estimate.model, responses)
    # The intercepts say nothing of the trait, and a new person may use a category that had none.
    sample = replace(sample, totals=0 * sample.totals)
    return settled(estimate.space, sample, estimate.point) if sample.units else None


def person_table(estimate: Estimate, scores: Scores, persons: pd.Index) -> pd.DataFrame:
    names = [trait.name + suffix for trait in estimate.model.traits for suffix in ("", "_se")]
    values = np.stack([scores.mean, scores.sd], axis=1).reshape(len(names), -1)
    return pd.DataFrame(values.T, persons, names)


@threads.engine()
def score(estimate: Estimate, responses: Responses, method: str) -> pd.DataFrame:
    method = str(method).lower()
    if method not in METHODS:
        raise InputError(f"method= must be one of {', '.join(METHODS)}, not {method!r}")
    model, marginal = estimate.model, posterior(estimate, responses)
    nothing = np.full((len(model.traits), len(responses.persons)), np.nan)
    scores, marks = Scores(nothing, nothing), {"ambiguous": nothing[0], "is_map": nothing[0]}
    if marginal:
        scores, marks = _scores(estimate, marginal, method)
    table = person_table(estimate, scores, responses.persons)
    for name, is_shown in (("ambiguous", model.unfolding), ("is_map", method == "wle")):
        if is_shown:
            table[name] = marks[name] == 1
    return table


def _scores(estimate: Estimate, marginal: Marginal, method: str) -> tuple[Scores, dict[str, Array]]:
    by_person, marks = marginal.sample.by_person, {}
    start, scale = marginal.moments[0], marginal.moments[2]
    if not estimate.model.linear:
        start, _, gap = _peaks(marginal)
        marks["ambiguous"] = by_person(gap < RIVAL)
    if method == "eap":
        return scores_of(marginal), marks
    objectives = Objectives(estimate, marginal)
    mode, curvature, _ = maximise(objectives.log_posterior, start, scale)
    errors = _errors(curvature)
    if method == "wle":
        start, is_inside = mode, np.ones(marginal.sample.units, bool)
        if not estimate.model.linear:
            wide = Marginal(marginal.space, marginal.grid.scaled(1.0, 2.0), marginal.point)
            start, is_inside, _ = _peaks(wide, objectives.weight_on(wide))
        weighted, _, is_found = maximise(objectives.weighted, start, scale)
        units = np.flatnonzero(is_found & is_inside)
        mode[:, units] = weighted[:, units]
        errors[:, units] = _errors(objectives.information(weighted[:, units], units))
        marks["is_map"] = by_person(~(is_found & is_inside))
    return Scores(by_person(mode), by_person(errors)), marks


def _errors(information: Array) -> Array:
    """From unit × trait × trait to trait × unit."""
    return np.sqrt(np.einsum("naa->an", np.linalg.pinv(np.nan_to_num(information))))


def _peaks(
    marginal: Marginal, extra: Callable[[Units], Array] | None = None
) -> tuple[Array, NDArray[np.bool_], Array]:
    """Each unit's best node, whether it is off the grid's edge, and its lead over a second peak."""
    nodes, sample = marginal.grid.nodes, marginal.sample
    best, gap = np.empty(sample.units, np.intp), np.full(sample.units, np.inf)
    for block, box in zip(marginal.grid.blocks, marginal.grid.boxes, strict=True):
        joint = marginal.log_joint(box, block.statistics(sample))
        joint = np.nan_to_num(joint + extra(block.units), nan=-np.inf) if extra else joint
        best[block.units], _, lead = two_best_modes(joint)
        if len(nodes) == 1:
            gap[block.units] = lead
    places = nodes[:, best]
    is_inside = (places > nodes.min(axis=1)[:, None]) & (places < nodes.max(axis=1)[:, None])
    return places, is_inside.all(axis=0), gap

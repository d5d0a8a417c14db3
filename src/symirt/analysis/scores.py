"""Person scores: the posterior mean (EAP), its mode (MAP), and Warm's weighted likelihood (WLE)."""

from dataclasses import replace

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.estimation import threads
from symirt.estimation.estimate import Estimate
from symirt.estimation.marginal import Marginal, settled
from symirt.estimation.modes import peaks
from symirt.estimation.persons import Scores, scores_of
from symirt.estimation.sample import summarise
from symirt.responses import Responses
from symirt.runtime.types import Array

from .maximise import maximise
from .objectives import Objectives

METHODS = ("eap", "map", "wle")


def posterior(estimate: Estimate, responses: Responses) -> Marginal | None:
    """None if nobody has anything to score."""
    sample = summarise(estimate.model, responses)
    # The intercepts say nothing of the trait, and a new person may use a category that had none.
    sample = replace(sample, totals=0 * sample.totals)
    return settled(estimate.space, sample, estimate.point) if sample.units else None


def person_table(estimate: Estimate, scores: Scores, persons: pd.Index) -> pd.DataFrame:
    names = [trait.name + suffix for trait in estimate.model.traits for suffix in ("", "_se")]
    values = np.stack([scores.mean, scores.sd], axis=1).reshape(len(names), -1)
    table = pd.DataFrame(values.T, persons, names)
    return table.assign(ambiguous=scores.ambiguous == 1) if estimate.model.unfolding else table


@threads.engine()
def score(estimate: Estimate, responses: Responses, method: str) -> pd.DataFrame:
    method = str(method).lower()
    if method not in METHODS:
        raise InputError(f"method= must be one of {', '.join(METHODS)}, not {method!r}")
    model, marginal = estimate.model, posterior(estimate, responses)
    nothing = np.full((len(model.traits), len(responses.persons)), np.nan)
    scores = scores_of(marginal) if marginal else Scores(nothing, nothing, nothing[0])
    is_map = nothing[0]
    if marginal and method != "eap":
        mode, errors, is_map = map(marginal.sample.by_person, _modes(estimate, marginal, method))
        scores = replace(scores, mean=mode, sd=errors)
    table = person_table(estimate, scores, responses.persons)
    return table.assign(is_map=is_map == 1) if method == "wle" else table


def _modes(estimate: Estimate, marginal: Marginal, method: str) -> tuple[Array, Array, Array]:
    """Each unit's MAP or WLE, its standard error, and 1 where it is the MAP."""
    start, scale = marginal.moments[0], marginal.moments[2]
    if not estimate.model.linear:
        start = peaks(marginal)[0]
    is_map = np.ones(marginal.sample.units)
    objectives = Objectives(estimate, marginal)
    mode, curvature, _ = maximise(objectives.log_posterior, start, scale)
    errors = _errors(curvature)
    if method == "wle":
        start, is_inside = mode, np.ones(marginal.sample.units, bool)
        if not estimate.model.linear:
            wide = Marginal(marginal.space, marginal.grid.scaled(1.0, 2.0), marginal.point)
            start, is_inside, _ = peaks(wide, objectives.weight_on(wide))
        weighted, _, is_found = maximise(objectives.weighted, start, scale)
        units = np.flatnonzero(is_found & is_inside)
        mode[:, units] = weighted[:, units]
        errors[:, units] = _errors(objectives.information(weighted[:, units], units))
        is_map[units] = 0
    return mode, errors, is_map


def _errors(information: Array) -> Array:
    """From unit × trait × trait to trait × unit."""
    return np.sqrt(np.einsum("naa->an", np.linalg.pinv(np.nan_to_num(information))))

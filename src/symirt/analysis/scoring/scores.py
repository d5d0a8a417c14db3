"""Person scores: the posterior mean (EAP), its mode (MAP), and Warm's weighted likelihood (WLE)."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.estimation.persons import Scores, inflation, scores_of
from symirt.keywords import keyword
from symirt.likelihood import threads
from symirt.likelihood.integration import on_verified_grid
from symirt.likelihood.marginal import Marginal
from symirt.likelihood.modes import modes_of
from symirt.likelihood.statistics import summarise
from symirt.responses import Responses
from symirt.runtime.types import Array

from .objectives import Objectives
from .person_maxima import person_maxima

METHODS = ("eap", "map", "wle")


def posterior(estimate: Estimate, responses: Responses) -> Marginal | None:
    """None if nobody has anything to score."""
    specification = estimate.specification
    unweighted = replace(responses, background=replace(responses.background, weights=None))
    sample = summarise(specification.item_sets, unweighted)
    # The intercepts say nothing of the trait, and a new person may use a category that had none.
    sample = replace(sample, by_set=tuple(replace(s, totals=0 * s.totals) for s in sample.by_set))
    return on_verified_grid(specification, sample, estimate.point) if sample.n_units else None


def person_table(estimate: Estimate, scores: Scores, persons: pd.Index) -> pd.DataFrame:
    specification = estimate.specification
    names = [trait.name + suffix for trait in specification.traits for suffix in ("", "_se")]
    values = np.stack([scores.mean, scores.sd], axis=1).reshape(len(names), -1)
    table = pd.DataFrame(values.T, persons, names)
    return table.assign(ambiguous=scores.ambiguous == 1) if specification.is_unfolding else table


@threads.engine()
def score(estimate: Estimate, responses: Responses, method: str) -> pd.DataFrame:
    method = str(method).lower()
    if method not in METHODS:
        raise InputError(f"{keyword('method')} must be one of {', '.join(METHODS)}, not {method!r}")
    marginal = posterior(estimate, responses)
    nothing = np.full((len(estimate.specification.traits), len(responses.persons)), np.nan)
    scores = (
        scores_of(marginal, estimate.design_effects)
        if marginal
        else Scores(nothing, nothing, nothing[0])
    )
    is_map = nothing[0]
    if marginal and method != "eap":
        mode, errors, is_map = map(marginal.sample.by_person, _modes(estimate, marginal, method))
        scores = replace(scores, mean=mode, sd=errors)
    table = person_table(estimate, scores, responses.persons)
    return table.assign(is_map=is_map == 1) if method == "wle" else table


def _modes(estimate: Estimate, marginal: Marginal, method: str) -> tuple[Array, Array, Array]:
    """Each unit's MAP or WLE, its standard error, and 1 where it is the MAP."""
    specification, n_units = estimate.specification, marginal.sample.n_units
    start, widths = marginal.posteriors.mean, marginal.posteriors.conditional_sd
    if not marginal.sample.is_unimodal:
        start = modes_of(marginal).position
    is_map = np.ones(n_units)
    objectives = Objectives(estimate, marginal)
    mode, curvature, _ = person_maxima(objectives.log_posterior, start, widths)
    errors = _errors(curvature) * inflation(marginal, estimate.design_effects)
    varies = np.array([trait.name not in estimate.settings.flat for trait in specification.traits])
    if method != "wle" or not varies.any():
        return mode, errors, is_map

    def placed(own: Array, units: NDArray[np.intp]) -> Array:
        """A trait on which nobody differs stays where everyone is."""
        traits = mode[:, units]
        traits[varies] = own
        return traits

    start, is_inside = mode, np.ones(n_units, bool)
    if varies.all() and not all(model.linear for model in specification.models):
        wide = Marginal(specification, marginal.grid.scaled(1.0, 2.0), marginal.point)
        start, is_inside, _ = modes_of(wide, objectives.weight_on(wide))
    weighted, _, is_found = person_maxima(
        lambda own, units: objectives.weighted(placed(own, units), units, varies),
        start[varies],
        widths[varies],
    )
    units = np.flatnonzero(is_found & is_inside)
    mode[:, units] = placed(weighted[:, units], units)
    information = objectives.information(mode[:, units], units)[:, varies][..., varies]
    effects = np.array(estimate.design_effects or np.ones(len(varies)))[varies, None]
    errors[np.ix_(varies, units)] = _errors(information) * np.sqrt(effects)
    is_map[units] = 0
    return mode, errors, is_map


def _errors(information: Array) -> Array:
    """From unit × trait × trait to trait × unit."""
    return np.sqrt(np.einsum("naa->an", np.linalg.pinv(np.nan_to_num(information))))

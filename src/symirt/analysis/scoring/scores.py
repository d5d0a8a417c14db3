"""Person scores: the posterior mean (EAP), its mode (MAP), and Warm's weighted likelihood (WLE).

A *unit* is a set of persons who must get the same score, such as those with the same answers.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.estimation.persons import Scores, inflation, scores_of
from symirt.keywords import keyword
from symirt.likelihood import threads
from symirt.likelihood.integration import on_planned_grid, on_verified_grid
from symirt.likelihood.marginal import Marginal
from symirt.likelihood.modes import modes_of
from symirt.likelihood.statistics import summarise
from symirt.responses import Responses
from symirt.runtime.types import Array

from .local_series import Units
from .objectives import Objectives
from .person_maxima import person_maxima
from .wle_starts import wle_starts

METHODS = ("eap", "map", "wle")
WIDEST = 1.0  # width of a likelihood; where it is flatter, its curves still bend on this scale


class Maxima(NamedTuple):
    """Scores of some units and their standard errors, each (n_traits, n_units)."""

    scores: Array
    errors: Array


@threads.engine()
def posterior(estimate: Estimate, responses: Responses, *, verify: bool = True) -> Marginal | None:
    """None if nobody has anything to score. `verify` checks the integrals on a finer grid."""
    specification = estimate.specification
    unweighted = replace(responses, background=replace(responses.background, weights=None))
    sample = summarise(specification.item_sets, unweighted)
    # The intercepts say nothing of the trait, and a new person may use a category that had none.
    sample = replace(sample, by_set=tuple(replace(s, totals=0 * s.totals) for s in sample.by_set))
    on_grid = on_verified_grid if verify else on_planned_grid
    return on_grid(specification, sample, estimate.point) if sample.n_units else None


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
    scores, is_map = Scores(nothing, nothing, nothing[0]), nothing[0]
    if marginal:
        scores, by_person = scores_of(marginal, estimate.design_effects), marginal.sample.by_person
        if method == "map":
            found = map_scores(estimate, marginal, np.arange(marginal.sample.n_units))
        elif method == "wle":
            found, has_no_wle = wle_scores(estimate, marginal)
            is_map = by_person(has_no_wle)
        if method != "eap":
            scores = replace(scores, mean=by_person(found.scores), sd=by_person(found.errors))
    table = person_table(estimate, scores, responses.persons)
    return table.assign(is_map=is_map == 1) if method == "wle" else table


def map_scores(estimate: Estimate, marginal: Marginal, units: Units) -> Maxima:
    """The errors come from the posterior's curvature at its mode."""
    start = _near_mode(marginal)
    objectives = Objectives(estimate, marginal, start)
    found = person_maxima(
        lambda traits, chosen: objectives.log_posterior(traits, units[chosen]),
        start[:, units],
        marginal.posteriors.conditional_sd[:, units],
    )
    factors = inflation(marginal, estimate.design_effects) * np.ones_like(marginal.posteriors.sd)
    return Maxima(found.position, _errors(found.curvature) * factors[:, units])


@threads.engine()
def wle_scores(estimate: Estimate, marginal: Marginal) -> tuple[Maxima, NDArray[np.bool_]]:
    """Every unit's score, and whether it has no finite WLE and so was given its MAP score.

    The errors come from the Fisher information. A trait on which nobody differs is not estimated:
    it stays at its posterior mean.
    """
    scores, errors = marginal.posteriors.mean.copy(), marginal.posteriors.sd.copy()
    traits = estimate.specification.traits
    varies = np.array([trait.name not in estimate.settings.flat for trait in traits])
    has_no_wle = np.ones(marginal.sample.n_units, bool)
    if varies.any():
        units, found = _finite_wles(estimate, marginal, varies)
        cells = np.ix_(np.flatnonzero(varies), units)
        scores[cells], errors[cells] = found
        has_no_wle[units] = False
    if len(others := np.flatnonzero(has_no_wle)):
        scores[:, others], errors[:, others] = map_scores(estimate, marginal, others)
    return Maxima(scores, errors), has_no_wle


def _finite_wles(
    estimate: Estimate, marginal: Marginal, varies: NDArray[np.bool_]
) -> tuple[Units, Maxima]:
    """The units that have one, and their scores on the traits that `varies` marks."""
    if varies.all() and not all(model.linear for model in estimate.specification.models):
        start, is_inside = wle_starts(estimate, marginal)
    else:
        start, is_inside = _near_mode(marginal), np.ones(marginal.sample.n_units, bool)
    units, objectives = np.flatnonzero(is_inside), Objectives(estimate, marginal, start)

    def all_traits(varying: Array, units: Units) -> Array:
        traits = marginal.posteriors.mean[:, units]
        traits[varies] = varying
        return traits

    def weighted(varying: Array, chosen: Units) -> Array:
        return objectives.weighted(all_traits(varying, units[chosen]), units[chosen], varies)

    start, narrowest = start[varies][:, units], marginal.posteriors.conditional_sd[varies][:, units]
    # On a trait with a small SD the posterior is far narrower than the likelihood.
    at_start = objectives.information(all_traits(start, units), units).diagonal(0, 1, 2).T[varies]
    widths = np.fmax(narrowest, np.fmax(at_start, WIDEST**-2) ** -0.5)
    found = person_maxima(weighted, start, widths)
    finite, scores = units[found.is_found], found.position[:, found.is_found]
    information = objectives.information(all_traits(scores, finite), finite)
    effects = np.array(estimate.design_effects or np.ones(len(varies)))[varies, None]
    return finite, Maxima(scores, _errors(information[:, varies][..., varies]) * np.sqrt(effects))


def _near_mode(marginal: Marginal) -> Array:
    """(n_traits, n_units): a start from which Newton's method reaches the highest mode."""
    return marginal.posteriors.mean if marginal.sample.is_unimodal else modes_of(marginal).position


def _errors(information: Array) -> Array:
    """From (n_units, n_traits, n_traits) to (n_traits, n_units)."""
    if information.shape[1] == 1:  # where `pinv` would be most of the scoring's time
        return np.where(information > 0, information, np.nan)[:, 0].T ** -0.5
    return np.sqrt(np.einsum("naa->an", np.linalg.pinv(np.nan_to_num(information))))

"""Score tests of whether an item differs between groups (Rao 1948; Glas 1998).

Let d hold, for each item and each group but one, a deviation from the item's parameters. At the
fit d is 0. With its score U, and the information I, an item's statistic is Uᵀ·S⁻¹·U, where

    S = I_dd − I_dp · I_pp⁻¹ · I_pd

allows for the fit's own parameters p, and S⁻¹·U estimates d. One pass over each group gives them
for all items.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.estimation.sandwich import variance_of_sum
from symirt.likelihood import threads
from symirt.likelihood.integration import on_planned_grid
from symirt.likelihood.marginal import Marginal
from symirt.likelihood.person_scores import PersonScores, person_scores
from symirt.likelihood.statistics import summarise
from symirt.responses import Responses
from symirt.responses.arranging.forms import answered_by_person
from symirt.runtime.types import Array

from .effects import Test, cautious_test, curve_slopes, inverse_root, largest_distance

type Indices = NDArray[np.intp]

FEWEST_ANSWERS = 20  # to an item, from a group that is to be compared on it
MOST_DEVIATIONS = 6000  # S then takes about 300 MB
TOLERANCE = 1e-3  # of the information's expansion
UNIDENTIFIED = 1e-2  # of a deviation's own information; with less left, a direction is not tested


class Deviations(NamedTuple):
    """For each entry of d: its item, its group, and the free parameter that it adds to."""

    item: Indices
    group: Indices
    free: Indices


class Quadratic(NamedTuple):
    score: Array
    information: Array
    variance: Array
    """Of the score, from the persons' own."""
    unit: Array
    """The deviation that each entry of these counts as 1."""


@threads.engine()
def score_tests(estimate: Estimate, responses: Responses) -> dict[str, Test]:
    """For each item that is not split, and that two groups answered."""
    assert estimate.layout.predictors
    group_of = estimate.layout.predictors.group_of(responses.background, len(responses.persons))
    deviations, slopes, tests = (
        _deviations(estimate, responses, group_of),
        curve_slopes(estimate),
        {},
    )
    score, information, variance, unit = _quadratic(estimate, responses, group_of, deviations)
    for item in np.unique(deviations.item):
        own = np.flatnonzero(deviations.item == item)
        root = inverse_root(information[np.ix_(own, own)], UNIDENTIFIED)
        standardised = score[own] @ root
        moves = (unit[own] * (root @ standardised))[:, None] * slopes[deviations.free[own]]
        groups = deviations.group[own]
        effect = largest_distance([0.0, *(moves[groups == g].sum(axis=0) for g in set(groups))])
        test = cautious_test(standardised, root.T @ variance[np.ix_(own, own)] @ root, effect)
        if test.df:
            tests[estimate.names[item]] = test
    return tests


def _deviations(estimate: Estimate, responses: Responses, group_of: Indices) -> Deviations:
    """Of each item's own free parameters. Its reference is the group that answered it most."""
    specification, answered = estimate.specification, answered_by_person(responses)
    parameters, predictors = specification.parameters, estimate.layout.predictors
    assert predictors
    is_named = np.array([group.label is not None for group in predictors.groups])
    free_of = np.zeros(len(estimate.point), np.intp)
    free_of[parameters.first_values] = np.arange(len(parameters))
    found = []
    for item_set in specification.item_sets:
        tables = item_set.table(free_of).T, item_set.table(parameters.is_untied).T
        for item, free, is_own in zip(item_set.positions, *tables, strict=True):
            counts = np.bincount(group_of[answered[item]], minlength=len(is_named)) * is_named
            if estimate.layout.source_of(estimate.names[item]) != estimate.names[item]:
                continue
            others = [g for g in np.flatnonzero(counts >= FEWEST_ANSWERS) if g != counts.argmax()]
            found += [(item, group, at) for group in others for at in free[is_own]]
    if len(found) > MOST_DEVIATIONS:
        raise InputError(
            f"dif would test {len(found):,} differences, and the limit is {MOST_DEVIATIONS:,}; "
            "compare fewer groups or items at a time"
        )
    return Deviations(*np.array(found, np.intp).reshape(-1, 3).T)


def _quadratic(
    estimate: Estimate, responses: Responses, group_of: Indices, deviations: Deviations
) -> Quadratic:
    parameters, size = estimate.specification.parameters, len(deviations.free)
    flat = replace(parameters, prior_precision=0 * parameters.prior_precision)
    specification = replace(estimate.specification, parameters=flat)
    is_fitted = answered_by_person(responses).any(axis=0)
    weights = responses.background.scaled_weights(is_fitted)
    score, crossed = np.zeros(size), np.zeros((size, len(parameters)))
    own = np.diag(parameters.prior_precision[deviations.free])
    common, passes = np.diag(parameters.prior_precision), []
    for group in np.unique(group_of[is_fitted]):
        members = np.flatnonzero(is_fitted & (group_of == group))
        part = responses.of_persons(is_fitted & (group_of == group))
        sample = summarise(specification.item_sets, part)
        marginal = on_planned_grid(specification, sample, estimate.point)
        scale, here = weights[members].mean(), np.flatnonzero(deviations.group == group)
        free = deviations.free[here]
        score[here] = scale * marginal.gradient(2)[free]
        information = scale * _information(marginal)
        common += information
        crossed[here] = information[free]
        own[np.ix_(here, here)] += information[np.ix_(free, free)]
        passes.append((marginal, part, members, here))
    # Each deviation is given an information of 1, so that one threshold serves them all.
    unit = 1 / np.sqrt(abs(own.diagonal()))
    regression = np.linalg.solve(common, crossed.T).T
    profile = (own - regression @ crossed.T) * np.outer(unit, unit)

    def efficient_scores() -> Iterator[PersonScores]:
        for marginal, part, members, here in passes:
            for persons, scores in person_scores(marginal, part):
                by_free = parameters.contract(scores)
                efficient = -regression @ by_free
                efficient[here] += by_free[deviations.free[here]]
                yield PersonScores(members[persons], efficient * unit[:, None])

    variance = variance_of_sum(efficient_scores(), size, responses.background, is_fitted)[0]
    variance += np.diag(parameters.prior_precision[deviations.free] * unit**2)
    return Quadratic(score * unit, profile, variance, unit)


def _information(marginal: Marginal) -> Array:
    """Without the term in the links' curvature, as in Gauss-Newton. Its mean is 0 where an item
    fits, and where one does not it would make the information indefinite."""
    specification = marginal.specification
    curvature, positions = np.zeros((len(marginal.point),) * 2), np.arange(len(marginal.point))
    pairs = zip(specification.item_sets, marginal.item_derivatives(2), strict=True)
    for item_set, derivatives in pairs:
        if scalars := len(item_set.model.parameters):
            own = item_set.table(positions)[:scalars].T
            curvature[own[:, :, None], own[:, None, :]] = derivatives.link_curvature
    return marginal.information(TOLERANCE) + specification.parameters.contract_matrix(curvature)

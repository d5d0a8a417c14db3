"""Which way the first trait points.

A model's `mirror` names the parameters whose change of sign gives the same law on −θ.
"""

import numpy as np
from numpy.typing import NDArray

from symirt.likelihood.marginal import Marginal
from symirt.runtime.types import Array
from symirt.specification.specification import Specification

from .problem import Problem

TIE_BREAK = 1e-6  # the extra weight of the item that follows the trait most closely


def _signed(specification: Specification, items: NDArray[np.bool_] | None) -> NDArray[np.bool_]:
    """The values of a point that change sign with the trait: for some items, or for everything."""
    is_signed = np.zeros(len(specification.parameters.offset), bool)
    for item_set in specification.item_sets:
        is_chosen = True if items is None else items[item_set.positions]
        item_set.table(is_signed)[item_set.rows_for(item_set.model.mirror or ())] = is_chosen
    if items is None:
        population = specification.population.split(is_signed)
        population.means[0] = population.fisher_z[:] = True
    return is_signed


def is_symmetric(specification: Specification) -> bool:
    """Whether both directions of the trait are bound to fit equally."""
    parameters, is_signed = specification.parameters, _signed(specification, None)
    is_anchored = any(
        s.table(is_signed & (parameters.offset != 0)).any() for s in specification.item_sets
    )
    prior_takes_sides = parameters.move(parameters.prior_mean)[is_signed].any()
    has_mirrors = all(model.mirror is not None for model in specification.models)
    return has_mirrors and not is_anchored and not prior_takes_sides


def mirrored(
    specification: Specification, point: Array, items: NDArray[np.bool_] | None = None
) -> Array:
    """The point at which some items, or the whole model, describe the trait reversed."""
    parameters = specification.parameters
    is_signed = _signed(specification, items) & ~parameters.is_fixed
    if items is not None:
        is_signed &= parameters.is_untied
    return np.where(is_signed, -point, point)


def item_rises(problem: Problem, scores: Array, name: str) -> bool:
    """Whether an item's answers correlate positively with the units' scores."""
    responses, unit_of = problem.responses, problem.sample.unit_of
    values = responses.values[responses.names.index(name)]
    is_given = values >= 0
    answers = np.where(is_given, values - values[is_given].mean(), 0)
    units = unit_of if responses.owner is None else unit_of[responses.owner]
    return bool(answers @ np.append(scores, scores.mean())[units] > 0)


def answer_moments(marginal: Marginal) -> tuple[Array, Array]:
    """The uncensored answers' mean and variance, (n_items, n_nodes); in a diary, after a 0."""
    specification = marginal.specification
    previous = 0 if specification.is_diary else None
    law = specification.law(marginal.point, marginal.grid.nodes, previous, censored=False)
    return law.moments()


def is_conventional(marginal: Marginal) -> bool:
    """The fixed rule: unfolding items lie below zero on average; others' total rises."""
    locations = [
        term.links.natural[item_set.rows_for(item_set.model.traits[0].shifts)][0]
        for item_set, term in zip(
            marginal.specification.item_sets, marginal.item_terms, strict=True
        )
        if item_set.model.unfolding
        and any(p.label in item_set.model.traits[0].shifts for p in item_set.model.parameters)
    ]
    if locations:
        return bool(np.concatenate(locations).sum() <= 0)
    trait = marginal.grid.nodes[0]
    deviation = trait - np.average(trait, weights=marginal.mass)
    covariances = np.nan_to_num(answer_moments(marginal)[0]) @ (marginal.mass * deviation)
    return bool(covariances.sum() + TIE_BREAK * covariances[abs(covariances).argmax()] > 0)

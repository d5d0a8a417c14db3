"""Draws from each person's posterior, for analyses outside the model (Mislevy 1991)."""

from dataclasses import replace
from numbers import Integral

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.likelihood import threads
from symirt.likelihood.draws import draw_traits
from symirt.likelihood.integration import integrate
from symirt.likelihood.links import Links
from symirt.responses import Responses
from symirt.runtime.types import Array, Values
from symirt.specification.item_sets import ItemSet

from .scores import posterior

LONGEST_MOVE = 1.0  # of a working value in one draw; further out the normal is no approximation


@threads.engine()
def plausible_values(
    estimate: Estimate,
    responses: Responses,
    traits: list[str],
    count: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Each column first draws the parameters from their sampling distribution, so that Rubin's
    rules count their error too. A person with no answers is drawn from their population."""
    if not isinstance(count, Integral) or count < 1:
        raise InputError(f"plausible_values needs a whole number of draws from 1 up, not {count!r}")
    specification, marginal = estimate.specification, posterior(estimate, responses)
    drawn = []
    for move in _moves(estimate, count, rng):
        point = estimate.point + move
        values = specification.population.draw(point, len(responses.persons), rng, responses.design)
        if marginal:
            item_sets = tuple(_linearised(s, estimate.point, move) for s in specification.item_sets)
            moved = replace(specification, item_sets=item_sets)
            given = draw_traits(integrate(moved, marginal.grid, point), rng)
            values = np.where(np.isnan(given), values, given)
        drawn.append(values)
    columns = {
        f"{name}_{number}": values[trait]
        for trait, name in enumerate(traits)
        for number, values in enumerate(drawn, 1)
    }
    return pd.DataFrame(columns, responses.persons)


def _moves(estimate: Estimate, count: int, rng: np.random.Generator) -> Array:
    """(count, n_values). Known items, and a fit with no covariance, stay as they are."""
    covariance = estimate.covariance
    if not (covariance.size and np.isfinite(covariance).all()):
        return np.zeros((count, len(estimate.point)))
    variances, axes = np.linalg.eigh(covariance)
    sds = np.sqrt(np.maximum(variances, 0))
    steps = axes @ (np.minimum(sds, LONGEST_MOVE)[:, None] * rng.normal(size=(len(sds), count)))
    return estimate.specification.parameters.move(steps).T


def _linearised(item_set: ItemSet, point: Array, move: Array) -> ItemSet:
    """With its links held at ℓ(point) + J·move, as in the delta method.

    Where parameters trade off along a curved ridge, as under `baum`, a normal draw of them leaves
    the ridge, and gives curves that the data rule out. It is the links that are nearly normal.
    """

    def links(*traits_and_parameters: Values) -> list[Values]:
        nodes = np.array(traits_and_parameters[: len(item_set.traits)])
        fitted = Links(item_set.model, item_set.table(point), nodes)
        return fitted.extrapolated(item_set.table(move))

    return replace(item_set, model=replace(item_set.model, links=links))

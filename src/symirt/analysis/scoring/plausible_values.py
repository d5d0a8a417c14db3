"""Draws from each person's posterior, for analyses outside the model (Mislevy 1991)."""

from numbers import Integral

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.likelihood import threads
from symirt.likelihood.draws import draw_traits
from symirt.likelihood.integration import integrate
from symirt.responses import Responses
from symirt.runtime.types import Array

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
    for point in _points(estimate, count, rng):
        values = specification.population.draw(point, len(responses.persons), rng, responses.design)
        if marginal:
            given = draw_traits(integrate(specification, marginal.grid, point), rng)
            values = np.where(np.isnan(given), values, given)
        drawn.append(values)
    columns = {
        f"{name}_{number}": values[trait]
        for trait, name in enumerate(traits)
        for number, values in enumerate(drawn, 1)
    }
    return pd.DataFrame(columns, responses.persons)


def _points(estimate: Estimate, count: int, rng: np.random.Generator) -> Array:
    """(count, n_values). Known items, and a fit with no covariance, stay as they are."""
    covariance = estimate.covariance
    if not (covariance.size and np.isfinite(covariance).all()):
        return np.tile(estimate.point, (count, 1))
    variances, axes = np.linalg.eigh(covariance)
    sds = np.sqrt(np.maximum(variances, 0))
    steps = axes @ (np.minimum(sds, LONGEST_MOVE)[:, None] * rng.normal(size=(len(sds), count)))
    return estimate.point + estimate.specification.parameters.move(steps).T

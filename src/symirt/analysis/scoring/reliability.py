"""How well scores tell persons apart: the share of their variance that is not error."""

from dataclasses import replace

import numpy as np
import pandas as pd

from symirt.estimation.estimate import Estimate
from symirt.likelihood.marginal import Marginal
from symirt.responses import Responses
from symirt.runtime.types import Array

from .scores import score, wle_scores


def andrich(score_variance: float, error_variance: float) -> float:
    """For scores that are not shrunken."""
    return (score_variance - error_variance) / score_variance


def latent(score_variance: float, trait_variance: float) -> float:
    """For EAP scores."""
    return score_variance / trait_variance


@np.errstate(all="ignore")
def reliability(
    estimate: Estimate, responses: Responses, eap: pd.DataFrame, posterior: Marginal
) -> pd.DataFrame:
    """A row for each trait that was asked for. `eap` has the fit's own scores.

    Through their correlation, a score on one trait would borrow from the answers on the other. So
    it is taken as 0 here. A design effect D multiplies the unreliable share.
    """
    specification, effects = estimate.specification, estimate.design_effects
    if effects or estimate.moments.correlation:
        point = estimate.point.copy()
        specification.population.split(point).fisher_z[:] = 0
        eap = score(replace(estimate, point=point, design_effects=()), responses, "eap")
    wle, wle_errors = map(posterior.sample.by_person, wle_scores(estimate, posterior)[0])
    rows = {}
    for at, name in enumerate(trait.name for trait in specification.own_traits):
        spread, error = _variances(eap[name].to_numpy(), eap[f"{name}_se"].to_numpy())
        # The sum is the trait's variance at a maximum of the likelihood. Where a fixed SD restricts
        # the model it is still that of these persons, and so keeps the ratio below 1.
        unreliable = (1 - latent(spread, spread + error)) * (effects[at] if effects else 1)
        row = {
            "andrich": andrich(*_variances(wle[at], wle_errors[at])),
            "latent": max(1 - unreliable, 0.0),
        }
        rows[name] = dict.fromkeys(row, 0.0) if name in estimate.settings.flat else row
    return pd.DataFrame.from_dict(rows, orient="index")


def _variances(scores: Array, errors: Array) -> tuple[float, float]:
    """Of the scores, and of their errors on average, among the persons who have both."""
    is_scored = ~np.isnan(scores + errors)
    return scores[is_scored].var(), (errors[is_scored] ** 2).mean()

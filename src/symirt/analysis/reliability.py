"""How well scores tell persons apart."""

import numpy as np
import pandas as pd

from symirt.estimation.estimate import Estimate


def andrich(score_variance: float, error_variance: float) -> float:
    """For scores that are not shrunken."""
    return (score_variance - error_variance) / score_variance


def latent(score_variance: float, trait_variance: float) -> float:
    """For EAP scores."""
    return score_variance / trait_variance


@np.errstate(all="ignore")
def reliability(estimate: Estimate, eap: pd.DataFrame, wle: pd.DataFrame) -> pd.DataFrame:
    """A row for each trait."""
    rows = {}
    for name in (trait.name for trait in estimate.specification.traits):
        spread, error = _variances(eap, name)
        # The sum is the trait's variance at a maximum of the likelihood. Where a fixed SD restricts
        # the model it is still that of these persons, and so keeps the ratio below 1.
        rows[name] = {
            "andrich": andrich(*_variances(wle, name)),
            "latent": latent(spread, spread + error),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _variances(scores: pd.DataFrame, trait: str) -> tuple[float, float]:
    """Of the scores, and of their errors on average."""
    values, errors = scores[[trait, f"{trait}_se"]].dropna().to_numpy().T
    return values.var(), (errors**2).mean()

"""How well scores tell persons apart."""

import numpy as np
import pandas as pd

from symirt.estimation import normal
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
    rows = {
        trait.name: {
            "andrich": andrich(wle[trait.name].var(ddof=0), (wle[f"{trait.name}_se"] ** 2).mean()),
            "latent": latent(eap[trait.name].var(ddof=0), sd**2),
        }
        for trait, sd in zip(estimate.model.traits, normal.moments(estimate.trait)[1], strict=True)
    }
    return pd.DataFrame.from_dict(rows, orient="index")

"""Standardized residuals at the persons' EAP scores, and the statistics made of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from symirt.estimation.estimate import Estimate
from symirt.responses import Responses, answer_pairs
from symirt.runtime.types import Array

CELLS = 100_000  # item × row, at a time


@dataclass(frozen=True)
class Residuals:
    """Item × row, and NaN where there is no response to judge."""

    deviation: Array
    variance: Array

    @property
    def standardized(self) -> Array:
        with np.errstate(all="ignore"):
            return self.deviation / np.sqrt(self.variance)

    def sums(self, axis: int) -> Array:
        """Of squared standardized residuals, responses, squared deviations and variances."""
        terms = self.standardized**2, ~np.isnan(self.deviation), self.deviation**2, self.variance
        return np.array([np.nansum(term, axis=axis) for term in terms])


def scores_by_row(responses: Responses, scores: Array) -> Array:
    return scores if responses.owner is None else scores[:, responses.owner]


@np.errstate(all="ignore")
def residuals(estimate: Estimate, responses: Responses, scores: Array) -> Residuals:
    """`scores` is trait × person. In a diary the residual is that of the absolute difference."""
    values, previous = answer_pairs(responses)
    traits = np.nan_to_num(scores_by_row(responses, scores))
    deviation, variance = np.empty((2, *values.shape))
    size = max(CELLS // len(values), 1)
    for run in (slice(start, start + size) for start in range(0, values.shape[1], size)):
        law = estimate.law(traits[:, run], None if previous is None else previous[:, run])
        mean, spread = law.moments()
        is_judged = (values[:, run] >= 0) & (spread > 0)
        deviation[:, run] = np.where(
            is_judged, law.measure(values[:, run].astype(float)) - mean, np.nan
        )
        variance[:, run] = np.where(is_judged, spread, np.nan)
    return Residuals(deviation, variance)


@np.errstate(all="ignore")
def fit_table(sums: Array, index: pd.Index) -> pd.DataFrame:
    """From `Residuals.sums`. The p-value is descriptive: scores were fitted to the same answers."""
    chi2, count, squares, variances = sums
    columns = {"outfit": chi2 / count, "infit": squares / variances, "chi2": chi2}
    p = np.where(count > 0, chdtrc(count, chi2), np.nan)
    return pd.DataFrame({**columns, "df": count.astype(int), "p": p}, index)


def person_fit(found: Residuals, responses: Responses) -> pd.DataFrame:
    sums = found.sums(axis=0)
    if responses.owner is not None:
        sums = np.array([np.bincount(responses.owner, s, len(responses.persons)) for s in sums])
    return fit_table(sums, responses.persons)

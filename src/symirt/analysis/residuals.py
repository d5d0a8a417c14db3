"""Standardized residuals at the persons' EAP scores, and the statistics made of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.keywords import keyword
from symirt.responses import Responses, answer_pairs
from symirt.responses.sparse import AnswerList
from symirt.runtime.types import Array, Values
from symirt.specification.laws import JoinedLaw

CELLS = 100_000  # item × row, at a time
MOST_EMPTY_CELLS = 100_000_000  # in a wide table of residuals: 800 MB of NaN


@dataclass(frozen=True)
class Residuals:
    """(n_items, n_rows), and NaN where there is no response to judge."""

    deviation: Array
    variance: Array

    @property
    def standardized(self) -> Array:
        with np.errstate(all="ignore"):
            return self.deviation / np.sqrt(self.variance)

    def of_item(self, item: int) -> tuple[Values, Residuals]:
        """An index of the rows that may have answered it, and their residuals."""
        return slice(None), Residuals(self.deviation[item], self.variance[item])

    def terms(self) -> Array:
        """Squared standardized residuals, responses, squared deviations and variances; else 0."""
        is_judged = ~np.isnan(self.deviation)
        terms = self.standardized**2, is_judged, self.deviation**2, self.variance
        return np.where(is_judged, terms, 0)

    def sums(self, axis: int) -> Array:
        """Of the `terms`: (4, n_rows) over the items, axis 0, or (4, n_items) over the rows."""
        n_items, n_rows = self.shape
        sums = np.zeros((4, n_items if axis else n_rows))
        for item in range(n_items):
            rows, own = self.of_item(item)
            if axis:
                sums[:, item] = own.terms().sum(axis=1)
            else:
                sums[:, rows] += own.terms()
        return sums

    @property
    def shape(self) -> tuple[int, ...]:
        return self.deviation.shape


@dataclass(frozen=True)
class ListedResiduals(Residuals):
    """Those of sparse responses. The arrays are (n_answers,), in the order of `answers`."""

    answers: AnswerList

    def of_item(self, item: int) -> tuple[Values, Residuals]:
        span = self.answers.span(item)
        return self.answers.rows[span], Residuals(self.deviation[span], self.variance[span])

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.answers.starts) - 1, self.answers.n_rows


def scores_by_row(responses: Responses, scores: Array) -> Array:
    return scores if responses.owner is None else scores[:, responses.owner]


@np.errstate(all="ignore")
def residuals(estimate: Estimate, responses: Responses, scores: Array) -> Residuals:
    """`scores` is trait × person. In a diary the residual is that of the absolute difference."""
    traits = np.nan_to_num(scores_by_row(responses, scores))
    if answers := responses.sparse:
        found = np.empty((2, len(answers.values)))
        for item, span in answers.spans():
            law = estimate.law(traits[:, answers.rows[span]], items=[item])
            found[:, None, span] = _judged(law, answers.values[None, span])
        return ListedResiduals(found[0], found[1], answers)
    values, previous = answer_pairs(responses)
    deviation, variance = np.empty((2, *values.shape))
    size = max(CELLS // len(values), 1)
    for run in (slice(start, start + size) for start in range(0, values.shape[1], size)):
        law = estimate.law(traits[:, run], None if previous is None else previous[:, run])
        deviation[:, run], variance[:, run] = _judged(law, values[:, run])
    return Residuals(deviation, variance)


def _judged(law: JoinedLaw, values: Values) -> tuple[Array, Array]:
    """Each answer's deviation from its mean, and its variance."""
    mean, variance = law.moments()
    is_judged = (values >= 0) & (variance > 0)
    deviation = law.measure(values.astype(float)) - mean
    return np.where(is_judged, deviation, np.nan), np.where(is_judged, variance, np.nan)


def wide_table(found: Residuals, responses: Responses) -> pd.DataFrame:
    if responses.values.size - responses.size > MOST_EMPTY_CELLS:
        raise InputError(
            f"a table of these residuals would have {responses.values.size:,} cells, nearly all "
            f"empty; {keyword('long', True)} gives a row for each answer"
        )
    table = np.full(found.shape, np.nan)
    for item, standardized in enumerate(table):
        rows, own = found.of_item(item)
        standardized[rows] = own.standardized
    return pd.DataFrame(table.T, responses.rows, responses.names, copy=False)


def long_table(found: Residuals, responses: Responses) -> pd.DataFrame:
    """A row for each answer that has a residual, item by item, under the label of its own row."""
    everyone, places, values = np.arange(len(responses.rows)), [], []
    for rows, own in map(found.of_item, range(len(responses.names))):
        is_judged = ~np.isnan(own.deviation)
        places.append(everyone[rows][is_judged])
        values.append(own.standardized[is_judged])
    items = np.repeat(np.arange(len(places), dtype=np.int16), [len(own) for own in places])
    columns = {
        "item": pd.Categorical.from_codes(items, pd.Index(responses.names)),
        "residual": np.concatenate(values),
    }
    return pd.DataFrame(columns, responses.rows[np.concatenate(places)], copy=False)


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

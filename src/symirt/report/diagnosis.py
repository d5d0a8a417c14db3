"""The checks that a report runs on a fit with its data."""

from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from symirt.analysis.study import Study
from symirt.errors import InputError
from symirt.progress import Progress
from symirt.reading.words import counted

from .findings import MOST_CLUSTERED_ITEMS, has_pairs


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    item_fit: pd.DataFrame
    reliability: pd.DataFrame
    model_fit: pd.Series | None
    pairs: pd.DataFrame | None
    score_table: pd.DataFrame | None
    caveats: list[str]
    """What was not checked, or not on everyone."""


def diagnose(study: Study, progress: Progress) -> Diagnosis:
    progress("Checking the items")
    item_fit, checks, sample = study.item_fit(), study.checks, study.thinned
    caveats, score_table = [], None
    if len(study.estimate.names) > MOST_CLUSTERED_ITEMS:
        caveats.append(
            f"With more than {MOST_CLUSTERED_ITEMS} items, the report does not judge the model as "
            "a whole, or pairs of items. fit.model_fit() and fit.dependent_pairs() do."
        )
    if checks.sample is not study.responses:
        caveats.append(f"RMSD and the pairs of items are {_of_sample(checks.sample.persons)}")
    if sample is not study:
        caveats.append(
            "The reliability, and the answers and residuals in the plots, are "
            + _of_sample(sample.responses.persons)
        )
    with suppress(InputError):  # not every model has one
        score_table = study.score_table
    progress("Checking the model, and working out the reliability")
    return Diagnosis(
        item_fit=item_fit,
        reliability=sample.reliability,
        model_fit=checks.model_fit if has_pairs(study) else None,
        pairs=checks.pairs if has_pairs(study) else None,
        score_table=score_table,
        caveats=caveats,
    )


def _of_sample(persons: pd.Index) -> str:
    return f"those of a random sample of {counted(len(persons), 'person')}."

"""Comparing fits of the same data."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from symirt.errors import InputError
from symirt.estimation import fitting
from symirt.estimation.estimate import Estimate
from symirt.keywords import keyword
from symirt.responses import Responses, reread, to_table
from symirt.seeds import Seed

from .nesting import obstacle_to_chi2
from .resampling.design import require_fixed_design
from .resampling.parallel import replicate
from .resampling.simulation import resimulate
from .study import Study


def compare(
    studies: Sequence[Study], bootstrap: int, rng: Seed, n_jobs: int | None
) -> pd.DataFrame:
    """A row for each fit, from the fewest parameters up, each tested against the one before."""
    if len(studies) < 2:
        raise InputError("compare needs at least two fits")
    for study in studies:
        _require_same_data(studies[0], study)
    ordered = sorted(studies, key=lambda study: study.parameter_count)
    rows = [_criteria(study) for study in ordered]
    for row, smaller, larger in zip(rows[1:], ordered, ordered[1:], strict=False):
        row |= _test(smaller, larger, bootstrap, rng, n_jobs)
    table = pd.DataFrame(rows, pd.Index([_title(s.estimate) for s in ordered], name="model"))
    table.insert(4, "delta_aic", table["aic"] - table["aic"].min())
    return table.fillna({"test": ""})


def _title(estimate: Estimate) -> str:
    ties = [f"{name} shared" for name in estimate.settings.shared]
    ties += [f"{name} explained" for name in estimate.settings.explain]
    if predictors := estimate.layout.predictors:
        ties += dict.fromkeys(":".join(column.term) for column in predictors.columns)
    ties += [f"{name} split" for name in estimate.layout.split]
    return f"{estimate.name} ({', '.join(ties)})" if ties else estimate.name


def _require_same_data(one: Study, other: Study) -> None:
    if not other.fingerprint:
        raise InputError(
            "a model made from known items was fitted to no data, so has no likelihood"
        )
    if one.fingerprint != other.fingerprint:
        raise InputError(
            f"{one.estimate.name} and {other.estimate.name} were fitted to different "
            "answers, items, scales or weights, so their likelihoods cannot be compared"
        )
    layouts = one.estimate.layout, other.estimate.layout
    censors = [{each.source_of(i.name): i.censor for i in each.items} for each in layouts]
    if censors[0] != censors[1]:
        raise InputError(
            f"the fits censor the ends differently; refit them with the same {keyword('censor')}"
        )


def _criteria(study: Study) -> dict[str, Any]:
    return {
        "parameters": study.parameter_count,
        "log_likelihood": study.estimate.log_likelihood,
        "aic": study.aic,
        "bic": study.bic,
        "converged": not study.estimate.faults,
        "adjustment": getattr(study.estimate.specification.adjustment, "name", ""),
    }


def _test(
    smaller: Study, larger: Study, bootstrap: int, rng: Seed, n_jobs: int | None
) -> dict[str, Any]:
    null, other = smaller.estimate, larger.estimate
    statistic = 2 * (other.log_likelihood - null.log_likelihood)
    df = larger.parameter_count - smaller.parameter_count
    row = {"statistic": statistic, "df": df, "p": np.nan}
    if null.faults or other.faults:
        return row | {"test": "none: a fit has not converged"}
    if null.n_clusters or other.n_clusters:
        return row | {"test": "none: weights, clusters or waves; use term_tests"}
    if not (obstacle := obstacle_to_chi2(null, other)):
        return row | {"p": chdtrc(df, max(statistic, 0)), "test": "likelihood ratio"}
    if null.layout.split != other.layout.split:
        return row | {"test": f"none: {obstacle}; use dif"}
    if not bootstrap:
        return row | {"test": f"none: {obstacle}; use bootstrap="}
    require_fixed_design(null, smaller.responses)
    task = partial(_simulated_statistic, null, other, smaller.responses, larger.responses)
    simulated = np.array(replicate(task, bootstrap, rng, n_jobs))
    p = (1 + (simulated >= statistic).sum()) / (1 + bootstrap)
    return row | {"p": p, "test": "parametric bootstrap"}


def _simulated_statistic(
    null: Estimate,
    other: Estimate,
    responses: Responses,
    of_other: Responses,
    rng: np.random.Generator,
) -> float:
    simulated = resimulate(null, responses, rng)
    rekeyed = simulated
    if other.layout.items != null.layout.items:
        labels = {item.name: item.labels for item in null.layout.items}
        items = tuple(replace(item, labels=labels[item.name]) for item in other.layout.items)
        rekeyed = reread(to_table(simulated), replace(null.layout, items=items))
    layout = replace(rekeyed.layout, predictors=other.layout.predictors)
    rekeyed = replace(rekeyed, layout=layout, background=of_other.background)
    fits = (
        fitting.estimate(data, replace(e.settings, high=None))[0]
        for e, data in ((null, simulated), (other, rekeyed))
    )
    return 2 * float(np.diff([fit.log_likelihood for fit in fits])[0])

"""The last stage of reading for a fit: check the persons' background, and learn its coding."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.table import Code
from symirt.reading.words import counted, listed, shown
from symirt.responses.arranging.forms import answered_by_person, any_of, separate_forms
from symirt.responses.covariates.background import Background
from symirt.responses.covariates.contrasts import FEW, learn
from symirt.responses.covariates.formula import Term
from symirt.responses.covariates.predictors import NO_GROUP, Predictors
from symirt.responses.options import Options
from symirt.responses.remarks import Remarks, remarked
from symirt.responses.types import Responses

FEW_CLUSTERS = 20  # with fewer, a sandwich's intervals are too narrow (Cameron & Miller 2015)
FEW_BY_LEVEL = 10  # the same, for the clusters that hold one level of a factor


def with_population(
    responses: Responses, terms: list[Term], missing: Mapping[str, list[Code]]
) -> Responses:
    """`missing` has, by column, the codes that the analyst declared for no answer."""
    options, remarks = Options.of(responses.layout), Remarks()
    answered = answered_by_person(responses)
    is_fitted = any_of(answered, slice(None))
    if not options.groups and len(forms := separate_forms(answered)) > 1:
        sets = "; ".join(listed((responses.names[at] for at in form), 4) for form in forms[:5])
        remarks.warnings.append(
            f"No person links these sets of items: {sets}. They are on one scale only if the "
            "people who answered each come from one population, as when forms are given at random."
        )
    for name, role in options.background.items():
        _check_column(responses.background.columns[name][is_fitted], role, missing, remarks)
    _check_sampling(responses, is_fitted, options, remarks)
    if terms or options.groups:
        weights = responses.background.scaled_weights(is_fitted)[is_fitted]
        background = responses.background.take(is_fitted)
        predictors = learn(terms, background, weights, remarks)
        _check_clusters_by_level(predictors, background, len(weights), remarks)
        responses = replace(responses, layout=replace(responses.layout, predictors=predictors))
    return remarked(responses, remarks)


def _check_column(
    column: pd.Series, role: str, missing: Mapping[str, list[Code]], remarks: Remarks
) -> None:
    name, is_empty = str(column.name), column.isna().to_numpy()
    count = counted(int(is_empty.sum()), "person")
    if is_empty.any() and role == "group":
        remarks.warnings.append(
            f"{name!r} gives no group for {count}, who are fitted as a group of their own."
        )
    elif is_empty.any():
        first = column.index[is_empty][:1].tolist()[0]
        raise InputError(
            f"{keyword(role)} needs {name!r}, which is empty for {count} with answers, first "
            f"{shown(first)}. Nobody is dropped unasked: fill it in, or remove those rows."
        )
    codes = [code for code in missing.get(name, ()) if (column == code).any()]
    if codes and role in ("covariates", "weights"):
        remarks.warnings.append(
            f"{name!r} holds {listed(map(shown, codes))}, which is taken as a real value: "
            f"{keyword('missing')} is for answers only."
        )


def _check_sampling(
    responses: Responses, is_fitted: NDArray[np.bool_], options: Options, remarks: Remarks
) -> None:
    weights, clusters = responses.background.weights, responses.background.clusters
    if weights is not None and not weights[is_fitted].any():
        raise InputError(f"{keyword('weights')} gives everyone a weight of 0.")
    if options.wave and options.wave not in (*options.groups, *options.covariates):
        remarks.notes.append(
            f"All waves share one mean. To estimate change, name {options.wave!r} in "
            f"{keyword('covariates')} or {keyword('group')}."
        )
    if clusters is None:
        return
    count = len(np.unique(clusters[is_fitted]))
    if count < 2:
        raise InputError(f"{options.cluster or options.person!r} has one value: only one cluster.")
    if count < FEW_CLUSTERS:
        remarks.warnings.append(f"With only {count} clusters, the standard errors are rough.")
    if options.wave and options.cluster:
        persons = responses.persons.get_level_values(0)[is_fitted]
        spread = pd.Series(clusters[is_fitted]).groupby(persons, observed=True).nunique()
        if (spread > 1).any():
            raise InputError(
                f"Person {shown(spread.idxmax())} is in several clusters. {keyword('cluster')} "
                "must keep each person's waves together; use their cluster at the first wave."
            )


def _check_clusters_by_level(
    predictors: Predictors, background: Background, n_persons: int, remarks: Remarks
) -> None:
    """A sandwich takes an effect's error from how its clusters differ. With one, that is 0."""
    if background.clusters is None and background.weights is None:
        return
    clusters = np.arange(n_persons) if background.clusters is None else background.clusters
    thin = []
    for predictor in (each for each in predictors.predictors if len(each.levels or ()) > 1):
        by_level = pd.Series(clusters).groupby(predictor.values(background, n_persons))
        counts = zip(predictor.levels or (), by_level.nunique(), by_level.size(), strict=True)
        for level, count, size in counts:
            name = f"{predictor.name}[{level or NO_GROUP}]"
            if count == 1 and size >= FEW:
                raise InputError(
                    f"The effect of a level cannot be told from that of its cluster, and only one "
                    f"cluster has {name}. Merge such levels, or leave out {keyword('cluster')}."
                )
            thin += [name] * (count < FEW_BY_LEVEL)
    if thin:
        remarks.warnings.append(
            f"These levels have under {FEW_BY_LEVEL} independent persons or clusters, so their "
            f"sandwich errors are too small: {listed(thin, 10)}."
        )

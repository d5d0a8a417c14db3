"""A `Fit` from data."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import pandas as pd

from symirt.analysis.study import Study
from symirt.errors import ConvergenceWarning, InputError
from symirt.estimation.fitting import estimate
from symirt.keywords import keyword, spelled
from symirt.progress import Progress, quiet
from symirt.responses import Responses, find, read
from symirt.responses.remarks import Remarks, remarked
from symirt.specification.settings import Settings

from . import registry
from .anchors import KnownItems, anchors_of
from .arguments import (
    Codes,
    Data,
    Ends,
    FilePath,
    Gap,
    Key,
    ModelLike,
    Names,
    Words,
    suggesting_options,
)
from .item_tables import item_values
from .options import demands_of, item_features, models_by_pattern, priors_for, shared_labels
from .results import Fit

CALLER = 3  # the stack level of whoever called `fit`


def _item_named(high: str, responses: Responses) -> str:
    """Of a split item, the first part."""
    parts = {responses.layout.source_of(name): name for name in reversed(responses.names)}
    return parts[find(high, list(parts), "high", "fitted item")]


@suggesting_options
def fit(
    table: Data,
    model: ModelLike | Mapping[str, ModelLike],
    *,
    # The items
    items: Names | None = None,
    exclude: Names | None = None,
    scale: Ends | Mapping[str, Ends] | None = None,
    reverse: Names | None = None,
    missing: Codes | Mapping[str, Codes] | None = None,
    labels: Words | Mapping[str, Words] | None = None,
    key: Key | None = None,
    censor: float | Mapping[str, float] | None = None,
    # The persons
    person: str | None = None,
    group: Names | None = None,
    covariates: Names | None = None,
    wave: str | None = None,
    weights: str | None = None,
    cluster: str | None = None,
    split: Names | None = None,
    duplicates: Literal["first"] | None = None,
    # Long tables and diaries
    item: str | None = None,
    response: str | None = None,
    time: str | None = None,
    within: Names | None = None,
    max_gap: Gap | None = None,
    # Files
    sheet: str | int | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    # The model
    adjust: bool | Literal["auto"] = "auto",
    shared: Names | None = None,
    explain: Mapping[str, pd.DataFrame | FilePath] | None = None,
    fixed: KnownItems | None = None,
    priors: bool | Mapping[str, tuple[float, float] | None] | None = None,
    trait_sd: float | Literal["estimate"] | None = None,
    high: str | None = None,
    # The estimation
    start: KnownItems | None = None,
    search: bool | Literal["highest"] = True,
    progress: Progress = quiet,
) -> Fit:
    """Fit an item response model by marginal maximum likelihood.

    Parameters
    ----------
    table
        A DataFrame, an array or a path, with a row per person or, in a diary, per occasion.
    model
        A name such as "baum" or "2pl", a definition, a generated module, or the path of either.
        A dict gives a model for each item, and the first match wins: `{"mc*": "3pl", "*": "gpcm"}`.
    items, exclude
        The columns to fit, and those to leave out: names, ranges ("q1:q9") and patterns ("q*").
    scale
        The lowest and the highest possible answer. A dict gives them by item.
    reverse
        The reverse-keyed items, or "auto" to find them.
    missing
        Codes that mean no answer. A dict gives them by item.
    labels
        Answers that are words, from the lowest to the highest: `["Never", "Sometimes", "Often"]`,
        or with their codes: `{"No": 0, "Yes": 1}`. A dict of either gives them by item.
    key
        The right answers to multiple choice: `{"q1": "B", "q2": "D"}`, "BD" in the order of the
        items, or a file. They are marked 1, and any other choice 0.
    censor
        The share of a slider's scale that counts as an end. By default it is the first midpoint
        between commonly used values that is at least 0.05.
    person
        The column of ids.
    group
        The column of each person's group, or several. Each group has its own mean and SD.
    covariates
        A formula for the trait's mean, such as "age + wave * arm", or a list of columns.
    wave
        The column that tells apart the times at which one person was measured.
    weights
        The column of sampling weights.
    cluster
        The column of schools, families or the like, whose members are not independent.
    split
        Items that get parameters of their own in each group. See `Fit.dif`.
    duplicates
        "first" keeps the first of repeated rows, which are otherwise refused.
    item, response
        In a long table, the columns of the item's name and of the answer.
    time
        In a diary, the column of counters or dates.
    within
        In a diary, the columns whose change no transition may cross, such as the day.
    max_gap
        The longest gap in a transition: a number, or a duration such as "3h".
    sheet
        A workbook's sheet, by name or number.
    decimal
        The decimal mark of a text file, where it is ambiguous.
    encoding
        A text file's encoding, such as "cp1252".
    adjust
        Whether to add the second trait that protects the model's own: precision for sliders, and
        level for `variability`. "auto" adds it where BIC says that the data has it. False gives
        the published model.
    shared
        Parameters that have one value for all items, such as "alpha".
    explain
        By parameter, a table of features with a row per item. The parameter's working value is
        linear in them, with an intercept, as in the LLTM. See `Fit.item_effects`.
    fixed
        Parameters to anchor: a fit, a saved fit, a table or file with rows like those of
        `fit.items`, `{item: {parameter: value}}`, or `{parameter: value}` for every item. Anchors
        bring their keying, scale and censoring, and thresholds may stand in for `beta`.
    priors
        False for none, or changes to the model's own: `{"delta": (0, 2), "tau": None}`.
        The name "*" stands for every parameter.
    trait_sd
        A number, or "estimate". By default it is 1 in a model with a slope, and else estimated.
    high
        An item that should rise with the trait.
    start
        Starting values, laid out like `fixed`. They replace the global search.
    search
        False for one local fit from the default start. "highest" starts from the data's lesser
        dimensions too, and takes the highest optimum whatever its trait measures.
    progress
        Called with a short message now and then.

    Raises
    ------
    InputError
        If the data or the options cannot be used.

    Warns
    -----
    ConvergenceWarning
        If the fit has not converged. It is returned all the same, with the cause in `faults`.

    Examples
    --------
    >>> import symirt
    >>> known = symirt.from_items("rasch", {"delta": [-1.0, 0.0, 0.5, 1.0]})
    >>> fit(known.simulate(2000, rng=1), "rasch").converged
    True
    """
    if search not in (True, False, "highest"):
        raise InputError(f'{keyword("search")} must be True, False or "highest", not {search!r}')
    if adjust not in (True, False, "auto"):
        raise InputError(f'{keyword("adjust")} must be True, False or "auto", not {adjust!r}')
    by_pattern = models_by_pattern(model)
    by_name = {each.name: each for each in by_pattern.values()}
    stale = [message for each in by_name.values() for message in registry.staleness(each)]
    for message in stale:
        warnings.warn(message, stacklevel=CALLER)
    anchors = None if fixed is None else anchors_of(fixed, by_name.values(), "fixed")
    if anchors and anchors.adjustment_sd and adjust == "auto":
        # Their values hold under the adjustment, even where a small sample cannot show it.
        adjust = any(each.adjusted for each in by_name.values())
    responses = read(
        table,
        {pattern: demands_of(each) for pattern, each in by_pattern.items()},
        items=items,
        exclude=exclude,
        scale=scale,
        reverse=reverse,
        missing=missing,
        labels=labels,
        key=key,
        censor=censor,
        person=person,
        group=group,
        covariates=covariates,
        wave=wave,
        weights=weights,
        cluster=cluster,
        split=split,
        duplicates=duplicates,
        item=item,
        response=response,
        time=time,
        within=within,
        max_gap=max_gap,
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
        high=high,
        anchors=None if anchors is None else anchors.codings,
    )
    models = {name: by_name[responses.demands[name].model] for name in responses.names}
    used = list({each.name: each for each in models.values()}.values())
    fitted, columns = responses.layout.items, responses.layout.options.get("columns", ())
    held = begun = None
    if anchors is not None:
        held = item_values(models, anchors.values, fitted, "fixed", remarks := Remarks(), columns)
        responses = remarked(responses, remarks)
    if start is not None:
        values = anchors_of(start, by_name.values(), "start").values
        begun = item_values(models, values, fitted, "start", Remarks(), columns)
    settings = Settings(
        models=models,
        priors=priors_for(used, priors),
        simpler=registry.simpler_models(used),
        trait_sd=trait_sd,
        fixed=held,
        start=begun,
        shared=shared_labels(used, shared),
        explain=item_features(models, explain),
        adjust=adjust,
        search=search,
        high=None if high is None else _item_named(high, responses),
    )
    result, scores = estimate(responses, settings, progress)
    responses = replace(responses, layout=result.layout)  # a group may have come to share an SD
    for fault in result.faults:
        message = f"{result.name} has not converged: {spelled(fault)}"
        warnings.warn(message, ConvergenceWarning, stacklevel=CALLER)
    return Fit(Study(replace(result, warnings=(*stale, *result.warnings)), responses, scores))

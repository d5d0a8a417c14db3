"""A `Fit` from known item parameters."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from symirt.analysis.study import Study
from symirt.errors import InputError
from symirt.estimation.adjustment import require_adjusted
from symirt.estimation.estimate import Estimate
from symirt.keywords import keyword, spelled
from symirt.reading.names import as_list, by_item, first_match, select
from symirt.reading.words import listed
from symirt.responses import Coding, Item, Layout
from symirt.responses.coding.ends import NARROWEST, default_censor
from symirt.responses.options import Options, parse_censor, parse_gap, parse_missing, parse_scale
from symirt.responses.remarks import Remarks
from symirt.responses.wording.deciding import on_scale
from symirt.responses.wording.options import key_by_item, labels_by_item
from symirt.runtime.model import Model, Trait
from symirt.runtime.supports import BINS, Binned, Interval, Support
from symirt.runtime.types import Array
from symirt.specification.item_sets import ItemSet, group_items, traits_of
from symirt.specification.parameters import Parameters
from symirt.specification.population import Population
from symirt.specification.scales import to_working
from symirt.specification.settings import Settings
from symirt.specification.specification import Specification
from symirt.specification.vectors import is_idle, parts_of

from .anchors import Anchors, KnownItems, Normal, anchors_of, has_whole_steps
from .arguments import Codes, Ends, Gap, Key, ModelLike, Names, Words, suggesting_options
from .item_tables import highest_categories, item_frame, item_values, numbers_of, with_parameters
from .options import demands_of, models_by_pattern
from .results import Fit


@suggesting_options
def from_items(
    model: ModelLike | Mapping[str, ModelLike],
    items: KnownItems,
    *,
    scale: Ends | Mapping[str, Ends] | None = None,
    censor: float | Mapping[str, float] | None = None,
    reverse: Names | None = None,
    missing: Codes | Mapping[str, Codes] | None = None,
    labels: Words | Mapping[str, Words] | None = None,
    key: Key | None = None,
    adjust: bool | None = None,
    trait_mean: float | Sequence[float] | None = None,
    trait_sd: float | Sequence[float] | None = None,
    correlation: float | None = None,
    person: str | None = None,
    group: str | None = None,
    item: str | None = None,
    response: str | None = None,
    time: str | None = None,
    within: Names | None = None,
    max_gap: Gap | None = None,
    duplicates: Literal["first"] | None = None,
    sheet: str | int | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
) -> Fit:
    """A model with known parameters, to score or simulate with.

    Parameters
    ----------
    model
        As in `fit`.
    items
        A table or file like `fit.items`, a dict like `fit.parameters`, a fit or a saved fit. An
        empty category parameter means a category of probability 0; an absent `beta_0` is 0.
        Thresholds may stand in for `beta`, and the columns `lowest`, `highest`, `reversed` and
        `censor` for the options.
    scale
        The lowest and highest answer. By default sliders run 0-1 and ratings count from 0.
    censor
        The share of a slider's scale that counts as an end. It should be the one under which the
        items were estimated. Where they bring none, it is what `fit` chooses for answers in whole
        numbers, such as 0.055 on 0-100, and 0.05 on 0-1.
    reverse, missing, labels, key
        As in `fit`.
    adjust
        Whether the model has its adjustment, such as precision, as a second trait. By default it
        has if `items` is an adjusted fit.
    trait_mean, trait_sd, correlation
        The persons' distribution. With two traits the first two may be pairs. By default it is
        that of the fit that `items` is, and otherwise standard normal.
    person, group, item, response, time, within, max_gap, duplicates, sheet, decimal, encoding
        How to read the tables that will be scored, as in `fit`.
    """
    by_pattern = models_by_pattern(model)
    anchors, remarks = anchors_of(items, by_pattern.values(), "items"), Remarks()
    frame = item_frame(anchors.values, None, "items", by_pattern.values())
    if frame.empty:
        raise InputError("items holds no item parameters")
    names = [str(name) for name in frame.index]
    models = _models(by_pattern, names, bool(anchors.adjustment_sd) if adjust is None else adjust)
    frame = with_parameters(frame, models, "items", remarks)
    has_beta = any(each.intercepts and each.intercepts.label == "beta" for each in models.values())
    if has_beta and "beta_0" not in frame.columns:
        frame = frame.assign(beta_0=0.0)

    ends = by_item(scale, names, "scale", parse_scale)
    censors = by_item(censor, names, "censor", parse_censor)
    flipped = select(reverse, names, "reverse", "item")
    words = {**labels_by_item(labels, names), **key_by_item(key, names, names)}
    known = []
    for name, top in zip(names, highest_categories(frame, models.values()), strict=True):
        own = anchors.codings.get(name, Coding())
        own = replace(own, ends=ends.get(name, own.ends), censor=censors.get(name, own.censor))
        support = _support(models[name], name, top, own)
        given = words.get(name, own.labels)
        if isinstance(given, list):
            given = on_scale(name, given, (support.low, support.high))
        known.append(Item(name, support, name in flipped or bool(own.reversed), given))

    item_sets = group_items(known, models)
    population = Population(traits=traits_of([item_set.model for item_set in item_sets]))
    natural = item_values(models, frame, known, "items", remarks)
    tables = [_working_table(item_set, natural).ravel() for item_set in item_sets]
    moments = _moments(population.traits, anchors, trait_mean, trait_sd, correlation)
    point = np.concatenate([*tables, moments])
    options = Options(
        person=person,
        group=group,
        item=item,
        response=response,
        time=time,
        within=as_list(within),
        max_gap=parse_gap(max_gap),
        duplicates=duplicates,
        missing=by_item(missing, names, "missing", parse_missing),
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
    )
    specification = Specification(item_sets, population, Parameters.none(point))
    estimate = Estimate(
        specification=specification,
        layout=Layout(tuple(known), options.saved(), specification.is_diary),
        settings=Settings(models=models),
        point=point,
        covariance=np.empty((0, 0)),
        notes=tuple(remarks.notes),
        warnings=tuple(remarks.warnings),
    )
    for message in remarks.warnings:
        warnings.warn(spelled(message), stacklevel=3)
    return Fit(Study(estimate))


def _models(by_pattern: Mapping[str, Model], names: list[str], adjust: bool) -> Mapping[str, Model]:
    """By item."""
    if adjust not in (True, False):
        raise InputError(f"{keyword('adjust')} must be True or False here, not {adjust!r}")
    models = first_match(by_pattern, names, "model")
    if unmatched := [name for name in names if name not in models]:
        raise InputError(f"{keyword('model')} gives no model for {listed(unmatched)}")
    return require_adjusted(Settings(models=models)).models if adjust else models


def _support(model: Model, name: str, top: int, coding: Coding) -> Support:
    """`top` is the item's highest category that has a parameter."""
    demands = demands_of(model)
    if not demands.support.is_discrete:
        ends = coding.ends or (0.0, 1.0)
        if demands.support is not Interval:
            return demands.support(*ends)
        return Interval(*ends, _usual_censor(ends) if coding.censor is None else coding.censor)
    categories = demands.categories or top + 1
    if categories < 2:
        raise InputError(f"items gives no beta_1 for {name}, and no thresholds")
    low, high = coding.ends or (0.0, categories - 1.0)
    codes = high - low + 1
    if demands.series and (categories <= BINS < codes or codes < categories == BINS):
        return Binned(low, high)  # a diary of sliders, whose categories are not its codes
    if codes < categories or (demands.categories and codes != categories):
        raise InputError(
            f"{name} has {categories} categories, which does not fit {keyword('scale')}"
        )
    return demands.support(low, high)


def _usual_censor(ends: Ends) -> float:
    """What `fit` chooses for the usual answers on such a scale: whole numbers, or else any.

    The answers that will be scored have no say, or one person's score would depend on the others.
    """
    low, high = ends
    return default_censor(np.array([low + 1]), low, high) if has_whole_steps(ends) else NARROWEST


def _working_table(item_set: ItemSet, natural: pd.DataFrame) -> Array:
    """Every parameter must be given. An empty intercept is that of a category nobody chooses."""
    model, table = item_set.model, item_set.given(natural)
    if model.intercepts:
        intercepts, *others = parts_of(model, table)
        intercepts[np.isnan(intercepts)] = -np.inf
        for rows in others:
            rows[is_idle(model, intercepts)] = 0
    if len(absent := np.argwhere(np.isnan(table))):
        row, item = absent[0]
        raise InputError(f"items gives no {item_set.rows[row].label} for {item_set.names[item]}")
    return to_working(model, table)


def _moments(
    traits: Sequence[Trait],
    anchors: Anchors,
    mean: float | Sequence[float] | None,
    sd: float | Sequence[float] | None,
    correlation: float | None,
) -> Array:
    """The population's working values. What is not given is the anchors' own, or else standard."""
    means, sds = np.array([anchors.traits.get(trait.name, Normal()) for trait in traits]).T
    is_own = [not trait.is_adjustment for trait in traits]
    for option, given, values in (("trait_mean", mean, means), ("trait_sd", sd, sds)):
        if given is None:
            continue
        numbers = numbers_of(given, option).ravel()
        if len(numbers) not in (1, len(traits)):
            raise InputError(f"{keyword(option)} takes one value, or one for each trait")
        # A single value says nothing of an adjustment.
        values[is_own if len(numbers) == 1 else slice(None)] = numbers
    correlation = anchors.correlation if correlation is None else correlation
    if not (np.isfinite([means, sds]).all() and (sds > 0).all() and abs(correlation) < 1):
        raise InputError(
            f"{keyword('trait_sd')} must be positive, and {keyword('correlation')} between −1 and 1"
        )
    return np.concatenate([means, np.log(sds), [math.atanh(correlation)] * (len(traits) - 1)])

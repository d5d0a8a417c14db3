"""A `Fit` from known item parameters."""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from symirt.analysis.study import Study
from symirt.errors import InputError
from symirt.estimation.adjustment import require_adjusted
from symirt.estimation.estimate import Estimate
from symirt.keywords import keyword
from symirt.reading.names import as_list, by_item, first_match, select
from symirt.reading.words import listed
from symirt.responses import Coding, Item, Layout
from symirt.responses.options import Options, parse_censor, parse_gap, parse_missing, parse_scale
from symirt.responses.remarks import Remarks
from symirt.responses.wording.deciding import on_scale
from symirt.responses.wording.options import key_by_item, labels_by_item
from symirt.runtime.model import Model
from symirt.runtime.supports import Interval, Support
from symirt.runtime.types import Array
from symirt.specification.item_sets import ItemSet, group_items, traits_of
from symirt.specification.parameters import Parameters
from symirt.specification.population import Population
from symirt.specification.scales import to_working
from symirt.specification.settings import Settings
from symirt.specification.specification import Specification
from symirt.specification.vectors import is_idle, parts_of

from .anchors import KnownItems, anchors_of
from .arguments import (
    Codes,
    Ends,
    Gap,
    Key,
    ModelLike,
    Names,
    Words,
    suggesting_options,
)
from .item_tables import highest_categories, item_frame, item_values, with_parameters
from .options import demands_of, models_by_pattern
from .results import Fit

CENSOR = 0.005  # of a slider, where neither the items nor the user say


@suggesting_options
def from_items(
    model: "ModelLike | Mapping[str, ModelLike]",
    items: KnownItems,
    *,
    scale: Ends | Mapping[str, Ends] | None = None,
    censor: float | Mapping[str, float] | None = None,
    reverse: Names | None = None,
    missing: Codes | Mapping[str, Codes] | None = None,
    labels: Words | Mapping[str, Words] | None = None,
    key: Key | None = None,
    adjust: bool | None = None,
    trait_mean: float | Sequence[float] = 0.0,
    trait_sd: float | Sequence[float] = 1.0,
    correlation: float = 0.0,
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
    censor, reverse, missing, labels, key
        As in `fit`.
    adjust
        Whether the model has its adjustment, such as precision, as a second trait. By default it
        has if `items` is an adjusted fit, and then takes that trait's SD from there.
    trait_mean, trait_sd, correlation
        The persons' distribution. With two traits the first two may be pairs.
    person, group, item, response, time, within, max_gap, duplicates, sheet, decimal, encoding
        How to read the tables that will be scored, as in `fit`.
    """
    by_pattern = models_by_pattern(model)
    anchors, remarks = anchors_of(items, by_pattern.values(), "items"), Remarks()
    frame = item_frame(anchors.values, None, "items", by_pattern.values())
    if frame.empty:
        raise InputError("items holds no item parameters")
    names = [str(name) for name in frame.index]
    models = first_match(by_pattern, names, "model")
    if unmatched := [name for name in names if name not in models]:
        raise InputError(f"{keyword('model')} gives no model for {listed(unmatched)}")
    if adjust or (adjust is None and anchors.adjustment_sd):
        models = dict(require_adjusted(Settings(models=models)).models)
        # A single mean or SD is that of the model's own trait.
        trait_mean = [*np.ravel(trait_mean), 0.0][: max(np.size(trait_mean), 2)]
        trait_sd = [*np.ravel(trait_sd), anchors.adjustment_sd or 1.0][: max(np.size(trait_sd), 2)]
    frame = with_parameters(frame, models, "items", remarks)
    has_beta = any(each.intercepts and each.intercepts.label == "beta" for each in models.values())
    if has_beta and "beta_0" not in frame.columns:
        frame = frame.assign(beta_0=0.0)
    flipped = select(reverse, names, "reverse", "item")
    ends, censors = (
        by_item(scale, names, "scale", parse_scale),
        by_item(censor, names, "censor", parse_censor),
    )
    words = {**labels_by_item(labels, names), **key_by_item(key, names, names)}
    known: tuple[Item, ...] = ()
    for name, top in zip(names, highest_categories(frame, models.values()), strict=True):
        own = anchors.codings.get(name, Coding())
        margin = censors.get(name, CENSOR if own.censor is None else own.censor)
        support = _support(models[name], name, top, ends.get(name, own.ends), margin)
        given = words.get(name, own.labels)
        if isinstance(given, list):
            given = on_scale(name, given, (support.low, support.high))
        known += (Item(name, support, name in flipped or bool(own.reversed), given),)
    item_sets = group_items(known, models)
    population = Population(traits=traits_of([item_set.model for item_set in item_sets]))
    natural = item_values(models, frame, known, "items", remarks)
    tables = [_working_table(item_set, natural).ravel() for item_set in item_sets]
    moments = _moments(len(population.traits), trait_mean, trait_sd, correlation)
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
        layout=Layout(known, options.saved(), specification.is_diary),
        settings=Settings(models=models),
        point=point,
        covariance=np.empty((0, 0)),
        notes=tuple(remarks.notes),
        warnings=tuple(remarks.warnings),
    )
    for message in remarks.warnings:
        warnings.warn(message, stacklevel=3)
    return Fit(Study(estimate))


def _support(model: Model, name: str, top: int, scale: Ends | None, censor: float) -> Support:
    """`top` is the item's highest category that has a parameter."""
    family = demands_of(model)
    if not family.support.is_discrete:
        return family.support(*(scale or (0.0, 1.0)), censor * (family.support is Interval))
    if not (top := (family.categories or top + 1) - 1):
        raise InputError(f"items gives no beta_1 for {name}")
    low, high = scale or (0.0, float(top))
    if high - low < top or (family.categories and high - low != top):
        raise InputError(f"{name} has {top + 1} categories, which does not fit {keyword('scale')}")
    return family.support(low, high)


def _working_table(item_set: ItemSet, natural: pd.DataFrame) -> Array:
    table = item_set.given(natural)
    for row, column in np.argwhere(np.isnan(table[: len(item_set.model.parameters)])):
        raise InputError(f"items gives no {item_set.rows[row].label} for {item_set.names[column]}")
    model, parts = item_set.model, parts_of(item_set.model, table)
    for vector, rows in zip(model.vectors, parts[1:], strict=True):
        rows[is_idle(model, np.nan_to_num(parts[0], nan=-np.inf, neginf=-np.inf))] = 0
        for k, column in np.argwhere(np.isnan(rows)):
            raise InputError(f"items gives no {vector.label}_{k} for {item_set.names[column]}")
    return to_working(item_set.model, np.where(np.isnan(table), -np.inf, table))


def _moments(
    n_traits: int, mean: float | Sequence[float], sd: float | Sequence[float], correlation: float
) -> Array:
    """The population's working values."""
    if not {np.size(mean), np.size(sd)} <= {1, n_traits}:
        raise InputError(
            f"trait_mean= and {keyword('trait_sd')} take a value for each of the {n_traits} traits"
        )
    means, sds = (np.broadcast_to(np.asarray(value, float), n_traits) for value in (mean, sd))
    if not (np.isfinite([means, sds]).all() and (sds > 0).all() and abs(correlation) < 1):
        raise InputError(
            f"{keyword('trait_sd')} must be positive, and correlation= between −1 and 1"
        )
    return np.concatenate([means, np.log(sds), [math.atanh(correlation)] * (n_traits - 1)])

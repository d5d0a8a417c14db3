"""Known items: their parameters, and the coding under which those parameters hold."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading import cells
from symirt.responses import Coding
from symirt.responses.options import parse_censor, parse_scale
from symirt.runtime.model import Model

from . import registry, storage
from .arguments import Ends, ItemValues
from .item_tables import CODING, is_by_item, item_frame
from .results import Fit

type KnownItems = ItemValues | Fit
"""Item values, a fit, a saved fit, or the folder that holds one."""

FEWEST_STEPS = 4  # a slider's scale that is shorter than 1 to 5 is not answered in whole numbers
CENSOR_OF_0_1_0 = 0.005


class Normal(NamedTuple):
    mean: float = 0.0
    sd: float = 1.0


@dataclass(frozen=True)
class Anchors:
    """What comes after `codings` is known only of items that come from a fit."""

    values: ItemValues
    codings: dict[str, Coding]
    """By the items' names in `values`."""
    traits: dict[str, Normal] = field(default_factory=dict)
    """By name, the distribution of each trait over all of the fit's persons."""
    correlation: float = 0.0
    adjustment_sd: float = 0.0
    """0 if the fit had no adjustment."""


def anchors_of(given: KnownItems, models: Iterable[Model], option: str) -> Anchors:
    """`models` has any model of the user's own that a saved fit needs."""
    if isinstance(given, str | os.PathLike):
        path = storage.file_in(Path(given).expanduser())
        own = [model for model in models if isinstance(model, registry.OwnModel)]
        given = Fit(storage.from_file(path, own)) if path.suffix.lower() == ".json" else path
    if isinstance(given, Fit):
        return _of_fit(given)
    if isinstance(given, Mapping) and not is_by_item(given):
        return Anchors(given, {})
    frame = item_frame(given, None, option, models)
    rows = frame.filter(CODING).to_dict("index") if len(frame.filter(CODING).columns) else {}
    codings = {str(name): _coding(str(name), row, option) for name, row in rows.items()}
    if _was_written_by_0_1_0(frame):
        codings = {name: _as_censored_by_0_1_0(coding) for name, coding in codings.items()}
    # A table without names follows the order of the items, which is not known yet.
    return Anchors(given if isinstance(given, pd.DataFrame) else frame, codings)


def _of_fit(fit: Fit) -> Anchors:
    estimate = fit._study.estimate
    specification, table = estimate.specification, fit.items
    parameters = {row.label for item_set in specification.item_sets for row in item_set.rows}
    means, sds, correlation = specification.population.overall(estimate.point)
    return Anchors(
        values=table[[name for name in table if name in parameters or name in CODING]],
        codings={
            item.name: Coding(
                ends=(item.low, item.high),
                reversed=item.reversed,
                censor=item.censor,
                labels=item.labels,
            )
            for item in estimate.layout.items
        },
        traits={
            trait.name: Normal(mean, sd)
            for trait, mean, sd in zip(specification.traits, means, sds, strict=True)
        },
        correlation=correlation,
        adjustment_sd=fit.adjustment.sd if fit.adjustment else 0.0,
    )


def _coding(name: str, row: Mapping[Any, Any], option: str) -> Coding:
    read = [cells.number(None if pd.isna(row.get(c)) else row[c]) for c in CODING]
    for column, value in zip(CODING, read, strict=True):
        if value is None or (column == "reversed" and not (np.isnan(value) or value in (0, 1))):
            wanted = "TRUE or FALSE" if column == "reversed" else "a number"
            raise InputError(
                f"{keyword(option)} has {row[column]!r} as {column} of {name}, and not {wanted}"
            )
    low, high, is_reversed, censor = np.array(read, float)
    if np.isnan(low) != np.isnan(high):
        raise InputError(f"{keyword(option)} needs both lowest and highest for {name}, or neither")
    return Coding(
        ends=None if np.isnan(low) else parse_scale((float(low), float(high))),
        reversed=None if np.isnan(is_reversed) else bool(is_reversed),
        censor=None if np.isnan(censor) else parse_censor(censor),
    )


def has_whole_steps(ends: Ends) -> bool:
    """Whether a slider's ends suggest answers in whole numbers, as 0 to 100 and 1 to 7 do."""
    low, high = ends
    return low % 1 == high % 1 == 0 and high - low >= FEWEST_STEPS


def _was_written_by_0_1_0(frame: pd.DataFrame) -> bool:
    """Its items.csv has fit statistics, but neither the censoring nor the RMSD."""
    columns = set(frame.columns)
    return {"lowest", "p_simulated"} <= columns and columns.isdisjoint({"censor", "rmsd"})


def _as_censored_by_0_1_0(coding: Coding) -> Coding:
    """That version censored a fixed share of the scale, or half a point where that was more."""
    ends = coding.ends
    half_a_point = 0.5 / (ends[1] - ends[0]) if ends and has_whole_steps(ends) else 0.0
    return replace(coding, censor=max(CENSOR_OF_0_1_0, half_a_point))

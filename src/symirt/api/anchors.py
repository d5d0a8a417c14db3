"""Known items: their parameters, and the coding under which those parameters hold."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading import cells
from symirt.responses import Coding
from symirt.responses.options import parse_censor, parse_scale
from symirt.runtime.model import Model

from . import registry, storage
from .arguments import ItemValues
from .item_tables import CODING, is_by_item, item_frame
from .results import Fit

KnownItems: TypeAlias = ItemValues | Fit
"""Item values, a fit, a saved fit, or the folder that holds one."""


@dataclass(frozen=True)
class Anchors:
    values: ItemValues
    codings: dict[str, Coding]
    """By the items' names in `values`."""
    adjustment_sd: float = 0.0
    """Of the fit that they come from; 0 if it had no adjustment, or they come from a table."""


def anchors_of(given: KnownItems, models: Iterable[Model], option: str) -> Anchors:
    """`models` has any model of the user's own that a saved fit needs."""
    if isinstance(given, str | os.PathLike):
        path = Path(os.path.expanduser(given))
        own = [model for model in models if isinstance(model, registry.OwnModel)]
        path = path / "fit.json" if path.is_dir() else path
        given = Fit(storage.from_file(path, own)) if path.suffix.lower() == ".json" else path
    if isinstance(given, Fit):
        return _of_fit(given, option)
    if isinstance(given, Mapping) and not is_by_item(given):
        return Anchors(given, {})
    frame = item_frame(given, None, keyword(option), models)
    rows = frame.filter(CODING).to_dict("index") if len(frame.filter(CODING).columns) else {}
    codings = {str(name): _coding(str(name), row, option) for name, row in rows.items()}
    # A table without names follows the order of the items, which is not known yet.
    return Anchors(given if isinstance(given, pd.DataFrame) else frame, codings)


def _of_fit(fit: Fit, option: str) -> Anchors:
    estimate = fit._study.estimate
    parameters = {row.label for each in estimate.specification.item_sets for row in each.rows}
    table = fit.items
    anchors = anchors_of(table[[c for c in table if c in parameters or c in CODING]], (), option)
    codings = {
        item.name: replace(anchors.codings[item.name], labels=item.labels)
        for item in estimate.layout.items
    }
    return Anchors(anchors.values, codings, fit.adjustment.sd if fit.adjustment else 0.0)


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

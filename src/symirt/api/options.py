"""Item parameters and priors as users give them, checked and put in the engine's form."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.estimation.space import Priors
from symirt.reading.cells import is_number
from symirt.reading.files import read_file
from symirt.reading.names import fold, lookup, tidy
from symirt.reading.options import FileOptions
from symirt.responses import Item, find
from symirt.runtime import domains
from symirt.runtime.model import Model
from symirt.runtime.types import Array

CODING = ("lowest", "highest", "reversed")  # columns of the written item table
_SHARED = re.compile("|".join([*CODING, r"beta_\d+"]))


def priors_for(model: Model, given: Any) -> Priors:
    """True or None for the model's own, False for none, or a dict of changes to its own."""
    priors = {p.label: p.prior for p in model.parameters if p.prior and given is not False}
    if given is None or isinstance(given, bool):
        return priors
    if not isinstance(given, Mapping):
        raise InputError("priors= must be False, or a dict such as {'delta': (0, 2)}")
    everything = {p.label: given["*"] for p in model.parameters if "*" in given}
    for name, prior in (everything | {k: v for k, v in given.items() if k != "*"}).items():
        label = _label(model, name, "priors")
        priors.pop(label, None)
        if prior is not None:
            mean, sd = _numbers(prior, "priors") if np.shape(prior) == (2,) else (math.nan,) * 2
            if not (math.isfinite(mean) and 0 < sd < math.inf):
                raise InputError(
                    f"priors= needs a mean and a positive SD for {name}, not {prior!r}"
                )
            priors[label] = float(mean), float(sd)
    return priors


def _label(model: Model, name: str, option: str, others: Sequence[str] = ()) -> str:
    labels = {parameter.name: parameter.label for parameter in model.parameters}
    known = [*labels.values(), *others]
    return (
        labels.get(name) or lookup(_heading(name), known) or find(name, known, option, "parameter")
    )


def _heading(column: object) -> str:
    return fold(column).replace(" ", "_")


def _numbers(values: Any, option: str) -> Array:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{option} must hold numbers: {error}") from error


def _read_items(path: Path) -> pd.DataFrame:
    """The items' names are in the column `item`, or else in the first. Text columns are remarks."""
    table = read_file(path, FileOptions())
    key = lookup("item", table.names) or table.names[0]
    columns = {
        name: table.numbers(name, ())
        for name in table.names
        if name != key
        and (fold(name) == "reversed" or table.column(name).dropna().map(is_number).any())
    }
    names = [tidy(name) for name in table.column(key)]
    return pd.DataFrame(columns, names).dropna(how="all")


def item_frame(given: Any, names: Sequence[str] | None, option: str) -> pd.DataFrame:
    """A row per item, from a table, a dict by item of dicts, or a dict by parameter."""
    if isinstance(given, str | os.PathLike):
        given = _read_items(Path(given))
    if isinstance(given, pd.DataFrame):
        frame = given.set_index("item") if "item" in given.columns else given
    elif not isinstance(given, Mapping):
        raise InputError(f"{option} takes a table with a row per item, or a dict")
    elif all(isinstance(value, Mapping) for value in given.values()):
        frame = pd.DataFrame.from_dict(dict(given), orient="index")
    else:
        columns = dict(given)
        if np.ndim(columns.get("beta", 0)) == 2:
            columns |= {f"beta_{k}": row for k, row in enumerate(np.transpose(columns.pop("beta")))}
        try:
            frame = pd.DataFrame(columns, None if names is None else list(names))
        except ValueError as error:
            raise InputError(f"{option} needs one value for each item: {error}") from error
    if isinstance(frame.index, pd.RangeIndex):
        frame = frame.set_axis(list(names or [f"item{k + 1}" for k in frame.index])[: len(frame)])
    frame = frame.rename(columns=lambda c: h if _SHARED.fullmatch(h := _heading(c)) else c)
    if frame.index.has_duplicates:
        raise InputError(f"{option} has two rows for {frame.index[frame.index.duplicated()][0]}")
    return frame


def item_values(
    model: Model, given: Any, items: Sequence[Item], option: str, columns: Sequence[str] = ()
) -> Array:
    """Natural values, parameter × item, with NaN where none is given.

    Values for those of the data's `columns` that are not fitted are ignored.
    """
    names = [item.name for item in items]
    frame = item_frame(given, names, f"{option}=")
    frame = frame[~frame.index.isin(set(columns) - set(names))]
    size = max(item.categories for item in items) if model.intercepts else 0
    rows = [
        *(parameter.label for parameter in model.parameters),
        *(f"beta_{k}" for k in range(size)),
    ]
    places = [names.index(find(str(name), names, option, "fitted item")) for name in frame.index]
    _require_same_coding(frame, [items[place] for place in places], option)
    values = np.full((len(rows), len(names)), np.nan)
    for column in frame.columns:
        if not _is_derived(model, str(column)) and frame[column].notna().any():
            row = rows.index(_label(model, str(column), option, rows[len(model.parameters) :]))
            values[row, places] = _numbers(frame[column], f"{option}=")
    for parameter, row_values in zip(model.parameters, values, strict=False):
        inside = getattr(domains, parameter.domain)(row_values) & np.isfinite(row_values)
        for name in np.array(names)[~inside & ~np.isnan(row_values)]:
            raise InputError(
                f"{option}= gives {name} a {parameter.label} that is not {parameter.domain}"
            )
    if model.intercepts:
        intercepts = values[len(model.parameters) :]
        if (intercepts == np.inf).any():
            raise InputError(f"{option}= gives a category parameter of +∞")
        if not model.family.series and "beta_0" not in frame.columns:
            intercepts[0, np.isfinite(intercepts).any(axis=0)] = 0
    return values


def _require_same_coding(frame: pd.DataFrame, items: Sequence[Item], option: str) -> None:
    """If the data lacks an end category, every parameter might be applied to the wrong one."""
    for item, is_reversed in zip(items, frame.get("reversed", ()), strict=False):
        if is_reversed == (not item.reversed):
            raise InputError(f"{option}= and reverse= disagree on whether {item.name} is reversed")
    for item, top in zip(items, highest_categories(frame), strict=True):
        if top >= item.categories:
            raise InputError(
                f"{option}= gives {item.name} {top + 1} categories, but its answers run from "
                f"{item.low:g} to {item.high:g}; give its ends with scale="
            )


def highest_categories(frame: pd.DataFrame) -> list[int]:
    """For each item, the highest k that has a beta_k."""
    ks = [str(name).removeprefix("beta_") for name in frame.columns]
    numbers = np.array([int(k) if k.isdigit() else 0 for k in ks], int)
    return [int(k) for k in (frame.notna().to_numpy() * numbers).max(axis=1, initial=0)]


def _is_derived(model: Model, column: str) -> bool:
    """The columns of `fit.items` and of the written item table that are not parameters."""
    others = (*model.summaries, "outfit", "infit", "chi2", "df", "p", "p_simulated", "misfit")
    is_own = any(column == parameter.label for parameter in model.parameters)
    name = _heading(column)
    is_extra = name in (*map(_heading, others), *CODING)
    return not is_own and (is_extra or name.endswith("_se") or name.startswith("threshold_"))

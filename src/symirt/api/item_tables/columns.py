"""Which columns of an item table are parameters. No other is dropped without a note."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.cells import is_number
from symirt.reading.names import find, lookup
from symirt.reading.words import listed
from symirt.responses.remarks import Remarks
from symirt.runtime.model import Model
from symirt.specification.vectors import vectors_of

from .frames import CODING, heading, numbers_of
from .thresholds import with_thresholds_undone

# The columns of items.csv that describe the fit, whatever the model.
DIAGNOSTICS = (
    *("has_peak", "has_trough", "outfit", "infit", "chi2", "df", "p", "p_simulated"),
    *("rmsd", "rmsd_p", "s_x2", "s_x2_df", "s_x2_p", "misfit", "how"),
)


def label_of(models: Sequence[Model], name: str, option: str, others: Sequence[str] = ()) -> str:
    """The scalar parameter that a user's name means, or else one of `others`."""
    labels = {p.name: p.label for model in models for p in model.parameters}
    known = list(dict.fromkeys([*labels.values(), *others]))
    return (
        labels.get(name) or lookup(heading(name), known) or find(name, known, option, "parameter")
    )


def with_parameters(
    frame: pd.DataFrame, models: Mapping[str, Model], option: str, remarks: Remarks
) -> pd.DataFrame:
    """The coding, and the columns that must be parameters. `models` is by item."""
    used = list({model.name: model for model in models.values()}.values())
    frame = with_thresholds_undone(_under_labels(frame, used, option), models, remarks)
    others = [
        name
        for name, column in frame.items()
        if name not in CODING and (_is_derived(used, str(name)) or _is_text(column))
    ]
    unused = [str(name) for name in others if frame[name].notna().any() and not _is_error(name)]
    frame = frame.drop(columns=others)
    if unused and frame.drop(columns=list(CODING), errors="ignore").isna().all(axis=None):
        raise InputError(
            f"{keyword(option)} has no parameter of the model, and none follows from "
            f"{listed(unused)}"
        )
    if unused:
        remarks.notes.append(
            f"These columns of {keyword(option)} are not parameters, and were not used: "
            f"{listed(unused)}."
        )
    return frame


def _under_labels(frame: pd.DataFrame, models: Sequence[Model], option: str) -> pd.DataFrame:
    """With each parameter's column under the parameter's label, and holding numbers."""
    labels = {name: p.label for m in models for p in m.parameters for name in (p.name, p.label)}
    frame = frame.rename(columns=lambda c: labels.get(c) or lookup(c, list(labels.values())) or c)
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"{keyword(option)} has two columns for {twice}")
    is_entry = frame.columns.astype(str).str.fullmatch(r".+_\d+")
    for name in frame.columns[is_entry | frame.columns.isin(labels.values())]:
        frame[name] = numbers_of(frame[name], option)
    return frame


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "biuf" and not column.dropna().map(is_number).any()


def _is_error(column: object) -> bool:
    """Whether it holds standard errors."""
    return heading(column).endswith("_se")


def _is_derived(models: Sequence[Model], column: str) -> bool:
    """Whether it is a column of `fit.items` or of items.csv that is not a parameter."""
    scalars = [parameter.label for model in models for parameter in model.parameters]
    vectors = tuple(f"{vector.label}_" for model in models for vector in vectors_of(model))
    if column in scalars or (column.startswith(vectors) and column[-1].isdigit()):
        return False
    summaries = [heading(name) for model in models for name in model.summaries]
    of_steps = ("threshold_", *(f"{name}_" for model in models for name in model.step_summaries))
    name = heading(column)
    return name in (*summaries, *DIAGNOSTICS) or name.startswith(of_steps) or _is_error(name)


def highest_categories(frame: pd.DataFrame, models: Iterable[Model]) -> list[int]:
    """For each item, the highest k that has a beta_k, or whatever its model calls them."""
    labels = {model.intercepts.label for model in models if model.intercepts}
    parts = (str(name).rpartition("_") for name in frame.columns)
    numbers = np.array(
        [int(k) if stem in labels and k.isdigit() else 0 for stem, _, k in parts], int
    )
    return [int(k) for k in (frame.notna().to_numpy() * numbers).max(axis=1, initial=0)]

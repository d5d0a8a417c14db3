"""From thresholds, as item banks publish them, to the parameters that they stand for.

A rating model has a vector, such as β, with an entry for each category. A threshold is a summary
of step k: a function tₖ = f(βₖ, βₖ₋₁) that may use the item's other parameters too. The GGUM's τ is
another such summary. Each is linear in βₖ, so two evaluations of f invert it, step after step:

    βₖ = (tₖ − f(0, βₖ₋₁)) / (f(1, βₖ₋₁) − f(0, βₖ₋₁)).

The result is put back into f as a check, since a user's own summary need not be linear.
"""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.reading.cells import rounding
from symirt.reading.words import listed
from symirt.responses import Item
from symirt.responses.remarks import Remarks
from symirt.runtime.model import Model
from symirt.runtime.supports import Ordinal
from symirt.runtime.types import Array
from symirt.specification.item_sets import group_items

type Summary = Callable[[int, Array, Array], Array]
"""f, given k, βₖ and βₖ₋₁. The last two and the result are (n_items,)."""


def with_thresholds_undone(
    frame: pd.DataFrame, models: Mapping[str, Model], remarks: Remarks
) -> pd.DataFrame:
    """Give an item that has only thresholds, or the like, the entries that they stand for.

    The thresholds that have been used, or checked against given entries, are emptied.
    """
    frame = frame.copy()
    for model in {model.name: model for model in models.values()}.values():
        items = [item for item in frame.index if models[str(item)].name == model.name]
        if model.intercepts and not model.vectors:
            for name in _summary_names(model):
                _undo(frame, items, model, name, remarks)
        elif "threshold_1" in frame and (location := _location(model)):
            given, threshold = _numbers(frame, items, [location, "threshold_1"])
            frame.loc[items, location] = np.where(np.isnan(given), threshold, given)
            frame.loc[items, "threshold_1"] = np.where(np.isnan(given), np.nan, threshold)
    return frame


def _summary_names(model: Model) -> list[str]:
    """The model's own. If its log odds are linear in one trait, it has thresholds in any case."""
    has_thresholds = model.linear and len(model.traits) == 1 and not model.family.series
    return list(dict.fromkeys([*model.step_summaries, *(["threshold"] if has_thresholds else [])]))


def _numbers(frame: pd.DataFrame, items: list[str], columns: list[str]) -> Array:
    """(n_columns, n_items), with NaN for an absent column."""
    return frame.reindex(index=items, columns=columns).to_numpy(float).T


@np.errstate(all="ignore")
def _undo(frame: pd.DataFrame, items: list[str], model: Model, name: str, remarks: Remarks) -> None:
    """In place, for one model's items and the summary that is called `name`."""
    assert model.intercepts is not None
    columns = list(frame.filter(regex=rf"^{name}_[1-9]\d?$").columns)
    if not (columns and items):
        return
    steps = range(1, 1 + max(int(column.rpartition("_")[2]) for column in columns))
    labels = [f"{model.intercepts.label}_{k}" for k in (0, *steps)]
    thresholds = _numbers(frame, items, [f"{name}_{k}" for k in steps])
    scalars = _numbers(frame, items, [parameter.label for parameter in model.parameters])
    given = _numbers(frame, items, labels)
    summary = _summary(model, name, scalars, len(labels))
    entries, is_solved = _inverted(summary, thresholds, lowest=np.nan_to_num(given[0]))

    is_needed = np.isnan(given[1:]).all(axis=0) & ~np.isnan(thresholds).all(axis=0)
    if len(unsolved := np.argwhere(~is_solved & is_needed)):
        step, item = unsolved[0]
        needs = [*(f"its {p.label}" for p in model.parameters), "the steps below it"]
        raise InputError(f"{name}_{step + 1} of {items[item]} needs {listed(needs)}")
    differs = (abs(entries - given) > _rounding_error(thresholds, scalars, given)).any(axis=0)
    if differs.any():
        remarks.warnings.append(
            f"The {name}s of {listed(list(np.array(items)[differs]), 10)} do not follow from their "
            f"parameters, which were used. To use the {name}s, leave out {labels[1]} and the like."
        )
    for label, values in zip(labels, np.where(is_needed, entries, given), strict=True):
        if label != labels[0] or label in frame:
            frame.loc[items, label] = values
    frame[columns] = frame[columns].astype(float).drop(items)


def _inverted(
    summary: Summary, thresholds: Array, lowest: Array
) -> tuple[Array, NDArray[np.bool_]]:
    """The entries, (n_steps + 1, n_items), and whether they give each threshold back."""
    entries, is_solved = [lowest], []
    for k, threshold in enumerate(thresholds, 1):
        below = entries[-1]
        at_0, at_1 = (summary(k, np.full_like(below, entry), below) for entry in (0, 1))
        entries.append((threshold - at_0) / (at_1 - at_0))
        is_met = np.isclose(summary(k, entries[-1], below), threshold)
        is_solved.append(is_met | np.isnan(threshold))
    return np.array(entries), np.array(is_solved)


def _rounding_error(thresholds: Array, scalars: Array, entries: Array) -> Array:
    """How far the table's rounding could move an item's entries, (n_items,).

    Each step adds a product of two rounded numbers, which errs by their sizes times the rounding.
    """
    sizes = 1 + abs(scalars).sum(axis=0) + np.nansum(abs(thresholds), axis=0)
    return rounding(np.concatenate([thresholds, scalars, entries])) * len(entries) * sizes


def _summary(model: Model, name: str, scalars: Array, categories: int) -> Summary:
    if name in model.step_summaries:
        return lambda k, entry, below: model.step_summaries[name](*scalars, k, entry, below)
    # Adjacent categories have the log odds offset + slope·θ + βₖ − βₖ₋₁, which is 0 at a threshold.
    items = [Item(str(at), Ordinal(0, categories - 1)) for at in range(scalars.shape[1])]
    [item_set] = group_items(items, {item.name: model for item in items})
    without_intercepts = np.concatenate([scalars, np.zeros((categories, len(items)))])
    law = item_set.law(without_intercepts, np.array([[0.0, 1.0]]))
    log_odds = np.diff(np.log([law.density(k) for k in range(categories)]), axis=0)
    offset, slope = log_odds[..., 0], log_odds[..., 1] - log_odds[..., 0]  # (n_steps, n_items)
    return lambda k, entry, below: (below - entry - offset[k - 1]) / slope[k - 1]


def _location(model: Model) -> str | None:
    """The parameter of a binary item that moves with the trait, point for point, if it has one."""
    shifts = model.traits[0].shifts
    if model.family.categories != 2 or model.unfolding or len(shifts) != 1:
        return None
    # Move it together with the trait, and see whether the item stays the same.
    places, others = np.array([0.0, 1.0]), np.full(2, 0.3)  # 0.3 lies in every domain
    scalars = [places if p.label in shifts else others for p in model.parameters]
    links = model.links(*[places] * len(model.traits), *scalars)
    return shifts[0] if all(np.allclose(link, np.mean(link)) for link in links) else None

"""From thresholds, as item banks publish them, to the parameters that they stand for."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.reading.cells import rounding
from symirt.reading.words import listed
from symirt.responses import Item
from symirt.responses.remarks import Remarks
from symirt.runtime.model import Model
from symirt.runtime.supports import Ordinal
from symirt.runtime.types import Array
from symirt.specification.item_sets import group_items

Summary = Callable[[int, Array, Array], Array]
"""Of step k, from its own entry and the one below: (n_items,) each."""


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
            names = [*model.step_summaries, *(["threshold"] if has_thresholds(model) else [])]
            for name in dict.fromkeys(names):
                _undo(frame, items, model, name, remarks)
        elif "threshold_1" in frame and (location := _location(model)):
            given, threshold = _numbers(frame, items, [location, "threshold_1"])
            frame.loc[items, location] = np.where(np.isnan(given), threshold, given)
            frame.loc[items, "threshold_1"] = np.where(np.isnan(given), np.nan, threshold)
    return frame


def has_thresholds(model: Model) -> bool:
    return model.linear and len(model.traits) == 1 and not model.family.series


def _numbers(frame: pd.DataFrame, items: list[str], columns: list[str]) -> Array:
    """(n_columns, n_items), with NaN for an absent column."""
    return frame.reindex(index=items, columns=columns).to_numpy(float).T


@np.errstate(all="ignore")
def _undo(frame: pd.DataFrame, items: list[str], model: Model, name: str, remarks: Remarks) -> None:
    """A summary is taken to be linear in its step's entry, and the result is checked."""
    assert model.intercepts is not None
    columns = list(frame.filter(regex=rf"^{name}_[1-9]\d?$").columns)
    if not (columns and items):
        return
    steps = range(1, 1 + max(int(column.rpartition("_")[2]) for column in columns))
    labels = [f"{model.intercepts.label}_{k}" for k in (0, *steps)]
    values = _numbers(frame, items, [f"{name}_{k}" for k in steps])
    scalars = _numbers(frame, items, [parameter.label for parameter in model.parameters])
    given, summary = _numbers(frame, items, labels), _summary(model, name, scalars, len(labels))
    entries, zeros = np.zeros_like(given), np.zeros(len(items))
    entries[0], has_entries = np.nan_to_num(given[0]), ~np.isnan(given[1:]).all(axis=0)
    for k, value in zip(steps, values, strict=True):
        at_0, at_1 = (summary(k, zeros + entry, entries[k - 1]) for entry in (0, 1))
        entries[k] = (value - at_0) / (at_1 - at_0)
        is_met = np.isnan(value) | np.isclose(summary(k, entries[k], entries[k - 1]), value)
        for item in np.array(items)[~is_met & ~has_entries]:
            others = [f"its {parameter.label}" for parameter in model.parameters]
            raise InputError(
                f"{name}_{k} of {item} needs {listed([*others, 'the steps below it'])}"
            )
    # Each rounded number moves an entry by its error times the size of the others.
    error = rounding(np.concatenate([values, scalars, given]))
    slack = error * len(labels) * (1 + abs(scalars).sum(axis=0) + np.nansum(abs(values), axis=0))
    if differing := list(np.array(items)[(abs(entries - given) > slack).any(axis=0)]):
        remarks.warnings.append(
            f"The {name}s of {listed(differing, 10)} do not follow from their parameters, which "
            f"were used. To use the {name}s, leave out {labels[1]} and the like."
        )
    is_new = ~has_entries & ~np.isnan(values).all(axis=0)
    for label, old, new in zip(labels[1:], given[1:], entries[1:], strict=True):
        frame.loc[items, label] = np.where(is_new, new, old)
    if labels[0] in frame:
        frame.loc[items, labels[0]] = np.where(is_new, entries[0], given[0])
    frame[columns] = frame[columns].astype(float).drop(items)


def _summary(model: Model, name: str, scalars: Array, categories: int) -> Summary:
    if name in model.step_summaries:
        return lambda k, entry, below: model.step_summaries[name](*scalars, k, entry, below)
    # Adjacent categories have the log odds a + b·θ + entry − below, and are equally likely at 0.
    items = [Item(str(at), Ordinal(0, categories - 1)) for at in range(scalars.shape[1])]
    [item_set] = group_items(items, {item.name: model for item in items})
    natural = np.concatenate([scalars, np.zeros((categories, len(items)))])
    law = item_set.law(natural, np.array([[0.0, 1.0]]))
    logs = np.log([law.density(k) for k in range(categories)])
    a, at_one = np.diff(logs, axis=0).transpose(2, 0, 1)
    return lambda k, entry, below: (below - entry - a[k - 1]) / (at_one - a)[k - 1]


def _location(model: Model) -> str | None:
    """The parameter of a binary item that moves with the trait, point for point."""
    shifts = model.traits[0].shifts
    if model.family.categories != 2 or model.unfolding or len(shifts) != 1:
        return None
    places = np.arange(2.0)
    scalars = [places if p.label in shifts else np.full(2, 0.3) for p in model.parameters]
    links = model.links(*[places] * len(model.traits), *scalars)
    return shifts[0] if all(np.ptp(link) < 1e-12 for link in links) else None

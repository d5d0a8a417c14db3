"""A saved fit names its models, and records enough to tell whether a formula has changed."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.responses import Item
from symirt.runtime.model import Model
from symirt.runtime.types import Array
from symirt.specification.item_sets import group_items
from symirt.specification.scales import to_natural

from .. import registry

SAME_FORMULA = 1e-9  # regenerated code may round differently, but by far less than this


def listed_numbers(values: Any) -> list[float | str]:
    """JSON has no infinity and no NaN, so they go as text, which `float` reads back."""
    return [v if math.isfinite(v) else str(v) for v in np.ravel(values).tolist()]


@np.errstate(all="ignore")
def probes(model: Model) -> Array:
    """The log likelihood of three items at four fixed points, which are part of the format.

    The numbers are arbitrary, but saved fits hold their results, so none may ever change.
    """
    family, turns = model.family, np.arange(4)
    size, is_discrete = family.categories or 4, family.support.is_discrete
    item = Item("", family.support(0.0, size - 1.0))
    [item_set] = group_items([item] * 3, {"": model})
    working = np.sin(np.arange(1.0, 3 * len(item_set.rows) + 1)).reshape(-1, 3)
    traits = 2 * np.cos(np.arange(1.0, 4 * len(model.traits) + 1)).reshape(-1, 4)
    previous = (3 * turns + 1) % size if family.series else None
    law = item_set.law(to_natural(model, working), traits, previous)
    return np.log(law.density(turns % size if is_discrete else (turns + 0.7) / 5)).ravel()


def record_of(model: Model) -> dict[str, Any]:
    return {
        "model": model.name,
        "built_in": not isinstance(model, registry.OwnModel),
        "adjusted": model.traits[-1].is_adjustment,
        "parameters": [[p.label, p.domain] for p in model.parameters],
        "probes": listed_numbers(probes(model)),
    }


def matching_models(
    records: Sequence[dict[str, Any]], given: Sequence[Model], path: Path
) -> dict[str, Model]:
    """By their saved names. Among several, a given model goes by its own name."""
    named = {model.name: model for model in given}
    if len(records) == len(given) == 1:
        named = {records[0]["model"]: given[0]}
    return {r["model"]: _matching(r, named.get(r["model"]), path) for r in records}


def _agree(saved: Array, now: Array) -> bool:
    return saved.shape == now.shape and np.allclose(
        saved, now, rtol=SAME_FORMULA, atol=SAME_FORMULA, equal_nan=True
    )


def _matching(record: dict[str, Any], given: Model | None, path: Path) -> Model:
    if given is None and not record["built_in"]:
        raise InputError(
            f"{path} is a fit of your own model {record['model']}. A saved fit never runs code, "
            f"so name its file with {keyword('model')}"
        )
    model = given or registry.built_in(record["model"])
    if record.get("adjusted"):
        model = model.adjusted or model
    saved, now = np.array(record["probes"], float), probes(model)
    is_same = record["parameters"] == [[p.label, p.domain] for p in model.parameters]
    if not (is_same and _agree(saved, now)):
        raise InputError(
            f"the formula of {model.name} is not the one that {path} was fitted with; refit, or "
            f"give the old model with {keyword('model')}"
        )
    return model

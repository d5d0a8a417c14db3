"""Models, priors and ties as users give them, checked and put in the engine's form."""

import math
import os
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.names import as_list, find, lookup, tidy
from symirt.reading.words import listed
from symirt.responses import Demands
from symirt.responses.coding.coders import SUPPORTS
from symirt.responses.wording.labels import spelling
from symirt.runtime.model import Model
from symirt.specification.item_sets import traits_of
from symirt.specification.settings import Priors
from symirt.specification.vectors import vectors_of

from . import registry
from .arguments import FilePath, ModelLike, Names
from .item_tables import label_of, numbers_of, read_item_file

MOST_TRAITS = 2


def models_by_pattern(given: ModelLike | Mapping[str, ModelLike]) -> dict[str, Model]:
    by_pattern = given if isinstance(given, Mapping) else {"*": given}
    models = {str(pattern): registry.resolve(model) for pattern, model in by_pattern.items()}
    if not models:
        raise InputError(f"{keyword('model')} names no model")
    by_name = {model.name: model for model in models.values()}
    for model in models.values():
        if model.digest != by_name[model.name].digest:
            raise InputError(
                f"{keyword('model')} has two different models named {model.name}; rename one"
            )
    if len(by_name) > 1 and any(model.family.series for model in by_name.values()):
        raise InputError(
            f"A diary takes one model for all of its items; give {keyword('model')} just one"
        )
    first_traits = {model.traits[0].name for model in by_name.values()}
    if len(first_traits) > 1 or len(traits_of(list(by_name.values()))) > MOST_TRAITS:
        raise InputError(
            f"{listed(by_name)} cannot share a test: their first trait must have one name, and "
            f"they may have {MOST_TRAITS} traits between them"
        )
    return models


def demands_of(model: Model) -> Demands:
    family = model.family
    support = SUPPORTS[family.support.__name__]
    return Demands(support, family.categories, family.series, model.rising, model.name)


def priors_for(
    models: Sequence[Model], given: bool | Mapping[str, tuple[float, float] | None] | None
) -> dict[str, Priors]:
    """By model. `given` is True or None for their own, False for none, or changes to their own."""
    if not (given is None or isinstance(given, bool | Mapping)):
        raise InputError(
            f"{keyword('priors')} must be False, or a dict such as {{'delta': (0, 2)}}"
        )
    asked = given if isinstance(given, Mapping) else {"*": None} if given is False else {}
    changes = {
        name if name == "*" else label_of(models, name, "priors"): _prior(name, prior)
        for name, prior in asked.items()
    }
    return {
        model.name: {
            p.label: prior
            for p in model.parameters
            if (prior := changes.get(p.label, changes.get("*", p.prior)))
        }
        for model in models
    }


def _prior(name: str, prior: object) -> tuple[float, float] | None:
    if prior is None:
        return None
    numbers = numbers_of(prior, "priors")
    if numbers.shape != (2,) or not (math.isfinite(numbers[0]) and 0 < numbers[1] < math.inf):
        raise InputError(
            f"{keyword('priors')} needs a mean and a positive SD for {name}, not {prior!r}"
        )
    return float(numbers[0]), float(numbers[1])


def shared_labels(models: Sequence[Model], given: Names | None) -> tuple[str, ...]:
    vectors = [vector.label for model in models for vector in vectors_of(model)]
    names = [part.strip() for name in as_list(given) for part in str(name).split(",")]
    return tuple(dict.fromkeys(label_of(models, name, "shared", vectors) for name in names))


def item_features(
    models: Mapping[str, Model], given: Mapping[str, pd.DataFrame | FilePath] | None
) -> dict[str, pd.DataFrame]:
    """By parameter: numbers, with a row for each item that has it. `models` is by item."""
    if not isinstance(given, Mapping | None):
        raise InputError(
            f'{keyword("explain")} takes a table of item features by parameter: {{"delta": table}}'
        )
    features = {}
    for name, table in (given or {}).items():
        label = label_of(list(models.values()), name, "explain")
        items = [i for i, m in models.items() if any(p.label == label for p in m.parameters)]
        features[label] = _as_numbers(_rows_for(table, items))
    return features


def _rows_for(given: pd.DataFrame | FilePath, items: list[str]) -> pd.DataFrame:
    if isinstance(given, str | os.PathLike):
        given = read_item_file(given)
    if not isinstance(given, pd.DataFrame | pd.Series):
        raise InputError(
            f"{keyword('explain')} takes a DataFrame or a file, with a row for each item"
        )
    table = pd.DataFrame(given).rename(columns=str)
    table = table.set_index("item") if "item" in table.columns else table
    if isinstance(table.index, pd.RangeIndex) and len(table) == len(items):
        return table.set_axis(items)
    names = [str(name) for name in table.index]
    if absent := [item for item in items if lookup(item, names) is None]:
        raise InputError(
            f"{keyword('explain')} has no row for {listed(absent)}. Its index, or its column "
            "'item', names the items."
        )
    if table.index.has_duplicates:
        raise InputError(
            f"{keyword('explain')} has two rows for {table.index[table.index.duplicated()][0]}"
        )
    return table.iloc[[names.index(find(item, names, "explain")) for item in items]].set_axis(items)


def _refuse_respelt(feature: str, levels: list[str]) -> None:
    first: dict[str, str] = {}
    for level in levels:
        if (other := first.setdefault(spelling(level), level)) != level:
            raise InputError(
                f"{keyword('explain')} has both {other!r} and {level!r} as {feature}. Spell them "
                "alike, or make them differ by more than case or a full stop."
            )


def _as_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """A factor gets an indicator for each level after a Categorical's first, or the first seen."""
    columns = {}
    for name, column in table.items():
        is_number = pd.api.types.is_numeric_dtype(column)
        is_unknown = ~(abs(column.astype(float)) < np.inf) if is_number else column.isna()
        if is_unknown.any():
            raise InputError(f"{keyword('explain')} gives no {name} for {is_unknown.idxmax()}")
        if is_number:
            columns[str(name)] = column.astype(float)
            continue
        if not isinstance(column.dtype, pd.CategoricalDtype):
            column = column.map(tidy)
            _refuse_respelt(str(name), list(column.unique()))
        levels = pd.factorize(column, sort=isinstance(column.dtype, pd.CategoricalDtype))[1]
        columns |= {f"{name}[{level}]": (column == level).astype(float) for level in levels[1:]}
    if "intercept" in columns:
        raise InputError(
            f"{keyword('explain')} includes an intercept by itself; leave that column out"
        )
    return pd.DataFrame(columns, table.index)

"""Ties between items' values: a value that they share, or one that is linear in their features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import listed, span
from symirt.runtime.types import Array

from .item_sets import ItemSet, Row
from .parameters import Label
from .settings import Settings
from .vectors import vectors_of

COLLINEAR = 1e-8  # the share of a feature's length that must be its own, and not earlier ones'


class Tie(NamedTuple):
    """Some working values that are `basis @ free`, for a few free parameters."""

    values: NDArray[np.intp]
    """Their positions in a point."""
    labels: list[Label]
    basis: Array
    """(n_values, n_free), with orthogonal columns. The first is all ones."""


class _Member(NamedTuple):
    value: int
    item_set: ItemSet
    row: Row
    item: int


def ties_of(item_sets: Sequence[ItemSet], settings: Settings) -> list[Tie]:
    ties = []
    declared = (row.parameter for s in item_sets for row in s.rows if row.parameter.shared)
    for name in dict.fromkeys([*settings.shared, *(parameter.label for parameter in declared)]):
        if name in settings.explain:
            raise InputError(f"{name} is shared, so {keyword('explain')} has nothing to explain")
        members = _members(item_sets, name)
        if name not in settings.shared:
            members = [member for member in members if member.row.parameter.shared]
        ties += _shared(members)
    for name, features in settings.explain.items():
        ties.append(_explained(_members(item_sets, name), name, features))
    return ties


def _members(item_sets: Sequence[ItemSet], name: str) -> list[_Member]:
    """Every working value of one parameter."""
    return [
        _Member(item_set.first + at * len(item_set.items) + item, item_set, row, item)
        for item_set in item_sets
        for at, row in enumerate(item_set.rows)
        if row.parameter.label == name
        for item in range(len(item_set.items))
    ]


def _require_alike(members: list[_Member], option: str) -> None:
    if len({member.row.parameter.domain for member in members}) > 1:
        models = listed(dict.fromkeys(member.item_set.model.name for member in members))
        raise InputError(
            f"{keyword(option)} cannot tie {members[0].row.label} across {models}, since it has "
            "another range in each; choose models in which it has the same"
        )


def _shared(members: list[_Member]) -> list[Tie]:
    """A scalar is shared by all items. Intercepts are shared within a model and a range of codes,
    since elsewhere a category means something else."""
    groups: dict[tuple[str, str], list[_Member]] = {}
    for member in members:
        item, model, scope = member.item_set.items[member.item], member.item_set.model, ""
        if member.row.parameter in vectors_of(model):
            scope = f"{model.name} items coded {span(item.low, item.high)}"
        groups.setdefault((member.row.label, scope), []).append(member)
    has_scopes = len({scope for _, scope in groups}) > 1
    ties = []
    for (label, scope), group in groups.items():
        _require_alike(group, "shared")
        name = f"{label}[{scope}]" if has_scopes and scope else label
        values = np.array([member.value for member in group])
        ties.append(Tie(values, [Label(name, f"the shared {name}")], np.ones((len(group), 1))))
    return ties


def _explained(members: list[_Member], name: str, features: pd.DataFrame) -> Tie:
    """The features are made orthogonal, with a mean square of 1, so that a step in any free
    parameter moves the values about as far. Effects are reported for the features as given."""
    _require_alike(members, "explain")
    names = [member.item_set.names[member.item] for member in members]
    matrix = with_intercept(features.loc[names])
    if matrix.shape[1] >= len(names):
        raise InputError(
            f"{keyword('explain')} gives {name} an intercept and {features.shape[1]} features for "
            f"{len(names)} items, which restricts nothing; use fewer features"
        )
    basis, triangle = np.linalg.qr(matrix)
    is_redundant = abs(triangle.diagonal()) <= COLLINEAR * np.linalg.norm(matrix, axis=0)
    if is_redundant.any():
        first = features.columns[int(is_redundant.argmax()) - 1]
        raise InputError(
            f"In {keyword('explain')}, the feature {first} "
            "is constant, or follows from those before it. Leave it out: an intercept is included"
        )
    basis *= np.sign(triangle.diagonal()) * np.sqrt(len(names))
    basis[:, 0] = 1
    labels = [effect_label(name, term) for term in ("intercept", *features.columns)]
    return Tie(np.array([member.value for member in members]), labels, basis)


def effect_label(parameter: str, term: str) -> Label:
    return Label(f"{parameter}[~{term}]", f"the effect of {term} on {parameter}")


def with_intercept(features: pd.DataFrame) -> Array:
    return np.column_stack([np.ones(len(features)), features.to_numpy(float)])

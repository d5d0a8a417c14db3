"""How groups and covariates become the terms of the population's means and SDs.

`Predictors` is learned from the fitted persons (see `contrasts`), and saved with the fit. It is
plain data: it holds the groups' names and sizes and the covariates' averages, but no person's row.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.names import lookup
from symirt.reading.words import shown
from symirt.responses.covariates.background import Background, Codes, Design
from symirt.responses.covariates.formula import Expression, evaluate
from symirt.runtime.types import Array

NO_GROUP = "no group"
"""The name of the term that gives the persons without a group a mean of their own."""
_MOSTLY_DISTINCT = 0.9
"""With more strata than this for each person, joining persons into strata saves no work."""


def level_name(label: Any) -> str:
    """One text for a label, whether a table holds it as 2, 2.0 or "2"."""
    if isinstance(label, tuple | list):
        return ", ".join(map(level_name, label))
    return label if isinstance(label, str) else shown(label)


class Predictor(NamedTuple):
    name: str
    expression: Expression
    """None for the group."""
    levels: list[str] | None
    """Of a factor."""

    def values(self, background: Background, n_persons: int) -> Array:
        """Each person's number, or the position of their level; NaN if it is not known."""
        if self.levels is None:
            values = evaluate(self.expression, lambda name: numbers_of(background, name))
            return np.broadcast_to(np.where(np.isfinite(values), values, np.nan), n_persons)
        labels = labels_of(self.expression, background)
        if labels is None:
            return np.full(n_persons, np.nan)
        codes, found = pd.factorize(labels)
        position = {level: at for at, level in enumerate(self.levels)}
        names = [*map(level_name, found), ""]  # an empty cell has the code −1
        return np.array([position.get(name, np.nan) for name in names])[codes]


def column_of(background: Background, name: str) -> pd.Series | None:
    found = lookup(name, list(background.columns))
    return None if found is None else background.columns[found]


def numbers_of(background: Background, name: str) -> Array:
    column = column_of(background, name)
    if column is None:
        return np.array(np.nan)
    try:
        return column.to_numpy(float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{keyword('covariates')} needs numbers in {name!r}, which holds words."
        ) from error


def labels_of(expression: Expression, background: Background) -> pd.Series | None:
    """What a factor's levels are taken from; None if the data lacks it."""
    if expression is None:
        return background.groups
    if isinstance(expression, str):
        return column_of(background, expression)
    values = evaluate(expression, lambda name: numbers_of(background, name))
    return pd.Series(values) if values.ndim else None


class Column(NamedTuple):
    """A column of the design: a product of numbers, and of indicators of levels."""

    name: str
    term: list[str]
    """The names of its predictors."""
    levels: list[int | None]
    """For each of them the level that it indicates, or None for a number."""
    centre: float = 0.0
    spread: float = 1.0
    """The engine sees (value − centre)/spread, so that a step in any effect is of a like size."""
    is_rare: bool = False
    """Whether it is 0 for all but a few persons, whose answers may all be at one end."""

    def values(self, by_name: dict[str, Array]) -> Array:
        product = np.array(1.0)
        for name, level in zip(self.term, self.levels, strict=True):
            product = product * (by_name[name] if level is None else by_name[name] == level)
        return product


class Group(NamedTuple):
    label: Any
    """A list if there are several columns. None for the persons who have no group."""
    size: int
    share: float
    """Of all persons, by weight."""
    has_own_sd: bool
    mean_terms: list[float]
    """Its members' average z, without the leading 1."""

    @property
    def name(self) -> str:
        return NO_GROUP if self.label is None else level_name(self.label)


@dataclass(frozen=True, kw_only=True, eq=False)
class Predictors:
    predictors: list[Predictor]
    """If there are groups, theirs is the first."""
    columns: list[Column]
    covariance: list[list[float]]
    """Of the columns, as the engine sees them."""
    group_names: list[str]
    groups: list[Group]
    """In the order of their predictor's levels."""

    @classmethod
    def from_saved(cls, saved: dict[str, Any]) -> Predictors:
        return cls(
            predictors=[Predictor(*each) for each in saved["predictors"]],
            columns=[Column(*each) for each in saved["columns"]],
            covariance=saved["covariance"],
            group_names=saved["group_names"],
            groups=[Group(*each) for each in saved["groups"]],
        )

    @cached_property
    def sd_groups(self) -> list[int]:
        """The groups that have a term in w. The first with an SD of its own is the reference."""
        return [at for at, group in enumerate(self.groups) if group.has_own_sd][1:]

    @cached_property
    def sd_terms_by_group(self) -> Array:
        """w, (n_sd_terms, n_groups). A group with no SD of its own has the geometric mean."""
        is_own = np.array([group.has_own_sd for group in self.groups], bool)
        shares = is_own * np.array([group.share for group in self.groups])
        terms = np.eye(len(shares))[self.sd_groups] - shares[self.sd_groups, None] / (
            shares.sum() or 1
        )
        return np.vstack([np.ones(len(shares)), terms * is_own])

    def is_of_ungrouped(self, column: Column) -> bool:
        """Whether it describes the persons who have no group, whom no test compares."""
        if not self.groups or self.groups[-1].label is not None:
            return False
        last = self.predictors[0].name, len(self.groups) - 1
        return last in zip(column.term, column.levels, strict=True)

    def group_of(self, background: Background, n_persons: int) -> Codes:
        """Each person's position in `groups`, or −1."""
        return np.nan_to_num(self.predictors[0].values(background, n_persons), nan=-1).astype(int)

    def design(self, background: Background, n_persons: int) -> Design:
        by_person = [predictor.values(background, n_persons) for predictor in self.predictors]
        stratum_of, member = strata_of(by_person)
        values = [each[member] for each in by_person]
        by_name = {p.name: each for p, each in zip(self.predictors, values, strict=True)}
        is_unknown = np.isnan(np.array(values)).any(axis=0)
        for_means = np.ones((1 + len(self.columns), len(member)))
        for row, column in zip(for_means[1:], self.columns, strict=True):
            row[:] = (column.values(by_name) - column.centre) / column.spread
        for_sds = np.ones((1, len(member)))
        if self.groups:
            for_sds = self.sd_terms_by_group[:, np.nan_to_num(values[0]).astype(int)]
        for_means[1:, is_unknown] = for_sds[1:, is_unknown] = 0
        return Design(for_means, for_sds, stratum_of, is_unknown)


def strata_of(values: Sequence[Array]) -> tuple[Codes, Codes]:
    """Each person's stratum, and one member of each. Where most differ, each is their own."""
    everyone = np.arange(len(values[0]))
    stratum_of = np.zeros_like(everyone)
    for each in values:
        codes, found = pd.factorize(each, use_na_sentinel=False)
        stratum_of, strata = pd.factorize(stratum_of * len(found) + codes)
        if len(strata) > _MOSTLY_DISTINCT * len(everyone):
            return everyone, everyone
    member = np.empty(len(strata), np.intp)
    member[stratum_of] = everyone
    return stratum_of, member

"""Which columns are the items, and which say whose answers they are, and when."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.files import read_file
from symirt.reading.names import find, fold, select
from symirt.reading.table import Table, as_table, cells_of
from symirt.reading.words import listed
from symirt.responses.options import Options

_BACKGROUND = re.compile(
    r"((.*[ _.-])|p|case|user|person|subj|subject|participant|respondent|response|student)?id"
    r"|id[ _.-].*|person|subject|participant|respondent|age([ _.(-].*)?|gender|sex|unnamed: \d+"
)
_OCCASION = re.compile(r"time|timestamp|date|day|week|beep|wave|occasion")
_COUNTER_ROWS = 12
"""From this many rows, a column that counts up by one is not chance."""


def open_table(data: Any, options: Options, names: Callable[[int], Sequence[str]]) -> Table:
    if isinstance(data, str | os.PathLike):
        table = read_file(Path(os.path.expanduser(data)), options.file)
    else:
        table = as_table(data, names, options.decimal)
    for level, name in enumerate(table.index.names):
        if isinstance(name, str) and name in options.roles and name not in table.columns:
            table.columns[name] = cells_of(table.index.get_level_values(level).to_series())
    return table


def find_roles(table: Table, options: Options) -> Options:
    """The options, with each column that they name spelled as the table spells it."""
    named: dict[str, Any] = {
        role: find(label, table.names, role)
        for role in ("person", "wave", "time", "item", "response")
        if (label := getattr(options, role)) is not None
    }
    if len(set(named.values())) < len(named):
        raise InputError(f"{' and '.join(map(keyword, named))} must name different columns.")
    for role in ("weights", "cluster"):
        if (label := getattr(options, role)) is not None:
            named[role] = find(label, table.names, role)
    groups = select(options.group, table.names, "group")
    covariates = [find(label, table.names, "covariates") for label in options.covariates]
    # No transition joins two persons, waves or groups anyway.
    implied = (named.get("person"), named.get("wave"), *groups)
    within = [name for name in select(options.within, table.names, "within") if name not in implied]
    group = groups[0] if len(groups) == 1 else groups or None
    return replace(options, **named, group=group, covariates=covariates, within=within)


def choose_items(
    names: list[str], roles: list[str], items: Any, exclude: Any, noun: str
) -> list[str]:
    picked = names if items is None else select(items, names, "items", noun)
    unwanted = {*roles, *select(exclude, names, "exclude", noun)}
    if chosen := [name for name in picked if name not in unwanted]:
        return chosen
    raise InputError(f"No items are left to fit. The {noun}s are: {listed(names)}.")


def refuse_background(table: Table, names: list[str], series: bool) -> None:
    """Refuse columns that nobody chose as items, and that are named or filled like ids."""
    if suspects := [name for name in names if is_background(table, name, series)]:
        roles = (
            f"{keyword('person')}, {keyword('time')}, {keyword('within')} or {keyword('group')}"
            if series
            else f"{keyword('person')}, {keyword('group')} or {keyword('covariates')}"
        )
        raise InputError(
            "These columns look like ids or background, not items: "
            f"{listed(map(repr, suspects))}. Leave them out with {keyword('exclude')}, name their "
            f"role with {roles}, or list the items with {keyword('items')}, which is obeyed as "
            "given."
        )


def is_background(table: Table, name: str, series: bool) -> bool:
    folded = fold(name)
    is_occasion = series and _OCCASION.fullmatch(folded)
    return bool(_BACKGROUND.fullmatch(folded) or is_occasion or _counts_rows(table, name))


def _counts_rows(table: Table, name: str) -> bool:
    column = table.columns.get(name)  # An item of a long table has none.
    if not isinstance(column, np.ndarray) or column.dtype.kind not in "iuf":
        return False
    if len(column) < _COUNTER_ROWS or float(column[-1]) - float(column[0]) != len(column) - 1:
        return False
    return bool((column[1:] == column[:-1] + 1).all())

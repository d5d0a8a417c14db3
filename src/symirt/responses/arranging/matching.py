"""Matching the items of a fit or of an item bank to the columns of other data."""

import difflib
import re
from collections.abc import Collection, Sequence

import pandas as pd

from symirt.errors import InputError
from symirt.reading import cells
from symirt.reading.names import fold
from symirt.reading.table import Table
from symirt.reading.words import listed
from symirt.responses.arranging.columns import is_background
from symirt.responses.options import Options
from symirt.responses.types import Item

_PROBED_CELLS = 100
_MOST_HINTS = 5


def match(wanted: Collection[str], offered: Sequence[str]) -> dict[str, str]:
    """For each wanted name, the same one, or else the only one that differs in case or spacing."""
    exact, spare = set(offered).intersection(wanted), dict[str, list[str]]()
    for name in offered:
        if name not in exact:
            spare.setdefault(fold(name), []).append(name)
    found = {name: [name] if name in exact else spare.get(fold(name), []) for name in wanted}
    return {name: alike[0] for name, alike in found.items() if len(alike) == 1}


def respelt(absent: Sequence[str], unknown: Sequence[str]) -> dict[str, str]:
    """Pairs that differ only in punctuation or leading zeros, as `q_01` and `Q1` do."""
    by_stem = {_stem(name): name for name in unknown}
    return {name: by_stem[_stem(name)] for name in absent if _stem(name) in by_stem}


def _stem(name: str) -> tuple[str, ...]:
    words = re.findall(r"\d+|[^\W\d_]+", fold(name))
    return tuple(word.lstrip("0") for word in words)


def match_items(
    table: Table, offered: list[str], items: Sequence[Item], options: Options
) -> dict[str, str]:
    """For each of a fit's items that new data has, its name there."""
    matched = match([item.name for item in items], offered)
    if not (absent := [item for item in items if item.name not in matched]):
        return matched
    known = {*map(fold, [*options.columns, *options.roles, *matched.values()])}
    unknown = [
        name
        for name in offered
        if fold(name) not in known and (options.item or _may_be_item(table, name, absent))
    ]
    names = [item.name for item in absent]
    hints = _hints(names, unknown)
    if not matched:
        raise InputError(
            f"The data has none of the fit's items, which are {listed(names, 10)}. "
            f"It has {listed(offered, 10)}.{hints}"
        )
    if unknown:
        raise InputError(
            f"The data lacks the items {listed(names, 10)}, and has {listed(unknown, 10)}, which "
            f"the fit does not know.{hints} Rename any that are the fit's items, and remove the "
            "others; absent items then count as unanswered."
        )
    return matched


def _may_be_item(table: Table, name: str, absent: Collection[Item]) -> bool:
    """Ids, background, dates and comments may stand beside a short form."""
    column = pd.Series(table.columns[name]).dropna()
    if is_background(table, name, series=True) or column.dtype.kind == "M":
        return False
    has_words = any(item.labels for item in absent)
    return len(column) > 0 and (has_words or any(map(cells.is_number, column.iloc[:_PROBED_CELLS])))


def _hints(absent: list[str], unknown: list[str]) -> str:
    pairs = respelt(absent, unknown)
    spare = {fold(name): name for name in unknown if name not in pairs.values()}
    for name in absent[: 2 * _MOST_HINTS]:
        if name not in pairs and (close := difflib.get_close_matches(fold(name), spare, 1, 0.4)):
            pairs[name] = spare.pop(close[0])
    likely = listed((f"{theirs!r} for {ours!r}" for ours, theirs in pairs.items()), _MOST_HINTS)
    return f" Likely matches are {likely}." if pairs else ""

"""`labels=` and `key=` as users give them, checked and sorted out by item."""

import math
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.files import read_file
from symirt.reading.names import as_list, by_item, lookup, select
from symirt.reading.options import FileOptions
from symirt.reading.words import counted, listed
from symirt.responses.options import as_number
from symirt.responses.wording.labels import Labels, spelling, text

type Given = list[str] | Labels
"""A list of words, lowest first, has no codes until the item's scale is known."""


def labels_by_item(given: Any, names: Sequence[str]) -> dict[str, Given]:
    if isinstance(given, Mapping) and _is_one_scale(given):
        given = {"*": given}
    return by_item(given, names, "labels", _parse_labels)


def _is_one_scale(given: Mapping[Any, Any]) -> bool:
    """Whether a dict pairs words with codes, either way round, and not items with labels."""
    return _are_numbers(given.values()) or (
        _are_numbers(given) and all(isinstance(word, str) for word in given.values())
    )


def _are_numbers(values: Any) -> bool:
    return all(math.isfinite(as_number(value)) for value in values)


def _parse_labels(value: Any) -> Given:
    labels: Given
    words: Sequence[Any]
    if isinstance(value, Mapping) and _is_one_scale(value):
        pairs = value.items() if _are_numbers(value.values()) else map(reversed, value.items())
        words, codes = zip(*pairs, strict=True) if value else ((), ())
        labels = Labels(dict(zip(map(text, words), map(float, codes), strict=True)), "names")
    elif isinstance(value, Mapping | set | frozenset):
        words = ()
    else:
        words = labels = [text(word) for word in _parts(value)]
    if len(words) < (1 if isinstance(value, Mapping) else 2):
        raise InputError(
            f"{keyword('labels')} takes a list of two or more answers from the lowest to the "
            f"highest, or a dict of each answer's code, not {value!r}."
        )
    if twice := [word for word, n in Counter(map(spelling, words)).items() if n > 1]:
        raise InputError(f"{keyword('labels')} has {twice[0]!r} twice.")
    return labels


def _parts(value: Any) -> list[Any]:
    return value.split(",") if isinstance(value, str) else as_list(value)


def key_by_item(given: Any, offered: Sequence[str], chosen: Sequence[str]) -> dict[str, Labels]:
    """From a dict, a Series or a file by item, or from answers in the order of `chosen`."""
    if given is None:
        return {}
    if isinstance(given, os.PathLike) or (isinstance(given, str) and Path(given).suffix):
        given = _read_key(Path(given), offered)
    if isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
        given = given.to_dict()
    if not isinstance(given, Mapping):
        is_run = isinstance(given, str) and "," not in given
        answers = list("".join(given.split())) if is_run else _parts(given)
        if len(answers) != len(chosen):
            raise InputError(
                f"{keyword('key')} has {counted(len(answers), 'answer')}, for "
                f"{counted(len(chosen), 'item')}: {listed(chosen, 10)}. Give one for each, or give "
                "them by item."
            )
        given = dict(zip(chosen, answers, strict=True))
    return by_item(given, offered, "key", _parse_key)


def _parse_key(value: Any) -> Labels:
    answers = as_list(value)
    if not answers or any(pd.isna(answer) or not text(answer) for answer in answers):
        raise InputError(f"{keyword('key')} needs a right answer for each item, not {value!r}.")
    return Labels({text(answer): 1.0 for answer in answers}, "key")


def _read_key(path: Path, offered: Sequence[str]) -> dict[str, list[Any]]:
    """A row for each right answer, or else one row below the items' names."""
    table = read_file(path, FileOptions(ids=("item",)))
    if len(table.index) == 1 and all(lookup(name, offered) for name in table.names):
        return {name: list(table.column(name)) for name in table.names}
    item, answer = lookup("item", table.names), lookup("key", table.names)
    if item is None or answer is None:
        raise InputError(
            f"{path.name} needs the columns 'item' and 'key', or one row of answers below the "
            f"items' names. Its columns are {listed(table.names, 10)}."
        )
    key: dict[str, list[Any]] = {}
    for items, right in zip(table.column(item), table.column(answer), strict=True):
        for name in [] if pd.isna(items) else select(text(items), offered, "key"):
            key.setdefault(name, []).append(right)
    return key

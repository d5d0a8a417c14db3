"""From the names, ranges and patterns that users type to the columns that they mean."""

import difflib
import fnmatch
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pandas.api.types import is_list_like

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import listed, shown


def tidy(label: object) -> str:
    """A label without stray spaces, and with its accents stored in one way."""
    return unicodedata.normalize("NFC", " ".join(str(label).split()))


def fold(label: object) -> str:
    """What two spellings of one name share. `write_csv` may have added the apostrophe."""
    return unicodedata.normalize("NFKC", tidy(label)).casefold().removeprefix("'")


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if is_list_like(value) else [value]


def lookup(label: object, names: Sequence[str]) -> str | None:
    """The name that is `label`, or else the only one that differs in case or spacing alone."""
    if str(label) in names:
        return str(label)
    folded = fold(label)
    alike = [name for name in names if fold(name) == folded]
    return alike[0] if len(alike) == 1 else None


def find(label: object, names: Sequence[str], option: str, noun: str = "column") -> str:
    """The name that `label` means, or a refusal that blames `option` and suggests others."""
    if (name := lookup(label, names)) is not None:
        return name
    folded = {fold(name): name for name in names}
    close = [
        repr(folded[key]) for key in difflib.get_close_matches(fold(label), folded, cutoff=0.5)
    ]
    hint = f"Did you mean {' or '.join(close)}?" if close else f"The {noun}s are {listed(names)}."
    raise InputError(
        f"{keyword(option)} names {shown(str(label))}, but there is no such {noun}. {hint}"
    )


def select(choice: Any, names: Sequence[str], option: str, noun: str = "column") -> list[str]:
    """The names that a list or a comma-separated string picks, in its order, each once."""

    def expand(term: str) -> list[str]:
        if (name := lookup(term, names)) is not None:
            return [name]
        if "," in term:
            return [name for part in term.split(",") if part.strip() for name in expand(part)]
        if term.count(":") == 1:
            ends = sorted(names.index(find(end, names, option, noun)) for end in term.split(":"))
            return list(names[ends[0] : ends[1] + 1])
        # Brackets are literal: survey tools put them in column names.
        pattern = tidy(term).replace("[", "[[]")
        matches = [name for name in names if fnmatch.fnmatchcase(name, pattern)]
        matches = matches or [n for n in names if fnmatch.fnmatchcase(fold(n), fold(pattern))]
        return matches or [find(term.strip(), names, option, noun)]

    terms = [str(term) for term in as_list(choice) if term != ""]
    return list(dict.fromkeys(name for term in terms for name in expand(term)))


def by_item[T](
    value: Any, names: Sequence[str], option: str, parse: Callable[[Any], T]
) -> dict[str, T]:
    """An option given once for all items, or in a dict whose keys pick items."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        return dict.fromkeys(names, parse(value))
    # An item's own entry beats a range or pattern that covers it.
    keys = sorted(value, key=lambda key: str(key) in names)
    return {name: parse(value[key]) for key in keys for name in select(key, names, option)}


def first_match[T](by_pattern: Mapping[str, T], names: Sequence[str], option: str) -> dict[str, T]:
    """For each name, the value of the first key that picks it."""
    found: dict[str, T] = {}
    for key, value in by_pattern.items():
        for name in names if key == "*" else select(key, names, option):
            found.setdefault(name, value)
    return found

"""Values and lists as messages show them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from symirt.keywords import keyword

_LONGEST_TEXT = 60
CHOOSE = f"choose the items with {keyword('items')} or leave it out with {keyword('exclude')}"


def shown(value: object) -> str:
    """A cell's value, as its author would recognise it."""
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    text = str(value)
    if not isinstance(value, str):
        return text
    return repr(text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…")


def told_apart(labels: Mapping[Any, str]) -> dict[Any, str]:
    """Value labels by code. Codes that share one, such as "Other", are still different groups."""
    uses = Counter(labels.values())
    return {
        code: word if uses[word] == 1 else f"{word} ({shown(code)})"
        for code, word in labels.items()
    }


def span(low: float, high: float) -> str:
    return f"{shown(low)} to {shown(high)}"


def listed(names: Iterable[str], most: int = 30) -> str:
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

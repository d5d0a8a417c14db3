"""Values and lists as messages show them."""

from collections.abc import Iterable

import numpy as np

from symirt.keywords import keyword

CHOOSE = f"choose the items with {keyword('items')} or leave it out with {keyword('exclude')}"


def shown(value: object) -> str:
    """A cell's value, as its author would recognise it."""
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    text = str(value)
    return repr(text if len(text) <= 60 else text[:59] + "…") if isinstance(value, str) else text


def span(low: float, high: float) -> str:
    return f"{shown(low)} to {shown(high)}"


def listed(names: Iterable[str], most: int = 30) -> str:
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

"""Options named inside a message, kept as data until an interface spells them.

Python spells one `scale=(0, 100)`, and the command `--scale 0 100`. Only what `keyword` made is
respelled, so a user's own text stays as it is, whatever it looks like.
"""

import json
from collections.abc import Callable
from typing import NamedTuple

MARK = "\ufdd0"  # a noncharacter, which Unicode reserves for a program's internal use

type Value = (
    str | float | bool | list[str] | list[float] | tuple[float, float] | dict[str, list[str]] | None
)


class Keyword(NamedTuple):
    name: str
    value: Value


type Spelling = Callable[[Keyword], str]


def keyword(name: str, value: Value = None) -> str:
    """An option, with or without a value, for use in an f-string."""
    return MARK + json.dumps([name, value, isinstance(value, tuple)]) + MARK


def as_python(option: Keyword) -> str:
    name, value = option
    if value is None:
        return f"{name}="
    is_text = isinstance(value, str | list | dict)
    return f"{name}={json.dumps(value, ensure_ascii=False) if is_text else value}"


def keywords_in(message: str) -> list[Keyword]:
    return [part for part in _parts(message) if isinstance(part, Keyword)]


def spelled(message: str, spelling: Spelling = as_python) -> str:
    return "".join(part if isinstance(part, str) else spelling(part) for part in _parts(message))


def _parts(message: str) -> list[str | Keyword]:
    parts: list[str | Keyword] = []
    for position, text in enumerate(message.split(MARK)):
        if position % 2 and text.startswith('["') and text.endswith("]"):
            name, value, is_pair = json.loads(text)
            parts.append(Keyword(name, tuple(value) if is_pair else value))
        else:
            parts.append(text)
    return parts

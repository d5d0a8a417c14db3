"""The code that each word stands for, and how a cell is matched to a word."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from symirt.reading import cells
from symirt.reading.names import fold, tidy
from symirt.reading.words import shown

WRONG = "wrong"
"""Stands for any choice that the key does not have."""

_NUMBERED = re.compile(r"[(\[]?([+-]?\d+) ?(?:[-–—=:.)\]]+ ?|\()([^\W\d_].*)")
"""As in "2 - Moderate" or "1 (Never)". A bare space will not do: "1 week" is more than "2 days"."""
_LETTERED = re.compile(r"\(?([A-Za-z])[.):] ")
"""As in "B) Paris"."""


@dataclass(frozen=True)
class Labels:
    """The words of one item."""

    codes: Mapping[str, float] = field(hash=False)
    """By word. Several words may share a code."""
    kind: Literal["order", "names", "key"]
    """An `order` has only its words, and symirt numbered them. `names` belong to codes that the
    user chose, so a number is an answer too. Under a `key` every other answer is 0."""

    @classmethod
    def in_order(cls, words: Sequence[object], lowest: float) -> Labels:
        return cls({text(word): lowest + step for step, word in enumerate(words)}, "order")

    @cached_property
    def _by_spelling(self) -> dict[str, float]:
        return {spelling(word): code for word, code in self.codes.items()}

    def code(self, cell: Cell) -> float | None:
        """NaN for no answer, and None for a cell that these labels cannot place."""
        has_own_code = self.kind == "names" and cell.number is not None
        spellings = cell.words if has_own_code else cell.spellings
        if self.kind == "key":
            spellings = cell.choices
        for word in spellings:
            if word in self._by_spelling:
                return self._by_spelling[word]
        if has_own_code or cell.is_blank:
            return cell.number
        return 0.0 if self.kind == "key" else None

    def word(self, code: float) -> str | None:
        found = (word for word, own in self.codes.items() if own == code)
        return next(found, WRONG if self.kind == "key" else None)


@dataclass(frozen=True)
class Cell:
    """One of the distinct answers in a column."""

    text: str
    number: float | None
    """Its value, or the number that leads its text. NaN if it means no answer."""
    word: str | None
    """Its value label, or its text without a leading number. None for a bare number."""

    @classmethod
    def of(cls, value: object, value_labels: Mapping[float, str], decimal: str | None) -> Cell:
        written, number = text(value), cells.number(value, decimal)
        if number is not None:
            return cls(written, number, value_labels.get(number) or None)
        if match := _NUMBERED.fullmatch(written.replace("−", "-")):
            word = match[2] if "(" in match[2] else match[2].removesuffix(")")
            return cls(written, float(match[1]), word)
        return cls(written, None, written)

    @property
    def is_blank(self) -> bool:
        return self.number is not None and math.isnan(self.number)

    @property
    def words(self) -> list[str]:
        """Its spellings other than its code."""
        whole = None if cells.is_number(self.text) else self.text
        return [spelling(name) for name in (self.word, whole) if name]

    @property
    def spellings(self) -> list[str]:
        """All that a list of labels or of missing values may call it."""
        is_coded = self.number is not None and not self.is_blank
        return [*self.words, spelling(self.number)] if is_coded else self.words

    @property
    def choices(self) -> list[str]:
        """All that a key may call it. A number in a key is a code, never a value label."""
        letter = _LETTERED.match(self.text)
        found = self.spellings[1:] if self.word and cells.is_number(self.word) else self.spellings
        return [*found, spelling(letter[1])] if letter else found


def text(value: object) -> str:
    return tidy(value if isinstance(value, str) else shown(value))


def spelling(value: object) -> str:
    """What all ways to type one answer share, whatever its case, apostrophes and full stop."""
    if cells.is_number(value):
        return shown(cells.number(value))
    return fold(value).replace("’", "'").replace("`", "'").removesuffix(".")

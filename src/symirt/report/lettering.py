"""Names and numbers as a plot writes them."""

import unicodedata
from collections.abc import Sequence

from symirt.reading.names import tidy
from symirt.reading.words import shown
from symirt.responses import Item


def symbol(name: str) -> str:
    """The Greek letter that a name spells, or else the name."""
    try:
        return unicodedata.lookup(f"GREEK SMALL LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        return name


def shortened(name: object, most: int = 32) -> str:
    """Cut in the middle, since survey columns often differ only at one end."""
    text = tidy(name)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"


def title(item: Item, most: int = 32) -> str:
    """The item's name in about `most` letters, and whether it is reversed."""
    mark = "" if not item.reversed else " (reversed)" if most >= 16 else " (rev.)"
    return shortened(item.name, max(most - len(mark), 6)) + mark


def number(value: float, form: str = "g") -> str:
    return format(value, "z" + form).replace("-", "−")


def answer(items: Sequence[Item], code: float, most: int = 24) -> str:
    """The word for a code, where all the items that have it agree on one; else its number."""
    words = {item.word(code) for item in items if item.low <= code <= item.high}
    is_worded = len(words) == 1 and words != {shown(float(code))}
    # In a tick label or a legend, text between two dollar signs would be typeset.
    return shortened(words.pop(), most).replace("$", r"\$") if is_worded else number(code)

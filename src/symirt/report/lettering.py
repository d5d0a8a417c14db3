"""Names and numbers as a plot writes them."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.textpath import text_to_path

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


def title_within(item: Item, points: float) -> str:
    """The longest title that is no wider in a small font, or else the shortest."""
    font = font_manager.FontProperties(family=plain(item.name)["fontfamily"], size="small")
    for most in range(min(len(item.name) + 16, 64), 7, -2):
        text = title(item, most)
        if text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] <= points:
            break
    return text


def number(value: float, form: str = "g") -> str:
    return format(value, "z" + form).replace("-", "−")


def answer(items: Sequence[Item], code: float, most: int = 24) -> str:
    """The word for a code, where all the items that have it agree on one; else its number."""
    words = {item.word(code) for item in items if item.low <= code <= item.high}
    is_worded = len(words) == 1 and words != {shown(float(code))}
    # In a tick label or a legend, text between two dollar signs would be typeset.
    return shortened(words.pop(), most).replace("$", r"\$") if is_worded else number(code)


def plain(text: str) -> dict[str, Any]:
    """Text properties under which a user's name is drawn as it is spelt, in any script."""
    usual = font_manager.findfont(font_manager.FontProperties())
    spares = {_font_with(letter) for letter in set(text) if not _has(usual, letter)} - {""}
    families = [*matplotlib.rcParams["font.family"], *sorted(spares)]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


def _has(font: str, letter: str) -> bool:
    return letter.isspace() or bool(font_manager.get_font(font).get_char_index(ord(letter)))


@cache
def _font_with(letter: str) -> str:
    """The name of an installed font that has it, if any does."""
    for font in font_manager.fontManager.ttflist:
        # The Last Resort font has a placeholder for everything.
        is_candidate = font.style == "normal" and not font.name.startswith("Last Resort")
        with suppress(OSError, RuntimeError):  # removed since matplotlib listed it
            if is_candidate and _has(font.fname, letter):
                return font.name
    return ""

"""A user's names in a plot: in a font that has their letters, and no wider than there is room."""

from contextlib import suppress
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.textpath import text_to_path

from symirt.report.lettering import title
from symirt.responses import Item

MOST_LETTERS = 64  # of a title


def title_within(item: Item, points: float) -> str:
    """The longest title that is no wider in a small font, or else the shortest."""
    font = font_manager.FontProperties(family=plain(item.name)["fontfamily"], size="small")
    if len(whole := title(item, MOST_LETTERS)) * font.get_size_in_points() <= points:
        return whole  # no letter is wider than it is high, and measuring is slow
    for most in range(min(len(item.name) + 16, MOST_LETTERS), 7, -2):
        text = title(item, most)
        if text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] <= points:
            break
    return text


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

"""Cells as people type them, read as numbers or as labels."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.reading.names import fold, tidy

NO_LABEL = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NULL", "#NULL!", ".")
NO_ANSWER = {*map(fold, NO_LABEL), "n.a.", "missing", "-", "--", "–", "—", "?"}
"""All of these are in docs/data.md. "None" is not among them: it is often the lowest answer."""

_MOST_DECIMALS = 6
_EXACT_FLOATS = 2**53
_REMEMBERED_CELLS = 2**14
"""The items of a table share their answers, so most cells need no second parsing."""
_WHOLE = re.compile(r"(0|-?[1-9]\d{0,17})(\.0)?")
_PLAIN_NAME = re.compile(r"[A-Za-z][!-~]*")
_TRUTH = {"true": 1.0, "false": 0.0}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. ]\d{3})+(,\d*)?"),
}
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def number(cell: object, decimal: str | None = None) -> float | None:
    """The cell's number, NaN if it holds no answer, and None if it holds anything else."""
    if isinstance(cell, float | np.floating):
        return float(cell)
    return _number_in("" if cell is None else str(cell), decimal)


@lru_cache(_REMEMBERED_CELLS)
def _number_in(cell: str, decimal: str | None) -> float | None:
    text = _bare(cell)
    if text in NO_ANSWER:
        return math.nan
    if decimal and _GROUPED[decimal].fullmatch(text):
        text = text.replace("," if decimal == "." else ".", "").replace(" ", "")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else _TRUTH.get(text)


def is_number(cell: object) -> bool:
    value = number(cell)
    return value is not None and not math.isnan(value)


def ambiguous(cells: Sequence[object]) -> object | None:
    """A cell such as 1,234, if no other cell shows that the comma is a decimal mark."""
    commas = [cell for cell in cells if isinstance(cell, str) and "," in cell and is_number(cell)]
    return commas[0] if commas and all(_AMBIGUOUS.fullmatch(_bare(c)) for c in commas) else None


def _bare(cell: object) -> str:
    text = unicodedata.normalize("NFKC", str(cell)).replace("−", "-").strip().casefold()
    return text.removesuffix("%").rstrip() or text


def rounding(values: NDArray[np.float64]) -> float:
    """Half of the last decimal place that any of the values shows."""
    shown = values[~np.isnan(values)]
    exact = (d for d in range(_MOST_DECIMALS) if (shown.round(d) == shown).all())
    return 0.5001 * 10.0 ** -next(exact, _MOST_DECIMALS)


def distinct(column: pd.Series) -> tuple[NDArray[np.intp], pd.Index]:
    """Each row's position among the distinct cells, or -1 where it is empty, and those cells."""
    try:
        return pd.factorize(column)
    except TypeError, NotImplementedError:  # Cells that hold lists cannot be hashed.
        return pd.factorize(column.map(str, na_action="ignore"))


def labels(column: pd.Series, from_file: bool) -> tuple[NDArray[np.intp], pd.Index]:
    """As `distinct`, for ids and groups. In a file, "7" is a number and "NA" is empty."""
    codes, found = distinct(column)
    if found.dtype.kind == "f" and ((found % 1 == 0) & (np.abs(found) < _EXACT_FLOATS)).all():
        # One empty cell is enough to turn whole numbers into floats.
        return codes, found.astype(np.int64)
    if found.dtype.kind != "O" or isinstance(found, pd.CategoricalIndex):
        return codes, found
    written = found.tolist()
    cleaned = [_label(cell, from_file) for cell in written]
    if cleaned != written:
        merged, found = pd.factorize(pd.Series(cleaned, dtype=object))
        codes, cleaned = np.append(merged, -1)[codes], found.tolist()
    return codes, pd.Index(cleaned, tupleize_cols=False)


def _label(cell: Any, from_file: bool) -> Any:
    if not isinstance(cell, str):
        return cell
    if _PLAIN_NAME.fullmatch(cell) and cell not in NO_LABEL:  # as most ids are
        return cell
    text = tidy(cell)
    if not from_file:
        return text or None
    # 7 is a number, but 007 is a name, and may be another person's.
    if whole := _WHOLE.fullmatch(unicodedata.normalize("NFKC", text)):
        return int(whole[1])
    return None if text in NO_LABEL else text

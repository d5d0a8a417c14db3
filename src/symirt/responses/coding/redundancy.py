"""Columns that are totals or copies of others, known by their numbers and not by their names.

Such a column is a linear function of others. With R the correlations, 1/(R⁻¹)ⱼⱼ is the share of
column j's variance that the others leave unexplained.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import listed
from symirt.responses.remarks import Remarks
from symirt.responses.types import Item

Array = NDArray[np.float64]

_SAMPLE_ROWS = 1000
_SPARE_ROWS = 15
"""Beyond the number of columns. With fewer, any column is nearly a function of the others."""
_MOST_ITEMS = 300
"""Among more, only copies are looked for. The total of so many lies off any scale."""
_UNEXPLAINED = 1e-3
"""A mean of sliders that was rounded to whole points leaves less than this."""
_FEWEST_BITS = 60
"""Of information in a column. With less, as in a rarely solved item, two can agree by chance."""
_SMALL_WEIGHT = 0.02
_WEIGHT_ERROR = 0.1
_RIDGE = 1e-9


def check(values: NDArray[Any], items: Sequence[Item], are_chosen: bool, remarks: Remarks) -> None:
    """`values` is (n_items, n_rows), not yet keyed. Items that the user listed are obeyed."""
    sample = values[:, :: 1 + values.shape[1] // _SAMPLE_ROWS]
    codes = sample.astype(np.float64)
    if sample.dtype == np.int8:
        codes = np.where(sample < 0, np.nan, codes + [[item.low] for item in items])
    found = dict(_copies(codes))
    if len(items) <= _MOST_ITEMS:
        found |= _sums(codes, [at for at in range(len(items)) if at not in found])
    if not found:
        return
    facts = "; ".join(
        f"{items[at].name!r} is a {'copy' if len(parts) == 1 else 'sum or mean'} of "
        f"{listed((items[part].name for part in parts), 8)}"
        for at, parts in list(found.items())[:10]
    )
    leave_out = keyword("exclude", [items[at].name for at in found])
    text = (
        f"Some columns only repeat what others say, so their answers count twice: {facts}. "
        f"Leave them out with {leave_out}"
    )
    if not are_chosen:
        raise InputError(f"{text}, or list the items with {keyword('items')}, which is obeyed.")
    remarks.warnings.append(f"{text}.")


def _copies(codes: Array) -> Iterator[tuple[int, list[int]]]:
    """Columns that are the same as an earlier one, or the same reversed, in gaps and answers."""
    seen: dict[bytes, int] = {}
    lowest, highest = (end.reduce(codes, axis=1, keepdims=True) for end in (np.fmin, np.fmax))
    forms = np.fmax([codes - lowest, highest - codes], -1).round(6)
    for at, column in enumerate(codes):
        key = min(forms[0, at].tobytes(), forms[1, at].tobytes())
        if (first := seen.setdefault(key, at)) != at and _is_informative(column):
            yield at, [first]


def _sums(codes: Array, columns: list[int]) -> dict[int, list[int]]:
    """The complete rows show any sum or mean. If they are few, a gap counts as 0, as in SUM."""
    is_complete = ~np.isnan(codes[columns]).any(axis=0)
    has_enough = is_complete.sum() >= len(columns) + _SPARE_ROWS
    rows = codes[:, is_complete if has_enough else ~np.isnan(codes).all(axis=0)]
    filled = rows if has_enough and len(columns) == len(codes) else np.nan_to_num(rows)
    if rows.shape[1] < len(columns) + _SPARE_ROWS:
        return {}
    kept = [
        at for at, varies in zip(columns, np.ptp(filled[columns], axis=1), strict=True) if varies
    ]
    if len(kept) < 3:
        return {}
    correlations = np.eye(len(codes))
    correlations[np.ix_(kept, kept)] = np.corrcoef(filled[kept]) + _RIDGE * np.eye(len(kept))
    dependent = []
    while True:
        # Of columns that determine one another, the total is the one best explained.
        inflation = np.linalg.inv(correlations[np.ix_(kept, kept)]).diagonal()
        degrees = (rows.shape[1] - len(kept)) / rows.shape[1]  # as in the adjusted R²
        if inflation.max() * degrees < 1 / _UNEXPLAINED:
            break
        dependent.append(kept.pop(len(kept) - 1 - int(inflation[::-1].round().argmax())))
    found = {}
    for at in filter(lambda at: _is_informative(rows[at]), sorted(dependent)):
        weights = np.linalg.solve(correlations[np.ix_(kept, kept)], correlations[kept, at])
        is_part = abs(weights) > _SMALL_WEIGHT
        parts = np.array(kept)[is_part]
        sizes = abs(weights[is_part]) * filled[at].std() / filled[parts].std(axis=1)
        # Very precise items, or rare answers, can determine a column too, but not by these weights.
        if any(np.allclose(sizes, size, rtol=_WEIGHT_ERROR) for size in (1, 1 / len(parts))):
            found[at] = parts.tolist()
    return found


def _is_informative(column: Array) -> bool:
    counts = np.unique(column[~np.isnan(column)], return_counts=True)[1]
    return bool(counts.sum() * entr(counts / counts.sum()).sum() / np.log(2) >= _FEWEST_BITS)

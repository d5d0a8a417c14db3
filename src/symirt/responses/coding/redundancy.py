"""Columns that are totals or copies of others, known by their numbers and not by their names.

Such a column is a linear function of others. With R the correlations, 1/(R⁻¹)ⱼⱼ is the share of
column j's variance that the others leave unexplained.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import listed
from symirt.responses.correlations import item_correlations
from symirt.responses.remarks import Remarks
from symirt.responses.types import Item, present
from symirt.runtime.types import Array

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
"""A column whose standardised weight is smaller is no part of the sum."""
_WEIGHT_ERROR = 0.1
"""How far, relatively, rounding may move the weights of a sum from 1, or of a mean from 1/n."""
_PERFECT = 1 - 1e-9
"""The correlation of a copy, but for rounding."""
_RIDGE = 1e-9
"""Added to the diagonal of R, which an exact sum makes singular."""


def check(values: NDArray[Any], items: Sequence[Item], are_chosen: bool, remarks: Remarks) -> None:
    """`values` is (n_items, n_rows), not yet keyed. Items that the user listed are obeyed."""
    sample = values[:, :: 1 + values.shape[1] // _SAMPLE_ROWS]
    correlations = item_correlations(sample)
    found = _copies(sample, correlations)
    others = [at for at in range(len(items)) if at not in found]
    if len(items) <= _MOST_ITEMS:
        if not present(sample).all():
            sample = _rows_for_sums(sample, items, others)
            correlations = item_correlations(np.nan_to_num(sample))
        found |= _sums(sample, correlations, others)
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


def _copies(sample: NDArray[Any], correlations: Array) -> dict[int, list[int]]:
    """Each column that repeats an earlier one, perhaps reversed, with that one."""
    first = (abs(correlations) > _PERFECT).argmax(axis=1).tolist()
    return {at: [of] for at, of in enumerate(first) if of < at and _is_informative(sample[at])}


def _rows_for_sums(sample: NDArray[Any], items: Sequence[Item], columns: list[int]) -> Array:
    """The complete rows, which show any sum or mean. If they are few, all that have an answer.

    There a gap will count as 0, as in a spreadsheet's SUM, so the rows are in the user's codes.
    """
    is_given = present(sample)
    is_used = is_given[columns].all(axis=0)
    if np.count_nonzero(is_used) < len(columns) + _SPARE_ROWS:
        is_used = is_given.any(axis=0)
    lowest = np.array([[item.low if item.support.is_discrete else 0.0] for item in items])
    return np.where(is_given, sample + lowest, np.nan)[:, is_used]


def _sums(rows: NDArray[Any], correlations: Array, columns: list[int]) -> dict[int, list[int]]:
    """Each of the `columns` that is a sum or mean of others, with those."""
    n_rows = rows.shape[1]
    if len(columns) < 3 or n_rows < len(columns) + _SPARE_ROWS:
        return {}
    correlations = correlations + _RIDGE * np.eye(len(rows))
    kept, dependent = list(columns), []
    while True:
        inflation = np.linalg.inv(correlations[kept][:, kept]).diagonal()
        degrees = (n_rows - len(kept)) / n_rows  # as in the adjusted R²
        if inflation.max() * degrees < 1 / _UNEXPLAINED:
            break
        # Of columns that determine one another, the total is the best explained, or else the last.
        dependent.append(kept.pop(len(kept) - 1 - int(inflation[::-1].round().argmax())))
    found = {}
    for at in (at for at in sorted(dependent) if _is_informative(rows[at])):
        weights = np.linalg.solve(correlations[kept][:, kept], correlations[kept, at])
        is_part = abs(weights) > _SMALL_WEIGHT
        parts, sds = np.array(kept)[is_part], np.nan_to_num(rows).std(axis=1)
        sizes = abs(weights[is_part]) * sds[at] / sds[parts]
        # Very precise items, or rare answers, can determine a column too, but not by these weights.
        if any(np.allclose(sizes, size, rtol=_WEIGHT_ERROR) for size in (1, 1 / len(parts))):
            found[at] = parts.tolist()
    return found


def _is_informative(column: NDArray[Any]) -> bool:
    counts = np.unique(column[present(column)], return_counts=True)[1]
    return bool(counts.sum() * entr(counts / counts.sum()).sum() / np.log(2) >= _FEWEST_BITS)

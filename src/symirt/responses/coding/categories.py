"""Deciding each rating item's scale, and telling categories from codes for no answer."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import Any

from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import CHOOSE, listed, span
from symirt.responses import limits
from symirt.responses.coding.ratings import Ratings
from symirt.responses.remarks import Remarks
from symirt.responses.types import Demands, Item
from symirt.runtime.supports import Ordinal

type Ends = tuple[float, float]

_USUAL = 11
"""The most categories that an ordinary rating scale has."""
_INFERRED = 21
"""The most categories that are believed without `scale=`."""
_WIDEST_GAP = 3
"""Between two codes in use that still belong to one scale."""
_ADVICE = (
    f"If it means no answer, declare it with {keyword('missing')}; if it is a category, give the "
    f"ends with {keyword('scale')}; if the column is not an item, {CHOOSE}."
)


def check_scale(name: str, ends: Ends, demands: Demands) -> None:
    count, most = ends[1] - ends[0] + 1, limits.most_categories(demands)
    given = f"{keyword('scale')} gives {name!r} the codes {span(*ends)}"
    if ends[0] % 1 or ends[1] % 1:
        raise InputError(f"{given}, but the ends of a rating scale are whole numbers.")
    if demands.categories not in (None, count):
        raise InputError(
            f"{given}, but this model takes {demands.categories} categories. Use pcm or gpcm."
        )
    if count > most:
        raise InputError(f"{given}, past the limit of {most} categories. Merge some categories.")


def rating_items(
    ratings: Ratings, scales: dict[str, Ends], demands: Demands, chosen: bool, remarks: Remarks
) -> list[Item]:
    """Each item with its scale. `chosen` says that the user listed the items."""
    observed = list(zip(ratings.lowest, ratings.highest, strict=True))
    unknown = {
        position: (low, high)
        for position, (low, high) in enumerate(observed)
        if ratings.names[position] not in scales and high > low
    }
    if demands.categories:
        _refuse_extra_categories(ratings, unknown, demands.categories)
        wider = {ends: (ends[0], ends[0] + demands.categories - 1) for ends in unknown.values()}
    else:
        _refuse_strays(ratings, unknown, chosen)
        _refuse_long_scales(ratings, unknown)
        counts = Counter(unknown.values())
        wider = {ends: _widen(ends, counts) for ends in counts}
    if odd := [ratings.names[p] for p, (low, high) in unknown.items() if low == -1 and high > 1]:
        remarks.warnings.append(
            f"-1 was taken as a category of {listed(odd, 10)}. If it means no answer, declare it "
            f"with {keyword('missing')}."
        )
    inferred = dict(zip(ratings.names, (wider.get(ends, ends) for ends in observed), strict=True))
    decided = {name: scales.get(name, ends) for name, ends in inferred.items()}
    return [Item(name, Ordinal(float(low), float(high))) for name, (low, high) in decided.items()]


def _widen(ends: tuple[int, int], counts: Counter[tuple[int, int]]) -> tuple[int, int]:
    """The scale of an item whose answers run between `ends`, given all items' ends.

    It has the scale of the items that reach further, unless two signs say that its own is shorter.
    The fit is the same either way, since a category that nobody chose has probability 0.
    """
    low, high = ends
    around = [other for other in counts if other != ends and other[0] <= low and high <= other[1]]
    wider = max(around, key=lambda other: (counts[other], other), default=ends)
    signs = [(wider[1] - wider[0]) - (high - low) > 1, high - low == 1, counts[ends] > 1]
    return ends if sum(signs) >= 2 else wider


def _refuse_extra_categories(
    ratings: Ratings, observed: dict[int, tuple[int, int]], count: int
) -> None:
    for position, (low, high) in observed.items():
        if high - low >= count:
            raise InputError(
                f"{ratings.cell(position, low if low < 0 else high)}, so its codes run from "
                f"{span(low, high)}, but this model takes {count} adjacent codes. If it means no "
                f"answer, declare it with {keyword('missing')}; for more categories, use pcm or "
                f"gpcm; if the column is not an item, {CHOOSE}."
            )


def _refuse_strays(ratings: Ratings, observed: dict[int, tuple[int, int]], chosen: bool) -> None:
    """Refuse codes that lie apart from those of all the items, as 99 and -9 do."""
    codes = ratings.used(observed)
    for below, above in pairwise(codes):
        # A small sample leaves narrow gaps too, so those count only before 8, 9 and negatives.
        nine = 8 <= above <= codes[-1] <= 9
        negative = below < 0 < above and -codes[0] < codes[-1]
        if above - below <= (1 if nine or negative else _WIDEST_GAP):
            continue
        for position, (low, high) in observed.items():
            across = low <= below and above <= high
            if across or (not chosen and (high <= below if below < 0 else low >= above)):
                raise InputError(
                    f"{ratings.cell(position, low if below < 0 else high)}, apart from the other "
                    f"codes: no item has an answer between {below} and {above}. {_ADVICE}"
                )


def _refuse_long_scales(ratings: Ratings, observed: dict[int, tuple[int, int]]) -> None:
    sizes = {position: high - low + 1 for position, (low, high) in observed.items()}
    most = min(_INFERRED, max(_USUAL, 2 * median_low(sizes.values() or [0])))
    for position, size in sizes.items():
        if size > most:
            raise InputError(
                f"{ratings.cell(position, max(observed[position], key=abs))}, which would give "
                f"it {size} categories. {_ADVICE} Sliders need their ends, and outside a diary a "
                "beta model."
            )


def describe_codes(values: Sequence[NDArray[Any]], items: Sequence[Item]) -> str:
    by_scale: dict[Ends, list[str]] = {}
    for item in items:
        by_scale.setdefault((item.low, item.high), []).append(item.name)
    if len(by_scale) == 1:
        return f"Categories are coded {span(*next(iter(by_scale)))}."
    scales = (f"{span(*ends)} for {listed(names, 5)}" for ends, names in by_scale.items())
    return f"Categories are coded {'; '.join(scales)}."

"""From columns to values on the model's scale, by a coder for each kind of support."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.reading.table import Table
from symirt.responses.coding import bins, categories, counts, ratings, sliders
from symirt.responses.options import Options
from symirt.responses.remarks import Remarks
from symirt.responses.types import MISSING, Demands, Item
from symirt.runtime.supports import Binned, Counts, Interval, Ordinal, Support

type Answers = NDArray[Any]
"""(n_items, n_rows), not yet keyed."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the analyst has said about the items."""

    options: Options
    scales: dict[str, categories.Ends]
    censors: dict[str, float]
    are_chosen: bool
    """Whether the items were listed, and are not just all the columns."""


class Coder(NamedTuple):
    read: Callable[[Table, list[str], Demands, Request, Remarks], tuple[Answers, list[Item]]]
    """The answers, and the items with the supports that they turn out to have."""
    reread: Callable[[Table, list[Item], Options], Answers]
    """The answers to items whose supports are known."""
    keyed: Callable[[NDArray[Any], Item], NDArray[Any]]
    """One item's answers, as its values."""
    describe: Callable[[Sequence[NDArray[Any]], Sequence[Item]], str]
    """For the summary, from the items' values."""


def _numbers(table: Table, names: Sequence[str], options: Options, dtype: Any) -> Iterator[Any]:
    """One column at a time: those of a sparse table would not fit in memory together."""
    return (table.numbers(name, options.missing.get(name, ()), dtype) for name in names)


def _ends(items: list[Item]) -> dict[str, categories.Ends]:
    return {item.name: (item.low, item.high) for item in items}


def _read_sliders(
    table: Table, names: list[str], demands: Demands, request: Request, remarks: Remarks
) -> tuple[Answers, list[Item]]:
    numbers = _numbers(table, names, request.options, np.float64)
    answers = sliders.gather(table, names, numbers, request.scales)
    items = sliders.slider_items(names, answers, request.scales, request.censors)
    sliders.check_behaviour(answers, items, request.are_chosen, remarks)
    sliders.refuse_bare_ends(table, answers, items)
    return answers, items


def _on_scales(table: Table, items: list[Item], options: Options) -> Answers:
    scales = _ends(items)
    names = list(scales)
    return sliders.gather(table, names, _numbers(table, names, options, np.float64), scales)


def _reread_sliders(table: Table, items: list[Item], options: Options) -> Answers:
    answers = _on_scales(table, items, options)
    sliders.refuse_bare_ends(table, answers, items)
    return answers


def _read_ratings(
    table: Table, names: list[str], demands: Demands, request: Request, remarks: Remarks
) -> tuple[Answers, list[Item]]:
    scales = request.scales
    if demands.series and not demands.categories:
        columns = zip(names, _numbers(table, names, request.options, np.float64), strict=True)
        if long := [name for name, column in columns if bins.needs_bins(column, scales.get(name))]:
            bins.refuse_mixture(long, names)
            items = [Item(name, Binned(*scales[name])) for name in names]
            return _reread_bins(table, items, request.options), items
    for name in names:
        if name in scales:
            categories.check_scale(name, scales[name], demands)
    packed = ratings.pack(table, names, _numbers(table, names, request.options, np.float32), scales)
    items = categories.rating_items(packed, scales, demands, request.are_chosen, remarks)
    return ratings.categorize(packed, items), items


def _reread_ratings(table: Table, items: list[Item], options: Options) -> Answers:
    scales = _ends(items)
    names = list(scales)
    packed = ratings.pack(table, names, _numbers(table, names, options, np.float32), scales)
    return ratings.categorize(packed, items)


def _reread_bins(table: Table, items: list[Item], options: Options) -> Answers:
    return bins.binned(_on_scales(table, items, options), items)


def _read_counts(
    table: Table, names: list[str], demands: Demands, request: Request, remarks: Remarks
) -> tuple[Answers, list[Item]]:
    answers = counts.gather(table, names, _numbers(table, names, request.options, np.float64))
    return answers, counts.count_items(names, answers, request.scales)


def _reread_counts(table: Table, items: list[Item], options: Options) -> Answers:
    names = [item.name for item in items]
    return counts.gather(table, names, _numbers(table, names, options, np.float64))


CODERS: dict[type[Support], Coder] = {
    Interval: Coder(_read_sliders, _reread_sliders, sliders.shares, sliders.describe_ends),
    Counts: Coder(_read_counts, _reread_counts, counts.keyed, counts.describe),
    Ordinal: Coder(_read_ratings, _reread_ratings, ratings.keyed, categories.describe_codes),
    Binned: Coder(_read_ratings, _reread_bins, ratings.keyed, bins.describe_bins),
}
SUPPORTS = {support.__name__: support for support in CODERS}
"""Generated modules carry their own copy of the runtime, so their supports are matched by name."""


def read_answers(
    table: Table, demands: Mapping[str, Demands], request: Request, remarks: Remarks
) -> tuple[Answers, list[Item]]:
    """`demands` is by item, and gives their order."""
    names, parts = list(demands), []
    items: dict[str, Item] = {}
    for alike, positions in _grouped(list(demands.values())).items():
        own = [names[at] for at in positions]
        answers, found = CODERS[alike.support].read(table, own, alike, request, remarks)
        parts.append((positions, answers))
        items |= {item.name: item for item in found}
    return _joined(parts), [items[name] for name in names]


def reread_answers(table: Table, items: Sequence[Item], options: Options) -> Answers:
    parts = [
        (positions, coder.reread(table, [items[at] for at in positions], options))
        for coder, positions in _by_coder(items).items()
    ]
    return _joined(parts)


def keyed_values(answers: NDArray[Any], item: Item) -> NDArray[Any]:
    return CODERS[type(item.support)].keyed(answers, item)


def descriptions(values: NDArray[Any], items: Sequence[Item]) -> list[str]:
    return [
        coder.describe([values[at] for at in positions], [items[at] for at in positions])
        for coder, positions in _by_coder(items).items()
    ]


def _by_coder(items: Sequence[Item]) -> dict[Coder, list[int]]:
    return _grouped([CODERS[type(item.support)] for item in items])


def _grouped[Key: Hashable](keys: Sequence[Key]) -> dict[Key, list[int]]:
    positions: dict[Key, list[int]] = {}
    for position, key in enumerate(keys):
        positions.setdefault(key, []).append(position)
    return positions


def _joined(parts: list[tuple[list[int], Answers]]) -> Answers:
    """Each part has its items' positions. Beside other answers, ratings become floats."""
    tables = [answers for _, answers in parts]
    if len(tables) == 1:
        return tables[0]
    if any(table.dtype != np.int8 for table in tables):
        tables = [np.where(t == MISSING, np.nan, t) if t.dtype == np.int8 else t for t in tables]
    return np.concatenate(tables)[np.argsort([at for positions, _ in parts for at in positions])]

"""Reading a table for a fit."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.reading.names import as_list, by_item, find, select
from symirt.reading.table import Table, default_names
from symirt.reading.words import listed
from symirt.responses import categories, columns, keying, limits, long, ratings, sliders
from symirt.responses.assembly import arrange_usable, keyed, remarked
from symirt.responses.options import Options, parse_censor, parse_gap, parse_missing, parse_scale
from symirt.responses.persons import Remarks
from symirt.responses.types import Demands, Item, Responses


def read(
    table: Any,
    demands: Demands,
    *,
    items: Any = None,
    exclude: Any = None,
    scale: Any = None,
    reverse: Any = None,
    censor: Any = None,
    missing: Any = None,
    group: str | None = None,
    person: str | None = None,
    time: str | None = None,
    within: Any = None,
    max_gap: Any = None,
    duplicates: str | None = None,
    item: str | None = None,
    response: str | None = None,
    high: str | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Responses:
    """Check a DataFrame, an array or a file against a model's demands, or raise `InputError`.

    The options are described in docs/data.md.
    """
    options = Options(
        person=person,
        group=group,
        time=time,
        within=as_list(within),
        item=item,
        response=response,
        max_gap=parse_gap(max_gap),
        duplicates=duplicates,
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
    )
    options.check(demands)
    if censor is not None and demands.kind != "slider":
        raise InputError("censor= is for sliders, and this model takes ratings. Leave it out.")
    source = columns.open_table(table, options, default_names)
    options = columns.find_roles(source, options)
    offered = source.names if options.item is None else long.item_names(source, options.item)
    noun = "column" if options.item is None else "item"
    names = columns.choose_items(offered, options.roles, items, exclude, noun)
    codes = by_item(missing, offered, "missing", parse_missing)
    options = replace(options, missing={name: codes[name] for name in names if name in codes})

    remarks = Remarks(list(source.notes))
    wide = source if options.item is None else long.widen(source, names, options, remarks)
    limits.check_size(len(names), len(wide.index))
    if items is None:
        columns.refuse_background(wide, names, demands.series)
    scales = by_item(scale, offered, "scale", parse_scale)
    if demands.kind == "slider":
        censors = by_item(censor, offered, "censor", parse_censor)
        values, found = _sliders(wide, names, options, scales, censors, items is not None, remarks)
    else:
        values, found = _ratings(wide, names, options, scales, demands, items is not None, remarks)

    responses = arrange_usable(wide, values, found, demands, options)
    if responses.names != source.names:
        responses.layout.options["columns"] = source.names
    return _described(_key(remarked(responses, remarks), names, reverse, high))


def _sliders(
    table: Table,
    names: list[str],
    options: Options,
    scales: dict[str, categories.Ends],
    censors: dict[str, float],
    chosen: bool,
    remarks: Remarks,
) -> tuple[NDArray[Any], list[Item]]:
    numbers = {name: table.numbers(name, options.missing.get(name, ())) for name in names}
    answers = sliders.gather(table, numbers, scales)
    items = [
        sliders.slider_item(name, row, scales.get(name, (0.0, 1.0)), censors.get(name))
        for name, row in zip(names, answers, strict=True)
    ]
    sliders.inspect(answers, items, chosen, remarks)
    sliders.refuse_bare_ends(table, answers, items)
    return answers, items


def _ratings(
    table: Table,
    names: list[str],
    options: Options,
    scales: dict[str, categories.Ends],
    demands: Demands,
    chosen: bool,
    remarks: Remarks,
) -> tuple[NDArray[Any], list[Item]]:
    for name in names:
        if name in scales:
            categories.check_scale(name, scales[name], demands)
    numbers = {n: table.numbers(n, options.missing.get(n, ()), np.float32) for n in names}
    packed = ratings.pack(table, numbers, scales)
    items = categories.rating_items(packed, scales, demands, chosen, remarks)
    return ratings.categorize(packed, items), items


def _key(responses: Responses, chosen: list[str], reverse: Any, high: str | None) -> Responses:
    """Reverse the items asked for, which may be among the `chosen` that were left out."""
    names, layout = responses.names, responses.layout
    high = None if high is None else find(high, names, "high", "fitted item")
    automatic = isinstance(reverse, str) and reverse == "auto" and "auto" not in chosen
    if automatic:
        flipped = keying.against(responses.values, names, high)
    else:
        flipped = [name for name in select(reverse, chosen, "reverse", "item") if name in names]
    if reverse is None and layout.demands.rising:
        keying.refuse_falling(responses.values, names)
    items = [replace(i, reversed=True) if i.name in flipped else i for i in layout.items]
    how = " by the first principal component" if automatic else ""
    note = f"Reversed{how}: {listed(flipped, limits.ITEMS) or 'no item'}."
    return remarked(keyed(responses, items), Remarks([note] if flipped or automatic else []))


def _described(responses: Responses) -> Responses:
    items = responses.layout.items
    if responses.layout.demands.kind == "slider":
        return remarked(responses, Remarks([sliders.describe_ends(responses.values, items)]))
    return remarked(responses, Remarks([categories.describe_codes(items)]))

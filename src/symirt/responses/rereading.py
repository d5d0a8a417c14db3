"""Reading new data as a fit's own data was read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from symirt.errors import InputError
from symirt.reading.names import lookup
from symirt.reading.table import Table, cells_of, default_names
from symirt.reading.words import counted, listed
from symirt.responses import limits
from symirt.responses.arranging import columns, long
from symirt.responses.arranging.assembly import arrange, keyed
from symirt.responses.arranging.matching import match_items
from symirt.responses.coding import coders
from symirt.responses.covariates.splitting import within_groups
from symirt.responses.options import Options
from symirt.responses.remarks import Remarks, remarked
from symirt.responses.types import Layout, Responses
from symirt.responses.wording.reading import in_known_codes


def reread(table: Any, layout: Layout) -> Responses:
    """New data on a fit's scales and keying, matched by item name, or in an array by position.

    Items that it lacks count as unanswered, unless it has unknown columns that may be those items.
    """
    options, names = Options.of(layout), [item.name for item in layout.items]
    whole = list(dict.fromkeys(map(layout.source_of, names)))
    source = columns.open_table(table, options, lambda n: _by_position(n, whole, options.columns))
    options = _present_roles(source, options)
    offered = source.names if options.item is None else long.item_names(source, options.item)
    # A split item comes in its one column, or else in a column for each part.
    wanted = {name: name if name in offered else layout.source_of(name) for name in names}
    sought = {wanted[item.name]: replace(item, name=wanted[item.name]) for item in layout.items}
    found = match_items(source, offered, list(sought.values()), options)
    matched = {name: found[column] for name, column in wanted.items() if column in found}
    remarks = Remarks(list(source.notes))
    if absent := [name for name in names if name not in matched]:
        remarks.warnings.append(f"Not in the data, so taken as unanswered: {listed(absent)}.")
    missing = {matched[name]: options.missing.get(name, []) for name in matched}
    labels = {matched[item.name]: item.labels for item in layout.items if item.name in matched}
    source, own = in_known_codes(source, labels, replace(options, missing=missing))
    if options.item is not None:
        source = long.widen(source, list(missing), own, remarks)
    options = replace(options, missing={n: own.missing.get(matched[n], []) for n in matched})
    limits.check_size(len(names), len(source.index))
    blank = np.full(len(source.index), np.nan, np.float32)
    source.columns |= {
        n: cells_of(source.column(matched[n])) if n in matched else blank for n in names
    }
    responses = arrange(
        source, coders.reread_answers(source, layout.items, options), layout, options
    )
    responses = within_groups(responses, [name for name in names if wanted[name] != name])
    return remarked(keyed(responses, layout.items), remarks)


def _by_position(count: int, items: list[str], original: list[str]) -> Sequence[str]:
    was_array = original == default_names(len(original))
    for names in (original, items) if was_array else (items, original):
        if len(names) == count:
            return names
    raise InputError(
        f"The array has {counted(count, 'column')}, but the fit has {counted(len(items), 'item')}"
        f": {listed(items, 10)}. Give a column for each, or a DataFrame with their names."
    )


def _present_roles(table: Table, options: Options) -> Options:
    """The options without the columns that new data may lack: a long fit also takes wide data."""
    for name in (options.time, *options.within):
        if name is not None and lookup(name, table.names) is None:
            raise InputError(f"The data needs the column {name!r}, which orders the fit's diary.")
    found: dict[str, Any] = {
        role: None if (label := getattr(options, role)) is None else lookup(label, table.names)
        for role in ("person", "wave", "weights", "cluster", "item", "response")
    }
    found["covariates"] = [name for name in options.covariates if lookup(name, table.names)]
    found["group"] = options.groups if all(lookup(n, table.names) for n in options.groups) else None
    if found["item"] is None or found["response"] is None:
        found["item"] = found["response"] = None
    elif found["person"] is None:
        found["person"] = options.person
        table.columns[str(options.person)] = np.zeros(len(table.index), int)
        table.notes.append("There is no person column, so all rows are taken as one person's.")
    return columns.find_roles(table, replace(options, **found))

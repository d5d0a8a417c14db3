"""Items that have parameters of their own in each group.

Such an item becomes several *parts*, such as `q3[Japan]`, each answered by one group alone. The
layout's option `split` has, for each part, the item that it is of and the positions of its groups.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.names import select
from symirt.responses.arranging.forms import answered_by_person
from symirt.responses.types import Responses


def split_items(responses: Responses, chosen: Any, fewest: int = 1) -> Responses:
    """A group with under `fewest` answers to an item shares the part of the group with most."""
    layout, names = responses.layout, select(chosen, responses.names, "split", "fitted item")
    if not names:
        return responses
    if not layout.predictors or len(layout.predictors.groups) < 2:
        raise InputError(f"{keyword('split')} needs {keyword('group')}, with two groups or more.")
    groups, answered = layout.predictors.groups, answered_by_person(responses)
    group_of = layout.predictors.group_of(responses.background, len(responses.persons))
    items, rows, parts = [], [], dict[str, list[Any]]()
    for row, item in enumerate(layout.items):
        own = {}
        if item.name in names:
            counts = np.bincount(group_of[answered[row]], minlength=len(groups))
            members = {at: [at] for at in np.flatnonzero(counts >= fewest).tolist()}
            members[int(counts.argmax())] += np.flatnonzero(
                (counts > 0) & (counts < fewest)
            ).tolist()
            own = {f"{item.name}[{groups[at].name}]": [item.name, of] for at, of in members.items()}
        items += [replace(item, name=name) for name in own] or [item]
        rows += [row] * max(len(own), 1)
        parts |= own
    if clash := parts.keys() & set(responses.names):
        raise InputError(f"{keyword('split')} would make a second item named {clash.pop()!r}.")
    missing = layout.options.get("missing", {})
    missing = missing | {part: missing[of] for part, (of, _) in parts.items() if of in missing}
    options = {"split": layout.options.get("split", {}) | parts, "missing": missing}
    layout = replace(layout, items=tuple(items), options=layout.options | options)
    demands = dict(responses.demands)
    demands |= {part: demands[of] for part, (of, _) in parts.items() if of in demands}
    divided = replace(responses, layout=layout, values=responses.values[rows], demands=demands)
    return within_groups(divided, list(parts))


def within_groups(responses: Responses, parts: list[str]) -> Responses:
    """Changed in place, so that only a part's own groups have answered it."""
    layout = responses.layout
    if parts and layout.predictors:
        group_of = layout.predictors.group_of(responses.background, len(responses.persons))
        by_row = group_of if responses.owner is None else group_of[responses.owner]
        for part in parts:
            is_other = ~np.isin(by_row, layout.options["split"][part][1])
            responses.values[responses.names.index(part), is_other] = layout.blank
    return responses

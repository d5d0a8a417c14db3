"""Deciding which items to reverse: as asked, as the anchors are, or as the data say."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

from symirt.keywords import keyword
from symirt.reading.names import find, select
from symirt.reading.words import listed
from symirt.responses import limits
from symirt.responses.arranging.assembly import keyed
from symirt.responses.coding import coders
from symirt.responses.keying import directions
from symirt.responses.remarks import Remarks, remarked
from symirt.responses.types import Responses


def with_keying(
    responses: Responses,
    chosen: list[str],
    reverse: Any,
    high: str | None,
    anchors: Mapping[str, bool],
) -> Responses:
    """`reverse` may name those of the `chosen` items that were left out.

    `anchors` says which anchors are reversed. They set the direction for the other items.
    """
    names, remarks = responses.names, Remarks()
    high = None if high is None else find(high, names, "high", "fitted item")
    given = [name for name in names if anchors.get(name)]
    if given:
        remarks.notes.append(f"Reversed, as in the anchors: {listed(given, limits.ITEMS)}.")
    if isinstance(reverse, str) and reverse == "auto" and "auto" not in chosen:
        further = _found(_turned(responses, given), high, anchors, remarks)
    else:
        asked = select(reverse, chosen, "reverse", "item")
        if further := [name for name in asked if name in names and name not in given]:
            remarks.notes.append(f"Reversed: {listed(further, limits.ITEMS)}.")
    must_rise = [responses.demands[name].rising for name in names]
    if reverse is None and any(must_rise):
        directions.refuse_falling(_turned(responses, given), must_rise, anchors)
    flipped = {*given, *further}
    items = [
        replace(item, reversed=True) if item.name in flipped else item
        for item in responses.layout.items
    ]
    return remarked(keyed(responses, items), remarks)


def _found(
    responses: Responses, high: str | None, anchors: Mapping[str, bool], remarks: Remarks
) -> list[str]:
    found = directions.directions(responses, [high] if high else anchors)
    falling, doubtful = (
        [name for name in compress(responses.names, mask) if name not in anchors]
        for mask in (found.loadings < 0, found.is_doubtful)
    )
    named = listed(falling, limits.ITEMS) or "no item"
    remarks.notes.append(f"Reversed by the first principal component: {named}.")
    if falling and doubtful:
        remarks.warnings.append(
            "With so many answers missing, the data say little about the direction of "
            f"{listed(doubtful)}. Check their keying, and list it with {keyword('reverse')}."
        )
    return falling


def _turned(responses: Responses, names: list[str]) -> Responses:
    """A copy with these items reversed. It serves only to judge directions, so units may differ."""
    if not names:
        return responses
    values = responses.values.copy()
    for row, item in zip(values, responses.layout.items, strict=True):
        if item.name in names:
            row[:] = coders.keyed_values(row, replace(item, reversed=True))
    return replace(responses, values=values)

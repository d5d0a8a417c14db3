"""Deciding which items to reverse: as asked, as the anchors are, or as the data say."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.names import find, select
from symirt.reading.words import counted, listed
from symirt.responses import limits
from symirt.responses.arranging.assembly import keyed
from symirt.responses.coding import coders
from symirt.responses.keying import directions
from symirt.responses.remarks import Remarks, remarked
from symirt.responses.types import Responses

_DOUBT = 0.05
"""An item's direction is open if the less likely one has more than this probability."""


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
    """The items that the data show to be reversed. No other is reversed on a guess."""
    names = responses.names
    chances = directions.chances_of_falling(responses, [high] if high else anchors)
    chances[[name in anchors for name in names]] = 0
    falling = list(compress(names, chances >= 1 - _DOUBT))
    is_open = (chances > _DOUBT) & (chances < 1 - _DOUBT)
    named = listed(falling, limits.ITEMS) or "no item"
    remarks.notes.append(f"Reversed for running against the rest: {named}.")
    doubt = (
        f"The answers cannot tell the direction of {counted(int(is_open.sum()), 'item')}: "
        f"{listed(compress(names, is_open), limits.ITEMS)}."
    )
    must_rise = np.array([responses.demands[name].rising for name in names])
    if chances[is_open & must_rise].sum() >= 1:  # the expected number that would stay miskeyed
        raise InputError(
            f"{doubt} Some of them are probably reversed, and this model needs every item to rise "
            f"with the trait. Of the others, these are reversed: {named}. List all the reversed "
            f"items with {keyword('reverse')}, or leave out those in doubt with "
            f"{keyword('exclude')}."
        )
    # In a long test with no reversed item, chance alone casts a little doubt on one or two.
    if is_open.any() and (falling or chances[is_open].sum() > 0.5):
        remarks.warnings.append(
            f"{doubt} Those in doubt were left as they are. Check their wording, and list all the "
            f"reversed items with {keyword('reverse')}."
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

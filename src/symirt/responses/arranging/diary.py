"""Diaries: putting occasions in order, and pairing each answer with the one before."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.table import Table
from symirt.reading.times import DAY, Times, read_times
from symirt.reading.words import counted, listed, shown
from symirt.responses.arranging.persons import (
    Rows,
    drop_repeats,
    identify,
    same_as_previous,
    whose,
)
from symirt.responses.options import Options
from symirt.responses.remarks import Remarks
from symirt.responses.types import MISSING, Responses, missing_bits

_SHORT_SERIES = 10
_SLACK = 1 + 1e-9
"""Keeps a gap of exactly `max_gap` inside it, whatever the rounding."""


def occasions(table: Table, answered: NDArray[np.bool_], options: Options) -> Rows:
    """The answered rows of a diary, by person and time."""
    remarks = Remarks()
    if options.person is None:
        owner, persons = np.zeros(len(answered), np.intp), pd.Index([0])
        remarks.warnings.append("There is no person column, so all rows are taken as one person's.")
    else:
        owner, persons = whose(table, answered, options, remarks)
    keys = [owner, *(_ranks(*identify(table, name, answered)) for name in options.within)]
    read = _times(table, owner, options, remarks)
    times = read.elapsed
    warn_of_untimed(answered & np.isnan(times), options.time, remarks)
    order = np.flatnonzero(answered & ~np.isnan(times))
    order = order[np.lexsort([key[order] for key in (times, *reversed(keys))])]
    if empty := int((~answered).sum()):
        remarks.notes.append(f"Dropped {counted(empty, 'row')} with no answers.")
    same = same_as_previous(*(key[order] for key in (*keys, times)))
    named = [name for name in (*options.ids, *options.within, options.time) if name is not None]
    order = drop_repeats(table, order, same, named, options, remarks)

    times, reach = _in_order(read, order, options), options.gap * _SLACK
    follows = same_as_previous(*(key[order] for key in keys))
    follows[1:] &= np.diff(times) <= reach
    skips = (follows[1:-1] & follows[2:] & (times[2:] - times[:-2] <= reach)).any()
    return Rows(order, persons, owner, remarks, owner[order], follows, times if skips else None)


def warn_of_untimed(untimed: NDArray[np.bool_], time: str | None, remarks: Remarks) -> None:
    if untimed.any():
        remarks.warnings.append(
            f"{time!r} is empty in {counted(int(untimed.sum()), 'row')} with answers. "
            "They join no transition."
        )


def _ranks(codes: NDArray[np.intp], labels: pd.Index) -> NDArray[np.intp]:
    """Codes that sort as their labels do, so that the order of the input does not matter."""
    order = (labels.map(str) if labels.dtype.kind == "O" else labels).argsort()
    return np.append(order.argsort(), -1)[codes]


def _times(table: Table, owner: NDArray[np.intp], options: Options, remarks: Remarks) -> Times:
    if options.time is None:
        remarks.notes.append(
            f"There is no {keyword('time')} column, so row order is taken as time, and a row with "
            "no answers breaks the chain."
        )
        return Times(pd.Series(owner).groupby(owner).cumcount().to_numpy().astype(np.float64))
    return read_times(table, options.time, options.max_gap)


def _in_order(times: Times, order: NDArray[np.intp], options: Options) -> NDArray[np.float64]:
    """The sorted rows' times. Where gaps are in days, one of 25 hours by the clock change is 24."""
    elapsed = times.elapsed[order]
    if times.zones is None or options.gap % DAY:
        return elapsed
    zones = times.zones[order]
    set_back = np.minimum(np.diff(zones, prepend=zones[:1]), 0)
    return elapsed + np.cumsum(np.where(np.diff(elapsed, prepend=0) > DAY, set_back, 0))


def transitions(responses: Responses) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """Each answer and the one before it, items by rows; both MISSING where they do not pair."""
    if responses.follows is None:
        raise InputError("Only a diary has transitions, and this data has a row per person.")
    values, follows = responses.values, responses.follows
    previous = np.full_like(values, MISSING)
    if responses.times is None:
        previous[:, 1:] = values[:, :-1] | -(~follows[1:]).astype(np.int8)
    else:
        chain, reach = np.cumsum(~follows), Options.of(responses.layout).gap * _SLACK
        for answers, before in zip(values, previous, strict=True):
            rows = np.flatnonzero(answers != MISSING)
            near = (np.diff(chain[rows]) == 0) & (np.diff(responses.times[rows]) <= reach)
            before[rows[1:][near]] = answers[rows[:-1][near]]
    unpaired = missing_bits(values | previous)
    return values | unpaired, previous | unpaired


def answer_pairs(responses: Responses) -> tuple[NDArray[Any], NDArray[np.int8] | None]:
    """The answers that a model is fitted to and, in a diary, those before them."""
    return transitions(responses) if responses.layout.series else (responses.values, None)


def count_transitions(responses: Responses) -> tuple[NDArray[Any], NDArray[Any]]:
    """The number of transitions of each item, and of each person."""
    assert responses.owner is not None
    paired = transitions(responses)[0] != MISSING
    by_person = np.bincount(responses.owner, paired.sum(axis=0, dtype=np.int16))
    return np.array([np.count_nonzero(row) for row in paired]), by_person


def describe_transitions(
    by_item: NDArray[Any], by_person: NDArray[Any], options: Options
) -> Remarks:
    remarks, lengths = Remarks(), by_person[by_person > 0] / len(by_item)
    remarks.notes.append(
        f"Used {counted(int(by_item.sum()), 'transition')} of {counted(len(lengths), 'person')}: "
        f"pairs of answers {pairing(options)}."
    )
    if len(lengths) and (typical := np.median(lengths)) < _SHORT_SERIES:
        remarks.warnings.append(
            f"The series are short: the median person has {typical:.3g} transitions per item. "
            f"Under {_SHORT_SERIES}, taking each first answer as given can bias the estimates."
        )
    return remarks


def pairing(options: Options) -> str:
    gap = options.max_gap if isinstance(options.max_gap, str) else shown(options.gap)
    near = f"at most {gap} apart in {options.time}" if options.time else "in successive rows"
    return near + (f", within the same {listed(options.within)}" if options.within else "")

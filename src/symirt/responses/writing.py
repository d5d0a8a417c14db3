"""Responses back in the user's terms, and tables out as CSV."""

import io
import os
import re
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.responses.coding.coders import keyed_values
from symirt.responses.options import Options
from symirt.responses.types import Item, Responses

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\n]")
_NEGATIVE = re.compile(r"-\d+\.?\d*(e[+-]?\d+)?")


def to_table(responses: Responses) -> pd.DataFrame:
    """A wide table in the user's codes and keying, which `reread` turns back into the same."""
    layout, options = responses.layout, Options.of(responses.layout)
    answers = {
        item.name: _column(item, row)
        for item, row in zip(layout.items, responses.values, strict=True)
    }
    frame = pd.DataFrame(answers)
    owner = np.arange(len(frame))
    if layout.series:
        frame, owner = _diary(frame, responses, options)
    described = {name: np.asarray(column) for name, column in responses.background.columns.items()}
    for level, name in enumerate(options.ids[: responses.persons.nlevels]):
        described[name] = responses.persons.get_level_values(level).to_numpy()
    for name in sorted(described, key=lambda name: name == options.person):
        if name not in frame:
            frame.insert(0, name, described[name][owner])
    return frame.set_axis(responses.persons) if options.person is None else frame


def _column(item: Item, values: NDArray[Any]) -> NDArray[Any] | pd.Categorical[Any]:
    answers = item.decoded(values)
    if item.labels and item.labels.kind != "names" and item.categories:
        words = [item.word(item.low + step) for step in range(item.categories)]
        steps = np.nan_to_num(answers - item.low, nan=-1).astype(int)
        return pd.Categorical.from_codes(steps, pd.Index(words), ordered=True)
    if not item.support.is_discrete:
        # 57 comes back as 57.00000000000001, and both are read as the same share.
        rounded = answers.round(10)
        return np.where(keyed_values(rounded, item) == values, rounded, answers)
    return answers if (np.floor(answers) != answers).any() else answers.astype(np.int64)


def _diary(
    frame: pd.DataFrame, responses: Responses, options: Options
) -> tuple[pd.DataFrame, NDArray[np.intp]]:
    """The answers with times that give the same transitions, and each row's owner."""
    assert responses.owner is not None and responses.follows is not None
    owner, follows = responses.owner, responses.follows
    breaks = ~follows & (np.diff(owner, prepend=-1) == 0)
    if options.time is not None:
        steps = np.where(follows, options.gap, 2 * options.gap * breaks)
        if responses.times is not None:
            steps = np.where(follows, np.diff(responses.times, prepend=0), steps)
        frame.insert(0, options.time, _clock(pd.Series(steps).groupby(owner).cumsum(), options))
    for name in reversed(options.within):
        frame.insert(0, name, 1 + pd.Series(breaks).groupby(owner).cumsum())
    # An empty row stands for a person with no answers, or breaks a chain where no column can.
    absent = np.setdiff1d(np.arange(len(responses.persons)), owner)
    cuts = np.flatnonzero(breaks & (options.time is None and not options.within))
    owners = np.concatenate([owner[cuts], absent, owner])
    places = np.concatenate([cuts, absent, np.arange(len(owner))])
    order = np.lexsort([places, owners])
    rows = np.maximum(order - len(cuts) - len(absent), -1)
    return frame.reindex(rows).reset_index(drop=True), owners[order]


def _clock(elapsed: pd.Series, options: Options) -> pd.Series:
    if isinstance(options.max_gap, str):
        return pd.Timestamp("2000-01-01") + pd.to_timedelta(elapsed.round(6), unit="s")
    return 1 + (elapsed if (elapsed % 1).any() else elapsed.astype(np.int64))


def write_csv(
    frame: pd.DataFrame, path_or_buffer: str | os.PathLike[str] | IO[str], *, index: bool = True
) -> None:
    """Write CSV in UTF-8, with an apostrophe before any text that a spreadsheet would run."""
    safe = frame.copy(deep=False)
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "OU":
            safe.isetitem(position, np.array([_inert(cell) for cell in column], object))
    safe.index, safe.columns = _inert_labels(frame.index), _inert_labels(frame.columns)
    safe.to_csv(path_or_buffer, index=index, lineterminator="\n")


def csv_text(table: pd.DataFrame) -> str:
    write_csv(table, buffer := io.StringIO())
    return buffer.getvalue()


def _inert_labels(labels: pd.Index) -> pd.Index:
    names = [_inert(name) for name in labels.names]
    if isinstance(labels, pd.MultiIndex):
        levels = [_inert_labels(labels.get_level_values(i)) for i in range(labels.nlevels)]
        return pd.MultiIndex.from_arrays(levels, names=names)
    if labels.dtype.kind in "OU":
        labels = pd.Index([_inert(label) for label in labels], dtype=object, tupleize_cols=False)
    return labels.set_names(names)


def _inert(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    # The csv module leaves a lone carriage return unquoted, where it would start a new row.
    text = re.sub(r"\r\n?", "\n", cell)
    return "'" + text if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text

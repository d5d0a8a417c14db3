"""Whose row each is: ids, waves and repeated rows."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.table import Table
from symirt.reading.words import counted, listed, shown
from symirt.responses.options import Options
from symirt.responses.remarks import Remarks

_WIDESPREAD = 0.2
"""Past this share of rows, repeats come from the design and not from accidents."""


@dataclass(frozen=True)
class Rows:
    """The input rows that are used, in their new order. Most fields are those of `Responses`."""

    taken: NDArray[np.intp] | None
    """Their positions, or None for all, as they stand."""
    persons: pd.Index
    person_of: NDArray[np.intp]
    """Each input row's position in `persons`, or −1."""
    remarks: Remarks
    owner: NDArray[np.intp] | None = None
    follows: NDArray[np.bool_] | None = None
    times: NDArray[np.float64] | None = None


def require(table: Table, name: str, absent: NDArray[np.bool_]) -> None:
    if absent.any():
        raise InputError(
            f"{name!r} is empty in {table.row(int(absent.argmax()))}, which has answers. "
            "Fill it in, or remove the row."
        )


def identify(
    table: Table, name: str, answered: NDArray[np.bool_], remarks: Remarks | None = None
) -> tuple[NDArray[np.intp], pd.Index]:
    """The labels of a column that every answered row must fill."""
    codes, labels = table.labels(name)
    require(table, name, answered & (codes < 0))
    if remarks:
        warn_of_case(labels, remarks)
    return codes, labels


def warn_of_case(labels: pd.Index, remarks: Remarks) -> None:
    if labels.dtype.kind != "O":
        return
    # Their spaces are tidy already. NFKC makes full-width letters plain.
    texts = (unicodedata.normalize("NFKC", str(label)) for label in labels.tolist())
    if len({text.casefold().rstrip(".") for text in texts}) < len(labels):
        remarks.warnings.append(
            f"Some values of {labels.name!r} differ only in case or a full stop; they stay apart."
        )


def whose(
    table: Table, answered: NDArray[np.bool_], options: Options, remarks: Remarks
) -> tuple[NDArray[np.intp], pd.Index]:
    """Each row's person, or −1, and the persons. With waves, each person and wave is one."""
    assert options.person is not None
    owner, persons = identify(table, options.person, answered, remarks)
    if options.wave is None:
        return owner, persons
    wave, waves = identify(table, options.wave, answered, remarks)
    is_known = (owner >= 0) & (wave >= 0)
    codes, pairs = pd.factorize((owner * len(waves) + wave)[is_known])
    owner = np.full(len(answered), -1)
    owner[is_known] = codes
    return owner, pd.MultiIndex.from_arrays(
        [persons[pairs // len(waves)], waves[pairs % len(waves)]]
    )


def source_rows(
    table: Table, name: str, owner: NDArray[np.intp], n_persons: int, options: Options
) -> NDArray[np.intp]:
    """For each person, a row that fills this column, or −1. Their rows must agree."""
    rows, source = np.flatnonzero(owner >= 0), np.full(n_persons, -1)
    source[owner[rows]] = rows
    if np.count_nonzero(source >= 0) == len(rows):  # nobody has two
        return source
    codes, labels = table.labels(name)
    rows = rows[codes[rows] >= 0]
    source[owner[rows]] = rows
    others = codes[source[owner]]
    if (torn := (owner >= 0) & (codes >= 0) & (codes != others)).any():
        raise InputError(
            f"{table.cell(name, torn)}, but {shown(labels[others[torn.argmax()]])} in another of "
            f"that person's rows. {keyword(options.background[name])} needs one value per "
            + ("person and wave." if options.wave else "person.")
        )
    return source


def drop_repeats(
    table: Table,
    order: NDArray[np.intp],
    same: NDArray[np.bool_],
    keys: list[str],
    options: Options,
    remarks: Remarks,
) -> NDArray[np.intp]:
    """`order` without the rows whose `keys` are the `same` as those of the row before."""
    if not (count := int(same.sum())):
        return order
    what = f"{counted(count, 'row')} of {len(order):,} repeating the {listed(keys)} of another"
    widespread = count > max(2, _WIDESPREAD * len(order))
    if options.duplicates == "first":
        said = remarks.warnings if widespread else remarks.notes
        said.append(f"Dropped {what}; the first was kept.")
        return order[~same]
    first, second = (int(order[same.argmax() - back]) for back in (1, 0))
    values = listed(f"{key} {shown(table.column(key).iloc[first])}" for key in keys)
    advice = f"Mend the data, or keep the first of each with {keyword('duplicates', 'first')}."
    if widespread:
        advice = "Dropping so many would lose much of the data. " + (
            f"If the time restarts, say each day, name that column with {keyword('within')}."
            if options.time
            else (
                f"For people measured again, name the occasion with {keyword('wave')}; for a "
                f"diary, use a variability model with {keyword('time')} and {keyword('within')}."
            )
        )
    raise InputError(
        f"There {'is' if count == 1 else 'are'} {what}: {table.row(first)} and "
        f"{table.row(second)} both have {values}. {advice}"
    )


def same_as_previous(*keys: NDArray[np.generic]) -> NDArray[np.bool_]:
    same = np.zeros(len(keys[0]), bool)
    same[1:] = np.logical_and.reduce([key[1:] == key[:-1] for key in keys])
    return same


def one_row_each(table: Table, answered: NDArray[np.bool_], options: Options) -> Rows:
    """The rows of a table in which a row is a person."""
    remarks = Remarks()
    if options.person is None:
        owner, persons, taken = np.arange(len(answered)), table.index, None
    else:
        owner, persons = whose(table, answered, options, remarks)
        order = np.flatnonzero(answered)[np.argsort(owner[answered], kind="stable")]
        same = same_as_previous(owner[order])
        order = drop_repeats(table, order, same, options.ids, options, remarks)
        # A person with no answers keeps one of their empty rows.
        taken = np.empty(len(persons), np.intp)
        taken[owner[owner >= 0]] = np.flatnonzero(owner >= 0)
        taken[owner[order]] = order
        owner = np.full(len(answered), -1)
        owner[taken] = np.arange(len(persons))
        if np.array_equal(taken, np.arange(len(answered))):
            taken = None
    if silent := int((~(answered if taken is None else answered[taken])).sum()):
        remarks.notes.append(f"{counted(silent, 'person')} gave no answers.")
    return Rows(taken, persons, owner, remarks)

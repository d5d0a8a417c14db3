"""SPSS and Stata files, whose codes have labels."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from symirt.reading import cells
from symirt.reading.names import lookup, tidy
from symirt.reading.options import FileOptions
from symirt.reading.table import Code, Table
from symirt.reading.words import counted, shown, told_apart

_DURATIONS = ("TIME", "DTIME")
"""SPSS formats of elapsed seconds. pyreadstat makes them times of day, and so drops whole days."""


def read_labelled(path: Path, options: FileOptions) -> Table:
    read = _read_stata if path.suffix.lower() == ".dta" else _read_spss
    frame, details = read(str(path), options.encoding)
    labels = {name: dict(found) for name, found in details.variable_value_labels.items()}
    declared = 0
    for name, ranges in details.missing_ranges.items():
        for ends in ranges:
            is_missing = frame[name].between(ends["lo"], ends["hi"])
            declared += int(is_missing.sum())
            frame[name] = frame[name].mask(is_missing)
    notes = [f"The file marks {counted(declared, 'answer')} as missing."] if declared else []
    for role in options.labelled:
        if (name := lookup(role, list(frame))) in labels:
            frame[name] = _in_words(frame[name], labels.pop(name))
    # A text variable's codes are texts, even where they are digits.
    by_code = {
        tidy(name): {cells.number(c): tidy(text) for c, text in found.items() if cells.is_number(c)}
        for name, found in labels.items()
    }
    return Table.of(
        frame, from_file=True, decimal=options.decimal, notes=notes, value_labels=by_code
    )


def _read_stata(path: str, encoding: str | None) -> tuple[Any, Any]:
    """Its missing values .a to .z come back as NaN."""
    import pyreadstat

    return pyreadstat.read_dta(path, encoding=encoding)


def _read_spss(path: str, encoding: str | None) -> tuple[Any, Any]:
    import pyreadstat

    frame, details = pyreadstat.read_sav(path, encoding=encoding, user_missing=True)
    formats = details.original_variable_types
    if durations := [name for name in frame if (formats[name] or "").startswith(_DURATIONS)]:
        seconds, _ = pyreadstat.read_sav(
            path, encoding=encoding, usecols=durations, disable_datetime_conversion=True
        )
        for name in durations:
            frame[name] = pd.to_timedelta(seconds[name], unit="s")
            details.missing_ranges.pop(name, None)  # The second reading has applied them.
    return frame, details


def _in_words(column: pd.Series, labels: Mapping[Code, str]) -> pd.Series:
    words = told_apart(labels)
    positions, found = cells.distinct(column)
    named = [words.get(code, code if isinstance(code, str) else shown(code)) for code in found]
    return pd.Series([*named, None]).iloc[positions].set_axis(column.index)

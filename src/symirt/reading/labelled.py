"""SPSS and Stata files, whose codes have labels."""

from pathlib import Path

import pandas as pd

from symirt.reading.names import lookup, tidy
from symirt.reading.options import FileOptions
from symirt.reading.table import Table
from symirt.reading.words import counted


def read_labelled(path: Path, options: FileOptions) -> Table:
    import pyreadstat

    notes = []
    if path.suffix.lower() == ".dta":
        # Stata's missing values .a to .z come back as NaN.
        frame, details = pyreadstat.read_dta(str(path), encoding=options.encoding)
    else:
        frame, details = pyreadstat.read_sav(
            str(path), encoding=options.encoding, user_missing=True
        )
    labels = {name: dict(found) for name, found in details.variable_value_labels.items()}
    declared = 0
    for name, ranges in details.missing_ranges.items():
        for low, high in ((ends["lo"], ends["hi"]) for ends in ranges):
            missing = frame[name].between(low, high)
            frame[name], declared = frame[name].mask(missing), declared + int(missing.sum())
            labels[name] = {c: t for c, t in labels.get(name, {}).items() if not low <= c <= high}
    if declared:
        notes.append(f"The file declares {counted(declared, 'value')} missing.")
    for role in options.labelled:
        if (name := lookup(role, list(frame))) in labels:
            words = labels.pop(name)
            frame[name] = pd.Series([words.get(code, code) for code in frame[name].tolist()])
    by_code = {
        tidy(name): {float(c): tidy(text) for c, text in found.items() if not isinstance(c, str)}
        for name, found in labels.items()
    }
    return Table.of(
        frame, from_file=True, decimal=options.decimal, notes=notes, value_labels=by_code
    )

"""The files that `Fit.write` puts beside the saved fit."""

import pandas as pd

from symirt.analysis.study import Study
from symirt.progress import Progress, quiet
from symirt.responses import csv_text

from .diagnosis import Diagnosis, diagnose
from .findings import comparisons
from .page import page


def texts(study: Study, progress: Progress = quiet) -> dict[str, str]:
    """Each file's text, by its name. A fit without its data has no persons to list."""
    diagnosis = diagnose(study, progress) if study.data else None
    progress("Writing the tables")
    files = {"items.csv": csv_text(_items(study, diagnosis))}
    if study.data:
        files["persons.csv"] = csv_text(_persons(study))
    files |= {f"{name}.csv": csv_text(table) for name, table in comparisons(study).items()}
    if diagnosis:
        files |= {name: csv_text(table) for name, table in _checks(diagnosis).items()}
    return files | {"report.html": page(study, diagnosis, progress)}


def _checks(diagnosis: Diagnosis) -> dict[str, pd.DataFrame]:
    fit = diagnosis.model_fit
    tables = {
        "model_fit.csv": None if fit is None else fit.rename_axis("measure").to_frame("value"),
        "item_pairs.csv": diagnosis.pairs,
        "score_table.csv": diagnosis.score_table,
    }
    return {name: table for name, table in tables.items() if table is not None}


def _items(study: Study, diagnosis: Diagnosis | None) -> pd.DataFrame:
    table = study.coded_items
    return pd.concat([table, diagnosis.item_fit], axis=1) if diagnosis else table


def _persons(study: Study) -> pd.DataFrame:
    table = study.persons.assign(**{str(n): v.to_numpy() for n, v in study.person_fit.items()})
    background = study.responses.background
    for name in reversed(background.group_names):
        if name not in table.index.names:
            table.insert(0, name, background.columns[name].to_numpy(), allow_duplicates=True)
    if table.index.nlevels == 1 and table.index.name is None:
        return table.rename_axis("person")
    return table

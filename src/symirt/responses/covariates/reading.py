"""Reading each person's groups, covariates, weight and cluster from a table."""

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading import cells
from symirt.reading.table import Table
from symirt.reading.words import told_apart
from symirt.responses.arranging.persons import Rows, source_rows, warn_of_case
from symirt.responses.covariates.background import Background
from symirt.responses.options import Options

SMALLEST_WEIGHT = 1e-12  # of the largest. It stands for 0, so that the person still gets a score


def read_background(table: Table, rows: Rows, options: Options) -> Background:
    """Empty cells are kept, since new people may lack them. A fit refuses them later."""
    columns = {}
    for name, role in options.background.items():
        source = source_rows(table, name, rows.person_of, len(rows.persons), options)
        is_label = role in ("group", "cluster") and name != options.weights
        values = _labels(table, name) if is_label else _covariate(table, name, role)
        if role == "group":
            warn_of_case(table.labels(name)[1], rows.remarks)
        columns[name] = pd.Series(values.take(source, allow_fill=True), rows.persons, name=name)
    clusters = weights = None
    if options.cluster is not None:
        clusters = pd.factorize(columns[options.cluster])[0]
    elif options.wave is not None:
        clusters = pd.factorize(rows.persons.get_level_values(0))[0]
    if options.weights is not None:
        weights = columns[options.weights].to_numpy(float)
        weights = np.where(weights == 0, SMALLEST_WEIGHT * np.fmax.reduce(weights), weights)
    return Background(columns, tuple(options.groups), weights, clusters)


def _labels(table: Table, name: str) -> pd.Categorical:
    """In the order of a Categorical, else of numbers, else of first appearance."""
    column = table.column(name)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pd.Categorical(column).remove_unused_categories()
    codes, found = table.labels(name)
    labels = pd.Categorical.from_codes(codes, found.rename(None))
    return labels.reorder_categories(found.sort_values()) if found.dtype.kind in "biufM" else labels


def _covariate(table: Table, name: str, role: str) -> pd.api.extensions.ExtensionArray:
    """Numbers, unless the column holds words or a file labels every one of its codes."""
    column, words = table.column(name), told_apart(table.value_labels.get(name, {}))
    if role == "covariates" and column.dtype.kind not in "biuf":
        found = table.labels(name)[1]
        if column.dtype == "category" or 2 * sum(map(cells.is_number, found)) <= len(found):
            return _labels(table, name)
    advice = f"{keyword(role)} needs a column of numbers" + (
        ", or one of categories; empty the cell if it means that the value is not known."
        if role == "covariates"
        else "."
    )
    numbers = np.asarray(table.numbers(name, advice=advice), float)
    if role == "covariates" and words and set(numbers[~np.isnan(numbers)]) <= set(words):
        order = [words[code] for code in sorted(words)]
        return pd.Categorical(pd.Series(numbers).map(words), order).remove_unused_categories()
    if role == "weights" and (is_wrong := (numbers < 0) | np.isinf(numbers)).any():
        raise InputError(f"{table.cell(name, is_wrong)}, but a weight is a number from 0 up.")
    return pd.Series(numbers).array

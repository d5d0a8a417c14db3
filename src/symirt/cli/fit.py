"""`symirt fit`."""

import re
import sys
import warnings
from argparse import Namespace
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from symirt.api.fitting import fit
from symirt.api.results import FILES, MOST_CLUSTERED_ITEMS, Fit, csv_text
from symirt.errors import InputError
from symirt.files import write_all
from symirt.progress import Progress

from .fit_options import as_flag, as_keywords
from .terminal import print_json, protect, showing_progress, with_named_ids

DRAWS = "plausible_values.csv"


def run(arguments: Namespace) -> int:
    _refuse_early(arguments)
    # Whatever the library warns of is in the summary too.
    with showing_progress("Reading") as progress, warnings.catch_warnings(action="ignore"):
        result = fit(arguments.file, progress=progress, **as_keywords(arguments))
        dif = result.dif() if arguments.dif and result.converged else None
        if arguments.out:
            _write(result, arguments.out, arguments.plausible_values, progress)
    if arguments.dif and dif is None:
        print("--dif was left out, since the fit has not converged.", file=sys.stderr)
    if arguments.json:
        print_json(_record(result, dif))
    else:
        print(result.summary(spelling=as_flag))
        if dif is not None:
            print(f"\n{dif.to_string(float_format='{:.3f}'.format)}")
        if arguments.out:
            print(f"\nThe report is {arguments.out / 'report.html'}")
    return not result.converged


def _refuse_early(arguments: Namespace) -> None:
    """What would otherwise fail only after the fit, which may take minutes."""
    if arguments.dif and not arguments.group:
        raise InputError("--dif compares groups, so it needs --group")
    if (draws := arguments.plausible_values) is not None and (draws < 1 or not arguments.out):
        raise InputError("--plausible-values needs a count from 1 up, and --out to write them to")
    if arguments.out:
        features = [table for _, table in arguments.explain or ()]
        inputs = arguments.file, arguments.fixed, arguments.start, arguments.key, *features
        protect(inputs, [arguments.out / name for name in (*FILES, DRAWS)])


def _write(result: Fit, folder: Path, draws: int | None, progress: Progress) -> None:
    """The values are drawn first, so that a failure leaves the folder as it was."""
    values = result.plausible_values(draws, rng=0) if draws else None
    result.write(folder, progress=progress)
    if values is not None:
        write_all({folder / DRAWS: csv_text(with_named_ids(values))})
    elif _holds_draws(folder / DRAWS):
        (folder / DRAWS).unlink()  # an earlier fit's would pass for this one's


def _holds_draws(path: Path) -> bool:
    """Whether its first line ends as that of our own file does, with a column like `theta_10`."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.search(rb",\w+_1(,\w+_\d+)*$", file.readline().rstrip()))


def _record(result: Fit, dif: pd.DataFrame | None) -> dict[str, Any]:
    """What --json prints."""
    names = (
        *("model", "converged", "log_likelihood", "log_posterior", "aic", "bic"),
        *("n_parameters", "n_persons", "faults", "warnings", "notes"),
    )
    groups = result.groups
    if groups is not None:
        groups = groups.set_axis(groups.index.to_flat_index().rename("group"))
    tables = {"items": result.items, "item_effects": result.item_effects, "groups": groups}
    tables |= {"regression": result.regression, "term_tests": result.term_tests, "dif": dif}
    tables |= {"item_fit": result.item_fit()}
    with suppress(InputError):  # not every model has one
        tables["score_table"] = result.score_table()
    checks: dict[str, Any] = {"disordered_thresholds": result.disordered_thresholds()}
    if len(result.items) <= MOST_CLUSTERED_ITEMS:
        model_fit, pairs = result.model_fit(), result.dependent_pairs()
        checks |= {
            "model_fit": model_fit.to_dict() | model_fit.attrs,
            "clusters": result.clusters(),
        }
        tables["dependent_pairs"] = pairs[pairs["flagged"]]
    return {
        **{name: getattr(result, name) for name in names},
        **checks,
        "trait": asdict(result.trait),
        "adjustment": result.adjustment and asdict(result.adjustment),
        **{
            name: table.reset_index().to_dict("records")
            for name, table in tables.items()
            if table is not None
        },
    }

"""`symirt score`."""

import io
import sys
import warnings
from argparse import Namespace

from symirt.api.results import csv_text, load
from symirt.errors import InputError
from symirt.files import write_all

from .terminal import print_json, protect, showing_progress, with_named_ids

OTHER_FORMATS = (".xlsx", ".xls", ".sav", ".dta", ".parquet", ".json", ".gz")


def run(arguments: Namespace) -> int:
    if arguments.out:
        if arguments.out.suffix.lower() in OTHER_FORMATS:
            raise InputError(f"--out writes CSV, so name it {arguments.out.with_suffix('.csv')}")
        protect([arguments.fit, arguments.file], [arguments.out])
    with showing_progress("Scoring"), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        fit = load(arguments.fit, model=arguments.model)
        scores = fit.score_persons(arguments.file, arguments.method)
    for warning in caught:
        print(warning.message, file=sys.stderr)
    if not fit.converged:
        print(f"This fit had not converged: {fit.faults[0]}.", file=sys.stderr)
    if arguments.out:
        write_all({arguments.out: csv_text(with_named_ids(scores))})
    if arguments.json:
        keys = ["person", "wave"][: scores.index.nlevels]
        print_json(scores.rename_axis(keys).reset_index().to_dict("records"))
    elif not arguments.out:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # redirected, Windows would use a code page
        print(csv_text(with_named_ids(scores)), end="")
    return 0

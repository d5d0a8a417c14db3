"""`symirt fit`."""

import warnings
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from symirt.api.fitting import fit
from symirt.api.results import FILES, Fit

from .parser import READING, as_flags
from .terminal import print_json, protect, showing_progress


def run(arguments: Namespace) -> int:
    if arguments.out:
        inputs = arguments.file, arguments.fixed, arguments.start
        protect(inputs, (arguments.out / name for name in FILES))
    # Whatever the library warns of is in the summary too.
    with showing_progress("Reading") as progress, warnings.catch_warnings(action="ignore"):
        result = fit(arguments.file, arguments.model, progress=progress, **_options(arguments))
        if arguments.out:
            result.write(arguments.out, progress=progress)
    if arguments.json:
        print_json(_record(result))
    else:
        print(as_flags(result.summary()))
        if arguments.out:
            print(f"\nThe report is {arguments.out / 'report.html'}")
    return not result.converged


def _options(arguments: Namespace) -> dict[str, Any]:
    given = vars(arguments)
    options = {name: given[name] for name in (*READING, "high", "trait_sd", "fixed", "start")}
    for name in ("missing", "within"):
        options[name] = options[name] and [p.strip() for p in ",".join(options[name]).split(",")]
    if options["reverse"] == ["auto"]:
        options["reverse"] = "auto"
    options["scale"] = arguments.scale
    if arguments.item_scale:
        others = {"*": arguments.scale} if arguments.scale else {}
        options["scale"] = others | {items: ends for items, *ends in arguments.item_scale}
    priors = {name: moments for name, *moments in arguments.prior or ()}
    options["priors"] = ({"*": None} if arguments.no_priors else {}) | priors
    return options | {"search": arguments.search or not arguments.no_search}


def _record(result: Fit) -> dict[str, Any]:
    names = (
        *("model", "converged", "log_likelihood", "log_posterior", "aic", "bic"),
        *("n_parameters", "n_persons", "faults", "warnings", "notes"),
    )
    tables = {"items": result.items, "groups": result.groups}
    return {
        **{name: getattr(result, name) for name in names},
        "trait": asdict(result.trait),
        **{
            name: table.rename_axis(name[:-1]).reset_index().to_dict("records")
            for name, table in tables.items()
            if table is not None
        },
    }

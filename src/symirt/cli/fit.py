"""`symirt fit`."""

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

from .parser import READING, as_flag
from .terminal import print_json, protect, showing_progress

DRAWS = "plausible_values.csv"


def run(arguments: Namespace) -> int:
    if arguments.plausible_values is not None and not arguments.out:
        raise InputError("--plausible-values needs --out, the folder to write them to")
    if arguments.out:
        features = [Path(table) for _, table in arguments.explain or ()]
        inputs = arguments.file, arguments.fixed, arguments.start, *features
        inputs += (Path(arguments.key),) if arguments.key else ()
        inputs += tuple(path / "fit.json" for path in inputs if path and path.is_dir())
        protect(inputs, (arguments.out / name for name in (*FILES, DRAWS)))
    # Whatever the library warns of is in the summary too.
    with showing_progress("Reading") as progress, warnings.catch_warnings(action="ignore"):
        result = fit(arguments.file, _models(arguments), progress=progress, **_options(arguments))
        dif = result.dif() if arguments.dif and result.converged else None
        count, draws = arguments.plausible_values, None
        if count is not None:
            draws = csv_text(result.plausible_values(count, rng=0))
        if arguments.out:
            result.write(arguments.out, progress=progress)
        if draws:
            write_all({arguments.out / DRAWS: draws})
    if arguments.json:
        print_json(_record(result, dif))
    else:
        print(result.summary(spelling=as_flag))
        if dif is not None:
            print(f"\n{dif.to_string(float_format='{:.3f}'.format)}")
        if arguments.out:
            print(f"\nThe report is {arguments.out / 'report.html'}")
    return not result.converged


def _models(arguments: Namespace) -> dict[str, str]:
    models: dict[str, str] = {}
    for items, model in [*(arguments.item_model or ()), ("*", arguments.model)]:
        models.setdefault(items, model)
    return models


def _options(arguments: Namespace) -> dict[str, Any]:
    given = vars(arguments)
    names = (*READING, "adjust", "shared", "high", "trait_sd", "fixed", "start")
    options = {name: given[name] for name in names} | {"explain": dict(arguments.explain or ())}
    for name in ("missing", "within"):
        options[name] = options[name] and [p.strip() for p in ",".join(options[name]).split(",")]
    if options["reverse"] == ["auto"]:
        options["reverse"] = "auto"
    options["scale"] = arguments.scale
    if arguments.item_scale:
        others = {"*": arguments.scale} if arguments.scale else {}
        options["scale"] = others | {items: ends for items, *ends in arguments.item_scale}
    if arguments.labels and len(arguments.labels) == 1:
        options["labels"] = arguments.labels[0]  # with commas between them
    if arguments.item_labels:
        others = {"*": options["labels"]} if arguments.labels else {}
        options["labels"] = others | {items: words for items, *words in arguments.item_labels}
    priors = {name: moments for name, *moments in arguments.prior or ()}
    options["priors"] = ({"*": None} if arguments.no_priors else {}) | priors
    return options | {"search": arguments.search or not arguments.no_search}


def _record(result: Fit, dif: pd.DataFrame | None) -> dict[str, Any]:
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

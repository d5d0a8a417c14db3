"""What a user waits for: every feature, through the function and the command, slowest first.

Each study is fitted once. Each feature then runs in a fork of that process, so it pays for its own
imports and finds nothing computed but the fit. A command's time includes starting Python and
reading a CSV file. A feature that a study refuses, such as DIF without groups, is left out.

Studies with a size in their name are simulated; `--seed` gives others of the same design.
"""

import multiprocessing
import resource
import subprocess
import sys
import warnings
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import NamedTuple

import numpy as np
import pandas as pd

import symirt
from benchmarks import console, datasets
from benchmarks.simulated import item_bank, simulate

ROOT = Path(__file__).resolve().parents[1]
REFITS = 2  # of a bootstrap, and of simulated item fit


class Wait(NamedTuple):
    seconds: float
    processor: float
    feature: str
    study: str
    note: str = ""


def real(name, *, drop=(), **options):
    return lambda seed: (pd.read_csv(datasets.FOLDER / name).drop(columns=list(drop)), options)


def simulated(model, persons, items, **design):
    return lambda seed: simulate(model, persons, items, seed, **design)[:2]


def survey(model, persons, items, seed):
    """With five groups, a covariate, weights and 200 clusters, none of which affects the trait."""
    table, options, *_ = simulate(model, persons, items, seed, missing=0.05)
    rng = np.random.default_rng(seed)
    table = table.assign(
        region=rng.choice(list("ABCDE"), persons),
        age=rng.integers(18, 80, persons),
        weight=rng.uniform(0.5, 2, persons),
        site=rng.integers(200, size=persons),
    )
    design = {"group": "region", "covariates": "age", "weights": "weight", "cluster": "site"}
    return table, options | design


def bank(model, persons, items, seed):
    return item_bank(model, persons, items, 30, seed)[:2]


SLIDERS = {"scale": (0, 100)}
ESM = {"person": "id", "time": "beep", "within": "day"}
STUDIES = {
    "two_pl-lsat7": real("lsat7.csv"),
    "three_pl-fims": real("fims.csv", drop=["sex"], group="country"),
    "rasch-timss": real(
        "timss_austria.csv", covariates="female", weights="weight", cluster="school"
    ),
    "graded-bfi": real("bfi.csv"),
    "nominal-bfi": real("bfi.csv"),
    "ggum-loneliness": real("loneliness.csv"),
    "brm-epia": real("epia.csv", scale=(0, 112)),
    "crm-selfeff": real("selfeff.csv", scale=(0, 11)),
    "bum-anes1968": real("anes1968_thermometers.csv", **SLIDERS),
    "baum-noel": real("noel_emotions.csv", group="Induction", **SLIDERS),
    "baum-anes2008": real("anes2008_thermometers.csv", drop=["presvote"], **SLIDERS),
    "variability-wright": lambda seed: datasets.wright_diary(),
    "variability-rowland": real("rowland2020_esm.csv", drop=["group"], **ESM, **SLIDERS),
    "pcm-300x12": simulated("pcm", 300, 12),
    "richards-3000x30": simulated("richards", 3000, 30),
    "sequential-30000x30": simulated("sequential", 30_000, 30),
    "ggum-5000x25": simulated("ggum", 5000, 25),
    "gpcm-survey-50000x40": partial(survey, "gpcm", 50_000, 40),
    "two_pl-300000x60": simulated("two_pl", 300_000, 60),
    "two_pl-bank-30000x600": partial(bank, "two_pl", 30_000, 600),
    "brm-20000x30": simulated("brm", 20_000, 30),
    "baum-3000x25": simulated("baum", 3000, 25),
    "level_variability-1000x60x6": simulated("level_variability", 1000, 6, occasions=60),
}

FEATURES = {
    "fit.items, persons, conf_int()": lambda fit, table: (fit.items, fit.persons, fit.conf_int()),
    "fit.summary()": lambda fit, table: str(fit.summary()),
    "fit.write()": lambda fit, table: fit.write("written"),
    "fit.save(), load(data=)": lambda fit, table: (
        fit.save("saved.json"),
        symirt.load("saved.json", data=table).persons,
    ),
    **{
        f'fit.score_persons(table, "{method}")': partial(
            lambda method, fit, table: fit.score_persons(table, method), method
        )
        for method in ("eap", "map", "wle")
    },
    **{
        f"fit.{name}()": partial(lambda name, fit, table: getattr(fit, name)(), name)
        for name in (
            *("plausible_values", "dif", "model_fit", "item_fit", "dependent_pairs", "clusters"),
            *("score_table", "person_fit", "reliability", "sample"),
        )
    },
    "fit.residuals(long=True)": lambda fit, table: fit.residuals(long=True),
    "fit.simulate(n_persons)": lambda fit, table: fit.simulate(fit.n_persons, 0),
    "fit.plot.curves()": lambda fit, table: fit.plot.curves()[0].figure.savefig("curves.png"),
    f"fit.bootstrap({REFITS})": lambda fit, table: fit.bootstrap(REFITS, rng=0, n_jobs=1),
    f"fit.item_fit({REFITS})": lambda fit, table: fit.item_fit(REFITS, n_jobs=1),
}

# Those that need no data.
COMMANDS = [
    "--help",
    "demo",
    "verify",
    "verify baum",
    "generate --check",
    "generate pcm --out code",
    "generate baum --out code",
    *(f"generate graded --language {language} --out code" for language in ("r", "stan", "jax")),
]


def timed(call):
    wall, processor = perf_counter(), process_time()
    result = call()
    return (perf_counter() - wall, process_time() - processor), result


def in_fork(call, limit):
    """The two times; None if the call is refused, and the limit if it takes longer."""
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()

    def run():
        try:
            results.put(timed(call)[0])
        except symirt.InputError:
            results.put(None)

    process = context.Process(target=run)
    process.start()
    process.join(limit)
    if process.is_alive():
        process.kill()
        return np.inf, np.inf
    if process.exitcode:
        raise RuntimeError("a feature failed")
    return results.get()


def in_shell(words, limit, folder="."):
    def children():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    command, before = [sys.executable, "-m", "symirt", *words], children()
    run = partial(subprocess.run, command, cwd=folder, capture_output=True, timeout=limit)
    try:
        (seconds, _), done = timed(run)
    except subprocess.TimeoutExpired:
        return np.inf, np.inf
    if done.returncode > 1:  # 1 is a fit that has not converged
        raise RuntimeError(done.stderr.decode())
    return seconds, children() - before


def as_flags(options):
    """The command's spelling of the function's options."""
    flags = []
    for name, value in options.items():
        flags += [f"--{name}", *map(str, value if isinstance(value, list | tuple) else [value])]
    return flags


def of_study(study, arguments):
    model = study.partition("-")[0]
    table, options = STUDIES[study](arguments.seed)
    times, fit = timed(partial(symirt.fit, table, model, **options))
    yield Wait(*times, "symirt.fit()", study, "" if fit.converged else "not converged")
    for feature, call in FEATURES.items():
        is_wanted = not any(word in feature for word in arguments.skip)
        if is_wanted and (times := in_fork(partial(call, fit, table), arguments.limit)):
            yield Wait(*times, feature, study)
    if "symirt" in arguments.skip:
        return
    table.to_csv("data.csv", index=False)
    fit.save("fit.json")
    fitting = ["fit", "data.csv", "--model", model, *as_flags(options)]
    for feature, words in {
        "symirt fit": fitting,
        "symirt fit --json --out": [*fitting, "--json", "--out", "results"],
        "symirt score": ["score", "fit.json", "data.csv", "--out", "scores.csv"],
    }.items():
        yield Wait(*in_shell(words, arguments.limit), feature, study)


def of_commands(arguments):
    for command in COMMANDS:
        folder = ROOT if "--check" in command else "."
        yield Wait(*in_shell(command.split(), arguments.limit, folder), f"symirt {command}", "")


def main():
    arguments = console.parse(
        __doc__,
        ["commands", *STUDIES],
        seed=(1, "of the simulated studies"),
        limit=(120.0, "seconds for each feature"),
        skip=([], "leave out the features that have one of these words"),
    )
    warnings.simplefilter("ignore")
    waits = []
    for case in arguments.cases:
        with TemporaryDirectory() as folder, chdir(folder):
            for wait in of_commands(arguments) if case == "commands" else of_study(case, arguments):
                print(f"{wait.processor:8.2f} s  {wait.feature}  {wait.study}", file=sys.stderr)
                waits.append(wait)
    console.header("Feature", "Study", "Time", "Processor", "Note")
    for seconds, processor, feature, study, note in sorted(waits, reverse=True):
        if np.isinf(seconds):
            console.row(f"`{feature}`", study, "", "", f"over {arguments.limit:g} s")
        else:
            console.row(f"`{feature}`", study, *map(console.duration, (seconds, processor)), note)


if __name__ == "__main__":
    main()

"""How often the checks of fit fire under true and planted models, and how long they take.

    python -m benchmarks.checking rates|bands|m2|write [--replications N]

`m2` needs Rscript with mirt. `write` also runs under 0.1.0, with its `src` on PYTHONPATH.
"""

import argparse
import dataclasses
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import symirt
from benchmarks import datasets
from benchmarks.measure import isolated
from benchmarks.simulated import simulate

TRUE_MODELS = [
    ("rasch", 200, 30),
    ("two_pl", 1000, 10),
    ("two_pl", 5000, 30),
    ("gpcm", 300, 15),
    ("gpcm", 2000, 8),
    ("brm", 300, 20),
    ("variability", 100, 5),
]
MIRT = """
suppressMessages(library(mirt))
fit <- mirt(read.csv(commandArgs(TRUE)[1]), 1, "2PL", verbose = FALSE)
seconds <- system.time(found <- M2(fit))
cat(seconds[["user.self"]] + seconds[["sys.self"]], found$M2)
"""


def firings(fit):
    """For each check, the share of the items, pairs or data sets on which it fired."""
    items, p = fit.item_fit(), fit.model_fit()["p"]
    return {
        "M2 rejects": np.nan if np.isnan(p) else float(p < 0.05),
        "S-X2 rejects": (items["s_x2_p"].dropna() < 0.05).mean(),
        "items flagged": items["misfit"].mean(),
        "pairs flagged": fit.dependent_pairs()["flagged"].mean(),
        "clusters": float(bool(fit.clusters())),
    }


def true_fit(model, persons, items, seed):
    table, options, *_ = simulate(model, persons, items, seed)
    return symirt.fit(table, model, reverse=[], **options)


def skewed_fit(seed):
    known = symirt.from_items("rasch", {"delta": np.linspace(-2, 2, 30)})
    rng = np.random.default_rng(seed)
    return symirt.fit(known.simulate(traits=rng.chisquare(3, 3000) / 2 - 1.5, rng=rng), "rasch")


def finds_flat_item(persons, seed):
    alpha = np.r_[0.3, np.full(14, 1.2)]
    known = symirt.from_items("two_pl", {"delta": np.r_[0, np.linspace(-2, 2, 14)], "alpha": alpha})
    fit = symirt.fit(known.simulate(persons, rng=seed), "rasch", reverse=[])
    return fit.item_fit()["how"].iloc[0] == "too flat"


def finds_pair(persons, seed):
    table = simulate("two_pl", persons, 15, seed, locations=(-1, 1)).table
    is_copied = np.random.default_rng([seed, 1]).random(persons) < 0.4
    table["item_2"] = table["item_2"].mask(is_copied, table["item_1"])
    return symirt.fit(table, "two_pl").dependent_pairs()["flagged"]["item_1", "item_2"]


def rates(replications):
    seeds = range(replications)
    cases = {case: [firings(true_fit(*case, seed)) for seed in seeds] for case in TRUE_MODELS}
    cases["rasch, skewed", 3000, 30] = [firings(skewed_fit(seed)) for seed in seeds]
    table = pd.DataFrame({case: pd.DataFrame(rows).mean() for case, rows in cases.items()})
    print(table.T.round(4).to_string())
    for finds in (finds_flat_item, finds_pair):
        for persons in (300, 1000):
            print(finds.__name__, persons, np.mean([finds(persons, seed) for seed in seeds]))


def band_coverage(model, persons, items, seeds):
    """The share of points, within 2 of the trait's mean, where the band holds the true curve."""
    from symirt.analysis.curves import Curves

    positions, covered = np.linspace(-2, 2, 9), []
    for seed in seeds:
        table, options, parameters, _ = simulate(model, persons, items, seed)
        fit = symirt.fit(table, model, reverse=[], **options)
        truth = symirt.from_items(model, parameters, **options)
        fitted, true = (
            Curves(each._study.estimate, np.arange(items), 0, positions) for each in (fit, truth)
        )
        low, high = fitted.confidence_band(0.95)
        covered.append((low <= true.curve) & (true.curve <= high))
    return np.mean(covered)


def bands(replications):
    for model in ("rasch", "two_pl", "gpcm", "brm"):
        print(f"{model}: {band_coverage(model, 500, 8, range(replications)):.3f}")


def m2(_):
    table = simulate("two_pl", 20_000, 40).table
    fit, start = symirt.fit(table, "two_pl"), time.process_time()
    value = fit.model_fit()["m2"]
    print(f"symirt: {time.process_time() - start:.2f} CPU seconds, M2 {value:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "answers.csv", index=False)
        printed = subprocess.check_output(["Rscript", "-e", MIRT, path], text=True)
    print("R mirt: {:.2f} CPU seconds, M2 {:.1f}".format(*map(float, printed.split())))


def copy_of(fit):
    return type(fit)(dataclasses.replace(fit._study))


def writing_times(model):
    """In CPU seconds: the first report of a process, which imports matplotlib, and a later one."""
    is_rating = model == "gpcm"
    table, options = (datasets.FOLDER / "bfi.csv", {}) if is_rating else datasets.noel_emotions()
    fit, times = symirt.fit(table, model, **options), []
    for copy in [copy_of(fit), fit]:  # A fit keeps what it has computed.
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            copy.write(folder)
            times.append(time.process_time() - start)
    return times


def write(_):
    for model in ("gpcm", "bum", "baum"):
        print("{}: {:.2f} and {:.2f} CPU seconds".format(model, *isolated(writing_times, model)))


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (rates, bands, m2, write)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--replications", type=int, default=200)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    jobs[arguments.job](arguments.replications)

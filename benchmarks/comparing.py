"""Covariates, groups and DIF, each beside the fastest peer that does the job.

symirt's time includes standard errors and scores. Data is simulated, but for FIMS.
"""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import pandas as pd

from benchmarks import console, datasets
from benchmarks.fitting import report, report_ratio
from benchmarks.measure import Measurement, isolated, measure
from benchmarks.people import answers
from benchmarks.simulated import item_parameters

PERSONS, ITEMS = 50_000, 40


def with_answers(traits, people, rng):
    parameters = item_parameters("two_pl", ITEMS, 2, rng)
    return answers("two_pl", {"theta": traits}, parameters, rng)[0].join(people)


def covariates():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(size=(PERSONS, 20))).add_prefix("x")
    traits = rng.normal(people @ rng.normal(0, 0.15, 20))
    return with_answers(traits, people, rng), {"covariates": " + ".join(people)}


def groups():
    rng = np.random.default_rng(0)
    group = np.arange(PERSONS) % 10
    traits = rng.normal(np.linspace(-0.7, 0.7, 10)[group], rng.uniform(0.8, 1.25, 10)[group])
    return with_answers(traits, pd.DataFrame({"group": group}), rng), {"group": "group"}


def dif():
    return pd.read_csv(datasets.FOLDER / "fims.csv").drop(columns="sex"), {"group": "country"}


def ours(job, table, options):
    import symirt

    def run():
        fit = symirt.fit(table, "two_pl", **options)
        _ = fit.items, fit.persons, fit.regression, fit.groups, job == "dif" and fit.dif()
        return fit.log_likelihood

    return measure(run, warm=True)


def in_r(job, table):
    with NamedTemporaryFile(suffix=".csv") as file:
        table.to_csv(file.name, index=False)
        command = ["Rscript", str(Path(__file__).with_suffix(".R")), job, file.name]
        output = subprocess.check_output(command, text=True)
    return Measurement(*map(float, output.splitlines()[-1].split()))


def pypi_mirt(job, table):
    from mirt.multigroup import fit_multigroup

    responses, group = table.filter(like="item").to_numpy(), table["group"].to_numpy()
    fit = partial(fit_multigroup, responses, group, model="2PL", invariance="scalar")
    return measure(lambda: float(fit().log_likelihood))


JOBS = {
    "covariates": (covariates, "r-tam", in_r, 8),
    "groups": (groups, "mirt", partial(isolated, pypi_mirt), 30),
    "dif": (dif, "r-mirt", in_r, 20),
}


def main():
    arguments = console.parse(__doc__, JOBS)
    console.header("Job", "Package", "Time", "Processor", "Peak memory", "Objective", "Note")
    for job in arguments.cases:
        dataset, name, peer, target = JOBS[job]
        table, options = dataset()
        own = report(job, "symirt", partial(isolated, ours, job, table, options))
        report_ratio(job, own, {name: report(job, name, partial(peer, job, table))}, target)


if __name__ == "__main__":
    main()

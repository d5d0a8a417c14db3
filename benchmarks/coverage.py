"""How often intervals for groups and coefficients cover the truth, and how often DIF is found.

Each study is simulated with 6 items, and 10 where a fifth of them differ between the groups.
"""

import warnings

import numpy as np
import pandas as pd

import symirt
from benchmarks import console
from benchmarks.definitions import CATEGORIES
from benchmarks.people import answers, two_groups
from benchmarks.simulated import item_parameters

GAP, SLOPE, CHANGE = 0.6, 0.3, 0.4


def population(design, rng):
    """The persons with their traits, and the options that describe the design.

    The residual SD is 1 throughout, so the truth is the same for a model that fixes it.
    """
    size = {"weights": 2400, "waves": 300}.get(design, 800)
    people = pd.DataFrame({"arm": np.arange(size) % 2, "x": rng.normal(size=size)})
    residual, options = rng.normal(size=size), {"covariates": "x"}
    if design == "clusters":  # 40 schools, each in one arm, which hold a quarter of the variance
        people["school"] = np.arange(size) % 40
        residual = 0.75**0.5 * residual + 0.5 * rng.normal(size=40)[people["school"]]
        options["cluster"] = "school"
    if design == "waves":  # correlated 0.7
        people = pd.concat([people.assign(id=range(size), wave=wave) for wave in (0, 1)])
        residual = 0.7**0.5 * np.tile(residual, 2) + 0.3**0.5 * rng.normal(size=2 * size)
        options = {"covariates": "x + wave", "person": "id", "wave": "wave"}
    people["mean"] = GAP * people["arm"] + SLOPE * people["x"] + CHANGE * people.get("wave", 0)
    people["theta"] = people["mean"] + residual
    if design == "weights":  # in one arm the able are sampled more, and in the other less
        chance = np.where((residual > 0) == (people["arm"] == 1), 0.5, 1 / 6)
        people, options["weights"] = people.assign(w=1 / chance)[rng.random(size) < chance], "w"
    return people.reset_index(drop=True), options


def covered(model, design, seed):
    """Whether each interval holds the truth. The origin is the mean of the persons in hand."""
    rng = np.random.default_rng(seed)
    people, options = population(design, rng)
    parameters = item_parameters(model, 6, CATEGORIES, rng, locations=(-1, 1.5))
    table, reading = answers(model, {"theta": people["theta"]}, parameters, rng)
    fit = symirt.fit(table.join(people), model, items="item_*", group="arm", **options, **reading)
    weights = people.get("w", np.ones(len(people)))
    centred = people["mean"] - np.average(people["mean"], weights=weights)
    truth = {"arm[1]": GAP, "x": SLOPE, "wave": CHANGE}
    found = {name: row.low < truth[name] < row.high for name, row in fit.regression.iterrows()}
    mean = np.average(centred, weights=weights * (people["arm"] == 1))
    return found | {"group mean": fit.groups["low"][1] < mean < fit.groups["high"][1]}


def flagged(model, items, shifted, seed):
    table, options = two_groups(model, 1000, items, seed, shifted=shifted)
    found = symirt.fit(table, model, group="arm", **options).dif()
    shares = {"sound items flagged": found["flagged"][shifted:].mean()}
    shares["sound items with p < 0.05"] = (found["p"][shifted:] < 0.05).mean()
    return shares | {"shifted items flagged": found["flagged"][:shifted].mean()}


def print_means(task, cases, replications):
    for case in cases:
        means = pd.DataFrame([task(*case, seed) for seed in range(replications)]).mean().dropna()
        console.row(*case, *(f"{name} {share:.1%}" for name, share in means.items()))


def main():
    arguments = console.parse(
        __doc__,
        ("intervals", "dif"),
        models=(["two_pl", "gpcm"], "models of one trait"),
        replications=(200, "simulations of each case"),
    )
    warnings.simplefilter("ignore", symirt.ConvergenceWarning)  # such a fit counts as a miss
    for model in arguments.models:
        if "intervals" in arguments.cases:
            designs = ("plain", "clusters", "weights", "waves")
            print_means(covered, [(model, design) for design in designs], arguments.replications)
        if "dif" in arguments.cases:
            print_means(flagged, [(model, 6, 0), (model, 10, 2)], arguments.replications)


if __name__ == "__main__":
    main()

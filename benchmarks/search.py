"""The default ``baum`` search against a local fit started at the true parameters.

The simulated data sets vary in persons, items, missing answers, and where the items lie.
"""

import sys

import numpy as np

import symirt
from benchmarks import console
from benchmarks.measure import timed
from benchmarks.replicate import OPTIONS, replicate
from benchmarks.simulated import as_start, simulate

TOLERANCE = 0.01
LOCATIONS = [(-2, 2), (-1, 1), (-3.5, 3.5), (-0.5, 3)]


def compare(seed):
    """A random design, the search's time, and the log posteriors: searched, and from the truth."""
    rng = np.random.default_rng(seed)
    design = {
        "persons": rng.choice([100, 200, 400, 1000]),
        "items": rng.choice([6, 10, 20, 30]),
        "missing": rng.choice([0, 0, 0.2]),
        "locations": LOCATIONS[rng.integers(len(LOCATIONS))],
    }
    table, options, parameters, _ = simulate("baum", seed=rng, **design)
    seconds, searched = timed(lambda: symirt.fit(table, "baum", **options))
    local = symirt.fit(table, "baum", start=as_start(parameters), search=False, **options)
    return design, seconds, searched.log_posterior, local.log_posterior


def main():
    arguments = console.parse(__doc__, datasets=(20, "how many"), **OPTIONS)
    console.header(
        "Persons", "Items", "Missing", "Locations", "Time", "Search", "From the truth", "Gain"
    )
    worse = 0
    results = replicate(compare, arguments.datasets, arguments.seed, arguments.workers)
    for design, seconds, searched, local in results:
        values = (f"{value:,.2f}" for value in (searched, local, searched - local))
        console.row(*design.values(), console.duration(seconds), *values)
        worse += not searched >= local - TOLERANCE
    sys.exit(f"The search did worse on {worse} of {arguments.datasets}." if worse else 0)


if __name__ == "__main__":
    main()

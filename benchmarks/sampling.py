"""``fit.sample()`` beside NumPyro, on simulated data in Hosoya's design.

The rate is bulk effective draws per second of the worst item or trait-distribution parameter.
Times include warm-up, and ours the fit; NumPyro's compilation is left out. The last column is the
largest difference from our posterior means and SDs, persons included, in Monte Carlo errors.
"""

import sys

import arviz
import numpy as np

import symirt
from benchmarks import console, numpyro_models
from benchmarks.measure import isolated, timed
from benchmarks.simulated import hosoya

TARGETS = {"by-response": 10, "by-counts": 2}
STRUCTURAL = ["beta", "eta_mean", "eta_sd"]
BOUND = 4.5  # Of some 700 standard normal differences, one is larger once in 200 runs.


def sample(table, options):
    import nutpie  # noqa: F401  Imports are not timed, on either side.

    fit = symirt.fit
    seconds, tree = timed(lambda: fit(table, "variability", **options).sample(rng=1))
    return seconds, tree["posterior"].to_dataset()


def flat(dataset, names):
    return np.concatenate([dataset[name].to_numpy().ravel() for name in names])


def worst_draws(posterior):
    return flat(arviz.ess(posterior[STRUCTURAL], method="bulk"), STRUCTURAL).min()


def moments(posterior, names):
    """Posterior means and SDs, and their Monte Carlo standard errors."""
    posterior, draws = posterior[names], ["chain", "draw"]
    values = posterior.mean(draws), posterior.std(draws)
    errors = [arviz.mcse(posterior, method=method) for method in ("mean", "sd")]
    return [np.concatenate([flat(part, names) for part in pair]) for pair in (values, errors)]


def largest_difference(first, second, names):
    (a, a_error), (b, b_error) = moments(first, names), moments(second, names)
    return np.max(np.abs(a - b) / np.hypot(a_error, b_error))


def report(name, seconds, posterior, compared):
    draws = worst_draws(posterior)
    cells = console.duration(seconds), f"{draws:,.0f}", f"{draws / seconds:,.0f}"
    console.row(name, *cells, *compared)


def main():
    arguments = console.parse(__doc__, TARGETS)
    table, options, *_ = hosoya()
    answers = table.filter(like="item_").to_numpy()
    series = answers.reshape(table["person"].nunique(), -1, answers.shape[1])
    console.header(
        "Sampler", "Time", "Effective draws", "Per second", "Compiling", "Ratio", "Difference"
    )
    own_seconds, own = isolated(sample, table, options)
    report("symirt", own_seconds, own, [""] * 3)
    agreed = True
    for name in arguments.cases:
        total, compiling, theirs = isolated(numpyro_models.sample, name, series)
        seconds = total - compiling
        difference = largest_difference(own, theirs, [*STRUCTURAL, "eta"])
        ratio = worst_draws(own) / own_seconds / (worst_draws(theirs) / seconds)
        verdict = console.verdict(ratio, TARGETS[name])
        compared = console.duration(compiling), verdict, f"{difference:.1f}"
        report(f"NumPyro {name}", seconds, theirs, compared)
        agreed &= difference <= BOUND
    sys.exit(0 if agreed else f"The posteriors differ by more than {BOUND} standard errors.")


if __name__ == "__main__":
    main()

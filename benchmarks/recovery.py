"""Recovery of known parameters from simulated data, over many replications.

Coverage is the share of 95% intervals that hold the true item parameter. Where single parameters
are barely identified, judge the curve error instead: the root mean square error of the expected
response, over the items and the true distribution of the trait.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import norm

import symirt
from benchmarks import console
from benchmarks.definitions import FITTED, SIMULATED
from benchmarks.replicate import OPTIONS, replicate
from benchmarks.simulated import UNFOLDING, as_point, as_start, draw_traits, hosoya, simulate

JUDGED_BY_CURVES = ("richards", "rlpe", "three_pl", "baum", "baum_free")
SIZES = {"beta": (500, 12), "normal": (500, 12), "binary": (2_000, 20), "categorical": (500, 6)}
DESIGNS = {
    name: (name, partial(simulate, name, *SIZES[SIMULATED[name].family]))
    for name in [*FITTED, "crm"]
} | {"hosoya": ("variability", hosoya)}


def direction(model, fit, truth):
    """−1 if an unfolding fit runs against the true trait, otherwise 1."""
    if model not in UNFOLDING:
        return 1
    return min((1, -1), key=lambda sign: curve_error(model, fit, truth, sign))


def curve_error(model, fit, truth, sign):
    definition, rng = SIMULATED[model], np.random.default_rng(0)
    traits = draw_traits(definition.traits, 2_000, rng, **truth.trait)
    turned = {name: sign * values for name, values in traits.items()}
    true, fitted = (
        definition.icc(np, at | as_point(model, parameters) | {"previous": 1})
        for at, parameters in [(traits, truth.parameters), (turned, fit.parameters)]
    )
    return np.sqrt(np.mean((fitted - true) ** 2))


def covered(model, fit, truth, sign):
    """For each free item parameter, the share of items whose interval holds the truth."""
    true = as_start(as_point(model, truth.parameters))
    if "delta" in true:
        true["delta"] = sign * true["delta"]
    if not SIMULATED[model].serial:
        true = {name: value for name, value in true.items() if not name.endswith("_0")}
    return {
        name: np.mean(abs(fit.items[name] - value) <= norm.ppf(0.975) * fit.items[f"{name}_se"])
        for name, value in true.items()
    }


def recover(design, seed):
    """One replication: ``converged``, ``curve``, ``trait_sd`` (its worst error) and coverages."""
    model, dataset = DESIGNS[design]
    truth = dataset(seed)
    fit = symirt.fit(truth.table, model, **truth.options)
    sign = direction(model, fit, truth)
    return {
        "converged": fit.converged,
        "curve": curve_error(model, fit, truth, sign),
        "trait_sd": np.abs(np.subtract(fit.trait.sd, truth.trait["sd"])).max(),
    } | ({} if model in JUDGED_BY_CURVES else covered(model, fit, truth, sign))


def study(design, replications, seed=0, workers=1):
    """The mean of ``recover`` over replications, as a Series."""
    return pd.DataFrame(replicate(partial(recover, design), replications, seed, workers)).mean()


def main():
    arguments = console.parse(__doc__, DESIGNS, replications=(100, "per design"), **OPTIONS)
    console.header("Design", "Converged", "Curve error", "Trait SD error", "Coverage")
    for design in arguments.cases:
        means = study(design, arguments.replications, arguments.seed, arguments.workers)
        converged, curve, trait_sd = means.iloc[:3]
        coverage = ", ".join(f"{name} {share:.1%}" for name, share in means.iloc[3:].items())
        console.row(design, f"{converged:.0%}", f"{curve:.4f}", f"{trait_sd:.3f}", coverage)


if __name__ == "__main__":
    main()

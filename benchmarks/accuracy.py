"""Generated functions against the raw definitions in mpmath, on seeded random points.

An error is relative: to the largest entry for a gradient or Hessian, to the size of the terms for
a value that crosses zero, and otherwise to the entry itself. "Sharp" draws each response from its
own very sharp density, and divides by the condition number. "Tail faults" counts NaN, infinities
and warnings, for traits out to ±700, where the true value fits a float64.
"""

import sys
import warnings

import numpy as np

from benchmarks import console
from benchmarks.calls import as_array, generated_call
from benchmarks.definitions import CATEGORIES, MODELS, OF_RESPONSE, random_entries, spread
from benchmarks.reference import evaluate

TOLERANCE = 1e-10
RANGES = {
    **dict.fromkeys(["delta", "lambda_", "tau"], (-5, 5)),
    **dict.fromkeys(["alpha", "beta", "gamma", "v"], (0.2, 4)),
    "guess": (0, 0.5),
}


def random_point(model, rng, reach=12):
    """Traits within ±reach. Half of a beta model's points are censored, two in three at an end."""
    definition = MODELS[model]
    point = {name: rng.uniform(-reach, reach) for name in definition.traits}
    point |= {name: rng.uniform(*RANGES[name]) for name in definition.item_scalars}
    if definition.family == "binary":
        return point | {"x": int(rng.integers(2))}
    if definition.family == "categorical":
        x, previous = rng.integers(CATEGORIES, size=2).tolist()
        for vector in definition.vectors:
            point |= spread(random_entries(model, (), rng, 5), vector, definition.lowest)
        return point | {"x": x, "previous": previous}
    if rng.random() < 0.5:
        return point | {"x": rng.random()}
    return point | {"x": rng.choice([0, 1, rng.random()]), "censor": rng.choice([0.005, 0.05])}


def sharp_point(model, rng):
    """An uncensored response drawn from a density with m + n above 10,000."""
    while True:
        point = random_point(model, rng) | {"censor": 0.0}
        m, n = MODELS[model].law(np, point)
        x = rng.beta(m, n)
        if m + n > 1e4 and 1e-300 < x < 1 - 1e-12:
            return point | {"x": x}


def size(model, function, point, truth):
    """What an error in each entry is measured against."""
    if function in ("icc_gradient", "gradient", "hessian"):
        return np.abs(truth).max()
    if function == "log_likelihood":
        return max(abs(truth), *np.abs(evaluate(model, "terms", point)))
    if function == "information" and truth.ndim:
        return np.outer(np.sqrt(truth.diagonal()), np.sqrt(truth.diagonal()))
    return np.abs(truth)


def sensitivity(model, function, point, truth):
    """The largest |x ∂f/∂x|: the condition number in the response, times the size of f."""
    x = point["x"]
    nearby = x - max(1e-8 * min(x, 1 - x), np.spacing(x))
    change = evaluate(model, function, point | {"x": nearby}) - truth
    return np.abs(change).max() * (x / (x - nearby))


def error(model, function, point, conditioned=False):
    """The relative error at one point; infinite for a NaN."""
    truth = evaluate(model, function, point)
    value = as_array(generated_call(model, function, point)())
    if value.shape != truth.shape:
        raise ValueError(f"{model}.{function} has shape {value.shape}, not {truth.shape}")
    scale = np.maximum(size(model, function, point, truth), np.finfo(float).tiny)
    if conditioned:
        scale = np.maximum(scale, sensitivity(model, function, point, truth))
    with np.errstate(over="ignore"):
        worst = float(np.max(np.abs(value - truth) / scale))
    return np.inf if np.isnan(worst) else worst


def faults(model, function, point):
    """Entries that fit a float64 but are not finite, plus warnings if every entry fits."""
    fits = np.isfinite(evaluate(model, function, point))
    call = generated_call(model, function, point)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        value = as_array(call())
    return int(np.sum(fits & ~np.isfinite(value)) + fits.all() * len(caught))


def worst_error(model, function, points=8, seed=0):
    rng = np.random.default_rng(seed)
    return max(error(model, function, random_point(model, rng)) for _ in range(points))


def worst_sharp_error(model, function, points=8, seed=0):
    """For ``log_likelihood``, ``gradient`` and ``hessian`` of a beta model."""
    rng = np.random.default_rng(seed)
    drawn = (sharp_point(model, rng) for _ in range(points))
    return max(error(model, function, point, conditioned=True) for point in drawn)


def tail_faults(model, function, points=8, seed=0):
    rng = np.random.default_rng(seed)
    return sum(faults(model, function, random_point(model, rng, 700)) for _ in range(points))


def main():
    arguments = console.parse(__doc__, MODELS, points=(100, "per function"), seed=(0, "of points"))
    sample = arguments.points, arguments.seed
    console.header("Model", "Worst error", "In", "Worst sharp error", "Tail faults")
    passed = True
    for model in arguments.cases:
        functions = MODELS[model].functions
        worst, where = max((worst_error(model, name, *sample), name) for name in functions)
        of_density = OF_RESPONSE if MODELS[model].family == "beta" else ()
        sharp = [worst_sharp_error(model, name, *sample) for name in of_density]
        tails = {name: n for name in functions if (n := tail_faults(model, name, *sample))}
        console.row(model, f"{worst:.1e}", where, f"{max(sharp):.1e}" if sharp else "", tails or 0)
        passed &= max([worst, *sharp]) <= TOLERANCE and not tails
    sys.exit(0 if passed else f"An error exceeds {TOLERANCE}, or a tail is faulty.")


if __name__ == "__main__":
    main()

"""Generated functions beside ``lambdify(cse=True)`` of the same raw definition.

Each ratio is lambdify's time over ours, on simulated points: 50,000 persons by 20 items, 100
points (5 by 20), and one scalar.
"""

from functools import cache, partial
from itertools import product
from math import pi, sqrt
from statistics import geometric_mean
from types import SimpleNamespace

import numpy as np
import sympy
from scipy import special

from benchmarks import console
from benchmarks.calls import as_array, generated_call
from benchmarks.definitions import CATEGORIES, MODELS, OF_RESPONSE, Formulas
from benchmarks.measure import best_time
from benchmarks.simulated import as_point, draw, item_parameters

ITEMS = 20


class ndtr(sympy.Function):
    """Φ, under SciPy's name. SymPy would turn its own erfc(−u) into 2 − erfc(u), which cancels."""

    def fdiff(self, argindex=1):
        return sympy.exp(-(self.args[0] ** 2) / 2) / sqrt(2 * pi)


SYMBOLIC = SimpleNamespace(
    exp=sympy.exp,
    log=sympy.log,
    loggamma=sympy.loggamma,
    polygamma=sympy.polygamma,
    ndtr=ndtr,
    equal=sympy.Function("indicator"),
    derivative=lambda function, name, point: cached_diff(function(point), point[name]),
)
cached_diff = cache(sympy.diff)


def lambdified(model, function, names):
    """The raw definition as a function of a point, with the generated function's output shape."""
    symbols = {name: sympy.Symbol(name, real=True) for name in names}
    entries = np.array(getattr(Formulas(MODELS[model], SYMBOLIC), function)(symbols), object)
    modules = [{"indicator": lambda x, k: 1.0 * (x == k), "ndtr": special.ndtr}, "scipy", "numpy"]
    raw = sympy.lambdify(
        list(symbols.values()), list(entries.flat), modules, cse=True, docstring_limit=0
    )
    if not entries.ndim:
        return lambda point: raw(*point.values())[0]
    if function == "shapes":
        return lambda point: tuple(np.broadcast_arrays(*raw(*point.values())))

    def stacked(point):
        # A Hessian need not depend on the response, but has its shape all the same.
        response = point["x"] if function in OF_RESPONSE else 0
        _, *values = np.broadcast_arrays(response, *raw(*point.values()))
        return np.stack(values, axis=-1).reshape(values[0].shape + entries.shape)

    return stacked


def workloads(model, persons):
    """The three points: a column of traits against a row of items, its first rows, one entry."""
    rng, definition = np.random.default_rng(0), MODELS[model]
    point = {name: rng.normal(size=(persons, 1)) for name in definition.traits}
    point |= as_point(model, item_parameters(model, ITEMS, CATEGORIES, rng))
    if definition.serial:
        point["previous"] = rng.integers(CATEGORIES, size=(persons, ITEMS))
    x = draw(model, point, rng)
    point["x"] = x.clip(0.001, 0.999) if definition.family == "beta" else x
    few = {name: value[:5] if value.ndim == 2 else value for name, value in point.items()}
    return point, few, {name: value.flat[0].item() for name, value in point.items()}


def times(model, function, raw, point):
    """Our time and lambdify's, after checking that their first rows agree.

    Short calls take turns, so that both meet the same changes in the machine's speed.
    """
    is_large = np.size(point["x"]) > 100
    turns, repeats, budget = (1, 9, 3.0) if is_large else (20, 25, 0.002)
    calls = generated_call(model, function, point), partial(raw, point)
    seconds, heads = [np.inf, np.inf], [None, None]
    for _, (side, call) in product(range(turns), enumerate(calls)):
        best, result = best_time(call, repeats, budget)
        seconds[side] = min(seconds[side], best)
        heads[side] = np.atleast_1d(as_array(result))[:1000].copy()
    np.testing.assert_allclose(*heads, 1e-6, 1e-6, err_msg=f"{model}.{function}", strict=True)
    return seconds


def main():
    arguments = console.parse(__doc__, MODELS, persons=(50_000, "rows of the large case"))
    sizes = f"{arguments.persons:,} × {ITEMS}", "100 points", "Scalar"
    console.header("Function", "Ours", "lambdify", *sizes)
    ratios = []
    for model in arguments.cases:
        points = workloads(model, arguments.persons)
        for function in MODELS[model].functions:
            raw = lambdified(model, function, points[0])
            pairs = [times(model, function, raw, point) for point in points]
            ratios.append([theirs / ours for ours, theirs in pairs])
            cells = *map(console.duration, pairs[0]), *(f"{ratio:.2f}×" for ratio in ratios[-1])
            console.row(f"{model}.{function}", *cells)
    for name, summary in {"Geometric mean": geometric_mean, "Minimum": min}.items():
        console.row(name, "", "", *(f"{summary(column):.2f}×" for column in np.transpose(ratios)))


if __name__ == "__main__":
    main()

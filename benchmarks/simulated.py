"""Simulated responses from known parameters, drawn with NumPy from the raw definitions."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.definitions import CATEGORIES, SIMULATED, spread

BLOCK = 20_000
UNFOLDING = ("bum", "baum", "baum_free", "ggum")
RANGES = {
    **dict.fromkeys(["alpha", "beta"], (0.7, 1.8)),
    "lambda_": (1.0, 2.5),
    "tau": (0.0, 1.0),
    "gamma": (2.0, 3.5),
    "sigma": (0.5, 1.2),
    "v": (0.7, 1.5),
    "guess": (0.05, 0.25),
}
# Models that estimate the trait's distribution. In the others it is standard normal.
TRAITS = {
    "brm": {"sd": 0.8},
    "bum": {"sd": 1.2},
    "rasch": {"sd": 1.2},
    "pcm": {"sd": 0.8},
    "variability": {"mean": -1.0, "sd": 0.238**0.5},
    "level_variability": {"mean": (0.0, -0.7), "sd": (0.6, 0.4), "correlation": -0.2},
}


class Simulated(NamedTuple):
    """``symirt.fit(table, model, **options)`` should recover ``parameters`` and ``trait``."""

    table: pd.DataFrame
    options: dict
    parameters: dict
    trait: dict


def item_parameters(model, items, categories, rng, locations=(-2, 2)):
    """Arrays under the generated functions' names, a row per item."""
    definition, ranges = SIMULATED[model], RANGES | {"delta": locations}
    parameters = {name: rng.uniform(*ranges[name], items) for name in definition.item_scalars}
    if definition.serial:
        beta = rng.normal(0, 0.3, (items, categories)) + np.sin(np.linspace(0, np.pi, categories))
        parameters["beta"] = beta - beta.mean(axis=1, keepdims=True)
    elif definition.family == "categorical":
        thresholds = rng.uniform(-0.7, 0.7, (items, 1)) + np.linspace(-1, 1, categories - 1)
        thresholds += rng.normal(0, 0.2, thresholds.shape)
        parameters["beta"] = np.pad(-thresholds.cumsum(axis=1), [(0, 0), (1, 0)])
        if definition.lowest:
            parameters["beta"] = -parameters["alpha"][:, None] * np.sort(thresholds)
        elif model == "ggum":  # the highest category is the likeliest at the item's own place
            taus = np.pad(thresholds / 2 - 1.2, [(0, 0), (1, 0)])
            parameters["beta"] = -parameters["alpha"][:, None] * taus.cumsum(axis=1)
        elif model == "nominal":
            slopes = rng.uniform(0.2, 1.0, thresholds.shape).cumsum(axis=1)
            parameters = {"alpha": np.pad(slopes, [(0, 0), (1, 0)])} | parameters
    return parameters


def as_point(model, parameters):
    """Item parameters with a vector ``beta`` split into ``beta_0``, ``beta_1``, ..."""
    definition = SIMULATED[model]
    point = {name: parameters[name] for name in definition.item_scalars}
    for vector in definition.vectors:
        point |= spread(parameters[vector], vector, definition.lowest)
    return point


def as_start(parameters):
    """Item parameters under the names of ``fit.items``, which ``start=`` takes."""
    return {name.rstrip("_"): value for name, value in parameters.items()}


def draw(model, point, rng):
    law = SIMULATED[model].law(np, point)
    if SIMULATED[model].family == "beta":
        return rng.beta(*law)
    if SIMULATED[model].family == "normal":
        return 1 / (1 + np.exp(-rng.normal(*law)))
    return np.sum(rng.random(law[0].shape) > np.cumsum(law[:-1], axis=0), axis=0)


def draw_traits(names, persons, rng, mean, sd, correlation=0.0):
    correlations = np.where(np.eye(len(names)), 1, correlation)
    values = rng.multivariate_normal(np.ravel(mean), np.outer(sd, sd) * correlations, persons)
    return {name: values[:, [column]] for column, name in enumerate(names)}


def draw_series(model, point, occasions, categories, rng):
    """Rows by person, then time. A first answer says nothing about the person."""
    series = [rng.integers(categories, size=np.broadcast(point["eta"], point["beta_0"]).shape)]
    for _ in range(occasions - 1):
        series.append(draw(model, point | {"previous": series[-1]}, rng))
    return np.stack(series, axis=1).reshape(-1, series[0].shape[1])


def simulate(
    model,
    persons,
    items,
    seed=0,
    *,
    categories=CATEGORIES,
    occasions=30,
    missing=0.0,
    locations=(-2, 2),
    trait_sd=None,
):
    """A table with columns ``item_1``, ..., and for a diary ``person`` and ``time``."""
    rng, definition = np.random.default_rng(seed), SIMULATED[model]
    parameters = item_parameters(model, items, categories, rng, locations)
    trait = {"mean": 0.0, "sd": 1.0} | TRAITS.get(model, {})
    if trait_sd is not None:
        trait["sd"] = trait_sd

    def block(size):
        point = draw_traits(definition.traits, size, rng, **trait) | as_point(model, parameters)
        if definition.serial:
            return draw_series(model, point, occasions, categories, rng)
        return draw(model, point, rng)

    sizes = [min(BLOCK, persons - first) for first in range(0, persons, BLOCK)]
    values = np.concatenate([block(size) for size in sizes])
    if missing:
        values = np.where(rng.random(values.shape) < missing, np.nan, values)
    table = pd.DataFrame(values, columns=[f"item_{j + 1}" for j in range(items)], copy=False)
    options = {"scale": (0, 1)} if definition.family in ("beta", "normal") else {}
    if definition.serial:
        table["person"], table["time"] = np.divmod(np.arange(len(table)), occasions)
        options = {"person": "person", "time": "time"}
    return Simulated(table, options, parameters, trait)


def item_bank(model, persons, items, answers, seed=0, *, categories=CATEGORIES):
    """A long table, in which each person answers a few items: one from each of equal strata."""
    rng, definition = np.random.default_rng(seed), SIMULATED[model]
    parameters = item_parameters(model, items, categories, rng)
    trait = {"mean": 0.0, "sd": 1.0} | TRAITS.get(model, {})
    edges = np.linspace(0, items, answers + 1).astype(int)
    chosen = rng.integers(edges[:-1], edges[1:], (persons, answers))
    point = draw_traits(definition.traits, persons, rng, **trait)
    point |= {name: values[chosen] for name, values in as_point(model, parameters).items()}
    columns = {
        "person": np.repeat(np.arange(persons), answers),
        "item": pd.Categorical.from_codes(chosen.ravel(), [f"item_{j + 1}" for j in range(items)]),
        "response": draw(model, point, rng).ravel(),
    }
    options = {name: name for name in columns}
    options |= {"scale": (0, 1)} if definition.family == "beta" else {}
    return Simulated(pd.DataFrame(columns), options, parameters, trait)


def hosoya(seed=0):
    """Hosoya's design: 165 people, 4 items, 4 categories, 98 transitions, trait variance 0.238."""
    return simulate("variability", 165, 4, seed, categories=4, occasions=99)

"""Simulated studies with groups, covariates, weights, clusters and waves."""

import numpy as np
import pandas as pd

from benchmarks.definitions import CATEGORIES, MODELS
from benchmarks.simulated import as_point, draw, draw_series, item_parameters


def answers(model, traits, parameters, rng, occasions=15):
    """A table for persons at given traits, which are by name, and the options to fit it with.

    A parameter may have a row for each person, which is how an item comes to differ by group.
    """
    point = {name: np.asarray(values)[:, None] for name, values in traits.items()}
    point |= as_point(model, parameters)
    definition = MODELS[model]
    if not definition.serial:
        table = pd.DataFrame(draw(model, point, rng)).add_prefix("item_")
        return table, {"scale": (0, 1)} if definition.family == "beta" else {}
    table = pd.DataFrame(draw_series(model, point, occasions, CATEGORIES, rng)).add_prefix("item_")
    table["person"], table["time"] = np.divmod(np.arange(len(table)), occasions)
    return table, {"person": "person", "time": "time"}


def study(model, persons, items, seed):
    """Arms a, b and c with means 0, 0.6 and −0.3 and SDs 1, 1.3 and 0.8, in units of the model's
    usual SD; an effect of 0.03 for each year of age; and weights and schools that matter not."""
    rng = np.random.default_rng(seed)
    arm, age = np.arange(persons) % 3, rng.uniform(20, 60, persons).round()
    mean, sd = np.array([0, 0.6, -0.3])[arm] + 0.03 * (age - 40), np.array([1, 1.3, 0.8])[arm]
    traits = {name: rng.normal(mean, sd) for name in MODELS[model].traits}
    if MODELS[model].serial:
        traits = {name: 0.4 * values - (name == "eta") for name, values in traits.items()}
    parameters = item_parameters(model, items, CATEGORIES, rng, locations=(-1.2, 1.2))
    table, options = answers(model, traits, parameters, rng)
    people = pd.DataFrame({"arm": np.array(list("abc"))[arm], "age": age})
    people = people.assign(w=rng.choice([1.0, 2.0, 5.0], persons), school=np.arange(persons) // 5)
    owner = table.get("person", table.index)
    return table.join(people.iloc[owner].set_axis(table.index)), options | {"items": "item_*"}


def two_groups(model, size, items, seed, gap=0.8, shifted=0, shift=0.7):
    """Groups a and b. The first `shifted` items lie higher on the trait for group b."""
    rng = np.random.default_rng(seed)
    is_b = np.arange(2 * size) >= size
    parameters = item_parameters(model, items, CATEGORIES, rng, locations=(-1.2, 1.2))
    traits = rng.normal(gap * (is_b - 0.5), 1)
    moved = traits[:, None] - shift * np.outer(is_b, np.arange(items) < shifted)
    table = pd.DataFrame(draw(model, {"theta": moved} | as_point(model, parameters), rng))
    options = {"scale": (0, 1)} if MODELS[model].family == "beta" else {}
    return table.add_prefix("item_").assign(arm=np.where(is_b, "b", "a")), options

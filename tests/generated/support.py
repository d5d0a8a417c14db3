"""Every generated function, and valid arguments for it in any shapes."""

import inspect
from importlib import import_module

import numpy as np
import pytest

from benchmarks.accuracy import RANGES
from benchmarks.calls import as_array
from benchmarks.definitions import CATEGORIES, MODELS, random_entries

FUNCTIONS = [(model, name) for model in MODELS for name in MODELS[model].functions]
every_function = pytest.mark.parametrize(("model", "name"), FUNCTIONS)


def of_family(family):
    return [model for model in MODELS if MODELS[model].family == family]


def generated(model, name):
    return getattr(import_module(f"symirt.generated.{model}"), name)


def argument_names(model, name):
    return list(inspect.signature(generated(model, name)).parameters)


def is_vector(model, argument):
    return argument in MODELS[model].vectors


def draw(model, argument, shape, rng):
    family = MODELS[model].family
    if is_vector(model, argument):
        return random_entries(model, shape, rng, 2)
    if argument == "x" and family == "beta":
        return rng.uniform(0.001, 0.999, shape)
    if argument in ("x", "previous"):
        return rng.integers(2 if family == "binary" else CATEGORIES, size=shape)
    if argument == "censor":
        return rng.choice([0.0, 0.005, 0.2], shape)
    return rng.uniform(*RANGES.get(argument, (-3, 3)), shape)


def arguments(model, name, shape=(), **shapes):
    """Seeded arguments by name, each of `shape` unless it is given its own."""
    rng = np.random.default_rng(0)
    return {
        argument: draw(model, argument, shapes.get(argument, shape), rng)
        for argument in argument_names(model, name)
    }


def call(model, name, given):
    return as_array(generated(model, name)(*given.values()))


def at_point(model, name, given, shape, index):
    """The function of plain numbers, at one index of the broadcast arguments."""
    point = {}
    for argument, value in given.items():
        own = np.shape(value)[-1:] if is_vector(model, argument) else ()
        point[argument] = np.broadcast_to(value, shape + own)[index].tolist()
    return call(model, name, point)


def assert_same(actual, expected):
    """Equal but for the rounding that the order of a sum can change."""
    size = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-12 * size, strict=True)

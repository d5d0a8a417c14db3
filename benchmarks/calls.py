"""Call a generated function at a point of the raw definitions."""

from functools import partial
from importlib import import_module

import numpy as np

from benchmarks.definitions import MODELS, OF_RESPONSE, entries


def generated_call(model, function, point):
    """The call, ready to be made with no arguments."""
    names = [
        name
        for name in ["x"] * (function in OF_RESPONSE) + MODELS[model].scalars
        if (name, function) != ("previous", "transition_matrix")
    ]
    arguments = [point[name] for name in names]
    arguments += [np.stack(entries(point, name), axis=-1) for name in MODELS[model].vectors]
    censored = function in OF_RESPONSE and "censor" in point
    options = {"censor": point["censor"]} if censored else {}
    module = import_module(f"symirt.generated.{model}")
    return partial(getattr(module, function), *arguments, **options)


def as_array(result):
    """A result as one array, the pair of shapes on a new last axis."""
    return np.stack(result, axis=-1) if isinstance(result, tuple) else np.asarray(result)

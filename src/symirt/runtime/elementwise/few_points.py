"""The short route of a generated function, where the number of NumPy calls sets the cost.

An operation that broadcasts costs about four on arrays of one shape, so each array is first copied
out to the shape of the points. The route takes only valid arguments that give finite results, and
returns None for any others. It leaves the arrays that it has made in `arguments`, so that no list
is converted twice. The whole route takes microseconds, so its spellings are the quickest ones.
"""

import functools
from collections.abc import Callable
from math import isfinite, prod
from typing import Any

import numpy as np
from numpy import float64, ndarray

from ..domains import Domain, Vector, real
from ..types import Array, Shape, as_numeric
from .blocks import flattened, points_of, stacked

FEW = 2048  # up to this many points, a call's overhead matters more than the order of its axes
NUMBERS = (float, int, np.integer)
USUAL_TYPES = {np.dtype(float), np.dtype(int)}


@functools.lru_cache(maxsize=256)
def _table_shape(*shapes: Shape) -> Shape | None:
    """A row for each of these arrays, broadcast, and one for a result. None unless they are few."""
    shape = np.broadcast_shapes(*shapes)
    return (len(shapes) + 1, *shape) if shape and 0 < prod(shape) <= FEW else None


def _is_finite(array: Array) -> bool:
    """Its sum of squares is finite only if every entry is."""
    flat = array.ravel()
    return isfinite(flat.dot(flat))


def evaluate(formula: Callable[..., Any], arguments: list[Any], domains: list[Domain]) -> Any:
    """For a formula whose arguments are all numbers or arrays of the points."""
    places, shapes = [], []  # of the arrays
    for at, argument in enumerate(arguments):
        if type(argument) is not ndarray or argument.dtype not in USUAL_TYPES:
            if isinstance(argument, NUMBERS):
                if not domains[at].contains(argument):
                    return None
                arguments[at] = float64(argument)
                continue
            argument = arguments[at] = as_numeric(argument)
        places.append(at)
        shapes.append(argument.shape)
    if not places:
        return _if_finite(formula(*arguments))

    table_shape = _table_shape(*shapes)
    if table_shape is None:
        return None if any(shapes) else evaluate(formula, list(map(float, arguments)), domains)
    table = np.empty(table_shape)
    for row, at in enumerate(places):
        if domains[at] is not real and not domains[at].contains_all(arguments[at]):
            return None
        full = table[row]
        full[...] = arguments[at]
        arguments[at] = full

    result = formula(*arguments)
    if type(result) is ndarray and result.ndim:
        table[-1] = result  # so that one test serves it and all the real arguments
        return result if _is_finite(table) else None
    shape = table_shape[1:]
    layout, entries = flattened(result, len(shape))
    out = stacked(entries, shape)
    if not (_is_finite(out) and _is_finite(table[:-1])):
        return None
    if isinstance(result, tuple):
        return tuple(out)
    return out.reshape(len(out), -1).T.reshape(shape + layout)


def _if_finite(result: Any) -> Any:
    """The result at one point."""
    if isinstance(result, float64):
        return result if isfinite(result) else None
    out = np.array(result, dtype=float)
    if not _is_finite(out):
        return None
    return tuple(out) if isinstance(result, tuple) else out[()]


def evaluate_over_categories(
    formula: Callable[..., Any], arguments: list[Any], domains: list[Domain]
) -> Any:
    """The formula gets arrays of (n_points,), and vectors of (n_entries, n_points)."""
    has_points = False
    for at, argument in enumerate(arguments):
        domain = domains[at]
        if isinstance(argument, NUMBERS):
            if not domain.contains(argument):
                return None
            arguments[at] = float64(argument)
            continue
        argument = arguments[at] = as_numeric(argument)
        if not (0 < argument.size <= FEW and domain.contains_all(argument)):
            return None
        has_points = has_points or argument.ndim > isinstance(domain, Vector)
    if not has_points:
        values = [np.asarray(each, float) if type(each) is ndarray else each for each in arguments]
        return np.array(formula(*values), dtype=float)[()]

    points = points_of(arguments, domains)
    if points.size > FEW:
        return None
    shape, size, values = points.shape, points.size, []
    for at, argument in enumerate(arguments):
        if isinstance(domains[at], Vector):
            full = np.empty((len(argument), *shape))
            full[...] = argument[:, *(None,) * (full.ndim - argument.ndim)]
            values.append(full.reshape(-1, size))
        else:
            full = np.empty(shape)
            full[...] = argument
            values.append(full.ravel())

    result = formula(*values)
    if type(result) is ndarray and result.shape == (size,):
        return result.reshape(shape)
    layout, entries = flattened(result, 1)
    return stacked(entries, (size,)).T.reshape(shape + layout)

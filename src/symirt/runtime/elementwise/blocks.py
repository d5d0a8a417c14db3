"""The general route of a generated function: broadcast arrays, a block at a time, into one result.

An argument has the axes of the points, after the axis of categories if it is a `Vector`.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..domains import Domain, Vector
from ..types import Array, Shape, Values, as_numeric
from ..wide import Wide

BLOCK = 32768  # points at a time, so that a formula's temporaries stay in the cache
BUFFER = 256  # NumPy copies broadcast rows shorter than its buffer, which triples their cost
type Block = tuple[slice, ...]

# glibc keeps twice the largest array freed so far, and gives the rest back to the system. Without
# this one, whose pages are never touched, every block could fault its temporaries in afresh.
np.empty(64 * BLOCK)


def evaluate(
    formula: Callable[..., Any], arguments: list[Any], domains: list[Domain], widen: bool = True
) -> Any:
    """The formula at every point, with NaN where an argument is outside its domain.

    With `widen`, a valid point whose result is not finite runs again on wide numbers.
    Call this in a context of its own, since it changes NumPy's buffer size.
    """
    np.setbufsize(BUFFER)
    arrays = [as_numeric(argument) for argument in arguments]
    shape = points_of(arrays, domains).shape
    # NumPy is quickest along its last axis, so the longest goes there.
    axes = sorted(range(len(shape)), key=shape.__getitem__)
    arranged, valid = [], np.True_
    for array, domain in zip(arrays, domains, strict=True):
        arranged.append(_arranged(array, axes, isinstance(domain, Vector)))
        if array.size and not domain.contains_all(array):
            valid = valid & domain(arranged[-1])
    out, is_tuple = _in_blocks(formula, arranged, tuple(sorted(shape)), valid, widen)
    if not valid.all():
        np.copyto(out, np.nan, where=~valid)
    n_own = out.ndim - len(shape)
    back = [n_own + axes.index(axis) for axis in range(len(shape))]
    if is_tuple:
        return tuple(out.transpose(0, *back))
    return out.transpose((*back, *range(n_own)))[()]


def points_of(arguments: list[Any], domains: list[Domain]) -> np.broadcast:
    """The arguments broadcast together, without any categories."""
    entries = arguments.copy()
    for at, domain in enumerate(domains):
        if isinstance(domain, Vector):
            entries[at] = arguments[at][0]
    return np.broadcast(*entries)


def _arranged(array: Array, axes: list[int], is_vector: bool) -> Array:
    """With every axis of the points, in the order `axes`."""
    if is_vector:
        aligned = array[:, *(None,) * (len(axes) + 1 - array.ndim)]
        return aligned.transpose(0, *(axis + 1 for axis in axes))
    return array[*(None,) * (len(axes) - array.ndim), ...].transpose(axes)


def flattened(result: Any, dimensions: int) -> tuple[Shape, Sequence[Values]]:
    """The shape of one point's result, and its entries in a row. Points have `dimensions` axes."""
    if isinstance(result, list | tuple):
        if isinstance(result[0], list):
            return (len(result), len(result[0])), [*itertools.chain(*result)]
        return (len(result),), result
    own = getattr(result, "ndim", 0) - dimensions
    if own <= 0:
        return (), [result]
    layout = result.shape[:own]
    return layout, result.reshape(math.prod(layout), *result.shape[own:])


def stacked(entries: Sequence[Values], shape: Shape) -> Array:
    """The entries, each broadcast to `shape`, on a new first axis."""
    if isinstance(entries, np.ndarray) and entries.shape[1:] == shape:
        return entries
    out = np.empty((len(entries), *shape))
    for index, entry in enumerate(entries):
        out[index] = entry
    return out


def _in_blocks(
    formula: Callable[..., Any], arrays: Sequence[Array], shape: Shape, valid: Values, widen: bool
) -> tuple[Array, bool]:
    """The result with its own axes first, and whether the formula returns a tuple."""
    out = None
    for block in _blocks(shape):
        parts = [np.asarray(_part(array, block), float, order="C")[()] for array in arrays]
        result = formula(*parts)
        layout, entries = flattened(result, len(shape))
        if out is None:
            out = np.empty((len(entries), *shape))
        target = out[:, *block]
        for index, entry in enumerate(entries):
            target[index] = entry
        if widen and not _are_finite(entries):
            lost = ~np.isfinite(target).all(axis=0) & _part(valid, block)
            if lost.any():
                target[:, lost] = _on_wide_numbers(formula, parts, lost)
    assert out is not None
    return out.reshape(layout + shape), isinstance(result, tuple)


def _blocks(shape: Shape) -> Iterator[Block]:
    """Cut the last axis first, and the others only where one slice of it is still too large."""
    if math.prod(shape) <= BLOCK:
        yield (slice(None),) * len(shape)
        return
    step = max(BLOCK // math.prod(shape[:-1]), 1)
    for start in range(0, shape[-1], step):
        for block in _blocks(shape[:-1]):
            yield (*block, slice(start, start + step))


def _part(array: Values, block: Block) -> Values:
    if array.size == 1:
        return array
    sizes = array.shape[array.ndim - len(block) :]
    cuts = [slice(None) if size == 1 else cut for size, cut in zip(sizes, block, strict=True)]
    return array[..., *cuts]


def _are_finite(entries: Sequence[Values]) -> bool:
    distinct = {id(entry): entry for entry in entries}.values()
    return all(math.isfinite(np.add.reduce(entry, axis=None)) for entry in distinct)


def _on_wide_numbers(formula: Callable[..., Any], parts: list[Values], lost: Values) -> Array:
    wide = [Wide(np.broadcast_to(part, lost.shape)[lost]) for part in parts]
    return stacked(flattened(formula(*wide), 1)[1], wide[0].mantissa.shape)

"""Ufunc manners for generated functions: broadcasting, domains, and work in small blocks."""

import functools
import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ParamSpec, cast

import numpy as np

from .domains import Domain, category, intercepts, real
from .types import Array, Values
from .wide import Wide

BLOCK = 32768  # points at a time, so that a formula's temporaries stay in the cache
Arguments = ParamSpec("Arguments")


def elementwise(
    **domains: Domain,
) -> Callable[[Callable[Arguments, Any]], Callable[Arguments, Any]]:
    """Make a formula broadcast like a ufunc, with NaN wherever an argument is outside its domain.

    The formula returns a value; or nested lists, which become new last axes; or a tuple, which
    stays one. It sees an `intercepts` argument with the categories on the first axis.
    """

    def decorate(formula: Callable[Arguments, Any]) -> Callable[Arguments, Any]:
        signature = inspect.signature(formula)
        checks = [domains.get(name, real) for name in signature.parameters]
        defaults = formula.__defaults__ or ()
        by_category = any(check in (intercepts, category) for check in checks)

        @functools.wraps(formula)
        def function(*arguments: Any, **named: Any) -> Any:
            absent = len(checks) - len(arguments)
            if named or not 0 <= absent <= len(defaults):
                bound = signature.bind(*arguments, **named)
                bound.apply_defaults()
                arguments = bound.args
            elif absent:
                arguments += defaults[-absent:]
            if not by_category and (result := _on_numbers(formula, checks, arguments)) is not None:
                return result
            return _on_arrays(formula, checks, arguments)

        return cast("Callable[Arguments, Any]", function)

    return decorate


def symmetric(lower: Sequence[Sequence[Values]]) -> list[list[Values]]:
    """A matrix from its lower triangle."""
    size = range(len(lower))
    return [[lower[max(row, column)][min(row, column)] for column in size] for row in size]


@np.errstate(all="ignore")
def _on_numbers(formula: Callable[..., Any], checks: list[Domain], arguments: Sequence[Any]) -> Any:
    """The short way for plain numbers; None where they need the long one."""
    for check, argument in zip(checks, arguments, strict=True):
        if not (isinstance(argument, float | int) and check(argument)):
            return None
    result = formula(*map(np.float64, arguments))
    if isinstance(result, float | int):
        return np.float64(result) if math.isfinite(result) else None
    array = np.array(result, dtype=float)
    if not math.isfinite(array.sum()):
        return None
    return tuple(array) if isinstance(result, tuple) else array


@np.errstate(all="ignore")
def _on_arrays(formula: Callable[..., Any], checks: list[Domain], arguments: Sequence[Any]) -> Any:
    arrays = [_numeric(argument) for argument in arguments]
    vector = checks.index(intercepts) if intercepts in checks else -1
    if vector >= 0 and arrays[vector].shape[-1:] in ((), (0,)):
        raise ValueError("category parameters need the categories on their last axis")
    shape = np.broadcast(*(a[..., 0] if i == vector else a for i, a in enumerate(arrays))).shape
    # NumPy is quickest along its last axis, so the longest goes there.
    axes = sorted(range(len(shape)), key=shape.__getitem__)
    arrays = [_arranged(a, axes, i == vector) for i, a in enumerate(arrays)]
    shape = tuple(shape[axis] for axis in axes)
    valid = _valid(checks, arrays, vector)

    out, is_tuple = _fill(formula, arrays, shape)
    entries = out.ndim - len(shape)
    if vector < 0 and category not in checks and not math.isfinite(out.sum()):
        lost = ~np.isfinite(out).all(axis=tuple(range(entries))) & valid
        _retry_wide(formula, arrays, out, np.asarray(lost))
    if valid is not True:
        np.copyto(out, np.nan, where=~valid)
    back = [entries + axes.index(axis) for axis in range(len(shape))]
    if is_tuple:
        return tuple(out.transpose(0, *back))
    return out.transpose((*back, *range(entries)))[()]


def _numeric(argument: Any) -> Array:
    array = np.asarray(argument)
    return array if array.dtype.kind in "fiub" else array.astype(float, casting="same_kind")


def _arranged(array: Array, axes: list[int], is_vector: bool) -> Array:
    array = array[(None,) * (len(axes) + is_vector - array.ndim) + (...,)]
    return array.transpose([len(axes), *axes] if is_vector else axes)


def _valid(checks: list[Domain], arrays: list[Array], vector: int) -> Values:
    valid: Values = True
    for check, array in zip(checks, arrays, strict=True):
        inside = check(array)
        if check is category and vector >= 0:
            inside = inside & (array < len(arrays[vector]))
        if np.count_nonzero(inside) < inside.size:
            valid = valid & inside
    return valid


def _fill(
    formula: Callable[..., Any], arrays: list[Array], shape: tuple[int, ...]
) -> tuple[Array, bool]:
    if math.prod(shape) <= BLOCK:
        result = formula(*[np.asarray(array, dtype=float, order="C")[()] for array in arrays])
        out = np.empty(_entry_shape(result, len(shape)) + shape)
        _store(out, result)
        return out, isinstance(result, tuple)
    out = None
    for block in _blocks(shape, tuple(slice(0, size) for size in shape)):
        result = formula(*(_part(array, block) for array in arrays))
        if out is None:
            out = np.empty(_entry_shape(result, len(shape)) + shape)
        _store(out[(..., *block)], result)
    assert out is not None
    return out, isinstance(result, tuple)


def _blocks(shape: tuple[int, ...], block: tuple[slice, ...]) -> Iterator[tuple[slice, ...]]:
    """Cut the last axis first, and the others only where one slice of it is still too large."""
    if math.prod(shape) <= BLOCK:
        yield block
        return
    axis = len(shape) - 1
    step = max(BLOCK // math.prod(shape[:-1]), 1)
    for start in range(0, shape[-1], step):
        cut = (*block[:axis], slice(start, start + step), *block[axis + 1 :])
        yield from _blocks(shape[:-1], cut) if step == 1 else [cut]


def _part(array: Array, block: tuple[slice, ...]) -> Values:
    sizes = array.shape[array.ndim - len(block) :]
    cuts = [slice(None) if size == 1 else cut for size, cut in zip(sizes, block, strict=True)]
    return np.asarray(array[(..., *cuts)], dtype=float, order="C")[()]


def _entry_shape(result: Any, dimensions: int) -> tuple[int, ...]:
    if isinstance(result, list | tuple):
        return (len(result), *_entry_shape(result[0], dimensions))
    return np.shape(result)[: max(np.ndim(result) - dimensions, 0)]


def _store(out: Array, result: Any) -> None:
    if isinstance(result, list | tuple):
        for index, entry in enumerate(result):
            _store(out[index, ...], entry)
    else:
        out[...] = result


def _retry_wide(formula: Callable[..., Any], arrays: list[Array], out: Array, lost: Array) -> None:
    points = np.flatnonzero(lost)
    flat = out.reshape(*out.shape[: out.ndim - lost.ndim], -1)
    for start in range(0, points.size, BLOCK):
        some = points[start : start + BLOCK]
        again = np.empty(flat.shape[:-1] + some.shape)
        _store(again, formula(*(Wide(np.broadcast_to(a, lost.shape).flat[some]) for a in arrays)))
        flat[..., some] = again

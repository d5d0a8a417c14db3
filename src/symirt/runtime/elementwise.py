"""Ufunc manners for generated functions: broadcasting, and NaN outside the domains."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from .blocks import Shape, flattened, in_blocks, stacked
from .domains import Domain, Vector, categories, category, real
from .types import Array, Values

FEW = 2048  # up to this many points, a call's overhead matters more than the order of its axes
NUMBERS = (float, int, np.integer)
Function = TypeVar("Function", bound=Callable[..., Any])


def elementwise(**domains: Domain) -> Callable[[Function], Function]:
    """Make a formula broadcast like a ufunc, with NaN wherever an argument is outside its domain.

    The formula returns a value; or a list or list of lists, which become new last axes; or a
    tuple, which stays one.
    """
    return lambda formula: _Formula(formula, domains, by_category=False).function()


def over_categories(**domains: Domain) -> Callable[[Function], Function]:
    """`elementwise`, for a formula that keeps categories on the first axes of its arrays.

    The caller has them on the last: those of a `Vector` argument, and those of the result.
    """
    return lambda formula: _Formula(formula, domains, by_category=True).function()


def symmetric(lower: Sequence[Sequence[Values]]) -> list[list[Values]]:
    """A matrix from its lower triangle."""
    rows = [list(row) for row in lower]
    for index, row in enumerate(lower):
        for column in range(index):
            rows[column].append(row[column])
    return rows


class _Formula:
    def __init__(
        self, formula: Callable[..., Any], domains: dict[str, Domain], by_category: bool
    ) -> None:
        self.formula, self.by_category = formula, by_category
        self.signature = inspect.signature(formula)
        self.names = list(self.signature.parameters)
        self.defaults = dict(
            zip(self.names[::-1], (formula.__defaults__ or ())[::-1], strict=False)
        )
        self.domains = [domains.get(name, real) for name in self.names]
        self.vectors = {at: d for at, d in enumerate(self.domains) if isinstance(d, Vector)}
        self.domains_for = functools.cache(self._domains_for)

    def function(self) -> Any:
        count, vectors, directly = len(self.names), self.vectors.items(), self._directly

        @functools.wraps(self.formula)
        @np.errstate(all="ignore")
        def function(*arguments: Any, **named: Any) -> Any:
            is_complete = len(arguments) == count and not named
            values = list(arguments) if is_complete else self._bound(arguments, named)
            domains = self.domains
            for at, vector in vectors:
                values[at] = _categories_first(values[at])
                domains = self.domains_for(len(values[at]) + vector.missing)
            result = directly(values, domains)
            return self._in_general(values, domains) if result is None else result

        return function

    def _bound(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
        """The arguments in order. `Signature.bind` is slow, so it only words the errors."""
        values, given = list(arguments), self.defaults | named
        for name in self.names[len(arguments) :]:
            if name in given:
                values.append(given.pop(name))
        if len(values) != len(self.names) or not named.keys().isdisjoint(given):
            self.signature.bind(*arguments, **named)
        return values

    def _domains_for(self, size: int) -> list[Domain]:
        return [categories(size) if domain is category else domain for domain in self.domains]

    def _directly(self, arguments: list[Any], domains: list[Domain]) -> Any:
        """The short way: a few points, all valid, with finite results. Otherwise None."""
        values: list[Values] = []
        has_points = False
        for index, argument in enumerate(arguments):
            domain = domains[index]
            if isinstance(argument, NUMBERS):
                if not domain.low <= argument <= domain.high or (domain.whole and argument % 1):
                    return None
                values.append(np.float64(argument))
            else:
                array = arguments[index] = _numeric(argument)
                if not (0 < array.size <= FEW and domain.spans(array)):
                    return None
                has_points = has_points or array.ndim > (index in self.vectors)
                values.append(np.asarray(array, float, order="C"))
        return self._on_few_points(values) if has_points else self._on_one_point(values)

    def _on_one_point(self, values: list[Any]) -> Any:
        result = self.formula(*values)
        if isinstance(result, np.float64):
            return result if math.isfinite(result) else None
        out = np.array(result, dtype=float)
        if not (self.by_category or math.isfinite(np.vdot(out, out))):
            return None
        return tuple(out) if isinstance(result, tuple) else out[()]

    def _on_few_points(self, values: list[Any]) -> Any:
        shape = self._shape(values)
        if math.prod(shape) > FEW:
            return None
        result = self.formula(*(self._aligned(values, shape) if self.by_category else values))
        layout, entries = flattened(result, len(shape))
        out = stacked(entries, shape)
        if not (self.by_category or np.count_nonzero(np.isfinite(out)) == out.size):
            return None
        if isinstance(result, tuple):
            return tuple(out)
        if not layout:
            return out[0]
        return out.transpose(*range(1, out.ndim), 0).reshape(shape + layout)

    def _in_general(self, arguments: list[Any], domains: list[Domain]) -> Any:
        arrays = [_numeric(argument) for argument in arguments]
        shape = self._shape(arrays)
        # NumPy is quickest along its last axis, so the longest goes there.
        axes = sorted(range(len(shape)), key=shape.__getitem__)
        arranged, valid = [], np.True_
        for array, domain in zip(self._aligned(arrays, shape), domains, strict=True):
            order = [0, *(axis + 1 for axis in axes)] if isinstance(domain, Vector) else axes
            arranged.append(array.transpose(order))
            if array.size and not domain.spans(array):
                valid = valid & domain(arranged[-1])
        shape = tuple(shape[axis] for axis in axes)
        out, is_tuple = in_blocks(self.formula, arranged, shape, valid, not self.by_category)
        if not valid.all():
            np.copyto(out, np.nan, where=~valid)
        own = out.ndim - len(shape)
        back = [own + axes.index(axis) for axis in range(len(shape))]
        if is_tuple:
            return tuple(out.transpose(0, *back))
        return out.transpose((*back, *range(own)))[()]

    def _shape(self, values: list[Any]) -> Shape:
        """That of the points, without any categories."""
        if self.vectors:
            values = [value[0] if at in self.vectors else value for at, value in enumerate(values)]
        return np.broadcast(*values).shape

    def _aligned(self, values: list[Any], shape: Shape) -> list[Array]:
        """Each with an axis for every axis of the points."""
        return [
            value[:, *(None,) * (len(shape) + 1 - value.ndim)]
            if index in self.vectors
            else value[*(None,) * (len(shape) - value.ndim), ...]
            for index, value in enumerate(values)
        ]


def _numeric(argument: Any) -> Array:
    array = np.asarray(argument)
    return array if array.dtype.kind in "fiub" else array.astype(float, casting="same_kind")


def _categories_first(argument: Any) -> Array:
    array = _numeric(argument)
    if not (array.ndim and array.shape[-1]):
        raise ValueError("category parameters need the categories on their last axis")
    return array if array.ndim == 1 else array.transpose(-1, *range(array.ndim - 1))

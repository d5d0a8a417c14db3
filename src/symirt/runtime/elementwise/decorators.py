"""What a generated module puts around its formulas."""

import contextvars
import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..domains import Domain, Vector, categories, category, real
from ..types import Array, Values, as_numeric
from . import blocks, few_points

# NumPy 2 keeps its settings in a context variable. Running in a copy of this context silences
# its warnings at a quarter of the cost of `np.errstate`.
_QUIET = contextvars.Context()
_QUIET.run(np.seterr, all="ignore")


def elementwise[Function](**domains: Domain) -> Callable[[Function], Function]:
    """Make a formula broadcast like a ufunc, with NaN wherever an argument is outside its domain.

    The formula returns a value; or a list or list of lists, which become new last axes; or a
    tuple, which stays one.
    """
    return functools.partial(_wrapped, domains, few_points.evaluate, blocks.evaluate)


def over_categories[Function](**domains: Domain) -> Callable[[Function], Function]:
    """`elementwise`, for a formula that keeps categories on the first axes of its arrays.

    The caller has them on the last: those of a `Vector` argument, and those of the result.
    """
    in_blocks = functools.partial(blocks.evaluate, widen=False)
    return functools.partial(_wrapped, domains, few_points.evaluate_over_categories, in_blocks)


def symmetric(lower: Sequence[Sequence[Values]]) -> list[list[Values]]:
    """A matrix from its lower triangle."""
    rows = [list(row) for row in lower]
    for index, row in enumerate(lower):
        for column in range(index):
            rows[column].append(row[column])
    return rows


def _wrapped(
    by_name: dict[str, Domain],
    short_route: Callable[..., Any],
    general_route: Callable[..., Any],
    formula: Callable[..., Any],
) -> Any:
    signature = inspect.signature(formula)
    count, in_order = len(signature.parameters), _binder(signature)
    declared = [by_name.get(name, real) for name in signature.parameters]
    vectors = [(at, domain) for at, domain in enumerate(declared) if isinstance(domain, Vector)]

    @functools.cache
    def domains_with(n_categories: int) -> list[Domain]:
        return [categories(n_categories) if each is category else each for each in declared]

    @functools.wraps(formula)
    def function(*arguments: Any, **named: Any) -> Any:
        values = in_order(arguments, named) if named or len(arguments) != count else [*arguments]
        domains = declared
        for at, vector in vectors:
            values[at] = _categories_first(values[at])
            domains = domains_with(len(values[at]) + vector.missing)
        quiet = _QUIET.copy()
        result = quiet.run(short_route, formula, values, domains)
        return quiet.run(general_route, formula, values, domains) if result is None else result

    return function


def _binder(signature: inspect.Signature) -> Callable[[tuple[Any, ...], dict[str, Any]], list[Any]]:
    """Puts a call's arguments in order. `Signature.bind` is slow, so it only words the errors."""
    names = list(signature.parameters)
    defaults = {name: p.default for name, p in signature.parameters.items() if p.default != p.empty}

    def in_order(arguments: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
        values, unused = list(arguments), defaults | named
        for name in names[len(arguments) :]:
            if name in unused:
                values.append(unused.pop(name))
        if len(values) != len(names) or (named and not named.keys().isdisjoint(unused)):
            signature.bind(*arguments, **named)
        return values

    return in_order


def _categories_first(argument: Any) -> Array:
    array = as_numeric(argument)
    if not (array.ndim and array.shape[-1]):
        raise ValueError("category parameters need the categories on their last axis")
    return array.T if array.ndim <= 2 else array.transpose(-1, *range(array.ndim - 1))

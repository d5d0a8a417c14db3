"""Refutations: points of rationals, inside every domain and support, at which a fact is false."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import sympy as sp
from sympy.core.function import AppliedUndef

from .intervals import enclosure
from .symbols import Expr, Proportion, category, highest, in_support, previous, vectors_in

type Point = dict[Expr, Expr]
# The attempts that set every symbol to 1, and to 0. Random points miss a curve that only touches 1.
ALL_ONES, ALL_ZEROS = 10, 11
TOP_CATEGORIES = (2, 3, 4, 1)  # tried in turn for `highest`


@dataclass(frozen=True)
class Sample:
    point: Point
    value: Expr
    """Rounded, for display. Its sign is certain."""


def samples(expression: Expr, tries: range, zeros: bool) -> Iterator[Sample]:
    """Points at which the value is certainly not 0; and, with `zeros`, where it is exactly 0."""
    for attempt in tries:
        point, rest = _at_random(expression, attempt)
        is_allowed = all(_is_in_domain(value, unknown) for unknown, value in point.items())
        bounds = enclosure(rest, point) if is_allowed else None
        if bounds is None:
            continue
        if 0 not in bounds:
            yield Sample(point, sp.Float(bounds.mid._mpi_[0], 15))
        elif zeros and rest.xreplace(point) == 0:
            yield Sample(point, sp.S.Zero)


def _at_random(expression: Expr, attempt: int) -> tuple[Point, Expr]:
    """A point, and the expression with the point's whole numbers put in and its sums written out.

    Early attempts use small numbers, which make readable counterexamples.
    """
    rng = random.Random(attempt)
    point: Point = {}
    if expression.has(highest):
        point[highest] = sp.Integer(TOP_CATEGORIES[attempt % len(TOP_CATEGORIES)])
        expression = expression.xreplace(point).doit()
    tops = [guard.args[1] for guard in expression.atoms(in_support)]
    top = point.get(highest, max((top for top in tops if top.is_Integer), default=2))
    for symbol in sorted(expression.free_symbols, key=sp.default_sort_key):
        is_answer = symbol in (category, previous)
        point[symbol] = (
            sp.Integer(rng.randint(0, top)) if is_answer else _value(symbol, rng, attempt)
        )
    if whole := {symbol: value for symbol, value in point.items() if symbol.is_integer}:
        expression = expression.subs(whole)
    # An unknown function has one value wherever its arguments are equal.
    calls = {call: call.xreplace(point) for call in expression.atoms(AppliedUndef)}
    for call in sorted(set(calls.values()), key=sp.default_sort_key):
        if all(argument.is_Rational for argument in call.args):
            point[call] = _value(call, rng, attempt)
    # The entries of an ordered vector must rise.
    for vector in (each for each in vectors_in(expression) if each.is_ordered):
        entries = sorted((call for call in point if call.func == vector), key=lambda c: c.args[0])
        point |= zip(entries, accumulate(abs(point[entry]) + 1 for entry in entries), strict=True)
    return point, expression.xreplace({} if expression.has(sp.Derivative) else calls)


def _value(unknown: Expr, rng: random.Random, attempt: int) -> Expr:
    is_proportion = isinstance(unknown, Proportion)
    if attempt == ALL_ZEROS and not unknown.is_positive:
        return sp.S.Zero
    if attempt in (ALL_ZEROS, ALL_ONES):
        return sp.S.Half if is_proportion else sp.S.One
    if unknown.is_integer:
        return sp.Integer(rng.randint(int(bool(unknown.is_positive)), 2))
    size = sp.Rational(rng.randint(1, 4 + attempt), rng.randint(1, 2 + attempt // 2))
    if is_proportion:
        return size / (1 + size)
    return size if unknown.is_nonnegative or rng.random() < 0.5 else -size


def _is_in_domain(value: Expr, unknown: Expr) -> bool:
    """A symbol made with SymPy itself may carry any assumption, such as `negative`."""
    assumptions = getattr(unknown.func, "_kwargs", None) or unknown.assumptions0
    return all(getattr(value, f"is_{name}", holds) == holds for name, holds in assumptions.items())

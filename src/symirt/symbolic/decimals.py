"""Decimals as the fractions that were typed.

Python rounds a decimal as it reads it, and SymPy then works with it in floating point, so that
1 − exp(−exp(4.0)) is 1. A decimal is therefore made exact as early as symirt can reach it: in a
file's syntax tree, else as it enters SymPy, else in the finished expression.
"""

import ast
import inspect
import math
import operator
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction

import sympy as sp
from sympy.core.sympify import converter

from symirt.errors import DerivationError

# A rounded result has 16 or 17 digits. It has 12 or fewer by chance about once in 10,000.
MOST_DIGITS = 12
MOST_BITS = 4096  # of a denominator, so that a loop of arithmetic in a file stays quick


def as_typed(number: float | sp.Float) -> sp.Rational:
    """The fraction that a short decimal spells. A long one is refused, as it has been rounded."""
    if isinstance(number, Typed):
        return sp.Rational(number.fraction)
    text = repr(float(number))
    fits_a_float = isinstance(number, float) or number - sp.Float(float(number)) == 0
    if not (_is_short(float(number)) and fits_a_float):
        raise DerivationError(
            f"the number {text} seems to have been rounded in floating point, and a proof needs "
            'exact numbers; write fractions as Rational(1, 3), and decimals as Rational("0.7")'
        )
    return sp.Rational(text)


def _is_short(number: float) -> bool:
    digits = Decimal(repr(number)).normalize().as_tuple().digits
    return math.isfinite(number) and len(digits) <= MOST_DIGITS


@contextmanager
def exact_decimals() -> Iterator[None]:
    """While this lasts, a decimal is a fraction from the moment that it enters SymPy."""

    def convert(number: float) -> sp.Number:
        try:
            return as_typed(number)
        except DerivationError:  # refused later, if it reaches a fact or a formula
            return sp.Float(number)

    before = converter.get(float)
    converter[float] = convert
    try:
        yield
    finally:
        del converter[float]
        if before:
            converter[float] = before


def _exactly(
    operation: Callable[[Fraction, Fraction], Fraction | float],
) -> Callable[[Typed, object], float]:
    def method(number: Typed, other: object) -> float:
        if not isinstance(other, int | float):
            return NotImplemented
        if isinstance(other, Typed | int):
            result = operation(number.fraction, Fraction(getattr(other, "fraction", other)))
            is_kept = isinstance(result, Fraction) and result.denominator.bit_length() < MOST_BITS
            return Typed(result) if is_kept else result * 1.0
        return float(operation(number.fraction, other))  # type: ignore[arg-type]

    return method


class Typed(float):
    """A float that remembers its exact value through Python's arithmetic."""

    fraction: Fraction

    def __new__(cls, value: Fraction | str | float) -> Typed:
        number = super().__new__(cls, Fraction(value))
        number.fraction = Fraction(value)
        return number

    def __neg__(self) -> Typed:
        return Typed(-self.fraction)

    __add__ = __radd__ = _exactly(operator.add)
    __mul__ = __rmul__ = _exactly(operator.mul)
    __sub__, __rsub__ = _exactly(operator.sub), _exactly(lambda a, b: b - a)
    __truediv__, __rtruediv__ = _exactly(operator.truediv), _exactly(lambda a, b: b / a)
    __pow__ = _exactly(operator.pow)  # type: ignore[assignment]


converter[Typed] = as_typed


def _divide(top: object, bottom: object) -> object:
    is_whole = isinstance(top, int) and isinstance(bottom, int)
    return operator.truediv(Typed(top) if is_whole else top, bottom)  # type: ignore[arg-type]


def _power(base: object, exponent: object) -> object:
    is_fraction = isinstance(base, int) and isinstance(exponent, int) and exponent < 0
    return operator.pow(Typed(base) if is_fraction else base, exponent)  # type: ignore[arg-type]


class KeepDecimals(ast.NodeTransformer):
    """Rewrite a file so that 0.1, 1/3 and 10**-20 are `Typed`. It must be run with `NAMES`."""

    NAMES = (("__typed__", Typed), ("__divide__", _divide), ("__power__", _power))

    def __init__(self, source: str) -> None:
        self.source = source

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, float):
            return node
        text = ast.get_source_segment(self.source, node)
        return _call("__typed__", node, ast.Constant(text))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        name = {ast.Div: "__divide__", ast.Pow: "__power__"}.get(type(node.op))
        return _call(name, node, node.left, node.right) if name else node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.MatchValue:
        return node  # a pattern must stay a literal


def require_unrounded(function: Callable[..., object]) -> None:
    """Refuse a function in which Python rounds a constant to a short decimal, as in 1 + 1e-20.

    It is for functions that symirt did not compile, such as a notebook's.
    """
    try:
        source = textwrap.dedent(inspect.getsource(function))
        nodes = list(ast.walk(ast.parse(source)))
    except OSError, SyntaxError, TypeError:  # there is no source to look at
        return
    for node in filter(_is_constant_fraction, nodes):
        text = f"({ast.get_source_segment(source, node)})"
        tree = ast.fix_missing_locations(KeepDecimals(text).visit(ast.parse(text, mode="eval")))
        try:
            rounded, meant = eval(text), eval(compile(tree, "", "eval"), dict(KeepDecimals.NAMES))
        except ArithmeticError:  # reported with its line when the function runs
            continue
        if isinstance(meant, Typed) and _is_short(rounded) and as_typed(rounded) != as_typed(meant):
            raise DerivationError(
                f"Python rounds {text[1:-1]} to {rounded}, and a proof needs exact numbers; "
                'write decimals as Rational("0.7")'
            )


def _is_constant_fraction(node: ast.AST) -> bool:
    """Whether it is arithmetic on literal numbers, with a result that may not be whole."""
    parts = list(ast.walk(node))
    values = [part.value for part in parts if isinstance(part, ast.Constant)]
    arithmetic = ast.Constant | ast.BinOp | ast.UnaryOp | ast.operator | ast.unaryop
    return (
        isinstance(node, ast.expr)
        and all(isinstance(part, arithmetic) for part in parts)
        and all(isinstance(value, int | float) for value in values)
        and (
            any(isinstance(value, float) for value in values)
            or any(isinstance(part, ast.Div | ast.USub) for part in parts)
        )
    )


def _call(name: str, at: ast.expr, *arguments: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), at)

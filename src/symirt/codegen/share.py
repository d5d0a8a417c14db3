"""Stage 3: keep the steps that a result needs, share what repeats, and name what is shared."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import sympy as sp

from symirt.symbolic.symbols import Expr

from .differentiate import Steps

LONGEST_NAME = 32


@dataclass(frozen=True)
class Body:
    assignments: list[tuple[tuple[Expr, ...], Expr]]
    result: Any
    """An expression, or lists, a tuple or a dict of them."""
    unpacked: set[Expr]
    """The names that are entries of a list which a call returns."""

    @property
    def expressions(self) -> list[Expr]:
        return [value for _, value in self.assignments] + list(leaves(self.result))


def leaves(result: Any) -> Iterator[Expr]:
    if isinstance(result, dict | list | tuple):
        for entry in result.values() if isinstance(result, dict) else result:
            yield from leaves(entry)
    else:
        yield sp.sympify(result)


def _mapped(change: Callable[[Expr], Expr], result: Any) -> Any:
    if isinstance(result, dict):
        return {key: _mapped(change, entry) for key, entry in result.items()}
    if isinstance(result, list | tuple):
        return type(result)(_mapped(change, entry) for entry in result)
    return change(sp.sympify(result))


def share(steps: Steps, result: Any) -> Body:
    definitions = _needed(steps.definitions, list(leaves(result)))
    uses = _uses([*definitions.values(), *leaves(result)])
    inlined: dict[Expr, Expr] = {}
    for symbol in list(definitions):
        value = definitions[symbol] = definitions[symbol].xreplace(inlined)
        is_whole_result = symbol is result and not isinstance(value, sp.Tuple)
        if value.is_Atom or is_whole_result or (symbol in steps.incidental and uses[symbol] == 1):
            inlined[symbol] = definitions.pop(symbol)
    result = _mapped(lambda entry: entry.xreplace(inlined), result)

    parts = {part for whole in steps.unpacked.values() for part in whole}
    named = [symbol for symbol in definitions if symbol not in parts]
    shared, reduced = _common({symbol: definitions[symbol] for symbol in named}, leaves(result))
    result = _mapped(lambda _: next(reduced), result)
    ordered = _needed(definitions | shared, [*named, *leaves(result)])
    assignments = [
        (steps.unpacked.get(symbol, (symbol,)), value)
        for symbol, value in ordered.items()
        if symbol not in parts
    ]
    return Body(assignments, result, parts)


def _symbols(expression: Expr) -> Iterator[Expr]:
    return (part for part in sp.preorder_traversal(expression) if part.is_Symbol)


def _uses(expressions: list[Expr]) -> Counter[Expr]:
    return Counter(symbol for expression in expressions for symbol in _symbols(expression))


def _needed(definitions: dict[Expr, Expr], roots: list[Expr]) -> dict[Expr, Expr]:
    """The definitions that the roots use, each after those that it uses."""
    ordered: dict[Expr, Expr] = {}

    def visit(expression: Expr) -> None:
        for symbol in _symbols(expression):
            if symbol in definitions and symbol not in ordered:
                visit(definitions[symbol])
                ordered[symbol] = definitions[symbol]

    for root in roots:
        visit(root)
    return ordered


def _common(
    named: dict[Expr, Expr], results: Iterator[Expr]
) -> tuple[dict[Expr, Expr], Iterator[Expr]]:
    """Give a line to each common subexpression that is worth one, named for what it is."""
    placeholders = sp.numbered_symbols(cls=sp.Dummy)
    found, reduced = sp.cse([*named.values(), *results], symbols=placeholders)
    named = dict(zip(named, reduced, strict=False))
    already = {value: symbol for symbol, value in reversed(named.items())}
    shared: dict[Expr, Expr] = {}
    renamed: dict[Expr, Expr] = {}
    for placeholder, value in found:
        value = renamed[placeholder] = value.xreplace(renamed)
        if not _is_slight(value):
            name = _describe(value)
            fresh = sp.Dummy(name if len(name) <= LONGEST_NAME else _kind(value))
            renamed[placeholder] = already.get(placeholder, fresh)
            shared[renamed[placeholder]] = value
    definitions = {symbol: value.xreplace(renamed) for symbol, value in named.items()}
    return definitions | shared, (entry.xreplace(renamed) for entry in reduced[len(named) :])


def _is_slight(value: Expr) -> bool:
    is_reciprocal = value.is_Pow and value.exp == -1 and value.base.is_Atom
    return bool(isinstance(value, sp.Tuple) or (-value).is_Atom or is_reciprocal)


def _kind(value: Expr) -> str:
    return {sp.Add: "total", sp.Mul: "product", sp.Pow: "power"}.get(value.func) or _function(value)


def _function(value: Expr) -> str:
    return str(type(value).__name__.rpartition(".")[2].lower())


def _describe(value: Expr) -> str:
    """A name that reads like the expression: `softplus_beta_z`, `gamma_over_beta`."""
    if value.is_Symbol:
        return str(value.name)
    if value.is_NumberSymbol:
        return str(value).lower()
    if value.could_extract_minus_sign() and not value.is_Add:
        return "minus" if value == -1 else f"minus_{_describe(-value)}"
    if value.is_Number:
        return {1: "one", 2: "two", 4: "four", sp.S.Half: "half"}.get(value, "scaled")
    if value.is_Add:
        terms = sorted(value.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())
        words = "_plus_".join(map(_describe, terms))
        return words.replace("plus_minus", "minus")
    if value.is_Mul or (value.is_Pow and value.exp.is_negative):
        number, rest = value.as_coeff_Mul()
        top, bottom = sp.fraction(rest)
        if bottom != 1:
            return f"{_describe(number * top)}_over_{_describe(bottom)}"
        return "_".join(sorted(map(_describe, value.args), key=lambda w: ("_" in w, w == "z", w)))
    if value.is_Pow:
        return f"{_describe(value.base)}_{'squared' if value.exp == 2 else 'raised'}"
    return f"{_function(value)}_{_describe(value.args[-1])}"

"""What every language's printer shares: names that are free, and the order of the arithmetic."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import sympy as sp
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from symirt.symbolic.symbols import Expr

from ..share import Body


class Assignment(NamedTuple):
    names: list[str]
    """With `_` for a value that is not used."""
    text: str
    value: Expr
    unpacks: bool
    """Whether the value is a list, with a name for each entry."""


class StepPrinter(StrPrinter):
    """Writes the item's factors and terms first, so that they combine before they broadcast."""

    def __init__(self, arguments: Mapping[Expr, str], of_item: Iterable[Expr]) -> None:
        super().__init__()
        self.names, self.of_item = dict(arguments), set(of_item)

    def is_reserved(self, name: str) -> bool:
        raise NotImplementedError

    def identifier(self, text: str) -> str:
        return re.sub(r"\W", "_", text)

    def assignments(self, body: Body) -> Iterator[Assignment]:
        used = set().union(*(expression.free_symbols for expression in body.expressions))
        for targets, value in body.assignments:
            if value.free_symbols <= self.of_item:
                self.of_item.update(targets)
            text = self._print(value)
            names = [self._name(target) if target in used else "_" for target in targets]
            yield Assignment(names, text, value, targets[0] in body.unpacked)

    def _name(self, symbol: Expr) -> str:
        stem = name = self.identifier(symbol.name)
        number = 1
        while self.is_reserved(name) or name in self.names.values():
            number += 1
            name = f"{stem}_{number}"
        self.names[symbol] = name
        return name

    def _print(self, expression: Any, **settings: Any) -> str:
        if isinstance(expression, sp.Symbol):
            return self.names[expression]
        return str(super()._print(expression, **settings))

    def _as_ordered_terms(self, expression: Expr, order: str | None = None) -> list[Expr]:
        def place(term: Expr) -> tuple[bool, bool]:
            return not term.free_symbols <= self.of_item, term.could_extract_minus_sign()

        terms = sorted(expression.as_ordered_terms(), key=place)
        first = next((term for term in terms[:2] if not term.could_extract_minus_sign()), terms[0])
        return [first, *(term for term in terms if term is not first)]

    def _print_Mul(self, product: Expr) -> str:
        if product.as_coeff_Mul()[0].is_negative:
            positive = -product
            return f"-({self._print(positive)})" if positive.is_Add else f"-{self._print(positive)}"
        number, rest = product.as_coeff_Mul()
        factors = [sp.Integer(number.p), *rest.as_ordered_factors()]
        steps = [
            ("/", 1 / factor) if factor.is_Pow and factor.exp.is_negative else ("*", factor)
            for factor in factors
            if factor != 1
        ] + [("/", sp.Integer(number.q))] * (number.q != 1)
        steps.sort(key=lambda step: (not step[1].free_symbols <= self.of_item, step[0] == "/"))
        first = next((step for step in steps if step[0] == "*"), ("*", sp.S.One))
        return self._product(first[1], [step for step in steps if step is not first])

    def _product(self, first: Expr, steps: list[tuple[str, Expr]]) -> str:
        """Each step is `*` or `/`, and a factor."""
        return self._factor(first) + "".join(f"{sign}{self._factor(f)}" for sign, f in steps)

    def _factor(self, factor: Expr) -> str:
        return str(self.parenthesize(factor, PRECEDENCE["Mul"]))

    def _print_Pow(self, power: Expr, rational: bool = False) -> str:
        if power.exp.is_Number and power.exp.is_negative:
            return self._product(sp.S.One, [("/", 1 / power)])
        return self._power(power)

    def _power(self, power: Expr) -> str:
        raise NotImplementedError

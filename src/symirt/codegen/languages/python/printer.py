"""Print a function's body as Python, through the printer behind `lambdify`."""

import keyword
import re
from collections.abc import Iterable, Mapping
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.printing.numpy import NumPyPrinter

from symirt.symbolic import Model
from symirt.symbolic.primitives import PRIMITIVES, Primitive
from symirt.symbolic.symbols import Expr

from ...families import FAMILIES
from ...share import Body

# The runtime's modules that a function may call into: each family's, and the sums over categories.
RUNTIME_MODULES = sorted(
    {"categorical", *(family.runtime_class.partition(".")[0] for family in FAMILIES.values())}
)
IN_NUMPY = {"tanh", "log1p", "expm1"}
# The calls that Python has its own words for. Every other is the runtime's, under its own name.
SPELLINGS = {"count": "len({})", "as_rows": "np.expand_dims({}, 1)"}
# What a function's body reads from its module, which no local name may hide.
GLOBALS = {
    *("_", "np", "abs", "len", "symmetric", *RUNTIME_MODULES),
    *(primitive.__name__ for primitive in PRIMITIVES),
}


def argument_names(model: Model) -> dict[Expr, str]:
    """Each variable's name in Python: its own, with `_` added where that is taken."""
    taken = GLOBALS | {"x", "previous", *(o.name for f in FAMILIES.values() for o in f.options)}
    taken |= {"beta"} if model.has_intercepts else set()
    names = {}
    for parameter in (*model.traits, *model.parameters):
        name = re.sub(r"\W", "_", parameter.name)
        name = name if name.isidentifier() else f"_{name}"
        while name in taken or keyword.iskeyword(name):
            name += "_"
        names[parameter] = name
        taken.add(name)
    return names


class Printer(NumPyPrinter):
    """Writes the item's factors and terms first, so that they combine before they broadcast."""

    def __init__(self, arguments: Mapping[Expr, str], of_item: Iterable[Expr]) -> None:
        super().__init__()
        self.names, self.of_item = dict(arguments), set(of_item)

    def lines(self, body: Body) -> list[str]:
        used = set().union(*(expression.free_symbols for expression in body.expressions))
        lines = []
        for targets, value in body.assignments:
            if value.free_symbols <= self.of_item:
                self.of_item.update(targets)
            right = self._print(value)
            left = ", ".join(self._name(target) if target in used else "_" for target in targets)
            unpacks_one = len(targets) == 1 and targets[0] in body.unpacked
            lines.append(f"[{left}] = {right}" if unpacks_one else f"{left} = {right}")
        return [*lines, f"return {self._result(body.result)}"]

    def _name(self, symbol: Expr) -> str:
        stem = name = re.sub(r"\W", "_", symbol.name)
        number = 1
        while name in GLOBALS or name in self.names.values() or keyword.iskeyword(name):
            number += 1
            name = f"{stem}_{number}"
        self.names[symbol] = name
        return name

    def _result(self, result: Any) -> str:
        if isinstance(result, dict):
            return f"{{{', '.join(f'{k}: {self._result(v)}' for k, v in result.items())}}}"
        if isinstance(result, list | tuple):
            entries = ", ".join(map(self._result, result))
            return f"[{entries}]" if isinstance(result, list) else entries
        return str(self._print(result))

    def _print(self, expression: Any, **settings: Any) -> str:
        name = type(expression).__name__
        if isinstance(expression, sp.Symbol):
            return self.names[expression]
        if isinstance(expression, sp.Tuple):
            return self._result(list(expression))
        if name == "each":
            [entries] = expression.args
            return f"*{self._print(entries)}" if entries.is_Symbol else f"*({self._print(entries)})"
        if name in SPELLINGS:
            return SPELLINGS[name].format(*map(self._print, expression.args))
        if isinstance(expression, AppliedUndef | Primitive):
            arguments = ", ".join(map(self._print, expression.args))
            return f"{'np.' if name in IN_NUMPY else ''}{name}({arguments})"
        return str(super()._print(expression, **settings))

    def _module_format(self, name: str, register: bool = True) -> str:
        return name.replace("numpy.", "np.")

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
        steps = [first, *(step for step in steps if step is not first)]
        level = sp.printing.precedence.PRECEDENCE["Mul"]
        return "".join(f"{sign}{self.parenthesize(factor, level)}" for sign, factor in steps)[1:]

    def _print_Pow(self, power: Expr, rational: bool = False) -> str:
        if power.exp.is_Number and power.exp.is_negative:
            return f"1/{self.parenthesize(1 / power, sp.printing.precedence.PRECEDENCE['Mul'])}"
        return str(super()._print_Pow(power, rational))

"""Print a function's body as Python, through the printer behind `lambdify`."""

import keyword
import re
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.printing.numpy import NumPyPrinter

from symirt.symbolic.primitives import PRIMITIVES, Primitive, log_normal_cdf
from symirt.symbolic.symbols import Expr

from ...families import FAMILIES, Family
from ...share import Body
from ..printer import StepPrinter

# The runtime's modules that a function may call into: each family's, and the sums over categories.
OF_CATEGORIES = ("categorical", "cumulative", "sequential", "terms", "weighted")
RUNTIME_MODULES = sorted(
    {*OF_CATEGORIES, *(family.runtime_class.partition(".")[0] for family in FAMILIES.values())}
)
IN_NUMPY = {"tanh", "log1p", "expm1"}
# The calls that Python has its own words for. Every other is the runtime's, under its own name.
SPELLINGS = {
    "count": "len({})",
    "as_rows": "np.expand_dims({}, 1)",
    "when_zero": "(1.0 * ({} == 0))",
}
# What a function's body reads from its module, which no local name may hide.
GLOBALS = {
    *("_", "np", "abs", "len", "symmetric", "normal_cdf", "MODEL", *RUNTIME_MODULES),
    *(primitive.__name__ for primitive in PRIMITIVES),
}


def argument_names(family: Family) -> dict[Expr, str]:
    """Each variable's name in Python: its own, with `_` added where that is taken."""
    taken = GLOBALS | {"x", "previous", *(o.name for f in FAMILIES.values() for o in f.options)}
    model, names = family.model, {}
    for parameter in (*family.vectors.values(), *model.traits, *model.parameters):
        name = re.sub(r"\W", "_", parameter.name)
        name = name if name.isidentifier() else f"_{name}"
        while name in taken or keyword.iskeyword(name):
            name += "_"
        names[parameter] = name
        taken.add(name)
    return names


class Printer(StepPrinter, NumPyPrinter):
    def is_reserved(self, name: str) -> bool:
        return name in GLOBALS or keyword.iskeyword(name)

    def lines(self, body: Body) -> list[str]:
        lines = []
        for names, text, _, unpacks in self.assignments(body):
            left = ", ".join(names)
            lines.append(
                f"[{left}] = {text}" if unpacks and len(names) == 1 else f"{left} = {text}"
            )
        return [*lines, f"return {self._result(body.result)}"]

    def _result(self, result: Any) -> str:
        if isinstance(result, dict):
            return f"{{{', '.join(f'{k}: {self._result(v)}' for k, v in result.items())}}}"
        if isinstance(result, list | tuple):
            entries = ", ".join(map(self._result, result))
            return f"[{entries}]" if isinstance(result, list) else entries
        return str(self._print(result))

    def _print(self, expression: Any, **settings: Any) -> str:
        name = type(expression).__name__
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

    def _as_ordered_terms(self, expression: Expr, order: str | None = None) -> list[Expr]:
        terms = super()._as_ordered_terms(expression, order)
        is_size = any(type(term).__name__ == "count" for term in terms)
        return terms if is_size else list(map(_as_float, terms))

    def _factor(self, factor: Expr) -> str:
        return super()._factor(_as_float(factor))

    def _print_exp(self, power: Expr) -> str:
        [exponent] = power.args
        if isinstance(exponent, log_normal_cdf):
            return f"normal_cdf({self._print(*exponent.args)})"
        return f"np.exp({self._print(exponent)})"

    def _print_Float(self, number: Expr) -> str:
        return repr(float(number))

    def _module_format(self, name: str, register: bool = True) -> str:
        return name.replace("numpy.", "np.")

    def _power(self, power: Expr) -> str:
        return str(NumPyPrinter._print_Pow(self, power))


def _as_float(operand: Expr) -> Expr:
    """NumPy is quicker to combine an array with a float than with an integer."""
    return sp.Float(operand) if operand.is_Integer else operand

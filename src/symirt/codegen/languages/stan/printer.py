"""Print a function's body as Stan, which needs each value's type, and divides integers as such."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

import sympy as sp

from symirt.symbolic.primitives import Primitive
from symirt.symbolic.symbols import Expr, previous

from ...families import Family
from ...families.base import response
from ...share import Body
from .. import standalone
from ..standalone import Library, StandalonePrinter, primitive_name

LIBRARY = Library(
    Path(__file__).with_name("primitives.stanfunctions"), "Stan", r"^\w+ (?P<name>\w+)\("
)
KEYWORDS = """
    array auto break cholesky_factor_corr cholesky_factor_cov column_stochastic_matrix complex
    complex_matrix complex_row_vector complex_vector continue corr_matrix cov_matrix data else
    export extern false fatal_error for functions generated if in int jacobian lower matrix model
    multiplier offset ordered parameters positive_ordered print profile quantities real reject
    repeat return row_stochastic_matrix row_vector simplex static struct sum_to_zero_matrix
    sum_to_zero_vector target then transformed true tuple typedef unit_vector until upper var vector
    void while
"""
PROGRAM_NAMES = (
    "N P J K person item j n k logs correlation theta_mean theta_sd eta_mean eta_sd beta_free"
)
RESERVED = {*KEYWORDS.split(), *PROGRAM_NAMES.split()}
IN_STAN = ("exp", "log", "abs", "sqrt", "tanh", "asinh", "log1p", "expm1")
RESULT_TYPES = {
    "count": "int",
    "support": "vector",
    "expect": "real",
    "of_chosen": "real",
    "draw_category": "int",
    "draw_count": "int",
}


class Printer(StandalonePrinter):
    spellings: ClassVar = {
        "logistic": "inv_logit({})",
        "softplus": "log1p_exp({})",
        "log1mexp": "log1m_exp({})",
        "log_add_exp": "log_sum_exp({}, {})",
        "when_zero": "fdim(1, abs({}))",
        "of_chosen": "{}[{} + 1]",
        "softmax": "softmax({})",
        "count": "num_elements({})",
        "support": "linspaced_vector({0}, 0, {0} - 1)",
        "expect": "dot_product({}, {})",
        "draw_category": "categorical_rng({}) - 1",
        "draw_count": "categorical_rng({}) - 1",
        "exponential_log_factorial": "lgamma({} + 1)",
        "draw_logit_normal": "inv_logit(normal_rng({}, {}))",
        "draw_beta": "beta_rng({}, {})",
        **{name: f"{name}({{}})" for name in IN_STAN},
    }

    def __init__(self, family: Family, arguments: Iterable[Expr]) -> None:
        self.prefix = standalone.in_ascii(family.model.name) + "_"
        super().__init__(family, arguments)
        self.has_steps = family.lowest_entry == 1
        self.lengths: dict[Expr, str] = {}
        self.types = dict.fromkeys(standalone.vectors(family), "vector")
        if standalone.category_count(family) or standalone.is_count(family):
            self.types |= dict.fromkeys((response, previous), "int")

    def is_reserved(self, name: str) -> bool:
        return name in RESERVED or name.endswith("__") or self._is_function(name)

    def _is_function(self, name: str) -> bool:
        own = ("icc", "probabilities", "lpdf", "lpmf", "rng", *LIBRARY.blocks)
        return name.startswith(self.prefix) and name.removeprefix(self.prefix) in own

    def primitive(self, name: str) -> str:
        """With the model's name in front, so that a program can include several models."""
        return self.prefix + LIBRARY.require(name.replace("_cdf", "_below"))  # Stan keeps _cdf

    def type_of(self, value: Expr) -> str:
        if isinstance(value, list | sp.Tuple):
            return "vector"
        if value.is_Atom:
            is_int = value.is_Integer and abs(value) <= standalone.LARGEST_INTEGER
            return "int" if is_int else self.types.get(value, "real")
        name = primitive_name(value)
        if name in RESULT_TYPES:
            return RESULT_TYPES[name]
        if name in LIBRARY.blocks and not isinstance(value, Primitive):
            return LIBRARY.blocks[name].partition(f" {name}(")[0].split()[-1]
        types = set(map(self.type_of, value.args))
        keeps_ints = value.is_Add or value.is_Mul or isinstance(value, sp.Abs)
        return (
            "vector" if "vector" in types else "int" if keeps_ints and types == {"int"} else "real"
        )

    def lines(self, body: Body) -> list[str]:
        lines = []
        steps = zip(self.assignments(body), body.assignments, strict=True)
        for ([name], text, value, _), ([target], _) in steps:
            kind = self.types[target] = self.type_of(value)
            if kind == "vector":
                self.lengths[target] = self._length(value)
                kind = f"vector[{self.lengths[target]}]"
            lines.append(f"{kind} {name} = {text};")
        return [*lines, f"return {self._print(body.result)};"]

    def _length(self, vector: Expr) -> str:
        """That of the categories, or of the first vector that it is computed from."""
        if isinstance(vector, sp.Tuple):
            return str(len(vector))
        if vector.is_Symbol:
            return self.lengths.get(vector, f"num_elements({self._print(vector)})")
        if primitive_name(vector) == "support":
            return self._print(vector.args[0])
        length = self._length(next(part for part in vector.args if self.type_of(part) == "vector"))
        is_from_steps = primitive_name(vector).endswith("_probabilities") and self.has_steps
        return f"{length} + 1" if is_from_steps else length

    def _print_Tuple(self, entries: Expr) -> str:
        return f"[{', '.join(map(self._print, entries))}]'"

    def _product(self, first: Expr, steps: list[tuple[str, Expr]]) -> str:
        text, has_vector = self._factor(first), self.type_of(first) == "vector"
        for sign, factor in steps:
            kind, operand = self.type_of(factor), self._factor(factor)
            if sign == "/" and kind == "int":
                operand = f"{operand}.0" if factor.is_Integer else f"(1.0 * {operand})"
            is_elementwise = kind == "vector" and (has_vector or sign == "/")
            text += f" {'.' * is_elementwise}{sign} {operand}"
            has_vector |= kind == "vector"
        return text

    def _power(self, power: Expr) -> str:
        base, exponent = map(self._print, power.args)
        special = {2: f"square({base})", sp.S.Half: f"sqrt({base})"}
        return special.get(power.exp, f"pow({base}, {exponent})")

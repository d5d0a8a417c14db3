"""Print a function's body as R. A value for each category is a matrix with a row for each point."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from symirt.symbolic.symbols import Expr

from ...families import Family
from ...share import Body
from ..standalone import Library, StandalonePrinter

LIBRARY = Library(Path(__file__).with_name("primitives.R"), "R", r"^(?P<name>\.\w+) <-")
# R's reserved words (?Reserved). A variable hides no function, so those need no protection.
RESERVED = {
    *("if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE"),
    *("NULL", "Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_complex_", "NA_character_"),
    "jet",
}
IN_BASE = ("exp", "log", "abs", "sqrt", "floor", "tanh", "asinh", "log1p", "expm1")


class Printer(StandalonePrinter):
    spellings: ClassVar = {
        "count": "ncol({})",
        "total": "rowSums({})",
        "exponential_log_factorial": "lfactorial({})",
        "draw_count": ".draw_category({})",
        "when_zero": "(1 * ({} == 0))",
        **{name: f"{name}({{}})" for name in IN_BASE},
    }

    def __init__(self, family: Family, arguments: Iterable[Expr]) -> None:
        super().__init__(family, arguments)
        self.first = family.lowest_entry

    def is_reserved(self, name: str) -> bool:
        return name in RESERVED

    def primitive(self, name: str) -> str:
        return LIBRARY.require(f".{name}")

    def lines(self, body: Body, columns: list[str]) -> list[str]:
        """`columns` names the entries of a result that has several."""
        lines = []
        for names, text, _, unpacks in self.assignments(body):
            if unpacks:
                lines.append(f"jet <- {text}")
                lines += [f"{n} <- jet[[{k}]]" for k, n in enumerate(names, 1) if n != "_"]
            else:
                lines.append(f"{names[0]} <- {text}")
        return [*lines, *self._result(body.result, columns)]

    def _result(self, result: Any, columns: list[str]) -> list[str]:
        if not isinstance(result, list | tuple):
            return [self._print(result)]
        if isinstance(result[0], list):
            call, entries = ".square", [self._print(entry) for row in result for entry in row]
        else:
            call, entries = (
                "cbind",
                list(map(self._column, result, columns or [""] * len(result), strict=True)),
            )
        return [f"{call}(", *(f"  {entry}," for entry in entries[:-1]), f"  {entries[-1]}", ")"]

    def _column(self, entry: Expr, name: str) -> str:
        if type(entry).__name__ == "each":
            return f'.numbered({self._print(entry.args[0])}, "{name}", {self.first})'
        return f"{name} = {self._print(entry)}" if name else self._print(entry)

    def _print_Tuple(self, entries: Expr) -> str:
        return f"cbind({', '.join(map(self._print, entries))})"

    def _product(self, first: Expr, steps: list[tuple[str, Expr]]) -> str:
        return super()._product(first, [(f" {sign} ", factor) for sign, factor in steps])

    def _power(self, power: Expr) -> str:
        return self._raised(power, "^")

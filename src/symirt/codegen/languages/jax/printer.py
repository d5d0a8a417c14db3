"""Print a function's body for one point, in JAX."""

import keyword
from pathlib import Path
from typing import Any, ClassVar

from symirt.symbolic.symbols import Expr

from ...share import Body
from ..standalone import Library, StandalonePrinter

LIBRARY = Library(
    Path(__file__).with_name("primitives.py"), "JAX", r"^(def )?(?P<name>\w+)(?(1)\(| = )"
)
GLOBALS = ("jax", "jnp", "special", "len", "float", "key")
IN_JAX = ("exp", "log", "abs", "sqrt", "floor", "tanh", "asinh", "log1p", "expm1")


class Printer(StandalonePrinter):
    spellings: ClassVar = {
        "count": "len({})",
        "support": "jnp.arange({}, dtype=float)",
        "expect": "jnp.sum({} * ({}))",
        "log_add_exp": "jnp.logaddexp({}, {})",
        "when_zero": "(1.0 * ({} == 0))",
        "of_chosen": "{}[{}.astype(int)]",
        "softmax": "jax.nn.softmax({})",
        "draw_category": "jax.random.categorical(key, jnp.log({}))",
        "draw_count": "jax.random.categorical(key, jnp.log({0})) + 0 * {0}[0]",  # NaN if p is
        "exponential_log_factorial": "special.gammaln({} + 1)",
        "draw_logit_normal": "jax.nn.sigmoid({} + {} * jax.random.normal(key))",
        "draw_beta": "jax.random.beta(key, {}, {})",
        **{name: f"jnp.{name}({{}})" for name in IN_JAX},
    }

    def is_reserved(self, name: str) -> bool:
        return name in GLOBALS or name in LIBRARY.blocks or keyword.iskeyword(name)

    def primitive(self, name: str) -> str:
        return LIBRARY.require(name)

    def lines(self, body: Body) -> list[str]:
        lines = [f"{name} = {text}" for [name], text, _, _ in self.assignments(body)]
        return [*lines, f"return {self._result(body.result)}"]

    def _result(self, result: Any) -> str:
        if isinstance(result, tuple):
            return ", ".join(map(self._print, result))
        return self._print(result)

    def _print_Tuple(self, entries: Expr) -> str:
        return f"jnp.array([{', '.join(map(self._print, entries))}])"

    def _power(self, power: Expr) -> str:
        return self._raised(power, "**")

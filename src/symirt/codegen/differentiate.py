"""Stage 2: derivatives as named steps, by the chain rule through named quantities."""

from collections.abc import Mapping, Sequence

import sympy as sp

from symirt.symbolic.symbols import Expr

from .stabilise import Links
from .tidy import without_cancelling


class Steps:
    """Assignments in the order they were made, of which each function keeps what it needs."""

    def __init__(self, links: Links) -> None:
        self.definitions: dict[Expr, Expr] = dict(links.definitions)
        self.unpacked: dict[Expr, tuple[Expr, ...]] = {}
        self.incidental: set[Expr] = set()
        self._rules: dict[Expr, Mapping[Expr, Expr]] = {}
        self._derivatives: dict[tuple[Expr, Expr], Expr] = {}
        self._kin: dict[Expr, dict[Expr, Expr]] = {}

    def define(self, name: str, value: Expr, rule: Mapping[Expr, Expr] | None = None) -> Expr:
        """`rule` gives the partial derivatives of a value that SymPy cannot see into."""
        symbol = sp.Dummy(name, real=True)
        self.definitions[symbol] = value
        if rule is not None:
            self._rules[symbol] = rule
        return symbol

    def unpack(self, names: Sequence[str], call: Expr) -> tuple[Expr, ...]:
        """Name each of the values that a call returns."""
        whole = self.define("whole", call)
        self.unpacked[whole] = tuple(self.define(name, sp.Tuple(whole)) for name in names)
        return self.unpacked[whole]

    def set_rule(self, symbol: Expr, rule: Mapping[Expr, Expr]) -> None:
        self._rules[symbol] = rule

    def chain(self, rule: Mapping[Expr, Expr], variable: Expr) -> Expr:
        """Σ partial derivative · derivative of the quantity that it is taken by."""
        return sp.Add(*(slope * self._of_symbol(by, variable) for by, slope in rule.items()))

    def derivative(self, expression: Expr, variable: Expr) -> Expr:
        expression = sp.sympify(expression)
        symbols = sorted(expression.free_symbols, key=sp.default_sort_key)
        return self.chain({symbol: expression.diff(symbol) for symbol in symbols}, variable)

    def _of_symbol(self, symbol: Expr, variable: Expr) -> Expr:
        if symbol not in self.definitions:
            return sp.Integer(int(symbol == variable))
        if (symbol, variable) not in self._derivatives:
            if symbol in self._rules:
                value = self.chain(self._rules[symbol], variable)
            else:
                value = without_cancelling(self.derivative(self.definitions[symbol], variable))
            name, is_second = f"{symbol.name}_by_{variable.name}", "_by_" in symbol.name
            self._derivatives[symbol, variable] = self._named(symbol, name, value, is_second)
        return self._derivatives[symbol, variable]

    def entry(self, name: str, value: Expr) -> Expr:
        """One entry of a result, which keeps its name only if another entry repeats it."""
        return self._named(None, name, value, incidental=True)

    def _named(self, kin: Expr, name: str, value: Expr, incidental: bool) -> Expr:
        """A name for a value: that of one of its kin, where they agree but for the sign."""
        if value.as_coeff_Mul()[1].is_Atom:
            return value
        known = self._kin.setdefault(kin, {})
        expanded = sp.expand_mul(value)
        for sign in (1, -1):
            if sign * expanded in known:
                return sign * known[sign * expanded]
        known[expanded] = self.define(name, value)
        if incidental:
            self.incidental.add(known[expanded])
        return known[expanded]

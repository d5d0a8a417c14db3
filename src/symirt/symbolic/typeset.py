"""Mathematics as people write it, for notebooks and for the page of derivations."""

from collections.abc import Iterable

import sympy as sp
from sympy.printing.latex import LatexPrinter

from .symbols import Expr, exact, is_vector, theta

NAMES = {"highest": "K", "previous": r"x_{t-1}", "eta'": r"\eta'"}

DELTA, Z = sp.symbols("delta z", real=True)
# By family, with a field for each of a model's expressions.
LAWS = {
    "beta": r"X \sim \mathrm{{Beta}}(m, n), \qquad m = {m}, \qquad n = {n}",
    "binary": "P(X = 1) = {p}",
    "rating": r"P(X = x) \propto \exp\left({exponent}\right)",
    "normal": r"\operatorname{{logit}} X \sim N\left({mean},\ \left({sd}\right)^2\right)",
    "interval": r"p(x) \propto \exp\left({exponent}\right), \qquad 0 < x < 1",
    "counts": r"P(X = x) \propto \exp\left({exponent}\right), \qquad x = 0, 1, \dots",
    "cumulative": r"P(X \ge x) = {p}",
    "sequential": r"P(X \ge x \mid X \ge x - 1) = {p}",
}


class Typesetter(LatexPrinter):
    """SymPy's LaTeX, closer to the papers': 1 − x and not −x + 1, βₓ, ψ₁."""

    def _as_ordered_terms(self, expression: Expr, order: str | None = None) -> list[Expr]:
        terms = expression.as_ordered_terms()
        return sorted(terms, key=lambda term: (term.could_extract_minus_sign(), term != 1))

    def _print_Symbol(self, symbol: Expr, style: str = "plain") -> str:
        text = NAMES.get(symbol.name) or str(super()._print_Symbol(symbol, style))
        return rf"\mathrm{{{text}}}" if len(text) > 1 and text.isalpha() else text

    def _print_Function(self, call: Expr, exp: str | None = None) -> str:
        if is_vector(call.func):
            text = f"{self._print(sp.Symbol(call.name))}_{{{self._print(call.args[0])}}}"
        elif call.func == sp.polygamma:
            text = rf"\psi_{{{call.args[0]}}}({self._print(call.args[1])})"
        else:
            return str(super()._print_Function(call, exp))
        return f"{text}^{{{exp}}}" if exp else text


def _exp_of_shortest(exponent: Expr) -> Expr:
    return sp.exp(min(exponent, sp.expand_mul(exponent), key=sp.count_ops))


def as_written(expression: Expr) -> Expr:
    """Exponentials joined, and e^(a·log b) as the power that it is."""

    def power(exponent: Expr) -> Expr:
        terms = sp.Add.make_args(exponent)
        logs = [t for t in terms if sum(isinstance(f, sp.log) for f in sp.Mul.make_args(t)) == 1]
        split = [term.as_independent(sp.log, as_Add=False) for term in logs]
        powers = (sp.Pow(sp.exp(log), weight) for weight, log in split)
        return sp.Mul(*powers) * sp.exp(exponent - sp.Add(*logs))

    return sp.powsimp(expression, combine="exp").replace(sp.exp, power)


def tidied(expression: Expr) -> Expr:
    return as_written(exact(expression)).replace(sp.exp, _exp_of_shortest)


def latex(expression: Expr) -> str:
    return str(Typesetter().doprint(tidied(expression)))


def in_z(expression: Expr) -> str:
    """In z = θ − δ, where nothing else is left of δ."""
    written = tidied(expression)
    shifted = written.subs(theta, Z + DELTA) if written.has(DELTA) else written
    if shifted.has(DELTA):
        shifted = shifted.replace(sp.exp, lambda u: sp.exp(sp.expand_mul(u)))
    return str(Typesetter().doprint(written if shifted.has(DELTA) else shifted))


def differential_equation(equation: Expr) -> str:
    unknown = Typesetter().doprint(sp.Symbol(equation.lhs.expr.func.__name__))
    return rf"{unknown}'(\theta) = {Typesetter().doprint(equation.rhs)}"


def displayed(lines: Iterable[str]) -> str:
    """Lines of LaTeX as one block, which Jupyter's `_repr_latex_` and Markdown both take."""
    return r"$$\begin{gathered}" + r" \\ ".join(lines) + r"\end{gathered}$$"

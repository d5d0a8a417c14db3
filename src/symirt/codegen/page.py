"""docs/derivations.md: the ledger, with its equations typeset."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter

from symirt.symbolic import Model, intercept, theta
from symirt.symbolic.claims import Equal, Fact
from symirt.symbolic.ledger import Derivation
from symirt.symbolic.symbols import Expr, exact

from .driver import Row
from .families import family_of
from .formulas import as_written
from .templating import templates

LONGEST_EQUATION = 330  # characters of LaTeX that still fit a page
MOST_EQUATIONS = 3  # of one claim
NAMES = {"highest": "K", "previous": r"x_{t-1}", "eta'": r"\eta'", "guess": r"\mathrm{guess}"}
DELTA, Z = sp.symbols("delta z", real=True)


class _Typesetter(LatexPrinter):
    """SymPy's LaTeX, closer to the papers': 1 − x and not −x + 1, βₓ, ψ₁."""

    def _as_ordered_terms(self, expression: Expr, order: str | None = None) -> list[Expr]:
        terms = expression.as_ordered_terms()
        return sorted(terms, key=lambda term: (term.could_extract_minus_sign(), term != 1))

    def _print_Symbol(self, symbol: Expr, style: str = "plain") -> str:
        return NAMES.get(symbol.name) or str(super()._print_Symbol(symbol, style))

    def _print_Function(self, call: Expr, exp: str | None = None) -> str:
        if call.func == intercept:
            text = rf"\beta_{{{self._print(call.args[0])}}}"
        elif call.func == sp.polygamma:
            text = rf"\psi_{{{call.args[0]}}}({self._print(call.args[1])})"
        else:
            return str(super()._print_Function(call, exp))
        return f"{text}^{{{exp}}}" if exp else text


def _exp_of_shortest(exponent: Expr) -> Expr:
    return sp.exp(min(exponent, sp.expand_mul(exponent), key=sp.count_ops))


def _latex(expression: Expr) -> str:
    """In z = θ − δ, where nothing else is left of δ."""
    written = as_written(exact(expression)).replace(sp.exp, _exp_of_shortest)
    shifted = written.subs(theta, Z + DELTA) if written.has(DELTA) else written
    if shifted.has(DELTA):
        shifted = shifted.replace(sp.exp, lambda u: sp.exp(sp.expand_mul(u)))
    return str(_Typesetter().doprint(written if shifted.has(DELTA) else shifted))


def _equation(equation: Expr) -> str:
    unknown = _Typesetter().doprint(sp.Symbol(equation.lhs.expr.func.__name__))
    return rf"{unknown}'(\theta) = {_Typesetter().doprint(equation.rhs)}"


def _law(model: Model) -> str:
    expressions, named = model.shorthand or (model.expressions, {})
    parts = {key: _latex(expression) for key, expression in expressions.items()}
    where = [f"{_latex(symbol)} = {_latex(sp.factor(value))}" for symbol, value in named.items()]
    return r", \qquad ".join([family_of(model).latex.format(**parts), *where])


def _typeset(facts: Sequence[Fact]) -> list[str]:
    """Those that tell a reader something: in symbols, with two different sides, and short."""
    texts = []
    for fact in (fact for fact in facts if fact.expression.free_symbols):
        if not isinstance(fact, Equal):
            texts.append(f"{_latex(fact.value)} > 0")
        elif (left := _latex(fact.left)) != (right := _latex(fact.right)):
            texts.append(f"{left} = {right}")
    short = (text for text in dict.fromkeys(texts) if _length(text) <= LONGEST_EQUATION)
    return list(short)[:MOST_EQUATIONS]


def _length(latex: str) -> int:
    return len(re.sub(r"\\left|\\right| ", "", latex))


def render_page(files: list[Derivation], rows: Mapping[Path, list[Row]]) -> str:
    helpers: dict[str, Any] = {"latex": _latex, "equation": _equation, "law": _law}
    template = templates(Path(__file__).parent / "templates").get_template("derivations.md.jinja")
    text = template.render(files=files, rows=rows, typeset=_typeset, **helpers)
    return re.sub(r"\n{3,}", "\n\n", text)

"""docs/derivations.md: the ledger, with its equations typeset."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import sympy as sp

from symirt.symbolic import Model, theta
from symirt.symbolic.claims import Equal, Fact
from symirt.symbolic.ledger import Derivation
from symirt.symbolic.symbols import Expr
from symirt.symbolic.typeset import LAWS, Typesetter, differential_equation, tidied

from .driver import Row
from .templating import templates

LONGEST_EQUATION = 330  # characters of LaTeX that still fit a page
MOST_EQUATIONS = 3  # of one claim
DELTA, Z = sp.symbols("delta z", real=True)


def _latex(expression: Expr) -> str:
    """In z = θ − δ, where nothing else is left of δ."""
    written = tidied(expression)
    shifted = written.subs(theta, Z + DELTA) if written.has(DELTA) else written
    if shifted.has(DELTA):
        shifted = shifted.replace(sp.exp, lambda u: sp.exp(sp.expand_mul(u)))
    return str(Typesetter().doprint(written if shifted.has(DELTA) else shifted))


def _law(model: Model) -> str:
    expressions, named = model.shorthand or (model.expressions, {})
    parts = {key: _latex(expression) for key, expression in expressions.items()}
    where = [f"{_latex(symbol)} = {_latex(sp.factor(value))}" for symbol, value in named.items()]
    return r", \qquad ".join([LAWS[model.family].format(**parts), *where])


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
    helpers: dict[str, Any] = {"latex": _latex, "equation": differential_equation, "law": _law}
    template = templates(Path(__file__).parent / "templates").get_template("derivations.md.jinja")
    text = template.render(files=files, rows=rows, typeset=_typeset, **helpers)
    return re.sub(r"\n{3,}", "\n\n", text)

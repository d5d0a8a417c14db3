"""docs/derivations.md: the ledger, with its equations typeset."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from symirt.symbolic import Model
from symirt.symbolic.claims import Equal, Fact
from symirt.symbolic.loading import Derivation
from symirt.symbolic.typeset import differential_equation, in_z

from .driver import Row
from .templating import templates

LONGEST_EQUATION = 330  # characters of LaTeX that still fit a page
MOST_EQUATIONS = 3  # of one claim


def _typeset(facts: Sequence[Fact]) -> list[str]:
    """Those that tell a reader something: in symbols, with two different sides, and short."""
    texts = []
    for fact in (fact for fact in facts if fact.expression.free_symbols):
        if not isinstance(fact, Equal):
            texts.append(f"{in_z(fact.value)} > 0")
        elif (left := in_z(fact.left)) != (right := in_z(fact.right)):
            texts.append(f"{left} = {right}")
    short = (text for text in dict.fromkeys(texts) if _length(text) <= LONGEST_EQUATION)
    return list(short)[:MOST_EQUATIONS]


def _length(latex: str) -> int:
    return len(re.sub(r"\\left|\\right| ", "", latex))


def render_page(files: list[Derivation], rows: Mapping[Path, list[Row]]) -> str:
    helpers: dict[str, Any] = {"latex": in_z, "equation": differential_equation, "law": Model.latex}
    template = templates(Path(__file__).parent / "templates").get_template("derivations.md.jinja")
    text = template.render(files=files, rows=rows, typeset=_typeset, **helpers)
    return re.sub(r"\n{3,}", "\n\n", text)

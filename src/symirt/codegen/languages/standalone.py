"""What R, Stan and JAX share: a model is one file, which holds the primitives that it calls."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.printing.precedence import PRECEDENCE

from symirt.errors import DerivationError
from symirt.symbolic.primitives import Primitive
from symirt.symbolic.symbols import Expr

from ..families import Family
from ..families.base import runtime
from ..functions import Function, domains, public, public_names
from ..module import Module
from ..share import share
from ..templating import printable
from .printer import StepPrinter
from .python.printer import argument_names

LARGEST_INTEGER = 2**31 - 1  # of Stan and of JAX; a larger one is printed as a float
# Each of `runtime.domains`, as comparisons.
BOUNDS: dict[str, list[tuple[str, Expr]]] = {
    "positive": [(">", 0)],
    "nonnegative": [(">=", 0)],
    "proportion": [(">=", 0), ("<", 1)],
    "unit": [(">=", 0), ("<=", 1)],
    "censor": [(">=", 0), ("<", sp.S.Half)],
}
# By the function that gives a law's parameters, the primitive that draws from that law.
DRAWS = {
    "probabilities": "draw_category",
    "count_probabilities": "draw_count",
    "shapes": "draw_beta",
    "logit_normal": "draw_logit_normal",
}


class Library:
    """A language's file of primitives. Each top-level block of it defines one."""

    def __init__(self, path: Path, language: str, definition: str) -> None:
        """`definition` is a pattern that finds the name which a block defines."""
        blocks = re.split(r"\n\n+(?=\S)", path.read_text("utf-8").strip())
        found = ((re.search(definition, block, re.MULTILINE), block) for block in blocks)
        self.language, self.blocks = language, {m["name"]: block for m, block in found if m}

    def require(self, name: str) -> str:
        if name not in self.blocks:
            raise DerivationError(f"its code calls {name}, which has no {self.language} version")
        return name

    def needed_by(self, code: str, rules: Mapping[str, str] | None = None) -> dict[str, str]:
        """The blocks that some code uses, directly or not, in the order of the file.

        `rules` is further code that comes with a block, by its name.
        """
        used: set[str] = set()
        texts = [code]
        for text in texts:
            words = re.findall(r"[\w.]+", re.sub(r'(#|//).*|"""[^"]*"""', "", text))
            new = (self.blocks.keys() & words) - used
            used |= new
            texts += [f"{self.blocks[name]}\n{(rules or {}).get(name, '')}" for name in new]
        return {name: block for name, block in self.blocks.items() if name in used}


class Condition(NamedTuple):
    left: Expr
    comparison: str
    right: Expr


class StandalonePrinter(StepPrinter):
    spellings: ClassVar[dict[str, str]]
    """The calls that the language has its own words for. Every other is a primitive."""

    def __init__(self, family: Family, arguments: Iterable[Expr]) -> None:
        """An argument has its name in Python, unless this language has taken that."""
        super().__init__({}, family.model.parameters)
        own = argument_names(family)
        # The parameters choose last, so that x and beta keep their names.
        for symbol in sorted(arguments, key=lambda each: each in family.model.parameters):
            name = self.identifier(own.get(symbol, symbol.name))
            while self.is_reserved(name) or name in self.names.values():
                name += "1" if name.endswith("_") else "_"  # Stan keeps names that end in __
            self.names[symbol] = name

    def identifier(self, text: str) -> str:
        return in_ascii(text)

    def primitive(self, name: str) -> str:
        """What the generated file calls it."""
        raise NotImplementedError

    def condition(self, condition: Condition) -> str:
        return (
            f"{self._print(condition.left)} {condition.comparison} {self._print(condition.right)}"
        )

    def _print(self, expression: Any, **settings: Any) -> str:
        expression = sp.Tuple(*expression) if isinstance(expression, list) else sp.S(expression)
        if not isinstance(expression, sp.Function):
            return super()._print(expression, **settings)
        name, arguments = primitive_name(expression), list(map(self._print, expression.args))
        if name in self.spellings:
            return self.spellings[name].format(*arguments)
        return f"{self.primitive(name)}({', '.join(arguments)})"

    def _print_Integer(self, number: Expr) -> str:
        return str(number) if abs(number) <= LARGEST_INTEGER else repr(float(number))

    def _print_Rational(self, number: Expr) -> str:
        if sp.Rational(repr(float(number))) == number:
            return repr(float(number))
        return self._product(sp.Integer(number.p), [("/", sp.Integer(number.q))])

    def _print_NumberSymbol(self, number: Expr) -> str:
        return repr(float(number))

    _print_Exp1 = _print_Pi = _print_EulerGamma = _print_NumberSymbol

    def _raised(self, power: Expr, sign: str) -> str:
        if power.exp == sp.S.Half:
            return self.spellings["sqrt"].format(self._print(power.base))
        return sign.join(self.parenthesize(part, PRECEDENCE["Pow"]) for part in power.args)


def primitive_name(call: Expr) -> str:
    """`beta_family.log_likelihood` is `beta_log_likelihood`; `categorical.expect` is `expect`."""
    name = type(call).__name__
    if not isinstance(call, AppliedUndef | Primitive):
        return name.lower()
    return name.removeprefix("categorical.").replace("_family.", "_").replace(".", "_")


def in_ascii(text: str) -> str:
    """A name that starts with a letter, with α as alpha."""
    spelled = (c if c.isascii() else unicodedata.name(c, "_").split()[-1].lower() for c in text)
    name = re.sub(r"\W", "_", "".join(spelled))
    return name if name[0].isalpha() else f"v{name}"


def chosen(module: Module, names: Sequence[str]) -> list[Function]:
    """Those of the named functions that the model has, then any `draw`. A name may end in `*`."""
    family = module.family
    found = public(family, family.standalone_rule, [n for n in public_names(family) if n in names])
    wanted = [f for f in found if any(fnmatchcase(f.name, name) for name in names)]
    return [*wanted, *_draws(family)]


def _draws(family: Family) -> Iterator[Function]:
    """None for a law on 0-1 that has no closed form."""
    rule = family.standalone_rule()
    for name in (name for name in DRAWS if hasattr(rule, name)):
        law = getattr(rule, name)()
        law = sp.Tuple(*law) if isinstance(law, list) else law
        body = share(rule.steps, runtime(DRAWS[name], *(law if isinstance(law, tuple) else [law])))
        yield Function("draw", family.arguments(name), body, "A random response, uncensored.")


def is_count(family: Family) -> bool:
    return str(family.response_domain()) == "count"


def vectors(family: Family) -> list[Expr]:
    """The item parameters that have an entry for each category."""
    return list(family.vectors.values())


def category_count(family: Family) -> Expr:
    """None for a continuous response."""
    if not family.vectors:
        return family.model.categories
    return runtime("count", vectors(family)[-1]) + family.lowest_entry


def conditions(family: Family, function: Function) -> list[Condition]:
    """What holds where every argument is in its domain."""
    found = []
    for symbol, domain in domains(family).items():
        if symbol not in function.arguments or symbol in vectors(family):
            continue
        highest = [] if is_count(family) else [("<", category_count(family))]
        bounds = BOUNDS.get(str(domain)) or [(">=", 0), *highest, ("==", runtime("floor", symbol))]
        found += [Condition(symbol, *bound) for bound in bounds]
    return found


def paragraphs(lines: Iterable[str]) -> str:
    return "\n".join(textwrap.fill(printable(line), 96) for line in lines)


def comment(lines: Iterable[str], mark: str) -> str:
    return "\n".join(f"{mark} {line}".rstrip() for line in paragraphs(lines).split("\n"))


def introduction(module: Module) -> list[str]:
    return [module.description, "", *(f"    {line}" for line in module.formula), ""]

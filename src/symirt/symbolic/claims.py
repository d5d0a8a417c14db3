"""Claims, and the verdicts on them."""

import inspect
import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, overload

import sympy as sp

from symirt.errors import DerivationError
from symirt.time_limit import DEFAULT_SECONDS, in_worker, time_limit

from .counterexamples import Sample, samples
from .decimals import exact_decimals, require_unrounded
from .prover import is_positive, is_zero, on_its_support, with_top_category
from .symbols import CategorySum, Expr, domain, exact, highest, in_support
from .typeset import displayed, latex

type Verdict = Literal["proved", "refuted", "undecided"]
PLAIN_TO_SEE = 0.01  # a smaller difference refutes too, but a reader may take it for rounding
# The points at which a counterexample is sought, by their seeds. The first come before any proof is
# tried, since a false fact can keep the prover busy for long.
FIRST_TRIES, LATER_TRIES = range(2), range(2, 40)
READABLE_TRIES = range(8)  # these have small numbers
DISPLAY_SECONDS = 10.0  # for building a claim's facts, only to show them


class _Fact:
    about: str

    def latex(self) -> str:
        raise NotImplementedError

    def _repr_latex_(self) -> str:
        return displayed([self.latex()])

    def __post_init__(self) -> None:
        if not isinstance(self.about, str):
            raise DerivationError(
                "Equal takes two expressions and Positive one; return a list for several facts"
            )

    def __bool__(self) -> bool:
        raise DerivationError(
            "a fact is not true or false until it is checked; return facts from a claim, "
            "as a list and not joined by `and`"
        )


def _side(value: Expr) -> Expr:
    if isinstance(value, sp.Float):
        raise DerivationError(
            f"SymPy worked out {value} in floating point, and a proof needs exact numbers; "
            'work it out inside the claim, or write decimals as Rational("0.7")'
        )
    return exact(value).replace(CategorySum, sp.Sum)


@dataclass(frozen=True)
class Equal(_Fact):
    """The fact that two expressions are equal wherever both are defined."""

    left: Expr
    right: Expr
    about: str = "left − right"
    """What a counterexample calls the difference."""

    @cached_property
    def expression(self) -> Expr:
        return with_top_category(_side(self.left) - _side(self.right))

    def counterexamples(self, tries: range) -> Iterator[Sample]:
        return samples(self.expression, tries, zeros=False)

    def prove(self) -> bool:
        return on_its_support(is_zero, self.expression)

    def latex(self) -> str:
        return f"{latex(self.left)} = {latex(self.right)}"


@dataclass(frozen=True)
class Positive(_Fact):
    """The fact that an expression is above zero wherever it is defined."""

    value: Expr
    about: str = "the expression"
    """What a counterexample calls it."""

    @cached_property
    def expression(self) -> Expr:
        return with_top_category(_side(self.value))

    def counterexamples(self, tries: range) -> Iterator[Sample]:
        return (s for s in samples(self.expression, tries, zeros=True) if s.value <= 0)

    def prove(self) -> bool:
        return on_its_support(is_positive, self.expression)

    def latex(self) -> str:
        return f"{latex(self.value)} > 0"


type Fact = Equal | Positive
type Facts = Fact | Sequence[Fact]


@dataclass(frozen=True)
class Claim:
    """A statement in words, and a function that builds its facts.

    An erratum or a note is expected to be refuted, and `correction` is what holds in its place.
    """

    id: str
    source: str
    statement: str
    build: Callable[[], Facts]
    kind: Literal["claim", "erratum", "note"] = "claim"
    correction: Claim | None = None

    @property
    def expected(self) -> Verdict:
        return "proved" if self.kind == "claim" else "refuted"

    def facts(self) -> list[Fact]:
        with exact_decimals():
            facts = self.build()
            return list(facts) if isinstance(facts, Iterable) else [facts]

    def __repr__(self) -> str:
        return f"<{self.kind} {self.id}: {self.statement}>"

    def _repr_markdown_(self) -> str:
        """What it says, with no verdict: only `check` gives one."""
        source = f" ({self.source})" if self.source else ""
        heading = f"**{self.kind.capitalize()}**{_as_text(f'{source}: {self.statement}')}"
        return f"{heading}\n\n{in_worker(self._typeset_facts)}"

    def _typeset_facts(self) -> str:
        try:
            with time_limit(DISPLAY_SECONDS, f"Typesetting {self.id}"):
                return displayed(fact.latex() for fact in self.facts())
        except Exception as error:
            return _as_text(f"Its facts cannot be shown: {error}")


def _as_text(text: str) -> str:
    """Keep Markdown from reading an author's words as markup."""
    return re.sub(r"[\\`*_\[\]<>$&~]", lambda mark: f"&#{ord(mark[0])};", text)


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    detail: str = ""
    facts: Sequence[Fact] = field(default=(), repr=False)
    """All of them if proved; otherwise the one at fault."""


type Decorator = Callable[[Callable[[], Facts]], Claim]


@overload
def claim(source: str = "") -> Decorator: ...
@overload
def claim(source: Callable[[], Facts]) -> Claim: ...
def claim(source: str | Callable[[], Facts] = "") -> Decorator | Claim:
    """Make a claim of a function that returns its facts. The docstring is the statement."""
    if callable(source):
        return _decorator("", "claim", None)(source)
    return _decorator(source, "claim", None)


def erratum(source: str, correction: Claim) -> Decorator:
    """A printed form that is expected to be refuted."""
    return _decorator(source, "erratum", correction)


def note(source: str, correction: Claim) -> Decorator:
    """A tempting misreading of a true statement, expected to be refuted."""
    return _decorator(source, "note", correction)


def _decorator(
    source: str, kind: Literal["claim", "erratum", "note"], correction: Claim | None
) -> Decorator:
    def decorate(build: Callable[[], Facts]) -> Claim:
        name = f"{Path(inspect.getfile(build)).stem}.{build.__name__}"
        statement = " ".join((inspect.getdoc(build) or build.__name__).split())
        made = Claim(name, source, statement, build, kind, correction)
        # A file that symirt runs keeps all its claims, even two that have the same name.
        if (in_file := getattr(build, "__globals__", {}).get("__claims__")) is not None:
            in_file.append(made)
        else:
            require_unrounded(build)
        return made

    return decorate


def check(claim: Claim, seconds: float = DEFAULT_SECONDS) -> Outcome:
    """The verdict on one claim. One that raises an error, or runs out of time, is undecided."""
    if not isinstance(claim, Claim):
        raise DerivationError("check takes a claim: put @claim above a function that returns facts")
    return in_worker(lambda: replace(decide(claim, seconds), facts=()))


def decide(claim: Claim, seconds: float = DEFAULT_SECONDS) -> Outcome:
    """`check` as one step of a larger job, with the facts kept."""
    try:
        with time_limit(seconds, f"Verifying {claim.id}"):
            return judge(claim.facts())
    except Exception as error:
        code = getattr(claim.build, "__code__", None)
        return Outcome("undecided", explained(error, code.co_filename if code else ""))


def explained(error: BaseException, file: str) -> str:
    """An error in an author's file, with the last line of that file that it passed through."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    kind = "" if isinstance(error, DerivationError) else f"{type(error).__name__}: "
    where = f"{Path(file).name}, line {frames[-1].lineno}: " if frames else ""
    return f"{where}{kind}{error}"


def judge(facts: Sequence[Fact]) -> Outcome:
    """Numbers can refute a fact. Only algebra proves one."""
    if not facts or not all(isinstance(fact, Equal | Positive) for fact in facts):
        return Outcome("undecided", "a claim must return Equal(...) or Positive(...), or a list")
    if undefined := [fact for fact in facts if _is_undefined(fact.expression)]:
        return Outcome("undecided", f"{undefined[0].about} is not a finite number", undefined[:1])
    if refuted := _refute(facts, FIRST_TRIES):
        return refuted
    open_facts = [fact for fact in facts if not fact.prove()]
    if not open_facts:
        return Outcome("proved", facts=facts)
    detail = "found neither a proof nor a counterexample"
    if _has_unknown_top(open_facts[0].expression):
        detail += "; if the categories are fixed, write the number in place of `highest`"
    return _refute(open_facts, LATER_TRIES) or Outcome("undecided", detail, open_facts[:1])


def _is_undefined(part: Expr) -> bool:
    if part.is_Add or part.is_Mul:
        return any(map(_is_undefined, part.args))
    return part in (sp.nan, sp.zoo, sp.oo, -sp.oo)


def _has_unknown_top(expression: Expr) -> bool:
    """Whether `highest` may mean the top of a fixed support that has left no trace."""
    laws = expression.atoms(sp.Sum, in_support)
    return expression.has(highest) and not any(law.has(highest) for law in laws)


def _refute(facts: Sequence[Fact], tries: range) -> Outcome | None:
    for fact in (fact for fact in facts if not _has_unknown_top(fact.expression)):
        if found := next(fact.counterexamples(tries), None):
            if 0 < abs(found.value) < PLAIN_TO_SEE:
                others = fact.counterexamples(READABLE_TRIES)
                found = next((s for s in others if abs(s.value) >= PLAIN_TO_SEE), found)
            return Outcome("refuted", _describe(fact, found), [fact])
    return None


def _describe(fact: Fact, sample: Sample) -> str:
    names = list(map(str, sample.point))

    def named(symbol: Expr) -> str:
        has_namesake = names.count(str(symbol)) > 1
        return f"{domain(symbol)} {symbol}" if has_namesake else str(symbol)

    where = ", ".join(f"{named(symbol)} = {number}" for symbol, number in sample.point.items())
    fits_a_float = sample.value == 0 or 0 < abs(float(sample.value)) < float("inf")
    value = f"{float(sample.value):.4g}" if fits_a_float else str(sample.value.n(4))
    return f"at {where}, {fact.about} is {value}" if where else f"{fact.about} is {value}"

"""Claims, and the verdicts on them."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import sympy as sp

from .prover import Point, counterexample, is_positive, is_zero
from .symbols import Expr
from .time_limit import DEFAULT_SECONDS, OutOfTime, time_limit

Verdict = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Equal:
    """The fact that two expressions are equal wherever their symbols are defined."""

    left: Expr
    right: Expr

    @property
    def expression(self) -> Expr:
        return sp.sympify(self.left) - self.right

    def is_wrong(self, value: Expr) -> bool:
        return bool(value != 0)

    def prove(self) -> bool:
        return is_zero(self.expression)

    def latex(self) -> str:
        return f"{sp.latex(self.left)} = {sp.latex(self.right)}"


@dataclass(frozen=True)
class Positive:
    """The fact that an expression is above zero wherever its symbols are defined."""

    expression: Expr

    def is_wrong(self, value: Expr) -> bool:
        return bool(value <= 0)

    def prove(self) -> bool:
        return is_positive(self.expression)

    def latex(self) -> str:
        return f"{sp.latex(self.expression)} > 0"


Fact = Equal | Positive
Facts = Fact | Sequence[Fact]


@dataclass(frozen=True)
class Claim:
    id: str
    source: str
    statement: str
    build: Callable[[], Facts]
    kind: Literal["claim", "erratum", "note"] = "claim"
    correction: "Claim | None" = None

    @property
    def expected(self) -> Verdict:
        return "proved" if self.kind == "claim" else "refuted"

    def facts(self) -> list[Fact]:
        facts = self.build()
        return [facts] if isinstance(facts, Equal | Positive) else list(facts)


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    detail: str = ""
    facts: Sequence[Fact] = ()
    """All of them if proved; otherwise the one at fault."""


Decorator = Callable[[Callable[[], Facts]], Claim]


def claim(source: str = "") -> Decorator:
    """Make a claim of a function that returns its facts. The docstring is the statement."""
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
        name = f"{build.__module__.rpartition('.')[2]}.{build.__name__}"
        statement = " ".join((inspect.getdoc(build) or build.__name__).split())
        return Claim(name, source, statement, build, kind, correction)

    return decorate


def check(claim: Claim, seconds: float = DEFAULT_SECONDS) -> Outcome:
    try:
        with time_limit(seconds):
            return judge(claim.facts())
    except OutOfTime:
        return Outcome("undecided", f"the algebra did not finish in {seconds:g} s")


def judge(facts: Sequence[Fact]) -> Outcome:
    """Numbers can refute a fact. Only algebra proves one."""
    if not facts or not all(isinstance(fact, Equal | Positive) for fact in facts):
        return Outcome("undecided", "a claim must return Equal(...) or Positive(...), or a list")
    if refuted := _refute(facts, range(2)):
        return refuted
    open_facts = [fact for fact in facts if not fact.prove()]
    if not open_facts:
        return Outcome("proved", facts=facts)
    undecided = Outcome("undecided", "found neither a proof nor a counterexample", open_facts[:1])
    return _refute(open_facts, range(2, 40)) or undecided


def _refute(facts: Sequence[Fact], tries: range) -> Outcome | None:
    for fact in facts:
        if found := counterexample(fact.expression, fact.is_wrong, tries):
            return Outcome("refuted", _describe(fact, *found), [fact])
    return None


def _describe(fact: Fact, point: Point, exact: Expr) -> str:
    where = ", ".join(f"{symbol} = {value}" for symbol, value in point.items())
    what = "left − right" if isinstance(fact, Equal) else "the expression"
    return f"{f'at {where}, ' if where else ''}{what} is {float(exact.evalf(20)):.4g}"

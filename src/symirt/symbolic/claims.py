"""Claims, and the verdicts on them."""

import inspect
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal, overload

from symirt.errors import DerivationError
from symirt.time_limit import DEFAULT_SECONDS, in_worker, time_limit

from .prover import Point, counterexamples, is_positive, is_zero
from .symbols import Expr, exact

Verdict = Literal["proved", "refuted", "undecided"]
PLAIN_TO_SEE = 0.01  # a smaller difference refutes too, but a reader may take it for rounding


@dataclass(frozen=True)
class Equal:
    """The fact that two expressions are equal wherever their symbols are defined."""

    left: Expr
    right: Expr
    about: str = "left − right"
    """What a counterexample calls the difference."""

    @property
    def expression(self) -> Expr:
        return exact(self.left) - exact(self.right)

    def is_wrong(self, value: Expr) -> bool:
        return bool(value != 0)

    def prove(self) -> bool:
        return is_zero(self.expression)


@dataclass(frozen=True)
class Positive:
    """The fact that an expression is above zero wherever its symbols are defined."""

    value: Expr
    about: str = "the expression"
    """What a counterexample calls it."""

    @property
    def expression(self) -> Expr:
        return exact(self.value)

    def is_wrong(self, value: Expr) -> bool:
        return bool(value <= 0)

    def prove(self) -> bool:
        return is_positive(self.expression)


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
        return list(facts) if isinstance(facts, Iterable) else [facts]


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    detail: str = ""
    facts: Sequence[Fact] = field(default=(), repr=False)
    """All of them if proved; otherwise the one at fault."""


Decorator = Callable[[Callable[[], Facts]], Claim]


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
        return Claim(name, source, statement, build, kind, correction)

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
    if refuted := _refute(facts, range(2)):
        return refuted
    open_facts = [fact for fact in facts if not fact.prove()]
    if not open_facts:
        return Outcome("proved", facts=facts)
    undecided = Outcome("undecided", "found neither a proof nor a counterexample", open_facts[:1])
    return _refute(open_facts, range(2, 40)) or undecided


def _refute(facts: Sequence[Fact], tries: range) -> Outcome | None:
    for fact in facts:
        search = partial(counterexamples, fact.expression, fact.is_wrong)
        if found := next(search(tries), None):
            if 0 < abs(found[1]) < PLAIN_TO_SEE:
                found = next((f for f in search(range(8)) if abs(f[1]) >= PLAIN_TO_SEE), found)
            return Outcome("refuted", _describe(fact, *found), [fact])
    return None


def _describe(fact: Fact, point: Point, value: float) -> str:
    where = ", ".join(f"{symbol} = {number}" for symbol, number in point.items())
    return f"{f'at {where}, ' if where else ''}{fact.about} is {value:.4g}"

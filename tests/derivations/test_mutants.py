"""The checker can fail: every proved identity is refuted once it is slightly wrong."""

from functools import cache

import pytest
import sympy as sp

from symirt.symbolic import Equal, Positive, positive
from symirt.symbolic.claims import judge
from tests.derivations.support import CLAIMS

PROVED = [name for name, claim in CLAIMS.items() if claim.expected == "proved"]


def facts_of(name, kind):
    return [fact for fact in CLAIMS[name].facts() if isinstance(fact, kind)]


def changed_inside(expression, change):
    """The expression with one part changed, for each part that can be, innermost first."""
    for index, part in enumerate(expression.args):
        is_index = isinstance(part, sp.Tuple) or (expression.func, index) == (sp.polygamma, 0)
        for new in () if is_index else changed_inside(part, change):
            yield expression.func(*expression.args[:index], new, *expression.args[index + 1 :])
    yield from change(expression)


def sign(side, fact):
    yield from changed_inside(side, lambda e: [e - 2 * e.args[-1]] if e.is_Add else [])
    yield -side


def constant(side, fact):
    yield from changed_inside(side, lambda e: [2 * e] if e.is_Rational else [])
    yield side + sp.Rational(1, 1000)


def swapped_symbol(side, fact):
    def continuous(*sides):
        symbols = sp.Tuple(*sides).free_symbols
        return sorted((s for s in symbols if not s.is_integer), key=sp.default_sort_key)

    for old in continuous(side):
        others = [s for s in continuous(fact.left, fact.right) if s != old]
        # One from a wider domain could leave the mutant undefined, and so neither true nor false.
        alike = [s for s in others if s.is_positive or not old.is_positive]
        yield side.xreplace({old: [*alike, positive("stranger")][0]})


def candidates(fact, mutate):
    """There are none where there is nothing to change, such as the sign or symbols of 0 = 0."""
    for kept, side in ((fact.left, fact.right), (fact.right, fact.left)):
        side = sp.sympify(side)
        for new in mutate(side, fact):
            if new != side and not new.has(sp.nan, sp.zoo, sp.I):
                yield Equal(kept, new)


def is_equivalent(mutant):
    """By plain expansion, without the prover. A swapped symbol may be one that cancels anyway."""
    return sp.cancel(sp.expand(mutant.expression, force=True)) == 0


@cache
def verdicts_of(name):
    """For each fact and kind of slip, the mutants up to the first that is not equivalent."""
    found = []
    for fact in facts_of(name, Equal):
        for mutate in (sign, constant, swapped_symbol):
            for mutant in candidates(fact, mutate):
                verdict = judge([mutant]).verdict
                if verdict == "proved" and is_equivalent(mutant):
                    verdict = "equivalent"
                found.append((mutant, verdict))
                if verdict != "equivalent":
                    break
    reversed_signs = (Positive(-fact.value) for fact in facts_of(name, Positive))
    return found + [(mutant, judge([mutant]).verdict) for mutant in reversed_signs]


@pytest.mark.parametrize("name", PROVED)
def test_every_mutant_is_refuted(name):
    wrong = [(mutant, verdict) for mutant, verdict in verdicts_of(name) if verdict != "equivalent"]
    assert len(wrong) >= len(CLAIMS[name].facts()) > 0
    assert [mutant for mutant, verdict in wrong if verdict != "refuted"] == []


@pytest.mark.parametrize("name", PROVED)
def test_the_algebra_alone_proves_no_mutant(name):
    """`judge` looks for a counterexample first, which would hide a prover that is too willing."""
    refuted = [mutant for mutant, verdict in verdicts_of(name) if verdict == "refuted"]
    assert not min(refuted, key=lambda mutant: sp.count_ops(mutant.expression)).prove()

"""A decimal is what was typed, or is refused. No verdict rests on floating point."""

import mpmath as mp
import pytest
import sympy as sp

from symirt.errors import DerivationError
from symirt.symbolic import Equal, Positive, claim, exp, log, logistic, sqrt, theta
from symirt.symbolic.claims import decide, judge
from symirt.symbolic.intervals import enclosure
from symirt.symbolic.loading import read_files

# A fact, and its verdict.
FACTS = {
    "Equal(theta * (1 + 1e-13), theta)": "refuted",
    "Equal(theta * (1 + 1e-20), theta)": "refuted",
    "Equal(theta + 10**-30, theta)": "refuted",
    "Equal(0.1000000000000000000001, 0.1)": "refuted",
    "Equal((1 - exp(-exp(theta))).subs(theta, 4.0), 1)": "refuted",
    "Equal(theta / 3, 0.333333333333 * theta)": "refuted",
    "Equal(theta / 3, 1 / 3 * theta)": "proved",
    "Equal(0.1 + 0.2, 0.3)": "proved",
    "Equal(logistic(theta + 0.5) + logistic(-theta - 0.5), 1)": "proved",
    "Positive(1 - logistic(theta).subs(theta, 50.0))": "proved",
}


def test_a_file_means_what_was_typed(tmp_path):
    claims = (f"@claim\ndef c{k}():\n    return {fact}" for k, fact in enumerate(FACTS))
    path = tmp_path / "typed.py"
    path.write_text("\n".join(["from symirt.symbolic import *", *claims]), "utf-8")
    [file] = read_files([path])
    assert dict(zip(FACTS, (decide(c).verdict for c in file.claims), strict=True)) == FACTS


def test_in_memory_a_decimal_is_exact_once_it_meets_a_symbol():
    @claim
    def reaches_one():
        return Equal((1 - exp(-exp(theta))).subs(theta, 4.0), 1)

    @claim
    def symmetric():
        return Equal(logistic(theta + 0.1 + 0.2) + logistic(-theta - 0.3), 1)

    assert (decide(reaches_one).verdict, decide(symmetric).verdict) == ("refuted", "proved")


def test_in_memory_what_python_rounds_to_a_short_decimal_is_refused():
    def lost():
        return Equal(theta * (1 + 1e-20), theta)

    with pytest.raises(DerivationError, match=r"Python rounds 1 \+ 1e-20 to 1\.0"):
        claim(lost)


@pytest.mark.parametrize(
    "rounded", [theta * (1 + 1e-13), 1 / 3 * theta, (1 - exp(-exp(theta))).subs(theta, 4.0)]
)
def test_what_was_rounded_before_the_claim_is_refused(rounded):
    outcome = decide(claim(lambda: Equal(rounded, 1)))
    assert outcome.verdict == "undecided"
    assert "floating point" in outcome.detail


def test_rounding_error_refutes_nothing():
    zero = log(sqrt(2) + sqrt(3)) - log(5 + 2 * sqrt(6)) / 2
    assert judge([Equal(exp(300) * zero, 0)]).verdict != "refuted"
    assert judge([Positive(zero)]).verdict != "proved"


@pytest.mark.parametrize(
    "function",
    [sp.exp, sp.log, sp.gamma, sp.loggamma, sp.digamma, sp.trigamma, lambda u: u**u - abs(1 - u)],
)
@pytest.mark.parametrize("at", [sp.Rational(1, 7), sp.Rational(31, 3)])
def test_an_interval_holds_the_true_value_closely(function, at):
    bounds = enclosure(function(theta), {theta: at})
    with mp.workdps(400):
        low, high = (mp.make_mpf(end) for end in bounds._mpi_)
        assert low <= mp.mpf(function(at).n(400)) <= high
        assert high - low < 1e-25

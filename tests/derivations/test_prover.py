import itertools

import mpmath as mp
import pytest
import sympy as sp

from symirt.codegen.driver import require_expected
from symirt.errors import DerivationError
from symirt.symbolic import (
    Eq,
    Equal,
    Positive,
    check,
    claim,
    erratum,
    exp,
    log,
    logistic,
    nonnegative,
    positive,
    proportion,
    real,
    sqrt,
)
from symirt.symbolic.claims import judge
from symirt.symbolic.prover import is_positive

u, w = real("u w")
a, k = positive("a k")
g, h = proportion("g h")


def verdict(fact):
    return judge([fact]).verdict


def test_agreement_at_every_point_tried_is_no_proof():
    # False beyond u = 1000, where no counterexample is sought.
    assert verdict(Equal(abs(u - 1000), 1000 - u)) == "undecided"
    assert verdict(Positive(1000 - u)) == "undecided"


def test_agreement_to_many_digits_is_no_proof():
    assert verdict(Equal(exp(sp.pi * sqrt(163)), 640320**3 + 744)) == "refuted"
    assert verdict(Equal(sqrt(2) * u, 1.41421356237 * u)) == "refuted"
    assert verdict(Equal(u + exp(-500 - u**2), u)) != "proved"


def test_a_decimal_is_the_fraction_that_it_spells():
    assert verdict(Equal(exp(1.7 * u) * exp(0.3 * w), exp((17 * u + 3 * w) / 10))) == "proved"


def test_undecided_fails_whatever_was_expected():
    @claim
    def hopeful():
        return Positive(1000 - u)

    @erratum("nobody", correction=hopeful)
    def doubtful():
        return Positive(1000 - u)

    for each in (hopeful, doubtful):
        with pytest.raises(DerivationError, match=f"{each.id} is undecided"):
            require_expected([(each, check(each))])


def test_an_erratum_that_holds_fails():
    @erratum("nobody", correction=None)
    def true_after_all():
        return Equal((u + 1) ** 2, u**2 + 2 * u + 1)

    with pytest.raises(DerivationError, match="true_after_all is proved"):
        require_expected([(true_after_all, check(true_after_all))])


@pytest.mark.parametrize("facts", [None, [], True, Eq(u, u), Eq(u, w), u - u, [Equal(u, u), True]])
def test_a_claim_without_facts_is_undecided(facts):
    outcome = check(claim(lambda: facts))
    assert outcome.verdict == "undecided"
    assert "must return Equal" in outcome.detail


def test_a_claim_that_raises_is_undecided_and_says_where():
    outcome = check(claim(lambda: {}["m"]))
    assert outcome.verdict == "undecided"
    assert outcome.detail.startswith("test_prover.py, line ")
    assert outcome.detail.endswith("KeyError: 'm'")


def test_a_claim_that_never_ends_is_undecided():
    @claim
    def endless():
        return [Equal(n, n) for n in itertools.count() if n < 0]

    outcome = check(endless, seconds=0.05)
    assert outcome.verdict == "undecided"
    assert "did not finish in 0.05 s" in outcome.detail


def test_a_proof_holds_only_on_its_symbols_domains():
    assert verdict(Equal(sqrt(a**2), a)) == "proved"
    assert verdict(Equal(sqrt(u**2), u)) == "refuted"
    assert verdict(Positive(1 - g)) == "proved"
    assert verdict(Positive(1 - a)) == "refuted"
    assert verdict(Positive(nonnegative("n"))) == "refuted"


def test_a_counterexample_can_be_checked_by_hand():
    detail = judge([Equal((u + w) ** 2, u**2 + w**2)]).detail
    *point, difference = detail.removeprefix("at ").split(", ")
    first, second = (sp.Rational(entry.split(" = ")[1]) for entry in point)
    assert difference == f"left − right is {float(2 * first * second):.4g}"


@pytest.mark.parametrize(
    "expression",
    [
        1 - g - (1 - g) / (1 + exp(-a * u)),
        1 - logistic(u) ** a,
        1 - g * exp(-a * (u - w) ** 2),
        1 - exp(-exp(u)),
        1 - g - (h - g) * logistic(u),
        log(1 + exp(u)),
        exp(a) - 1,
    ],
    ids=str,
)
def test_bounds_that_models_need_are_proved(expression):
    assert verdict(Positive(expression)) == "proved"


def test_no_sign_is_proved_that_a_grid_of_numbers_contradicts():
    parts = [1, g, a, (u - 1) ** 2, exp(u), exp(-u), exp(-a), exp(-(u**2)), a**u, g**a, log(a)]
    parts += [logistic(u) ** a, logistic(u) ** u, log(1 + exp(u)), log(logistic(u))]
    grid = list(itertools.product([-9, -0.5, 0, 1, 9], [0.01, 1, 9], [0, 0.5, 0.99]))
    differences = [one - other for one, other in itertools.permutations(parts, 2)]
    proved = [each for each in [*parts, *differences] if is_positive(each)]
    assert len(proved) > 15
    for each in proved:
        function = sp.lambdify([u, a, g], each, "mpmath")
        with mp.workdps(80):
            assert all(function(*map(mp.mpf, point)) > 0 for point in grid), each

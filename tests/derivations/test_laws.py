"""Maximum-entropy laws know their own variable and their support."""

import numpy as np
import pytest
from scipy import special, stats

from symirt.errors import DerivationError
from symirt.symbolic import (
    UNIT_INTERVAL,
    Abs,
    Equal,
    MaxEnt,
    Positive,
    categories,
    category,
    eta,
    highest,
    intercept,
    log,
    logistic,
    positive,
    previous,
    proportion,
    real,
    theta,
)
from symirt.symbolic.claims import judge

delta, (alpha, a, b) = real("delta"), positive("alpha a b")
x = UNIT_INTERVAL.variable
beta = MaxEnt(UNIT_INTERVAL, {log(x): a - 1, log(1 - x): b - 1})
sticky = MaxEnt(categories(2), {Abs(category - previous): eta})


def test_information_differentiates_a_statistic_that_holds_the_trait():
    law = MaxEnt(categories(4), {(category - theta + delta) ** 2: -alpha})
    k = np.arange(4)
    below, at, above = (
        special.log_softmax(-0.5 * (k - trait + 0.25) ** 2) for trait in (1 - 1e-5, 1, 1 + 1e-5)
    )
    found = law.information(theta).subs({theta: 1, delta: 0.25, alpha: 0.5})
    assert float(found) == pytest.approx(np.exp(at) @ ((above - below) / 2e-5) ** 2)
    assert judge([Equal(law.information(theta), 0)]).verdict == "refuted"


def test_a_law_on_the_interval_has_the_moments_of_scipys_beta():
    found = [f.subs({a: 2.5, b: 4}) for f in (beta.mean(x), beta.variance(x), beta.information(a))]
    information = special.polygamma(1, 2.5) - special.polygamma(1, 6.5)
    assert list(map(float, found)) == pytest.approx([*stats.beta(2.5, 4).stats(), information])


@pytest.mark.parametrize("other", [proportion("x"), proportion("y"), category], ids=repr)
def test_a_statistic_of_another_variable_is_refused(other):
    with pytest.raises(DerivationError, match=r"UNIT_INTERVAL\.variable"):
        MaxEnt(UNIT_INTERVAL, {log(other): a - 1})
    with pytest.raises(DerivationError, match=r"UNIT_INTERVAL\.variable"):
        beta.variance(other)


def test_a_claim_is_about_the_answers_of_the_support():
    assert judge([Equal(sticky.probability(previous), logistic(-eta))]).verdict == "proved"
    assert (
        judge([Equal(sticky.probability(highest), 1 - sticky.probability(0))]).verdict == "proved"
    )
    wrong = judge([Equal(sticky.probability(0), logistic(-eta))])
    assert wrong.verdict == "refuted"
    assert "previous = 1," in wrong.detail


@pytest.mark.parametrize(("law", "answer"), [(sticky, 2), (sticky, 0.5), (beta, 2), (beta, a)])
def test_an_answer_outside_the_support_is_refused(law, answer):
    with pytest.raises(DerivationError, match="outside the law's support"):
        law.probability(answer)


def test_any_number_of_categories_includes_two():
    law = MaxEnt(categories(), {category: theta}, counts=True)
    outcome = judge([Positive(law.mean(category**2) - law.mean(category))])
    assert outcome.verdict != "proved"


def test_an_intercept_inside_a_sum_is_not_taken_for_absent():
    law = MaxEnt(categories(), {category: theta}, counts=True)
    with pytest.raises(DerivationError, match="fix their number"):
        law.partition.diff(intercept(1))

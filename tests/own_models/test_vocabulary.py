"""Each way to give a rating's or a count's law, and a model as mathematics."""

import numpy as np
import pytest
from scipy import special, stats

import symirt
from symirt.api.registry import built_in_module
from symirt.codegen.driver import compile_model
from symirt.derivations.causal_chain import two_pl
from symirt.derivations.crm import crm
from symirt.derivations.graded import graded
from symirt.derivations.ratings import gpcm
from symirt.derivations.unfolding import baum
from symirt.errors import DerivationError
from symirt.modules import run_generated
from symirt.symbolic import (
    COUNTS,
    UNIT_INTERVAL,
    Cumulative,
    MaxEnt,
    Probabilities,
    Sequential,
    categories,
    category,
    count_model,
    eta,
    exp,
    factorial,
    highest,
    indicator,
    intercept,
    log,
    logistic,
    normal_cdf,
    ordered,
    positive,
    rating_model,
    real,
    slider_model,
    theta,
    vector,
)

(delta, unit), alpha = real("delta unit"), positive("alpha")
threshold, slope = ordered("threshold"), vector("slope")


def module_of(model):
    return run_generated(compile_model(model).source)


def test_a_probit_graded_model_with_ordered_thresholds():
    law = Cumulative(normal_cdf(alpha * (theta - threshold(category))))
    model, cuts = rating_model("probit", law, [alpha, threshold]), np.array([-1, 0.2, 1])
    rng, slopes = np.random.default_rng(0), np.linspace(0.8, 1.6, 6)
    latent = rng.normal(size=(1500, 1)) + rng.normal(size=(1500, 6)) / slopes
    fit = symirt.fit(np.searchsorted(cuts, latent), model)
    for name, truth in {
        "alpha": slopes,
        **{f"threshold_{k + 1}": cuts[k] for k in range(3)},
    }.items():
        assert (abs(fit.items[name] - truth) < 4 * fit.items[f"{name}_se"]).all()
    again = symirt.from_items(model, fit.items).parameters["threshold"]
    np.testing.assert_allclose(again, fit.parameters["threshold"])


def test_steps_with_slopes_of_their_own():
    model = rating_model(
        "steps", Sequential(logistic(slope(category) * theta + intercept(category)))
    )
    rng, slopes = np.random.default_rng(0), np.array([2.0, 0.7])
    passes = rng.random((2000, 6, 2)) < special.expit(rng.normal(size=(2000, 1, 1)) * slopes + 0.5)
    fit = symirt.fit(passes.cumprod(axis=2).sum(axis=2), model)
    assert fit.converged and fit.n_parameters == 24
    np.testing.assert_allclose(fit.parameters["slope"].mean(axis=0), slopes, atol=0.15)


def test_a_list_of_weights():
    first, second = logistic(theta - delta), logistic(alpha * theta)
    weights = [1 - first, first * (1 - second), first * second]
    module = module_of(rating_model("tree", Probabilities(weights), [delta, alpha]))
    a, b = special.expit([0.5, 1.4])
    np.testing.assert_allclose(module.probabilities(0.7, 0.2, 2), [1 - a, a * (1 - b), a * b])


def test_indicators_as_statistics():
    law = MaxEnt(
        categories(), {category: theta, indicator(0) + indicator(highest): eta}, counts=True
    )
    p = module_of(rating_model("ends", law)).probabilities(0.5, 1, [0, 0, 0, 0])
    np.testing.assert_allclose(p, special.softmax([1, 0.5, 1, 2.5]))


def test_the_beta_law_is_known_by_its_statistics():
    x = UNIT_INTERVAL.variable
    law = MaxEnt(UNIT_INTERVAL, {log(x): exp(theta - delta) - 1, log(1 - x): alpha - 1})
    assert slider_model("mine", law, [delta, alpha]).expressions == {
        "m": exp(theta - delta),
        "n": alpha,
    }


def test_counts_whose_sum_has_no_closed_form():
    x = COUNTS.variable
    law = MaxEnt(COUNTS, {x: (theta - delta) / 4}, base=1 / factorial(x) ** 2)
    mean = module_of(count_model("bessel", law, [delta])).icc(4 * np.log(9), 0)
    assert mean == pytest.approx(3 * special.i1(6) / special.i0(6), rel=1e-12)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Cumulative(logistic(theta - delta)), "needs a parameter for each step"),
        (lambda: Cumulative(logistic(theta - slope(category))), "make slope with ordered"),
        (
            lambda: Cumulative(logistic(slope(category) * theta + intercept(category))),
            "could cross",
        ),
        (lambda: Cumulative(logistic(theta - intercept(category))), "p's rise in beta is -"),
        (lambda: Sequential(logistic(theta - threshold(category))), "only a Cumulative law"),
        (lambda: Sequential(logistic(theta + intercept(category - 1))), "cannot use beta"),
        (lambda: Probabilities([1, theta - delta]), "is (refuted|undecided)"),
        (lambda: MaxEnt(COUNTS, {category: theta}), "needs Probabilities, Cumulative"),
    ],
)
def test_a_law_that_cannot_hold_is_refused(make, message):
    with pytest.raises(DerivationError, match=message):
        compile_model(rating_model("mine", make(), [delta]))


def test_a_definition_is_typeset():
    assert repr(baum) == "<beta model baum(theta, delta, lambda, tau, alpha, beta, gamma)>"
    assert r"\mathrm{Beta}(m, n)" in baum._repr_latex_()
    assert r"z = \theta - \delta" in baum._repr_latex_()
    assert r"P(X \ge x) = \frac{e^{\alpha \theta + \beta_{x}}}" in graded._repr_latex_()


@pytest.mark.parametrize("model", [two_pl, gpcm, graded, baum, crm], ids=lambda model: model.name)
def test_a_models_expressions_are_its_generated_functions(model):
    module, entries = built_in_module(model.name), [0.0, 0.4, -0.9]
    values = dict(zip([theta, *model.parameters], np.linspace(0.3, 1.1, 7), strict=False))
    arguments = [*values.values(), *[entries[model is graded :]] * len(model.vectors)]
    x = 0.3 if model in (baum, crm) else 1
    values |= {intercept(k): entry for k, entry in enumerate(entries)}

    def at(expression):
        return float(expression.subs({category: x, UNIT_INTERVAL.variable: x}).subs(values).n())

    assert at(model.curve(3)) == pytest.approx(module.icc(*arguments))
    assert at(model.information(3)) == pytest.approx(module.information(*arguments))
    assert at(model.log_likelihood(3)) == pytest.approx(module.log_likelihood(x, *arguments))


def test_murakis_rating_scale_has_shared_thresholds_that_absorb_the_unit():
    law = Cumulative(logistic(alpha * (theta - delta - threshold(category))))
    model = module_of(rating_model("muraki", law, [delta, alpha], shared=[threshold])).MODEL
    assert model.traits[0].shifts == ("delta",)
    assert set(model.traits[0].scales) == {"delta", "alpha", "threshold"}
    assert model.intercepts.constraint == "ends"


def test_geometric_counts():
    law = MaxEnt(COUNTS, {COUNTS.variable: log(logistic(theta - delta))})
    found = module_of(count_model("geometric", law, [delta])).log_likelihood(np.arange(5), 1, 0.2)
    np.testing.assert_allclose(found, stats.geom.logpmf(np.arange(5) + 1, special.expit(-0.8)))

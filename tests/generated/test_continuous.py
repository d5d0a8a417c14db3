"""The logit-normal law, and laws that are summed or integrated, against SciPy's."""

import numpy as np
import pytest
from scipy import integrate, special, stats

from symirt.generated import crm
from symirt.runtime.supports import Counts, Interval
from tests.codegen.support import example_module

CENSOR = 0.07


def integral(function, low=0, high=1):
    return integrate.quad(function, low, high, epsabs=0, epsrel=1e-12, limit=200)[0]


def crm_density(x, theta, delta, alpha, sigma):
    return stats.norm.pdf(special.logit(x), alpha * (theta - delta), sigma) / (x * (1 - x))


def muller_density(x, theta, delta, dispersion):
    def weight(x):
        return np.exp(x * (theta - delta) + x * (1 - x) * dispersion)

    return weight(x) / integrate.fixed_quad(weight, 0, 1, n=60)[0]


@pytest.fixture(params=["crm", "continuous_rating"])
def case(request):
    if request.param == "crm":
        return crm, crm_density, np.array([0.8, -0.4, 1.3, 0.9])
    return example_module(request.param)[1], muller_density, np.array([2.5, -0.4, 3.0])


def differences(function, point):
    moves = 1e-5 * np.eye(len(point))
    return np.array([(function(*point + move) - function(*point - move)) / 2e-5 for move in moves])


def test_the_moments(case):
    module, density, point = case
    mean = integral(lambda x: x * density(x, *point))
    assert module.icc(*point) == pytest.approx(mean, rel=1e-10)
    variance = integral(lambda x: (x - mean) ** 2 * density(x, *point))
    assert module.variance(*point) == pytest.approx(variance, rel=1e-10)


@pytest.mark.parametrize(("x", "ends"), [(0.03, (0, CENSOR)), (1, (1 - CENSOR, 1))])
def test_a_censored_end_and_its_derivatives(case, x, ends):
    module, density, point = case
    expected = np.log(integral(lambda x: density(x, *point), *ends))
    assert module.log_likelihood(x, *point, CENSOR) == pytest.approx(expected, rel=1e-10)
    for function, slopes in (
        (module.log_likelihood, module.gradient),
        (module.gradient, module.hessian),
    ):
        expected = differences(lambda *at, function=function: function(x, *at, CENSOR), point)
        np.testing.assert_allclose(slopes(x, *point, CENSOR), expected, atol=1e-7)


def test_the_tails_are_finite(case):
    module, _, (_, *item) = case
    theta, x = np.array([[-700], [-60], [60], [700]]), [0, 0.4, 1]
    with np.errstate(all="raise"):
        results = [f(theta, *item) for f in (module.icc, module.variance, module.icc_gradient)]
        results += [f(x, theta, *item, CENSOR) for f in (module.log_likelihood, module.hessian)]
    assert all(np.isfinite(result).all() for result in results)


def test_crms_mean_keeps_its_digits_far_out():
    assert crm.icc(-200, 0, 1, 3) == pytest.approx(np.exp(-200 + 4.5), rel=1e-12)
    assert crm.variance(200, 0, 1, 3) == pytest.approx(np.exp(-400 + 9) * np.expm1(9), rel=1e-12)


def test_the_censored_law_that_the_engine_sees(case):
    module, density, point = case
    model, inside = module.MODEL, (CENSOR, 1 - CENSOR)
    links = [np.full((1, 1), link) for link in model.links(*point)]
    law = model.family.items([Interval(0, 1, CENSOR)]).law(links, np.empty((0, 1)), None)

    def expect(function):
        ends = [
            integral(lambda x: density(x, *point), low, low + CENSOR) for low in (0, 1 - CENSOR)
        ]
        between = integral(lambda x: function(x) * density(x, *point), *inside)
        return between + np.dot(ends, [function(x) for x in inside])

    mean = expect(lambda x: x)
    np.testing.assert_allclose(np.ravel(law.moments()), [mean, expect(lambda x: (x - mean) ** 2)])
    slopes = (
        np.array(model.link_slopes(*point), float)[:, -1]
        + np.array(model.link_slopes(*point), float)[:, 0]
    )
    score = expect(lambda x: module.gradient(x, *point, CENSOR)[[0, -1]].sum() ** 2)
    assert slopes @ law.information()[..., 0, 0] @ slopes == pytest.approx(score, rel=1e-8)
    levels = np.array([[0.01], [0.4], [0.97]])
    below = [integral(lambda x: density(x, *point), 0, x) for x in law.quantile(levels).ravel()]
    np.testing.assert_allclose(below, levels.ravel(), rtol=1e-8)


def test_poisson_counts():
    module, x, theta = example_module("poisson_counts")[1], np.arange(40.0), 2.2
    expected = stats.poisson(np.exp(theta))
    np.testing.assert_allclose(module.log_likelihood(x, theta, 0), expected.logpmf(x), rtol=1e-12)
    assert np.isnan(module.log_likelihood([-1, 0.5, np.inf], theta, 0)).all()
    law = module.MODEL.family.items([Counts(0, 9)]).law([np.full((1, 1), theta)], [], None)
    np.testing.assert_allclose(law.below(x[:, None]).ravel(), expected.cdf(x))
    levels = np.array([[0.01], [0.5], [0.999]])
    np.testing.assert_equal(law.quantile(levels), expected.ppf(levels))

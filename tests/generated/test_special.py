"""The runtime's special functions, and its wide numbers, against mpmath."""

from itertools import combinations_with_replacement

import numpy as np
import pytest
from mpmath import mp

from symirt.runtime import gamma, special
from symirt.runtime.incomplete_beta import log_cdf
from symirt.runtime.wide import Wide

SIZES = np.array([1e-200, 1e-9, 0.03, 0.7, 1.0, 5.0, 36.0, 300.0, 700.0])
REALS = np.concatenate([-SIZES, [0.0], SIZES])
SHAPES = np.concatenate([[1e-100, 1e-9], np.geomspace(0.01, 100, 25), [1e4, 1e9, 1e100]])
ORDERS = [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]
CASES = {
    special.logistic: (lambda u: 1 / (1 + mp.exp(-u)), REALS),
    special.logistic_slope: (lambda u: mp.exp(u) / (1 + mp.exp(u)) ** 2, REALS),
    special.logistic_entropy: (lambda u: mp.log(1 + mp.exp(u)) - u / (1 + mp.exp(-u)), REALS),
    special.softplus: (lambda u: mp.log(1 + mp.exp(u)), np.append(REALS, [710, 1e5])),
    special.log_two_cosh: (lambda u: mp.log(2 * mp.cosh(u)), np.append(REALS, [-1e5, 1e5])),
    special.odds: (lambda u: mp.exp(u) / (1 - mp.exp(u)), -SIZES),
    special.log1mexp: (lambda u: mp.log(1 - mp.exp(u)), -SIZES),
    special.asinh: (mp.asinh, np.append(REALS, [-1e100, 1e100])),
    special.log_softplus: (lambda u: mp.log(mp.log1p(mp.exp(u))), np.append(REALS, -1e20)),
    special.log_softplus_slope: (lambda u: 1 / (1 + mp.exp(-u)) / mp.log1p(mp.exp(u)), REALS),
    special.log_gumbel_cdf: (lambda u: mp.log(-mp.expm1(-mp.exp(u))), REALS[REALS < 6]),
    special.log_gumbel_slope: (lambda u: mp.exp(u) / mp.expm1(mp.exp(u)), REALS[REALS < 40]),
    special.exprel: (lambda u: mp.hyp1f1(1, 2, u), REALS),
    special.exprel_slope: (lambda u: mp.hyp1f1(2, 3, u) / 2, REALS),
    special.exprel_bend: (lambda u: mp.hyp1f1(3, 4, u) / 3, REALS),
    special.log_normal_cdf: (lambda u: mp.log(mp.ncdf(u)), REALS),
    special.normal_cdf: (mp.ncdf, REALS),
    special.inverse_mills: (lambda u: mp.npdf(u) / mp.ncdf(u), REALS),
    special.mills_excess: (lambda u: u + mp.npdf(u) / mp.ncdf(u), np.append(REALS, [-9.9, -10.1])),
    gamma.digamma_remainder: (lambda s: mp.log(s + 8) - mp.psi(0, s), SHAPES),
    gamma.trigamma_remainder: (lambda s: s**2 * mp.psi(1, s) - s, SHAPES),
}


def jet(function, *logs):
    """A function of two shapes, and its derivatives by their logarithms."""

    def of_logs(a, b):
        return function(mp.exp(a), mp.exp(b))

    with mp.workdps(80):
        step = mp.mpf(10) ** -15
        return np.array([float(mp.diff(of_logs, logs, order, h=step)) for order in ORDERS])


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
def test_relative_accuracy_on_arrays_numbers_and_wide_numbers(function):
    definition, points = CASES[function]
    with mp.workdps(150 if points is SHAPES else 350):
        expected = [float(definition(mp.mpf(point))) for point in points]
    with np.errstate(all="ignore"):
        many = function(np.tile(points, special.SMALL))[: len(points)]
        results = function(points), many, list(map(function, points)), function(Wide(points))
    for actual in results:
        np.testing.assert_allclose(np.asarray(actual), expected, rtol=2e-13)


def test_softplus_overflows_nowhere_beside_a_nan():
    with np.errstate(all="ignore"):
        np.testing.assert_equal(special.softplus(np.array([np.nan, 800])), [np.nan, 800])


@pytest.mark.parametrize("logs", [*combinations_with_replacement([-30, -2, 0.5, 4, 25], 2)])
def test_log_beta_and_its_derivatives(logs):
    expected = jet(lambda m, n: mp.log(mp.beta(m, n)), *logs)
    for size in [(), (1,), (gamma.STACKED + 1,)]:
        actual = np.reshape(gamma.log_beta(*(np.full(size, log) for log in logs), 2), (6, -1))
        assert np.abs(actual[:, 0] - expected).max() <= 1e-13 * np.abs(expected).max()


def test_log_beta_by_its_definition_is_used_only_where_it_is_accurate():
    rng = np.random.default_rng(0)
    total = gamma.MODERATE_TOTAL * rng.uniform(0.5, 0.999, 200)
    m = total * np.exp(rng.uniform(-20, 0, 200))
    n = total - m
    with mp.workdps(40):
        expected = [float(mp.log(mp.beta(*shapes))) for shapes in zip(m, n, strict=True)]
    np.testing.assert_allclose(gamma.moderate_log_beta(m, n), expected, rtol=0, atol=1.5e-12)
    assert gamma.moderate_log_beta(m, np.append(n[1:], 1e6)) is None


@pytest.mark.parametrize("step", [1e-30, 1e-8, 0.25])
def test_gamma_differences_keep_their_digits_for_a_small_step(step):
    s = np.array([1.0, 2.5, 40.0, 1e8])
    functions = mp.loggamma, mp.digamma, lambda s: mp.psi(1, s)
    with mp.workdps(80):
        expected = [[float(f(mp.mpf(v) + step) - f(mp.mpf(v))) for v in s] for f in functions]
    np.testing.assert_allclose(gamma.gamma_differences(s, np.full(4, step)), expected, rtol=1e-13)


@pytest.mark.parametrize(
    ("x", "m", "n"),
    [
        pytest.param(0.005, 2.0, 3.0, id="series"),
        pytest.param(0.3, 0.5, 11.0, id="series at its limit"),
        pytest.param(0.005, 1e-9, 4.0, id="series with all the mass at the end"),
        pytest.param(0.05, 0.1, 1e-6, id="series with a tiny n"),
        pytest.param(0.05, 60.0, 90.0, id="lower tail"),
        pytest.param(0.05, 10.0, 190.0, id="at the mean"),
        pytest.param(0.05, 0.4, 500.0, id="upper tail"),
    ],
)
def test_incomplete_beta_and_its_derivatives(x, m, n):
    logs = np.log([[m], [n]])
    expected = jet(lambda m, n: mp.log(mp.betainc(m, n, 0, x, regularized=True)), *logs[:, 0])
    actual = np.ravel(log_cdf(np.array([x]), *logs, gamma.log_beta(*logs, 2), relative=True))
    assert actual[0] == pytest.approx(expected[0], rel=1e-11, abs=0)
    assert np.abs(actual - expected).max() <= 1e-11 * np.abs(expected).max()


@pytest.mark.parametrize(
    "formula",
    [
        lambda f, u: f.exp(u) / f.exp(u - 1),
        lambda f, u: (f.exp(u) + f.exp(u + 2)) * f.exp(-u),
        lambda f, u: f.log(f.exp(-u) - f.exp(-u - 1)),
        lambda f, u: f.log1p(f.exp(u)) + f.log(f.log1p(f.exp(-u))) / 2,
        lambda f, u: f.log(f.expm1(f.exp(-u))) + f.expm1(u) / f.cosh(u),
        lambda f, u: f.sqrt(f.exp(u)) ** 3 / f.exp(u) ** 1.5,
    ],
)
def test_wide_numbers_pass_through_overflow(formula):
    points = np.array([3.0, 800.0, 2500.0])
    with mp.workdps(40), np.errstate(all="ignore"):
        expected = [float(formula(mp, mp.mpf(point))) for point in points]
        np.testing.assert_allclose(np.asarray(formula(np, Wide(points))), expected, rtol=1e-12)

"""Generated functions against the raw definitions in mpmath, and against published values."""

import numpy as np
import pytest
from mpmath import mp

from benchmarks import accuracy
from benchmarks.calls import generated_call
from benchmarks.definitions import MODELS, OF_RESPONSE, spread
from benchmarks.reference import evaluate
from symirt.generated import baum, brm, pcm, rasch, richards, two_pl, variability
from tests.generated.support import arguments, call, every_function, of_family

HOSOYA_BETA = [-0.5, 0.5, 0.5, -0.5]


@every_function
def test_error_is_within_the_tolerance(model, name):
    assert accuracy.worst_error(model, name) <= accuracy.TOLERANCE


@pytest.mark.parametrize("name", OF_RESPONSE)
@pytest.mark.parametrize("model", of_family("beta"))
def test_error_of_a_sharp_density_is_within_its_condition(model, name):
    assert accuracy.worst_sharp_error(model, name, points=4) <= accuracy.TOLERANCE


@every_function
def test_tails_are_finite_where_the_truth_is(model, name):
    assert accuracy.tail_faults(model, name, points=3) == 0


@every_function
def test_tails_have_no_nan_and_no_floating_point_error(model, name):
    given = arguments(model, name, (20,))
    for trait, direction in zip(MODELS[model].traits, (1, -1), strict=False):
        given[trait] = direction * np.linspace(-700, 700, 141)[:, None]
    with np.errstate(all="raise"):
        assert not np.isnan(call(model, name, given)).any()


@pytest.mark.parametrize("theta", [-700.0, -90.0, 90.0, 700.0])
@pytest.mark.parametrize("name", ["icc", "information", *OF_RESPONSE])
@pytest.mark.parametrize(
    "model", ["brm", "rlpe", "three_pl", "two_pl", "ogive", "gpcm", "graded", "ggum"]
)
def test_tails_keep_their_digits(model, name, theta):
    point = accuracy.random_point(model, np.random.default_rng(1)) | {"theta": theta}
    assert accuracy.error(model, name, point) <= accuracy.TOLERANCE


def test_baum_information_does_not_cancel():
    item = {"delta": -1, "lambda_": 1, "tau": 0, "alpha": 1.5, "beta": 2, "gamma": 4}
    truth = evaluate("baum", "information", {"theta": 25} | item)
    assert truth == pytest.approx(1.265625, rel=1e-10)
    assert baum.information(25, **item) == pytest.approx(1.265625, rel=1e-10)


def test_softplus_derivatives_hold_at_800():
    assert rasch.log_likelihood(0, 800, 0) == -800
    assert rasch.gradient(0, 800, 0).tolist() == [-1, 1]
    assert two_pl.hessian(0, 800, 0, 1).tolist() == [[0, 0, -1], [0, 0, 1], [-1, 1, 0]]


@pytest.mark.parametrize("far", [1e20, np.inf])
def test_no_clamp_changes_a_value(far):
    assert rasch.log_likelihood(0, far, 0) == -far
    assert rasch.log_likelihood(0, [far, -far], 0).tolist() == [-far, 0]


def test_a_probability_that_underflows_keeps_its_logarithm():
    # Far left, P(X = 1) is (beta/alpha)·e^(alpha·z).
    expected = np.log(3 / 4) - 4 * 700
    assert richards.log_likelihood(1, -700, 0, 4, 3, 0) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize(
    ("eta", "rows"),
    [
        (0, [[0.134, 0.366, 0.366, 0.134]] * 2),
        (-1.5, [[0.570, 0.346, 0.077, 0.006], [0.062, 0.756, 0.169, 0.014]]),
    ],
)
def test_hosoyas_transition_matrices(eta, rows):
    printed = np.vstack([rows, np.flip(rows)])
    np.testing.assert_allclose(variability.transition_matrix(eta, HOSOYA_BETA), printed, atol=5e-4)


@pytest.mark.parametrize("censor", [0.005, 0.05, 0.3])
@pytest.mark.parametrize("tau", [-4, 0.5, 6])
def test_a_censored_end_has_the_probability_of_that_end(censor, tau):
    with mp.workdps(60):
        m, n = mp.exp((tau + mp.mpf(1)) / 2), mp.exp((tau - mp.mpf(1)) / 2)
        low, high = (mp.betainc(a, b, 0, censor, regularized=True) for a, b in [(m, n), (n, m)])
        expected = [float(mp.log(end)) for end in (low, low, high, high)]
    actual = brm.log_likelihood([0, censor, 1 - censor, 1], 1, 0, tau, censor)
    np.testing.assert_allclose(actual, expected, rtol=1e-10)


@pytest.mark.parametrize("unused", [0, 2, 4])
@pytest.mark.parametrize("model", [m for m in of_family("categorical") if not MODELS[m].lowest])
def test_an_intercept_of_minus_infinity_is_the_limit_of_low_ones(model, unused):
    point = accuracy.random_point(model, np.random.default_rng(unused), reach=2) | {"x": 1}
    for name in MODELS[model].functions:
        truth = evaluate(model, name, point | {f"beta_{unused}": -800})
        actual = generated_call(model, name, point | {f"beta_{unused}": -np.inf})()
        np.testing.assert_allclose(actual, truth, rtol=0, atol=1e-10 * np.abs(truth).max())


def test_an_unused_category_is_impossible():
    beta = [0, -np.inf, 0]
    assert pcm.probabilities(0, beta).tolist() == [0.5, 0, 0.5]
    assert pcm.log_likelihood([0, 1, 2], 0, beta).tolist() == [-np.log(2), -np.inf, -np.log(2)]


@pytest.mark.parametrize("size", [2, 3, 11])
@pytest.mark.parametrize("model", of_family("categorical"))
def test_any_number_of_categories(model, size):
    rng = np.random.default_rng(size)
    scalars = {name: rng.uniform(0.2, 1) for name in MODELS[model].scalars}
    point, lowest = scalars | {"x": size - 1, "previous": 1}, MODELS[model].lowest
    for vector in MODELS[model].vectors:
        point |= spread(-np.sort(rng.uniform(-2, 2, size - lowest)), vector, lowest)
    for name in MODELS[model].functions:
        assert accuracy.error(model, name, point) <= accuracy.TOLERANCE


@pytest.mark.parametrize("shift", [-900, -700, -4, 700, 900])
def test_a_shift_of_all_intercepts_changes_nothing(shift):
    expected = [0.5, 0.5, 0.5 * np.exp(-600)]
    np.testing.assert_allclose(pcm.probabilities(0, np.add([0, 0, -600], shift)), expected, 1e-14)


def test_a_single_category_is_certain():
    assert pcm.probabilities(1.5, [0.3]).tolist() == [1]
    assert pcm.log_likelihood(0, 1.5, [0.3]) == pcm.information(1.5, [0.3]) == 0

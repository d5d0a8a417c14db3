"""NaN, or a value outside its domain, gives NaN at that point and changes no other."""

import numpy as np
import pytest

from benchmarks.definitions import CATEGORIES, MODELS
from symirt.codegen.driver import compile_model
from symirt.generated import baum, gpcm, pcm, three_pl, two_pl
from symirt.modules import run_generated
from symirt.symbolic import MaxEnt, categories, category, rating_model, real, theta
from tests.generated.support import arguments, assert_same, call, every_function, is_vector

NOT_CATEGORIES = [-1, 0.5, CATEGORIES, 1e30, np.inf]
NOT_RESPONSES = {"beta": [-0.1, 1.1], "binary": [-1, 0.5, 2], "categorical": NOT_CATEGORIES}
OUTSIDE = {
    **dict.fromkeys(["alpha", "beta", "v"], (0, -1)),
    "gamma": [-1e-300],
    "guess": [-0.1, 1],
    "censor": [-0.1, 0.5],
    "previous": NOT_CATEGORIES,
}


def invalid_values(model, argument):
    if is_vector(model, argument):
        zeros = [0] * (CATEGORIES - 1 - MODELS[model].lowest)
        if MODELS[model].lowest:
            return [[*zeros, np.nan], *[[*zeros, 1]] * (model == "graded")]
        return [[*zeros, np.nan], [np.inf, *zeros], [-np.inf] * CATEGORIES]
    if argument == "x":
        return [np.nan, *NOT_RESPONSES[MODELS[model].family]]
    if argument == "alpha" and model in ("two_pl", "gpcm", "ogive", "graded", "sequential", "crm"):
        return [np.nan]
    return [np.nan, *OUTSIDE.get(argument, [])]


@every_function
def test_an_invalid_number_gives_nan(model, name):
    given = {argument: value.tolist() for argument, value in arguments(model, name).items()}
    shape = call(model, name, given).shape
    for argument in given:
        for value in invalid_values(model, argument):
            result = call(model, name, given | {argument: value})
            assert result.shape == shape
            assert np.isnan(result).all(), (argument, value)


@every_function
def test_an_invalid_entry_spoils_only_its_own_point(model, name):
    given = arguments(model, name, (3,))
    expected = call(model, name, given)
    expected[1] = np.nan
    for argument, values in given.items():
        for value in invalid_values(model, argument):
            spoiled = values.astype(float)
            spoiled[1] = value
            assert_same(call(model, name, given | {argument: spoiled}), expected)


def test_missing_responses_in_a_large_table():
    rng = np.random.default_rng(0)
    x, trait = rng.integers(2, size=(30_000, 3)).astype(float), rng.normal(size=(30_000, 1))
    x[rng.random(x.shape) < 0.1] = np.nan
    expected = x * trait - np.logaddexp(0, trait)
    np.testing.assert_allclose(two_pl.log_likelihood(x, trait, 0, 1), expected, rtol=1e-12)
    np.testing.assert_allclose(pcm.log_likelihood(x, trait, [0, 0]), expected, rtol=1e-12)


def test_the_edges_that_belong_to_a_domain():
    assert baum.icc(0, 0, 0, 0, 1, 1, gamma=0) == 0.5
    assert three_pl.icc(0, 0, 1, guess=0) == 0.5
    assert two_pl.icc(1, 0, alpha=-np.log(3)) == pytest.approx(0.25)
    assert gpcm.icc(1, -np.log(3), [0, 0]) == pytest.approx(0.25)


def test_domains_hold_for_single_precision():
    result = three_pl.icc(0, 0, alpha=np.float32([0, 1, 1]), guess=np.float32([0, 1, 0]))
    np.testing.assert_equal(result, [np.nan, np.nan, 0.5])


def test_a_model_without_intercepts_knows_its_highest_category():
    alpha = real("alpha")
    model = rating_model("three_steps", MaxEnt(categories(3), {category: alpha * theta}), [alpha])
    module, slope = run_generated(compile_model(model).source), np.log(2)
    responses, expected = [-1, 0, 1, 2, 3], [np.nan, *np.log([1 / 7, 2 / 7, 4 / 7]), np.nan]
    np.testing.assert_allclose(module.log_likelihood(responses, 1, slope), expected)
    np.testing.assert_allclose([module.log_likelihood(x, 1, slope) for x in responses], expected)
    np.testing.assert_allclose(module.icc(1, [0, slope]), [1, 10 / 7])

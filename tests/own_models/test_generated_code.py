"""Awkward names, awkward words and awkward spellings still give right code."""

import keyword

import numpy as np
import pytest
import sympy as sp
from scipy import stats
from scipy.special import expit, log_expit, softmax

from symirt.codegen.driver import compile_model
from symirt.modules import run_generated
from symirt.symbolic import (
    MaxEnt,
    beta_model,
    binary_model,
    categories,
    category,
    exp,
    logistic,
    positive,
    proportion,
    rating_model,
    real,
    theta,
)

NAMES = ["x0", "np", "gamma", "lambda", "z", "x", "m", "n", "p", "censor", "exp", "logit"]
GROUPS = [NAMES[at : at + 3] for at in range(0, len(NAMES), 3)]
delta, alpha = real("delta"), positive("alpha")


def module_of(model):
    """Compiling also holds every function, derivatives included, to the definition."""
    return run_generated(compile_model(model).source)


def by_name(module, names):
    assert [parameter.label for parameter in module.MODEL.parameters] == names
    assert [name.rstrip("_") for name in module.PARAMETERS] == names
    assert not any(map(keyword.iskeyword, module.PARAMETERS))
    return dict(zip(module.PARAMETERS, [0.3, 1.2, -0.4], strict=True))


@pytest.mark.parametrize("names", GROUPS, ids=" ".join)
def test_names_in_a_beta_model(names):
    a, b, c = map(real, names)
    module = module_of(beta_model("mine", exp(b * (theta - a)), exp(c) + exp(theta - a), [a, b, c]))
    expected = stats.beta.logpdf(0.6, np.exp(1.2 * 0.7), np.exp(-0.4) + np.exp(0.7))
    assert module.log_likelihood(0.6, 1.0, **by_name(module, names)) == pytest.approx(expected)


@pytest.mark.parametrize("names", GROUPS, ids=" ".join)
def test_names_in_a_binary_model(names):
    a, b, c = map(real, names)
    module = module_of(binary_model("mine", logistic(c) * logistic(b * (theta - a)), [a, b, c]))
    expected = np.log(expit(-0.4) * expit(1.2 * 0.7))
    assert module.log_likelihood(1, 1.0, **by_name(module, names)) == pytest.approx(expected)


@pytest.mark.parametrize("names", GROUPS, ids=" ".join)
def test_names_in_a_rating_model(names):
    a, b, c = map(real, names)
    law = MaxEnt(categories(4), {category: b * (theta - a), category**2: c})
    module, x = module_of(rating_model("mine", law, [a, b, c])), np.arange(4)
    expected = softmax(1.2 * 0.7 * x - 0.4 * x**2)
    np.testing.assert_allclose(module.probabilities(1.0, **by_name(module, names)), expected)


@pytest.mark.parametrize(
    "words", ['"""; leaked = 1; """', "'''\nleaked = 1\n'''", "{{ 6 * 7 }} {% x %} \\N \\", "θ\0"]
)
def test_a_description_stays_text(words):
    model = binary_model("mine", logistic(theta - delta), [delta], description=words)
    module = module_of(model)
    assert not hasattr(module, "leaked")
    assert module.__doc__.split("\n\n")[0].split() == (
        words.replace('"', "'").replace("\0", " ").split()
    )


def test_the_textbook_three_pl_keeps_its_digits_in_the_tails():
    guess = proportion("guess")
    curve = guess + (1 - guess) / (1 + exp(-1.7 * alpha * (theta - delta)))
    module, far = module_of(binary_model("mine", curve, [delta, alpha, guess])), [-60, 25, 600]
    expected = np.log(0.8) + log_expit(-1.7 * np.array(far))
    np.testing.assert_allclose(module.log_likelihood(0, far, 0, 1, 0.2), expected, rtol=1e-13)


def test_two_asymptotes_keep_their_digits_in_the_tails():
    guess, slip = proportion("guess slip")
    curve = guess + (1 - guess - slip) * logistic(theta - delta)
    module = module_of(binary_model("mine", curve, [delta, guess, slip]))
    wrong = module.log_likelihood(0, [-800, 100, 800], 0, 0.2, 1e-20)
    np.testing.assert_allclose(wrong, np.log([0.8, 1e-20, 1e-20]), rtol=1e-13)


def test_hyperbolic_functions_are_taken():
    module = module_of(
        binary_model("mine", alpha / (alpha + sp.cosh(theta - delta)), [delta, alpha])
    )
    assert module.icc(2.0, 0.5, 3.0) == pytest.approx(3 / (3 + np.cosh(1.5)))

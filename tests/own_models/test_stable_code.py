"""Formulas that nobody foresaw get right code, true properties and a fit."""

import numpy as np
import pytest
import sympy as sp
from scipy import special

import symirt
from benchmarks import random_curves
from symirt.codegen.driver import compile_model
from symirt.codegen.families import family_of
from symirt.codegen.properties import find_properties
from symirt.errors import DerivationError
from symirt.modules import run_generated
from symirt.symbolic import (
    Equal,
    Positive,
    binary_model,
    exp,
    logistic,
    normal_cdf,
    positive,
    proportion,
    real,
    sqrt,
    theta,
)
from symirt.symbolic.claims import judge

(delta, g), (alpha, beta), guess = real("delta g"), positive("alpha beta"), proportion("guess")
z = alpha * (theta - delta)
PRIORS = {delta: (0, 3), alpha: (0, 1), guess: (-1.5, 1)}
CURVES = {
    "log_log": guess + (1 - guess) * (1 - exp(-exp(z))),
    "gompertz": guess + (1 - guess) * exp(-exp(-z)),
    "t_link": (1 + z / sqrt(2 + z**2)) / 2,
    "box_cox": logistic((exp(g * z) - 1) / g),
}


def model_of(name, curve):
    parameters = [p for p in (delta, alpha, beta, guess, g) if curve.has(p)]
    priors = {p: prior for p, prior in PRIORS.items() if p in parameters}
    return binary_model(name, curve, parameters, priors=priors)


def module_of(name):
    return run_generated(compile_model(model_of(name, CURVES[name])).source)


def test_double_exponentials_keep_their_digits():
    wrong = module_of("log_log").log_likelihood(0, [2, 10], 0, 2, 0.2)
    np.testing.assert_allclose(wrong, np.log(0.8) - np.exp([4, 20]), rtol=1e-13)
    assert module_of("gompertz").icc(-12, 0, 3, 0.2) == pytest.approx(0.2, rel=1e-14)


def test_a_removable_quotient_takes_its_limit():
    module = module_of("box_cox")
    assert module.icc(1.5, 0.5, 2, 0) == pytest.approx(special.expit(2), rel=1e-14)
    assert module.gradient(1, 1.5, 0.5, 2, 0)[-1] == pytest.approx(2 * special.expit(-2))


@pytest.mark.parametrize("name", CURVES)
def test_a_rising_curve_is_known_as_one_and_is_fitted(name):
    model, rng = model_of(name, CURVES[name]), np.random.default_rng(0)
    locations, traits = np.linspace(-1, 1, 8), rng.standard_normal((600, 1))
    curve = sp.lambdify([theta, delta], CURVES[name].subs({alpha: 1.5, guess: 0.2, g: 0.2}))
    fit = symirt.fit((rng.random((600, 8)) < curve(traits, locations)).astype(int), model)
    assert fit.converged
    assert np.corrcoef(fit.items["delta"], locations)[0, 1] > 0.9


@pytest.mark.parametrize(
    ("curve", "rising", "unfolding"),
    [
        *((curve, True, False) for curve in CURVES.values()),
        *((logistic(z - beta * theta**2 / unit), False, True) for unit in (1, 50, 10**9)),
        (logistic(z + beta * theta**3 / 10**9), True, False),
        (normal_cdf(g * (theta - delta)), False, False),
    ],
    ids=str,
)
def test_a_curves_direction_does_not_depend_on_a_parameters_unit(curve, rising, unfolding):
    found = find_properties(family_of(model_of("mine", curve)))
    assert (found.rising, found.unfolding) == (rising, unfolding)


@pytest.mark.parametrize("seed", [3, 9, 27, 28, 32])
def test_a_random_curve_agrees_with_mpmath(seed):
    assert random_curves.outcome(seed)[0] == "right"


def test_code_that_disagrees_far_out_is_not_emitted(monkeypatch, forked):
    monkeypatch.setattr("symirt.runtime.special.softplus", lambda u: np.log1p(np.exp(u)) + (u > 25))
    with pytest.raises(DerivationError, match="but the definition gives"):
        compile_model(model_of("mine", logistic(z)))


@pytest.mark.parametrize(
    ("fact", "verdict"),
    [
        (Equal(normal_cdf(z) + normal_cdf(-z), 1), "proved"),
        (Equal(2 * normal_cdf(z) - 1, sp.erf(z / sqrt(2))), "proved"),
        (Positive(1 - normal_cdf(z) ** beta), "proved"),
        (Positive(normal_cdf(z) - logistic(1.7 * z)), "refuted"),
        (Positive(normal_cdf(1.96) - 0.975002104852), "refuted"),
        (Positive(0.975002104851 - normal_cdf(1.96)), "refuted"),
        (Positive(normal_cdf(-13) - sp.Rational(62, 10**40)), "refuted"),
    ],
)
def test_claims_on_the_normal_distribution_function(fact, verdict):
    assert judge([fact]).verdict == verdict

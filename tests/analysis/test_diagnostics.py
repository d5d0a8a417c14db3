"""Residuals, item and person fit, reliability, and the shapes of unfolding items."""

from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import minimize_scalar

import symirt
from benchmarks.simulated import simulate
from symirt.analysis.residuals import fit_table
from symirt.analysis.scoring import reliability
from symirt.generated import baum, brm, variability
from tests.support import answers_of, small_fit


def test_hosoyas_printed_figures():
    chi2, df = np.array([17217.63, 16239.95, 16068.96, 14232.33]), np.full(4, 16190)
    table = fit_table(np.array([chi2, df, chi2, df]), pd.RangeIndex(4)).round(2)
    assert list(table["outfit"]) == [1.06, 1.00, 0.99, 0.88]
    assert list(table["p"]) == [0.00, 0.39, 0.75, 1.00]
    assert round(reliability.andrich(0.225, 0.011), 2) == 0.95
    assert round(reliability.latent(0.225, 0.238), 2) == 0.95


@pytest.mark.parametrize("model", ["three_pl", "gpcm"])
def test_residuals_and_their_sums(model):
    table, fit, _ = small_fit(model)
    functions, theta = import_module(f"symirt.generated.{model}"), fit.persons[["theta"]].to_numpy()
    deviation = answers_of(table) - functions.icc(theta, **fit.parameters)
    variance = functions.variance(theta, **fit.parameters) + 0 * deviation
    np.testing.assert_allclose(fit.residuals(), deviation / np.sqrt(variance))
    for axis, found in enumerate([fit.item_fit(0), fit.person_fit()]):
        infit = np.nansum(deviation**2, axis) / np.nansum(variance, axis)
        np.testing.assert_allclose(found["outfit"], np.nanmean(deviation**2 / variance, axis))
        np.testing.assert_allclose(found["infit"], infit)
        np.testing.assert_allclose(found["p"], stats.chi2.sf(found["chi2"], found["df"]))


def test_a_sliders_residual_uses_the_censored_law():
    table, fit, options = small_fit("brm")
    c, row = options["censor"], table["item_1"].idxmin()
    own = {name: values[0] for name, values in fit.parameters.items()}
    law = stats.beta(*brm.shapes(fit.persons["theta"][row], **own))
    mean, square = (
        law.expect(lambda x, k=k: np.clip(x, c, 1 - c) ** k, points=[c, 1 - c]) for k in (1, 2)
    )
    assert table["item_1"][row] < c
    assert fit.residuals()["item_1"][row] == pytest.approx(
        (c - mean) / (square - mean**2) ** 0.5, rel=1e-5
    )


def test_a_diarys_residual_is_that_of_the_absolute_difference():
    table, fit, _ = small_fit("variability")
    x = table["item_1"]
    row = (x.diff().notna() & (table["time"] > 0)).idxmax()
    eta = fit.persons["eta"][table["person"][row]]
    p = variability.probabilities(eta, x[row - 1], fit.parameters["beta"][0])
    steps = abs(np.arange(len(p)) - x[row - 1])
    expected = (abs(x.diff()[row]) - p @ steps) / np.sqrt(p @ steps**2 - (p @ steps) ** 2)
    assert fit.residuals()["item_1"][row] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "items", "data_sets"),
    [("pcm", 5, 40), ("two_pl", 40, 5), ("brm", 5, 30), ("brm", 40, 4)],
)
def test_well_fitting_items_are_flagged_at_the_stated_rate(model, items, data_sets):
    flags = []
    for seed in range(data_sets):
        table, options, *_ = simulate(model, 150, items, seed)
        fit = symirt.fit(
            table, model, reverse=[], **options | ({"censor": 0.05} if options else {})
        )
        flags += list(fit.item_fit(19, rng=seed)["p_simulated"] <= 0.05)
    share = stats.binom.cdf(sum(flags), len(flags), 0.05)
    # A binary item with its own slope all but fixes its infit, so the test is cautious.
    assert share < 0.998 and (share > 0.002 or model == "two_pl")


@pytest.mark.parametrize("items", [5, 40])
@pytest.mark.parametrize("model", ["pcm", "brm", "variability"])
def test_a_planted_item_is_flagged(model, items):
    table, options, *_ = simulate(model, 60 if model == "variability" else 400, items, seed=1)
    table["item_2"] = np.random.default_rng(0).permutation(table["item_2"])
    assert (
        symirt.fit(table, model, reverse=[], **options).item_fit(19)["p_simulated"]["item_2"]
        <= 0.05
    )


def test_a_binary_item_that_rises_and_falls_is_flagged():
    table = simulate("two_pl", 1000, 15).table
    total = table.sum(axis=1)
    table["item_2"] = 1 * total.between(*total.quantile([0.35, 0.85]))
    found = symirt.fit(table, "two_pl").item_fit(19).loc["item_2"]
    assert found["p_simulated"] <= 0.05 and found["how"] == "bent"


def test_reliability_is_the_share_of_true_variance():
    fit = symirt.fit(simulate("rasch", 500, 40).table, "rasch")
    theta = fit.trait.sd * np.random.default_rng(1).standard_normal(4000)
    scores = fit.score_persons(fit.simulate(traits=theta, rng=2))["theta"]
    assert list(fit.reliability()) == pytest.approx(
        [np.corrcoef(theta, scores)[0, 1] ** 2] * 2, abs=0.02
    )


@pytest.mark.parametrize("model", ["rasch", "gpcm", "variability"])
def test_latent_reliability_is_the_scores_variance_over_the_traits(model):
    fit = small_fit(model)[1]
    expected = fit.persons.iloc[:, 0].var(ddof=0) / fit.trait.sd**2
    assert fit.reliability()["latent"] == pytest.approx(expected, abs=1e-4)


def test_reliability_stays_below_1_when_the_traits_sd_is_fixed_too_low():
    table, _, options = small_fit("brm")
    fit = symirt.fit(table, "brm", trait_sd=0.7, fixed={"tau": 8}, **options | {"adjust": False})
    assert fit.persons["theta"].var() > 0.7**2 and 0 < fit.reliability()["latent"] < 1


def test_an_unfolding_items_peak_height_and_slopes():
    peaked = small_fit("baum")[1].items.dropna()
    assert len(peaked) >= 3
    for _, item in peaked.iterrows():
        own = item[["delta", "lambda", "tau", "alpha", "beta", "gamma"]].to_numpy()
        top = minimize_scalar(
            lambda theta, own=own: -baum.icc(theta, *own), (item["delta"] - 1, item["delta"])
        )
        logits = np.subtract(
            *np.log(baum.shapes(np.array([-41, -40, 40, 41]), *own)).reshape(2, -1)
        )
        assert [item["peak"], item["height"]] == pytest.approx([top.x, -top.fun], abs=1e-4)
        assert np.diff(logits)[::2] == pytest.approx(
            list(item[["left_slope", "right_slope"]]), abs=1e-4
        )

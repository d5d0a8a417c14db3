"""The graded, nominal, sequential and unfolding models against R mirt 1.46.1, and the continuous
response model against a factor analysis."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import symirt

NEUROTICISM = ["N1", "N2", "N3", "N4", "N5"]


@pytest.mark.parametrize(
    ("file", "items", "model", "expected"),
    [
        ("science.csv", None, "grm", -1608.869),
        ("science.csv", None, "nominal", -1608.452),
        ("science.csv", None, "sequential", -1609.768),
        ("bfi.csv", NEUROTICISM, "graded", -21721.378),
        ("bfi.csv", NEUROTICISM, "nominal", -21834.493),
        ("bfi.csv", NEUROTICISM, "sequential", -21835.013),
    ],
)
def test_log_likelihood(data, file, items, model, expected):
    fit = symirt.fit(data(file), model, items=items)
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(expected, abs=0.01)


def test_graded_estimates_and_standard_errors(data):
    names = ["alpha", *(f"threshold_{k}" for k in range(1, 6))]
    item = symirt.fit(data("bfi.csv"), "graded", items=NEUROTICISM).items.loc["N1"]
    estimates, errors = (
        item[[name + suffix for name in names]].astype(float) for suffix in ("", "_se")
    )
    np.testing.assert_allclose(estimates, [3.123, -0.815, -0.101, 0.334, 0.977, 1.711], atol=1e-3)
    np.testing.assert_allclose(errors, [0.128, 0.032, 0.026, 0.027, 0.034, 0.048], atol=1e-3)


def test_graded_beside_binary_items(data):
    table = pd.read_csv(data("timss2011.csv")).drop(columns="country")
    models = {name: "graded" if table[name].max() > 1 else "two_pl" for name in table}
    assert symirt.fit(table, models).log_likelihood == pytest.approx(-10425.596, abs=0.01)


def test_ggum_reaches_the_best_known_optimum(data):
    fit = symirt.fit(data("loneliness.csv"), "ggum", priors=False)
    assert fit.converged
    assert fit.log_likelihood > -24259.68 - 0.5


def test_nominal_does_not_depend_on_the_order_of_the_categories(data):
    table, rng = pd.read_csv(data("bfi.csv"))[NEUROTICISM], np.random.default_rng(0)
    for _ in range(3):
        shuffled = table.apply(lambda item: item.map(dict(enumerate(rng.permutation(6), 1))))
        assert symirt.fit(shuffled, "nominal").log_likelihood == pytest.approx(-21834.493, abs=0.01)


@pytest.mark.parametrize(("model", "name"), [("graded", "threshold"), ("ggum", "tau")])
def test_a_published_bank_gives_thresholds_and_not_intercepts(model, name):
    bank = {"alpha": [1.5, 0.8], f"{name}_1": [-1.0, -2.0], f"{name}_2": [0.5, np.nan]}
    bank |= {"delta": [0.0, 1.0]} if model == "ggum" else {}
    items = symirt.from_items(model, bank).items
    pd.testing.assert_frame_equal(items[list(bank)], pd.DataFrame(bank, items.index))


def test_thresholds_out_of_order_are_refused():
    with pytest.raises(symirt.InputError, match="item1 steps that are left out or out of order"):
        symirt.from_items("graded", {"alpha": [1], "threshold_1": [1], "threshold_2": [0]})


def test_crm_with_no_ends_is_a_factor_analysis_of_the_logits(data):
    table = pd.read_csv(data("selfeff.csv")).dropna()
    fit = symirt.fit(table, "crm", scale=(-1, 12), censor=0, adjust=False)
    x = (table.to_numpy() + 1) / 13
    logits = special.logit(x)

    def deviance(point):
        loadings, log_sds = point.reshape(2, -1)
        covariance = np.outer(loadings, loadings) + np.diag(np.exp(2 * log_sds))
        return -stats.multivariate_normal(logits.mean(axis=0), covariance).logpdf(logits).sum()

    found = optimize.minimize(deviance, np.repeat([0.5, -0.5], x.shape[1]))
    assert fit.log_likelihood == pytest.approx(-found.fun - np.log(x * (1 - x)).sum(), abs=1e-3)
    np.testing.assert_allclose(fit.items["alpha"], found.x[: x.shape[1]], atol=1e-3)
    np.testing.assert_allclose(
        -fit.items["alpha"] * fit.items["delta"], logits.mean(axis=0), atol=1e-3
    )

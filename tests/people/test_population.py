"""The population model against a second route: public functions summed on a plain grid."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import norm

import symirt
from benchmarks.people import study
from benchmarks.simulated import simulate
from tests.support import by_node

NODES = np.linspace(-12, 12, 241)
EXACT = {"priors": False}


@cache
def fitted(model, **design):
    sizes = {"variability": (120, 2), "brm": (150, 3), "pcm": (240, 3)}.get(model, (450, 4))
    table, options = study(model, *sizes, seed=2)
    table.loc[table.index[5::7], "item_0"] = np.nan
    options |= {"censor": 0.02} if model == "brm" else {}
    fit = symirt.fit(table, model, group="arm", covariates="age", **options, **EXACT, **design)
    people = table.groupby("person").first() if "person" in table else table
    return table, people, fit


def log_joint(fit, table, people, weights, change=None):
    """Person × node, from the reported numbers alone. `change` moves some of them, by label."""
    change, nodes = change or {}, NODES / (3 if fit.model == "variability" else 1)
    name = fit.trait.names[0]
    terms = pd.get_dummies(people["arm"]).astype(float).add_prefix("arm[").add_suffix("]")
    terms = terms.assign(age=people["age"]).drop(columns="arm[a]")
    terms -= np.average(terms, axis=0, weights=weights)
    effects = [fit.regression["estimate"][t] + change.get(f"{name}_mean[{t}]", 0) for t in terms]
    mean = fit.trait.mean + change.get(f"{name}_mean", 0) + terms.to_numpy() @ effects
    sd = fit.groups["sd"][people["arm"]].to_numpy() * (
        1 + change.get(f"{name}_sd", 0) / fit.trait.sd
    )
    for term in ("arm[b]", "arm[c]"):
        sd = sd * np.exp(change.get(f"{name}_sd[{term}]", 0) * terms[term].to_numpy())
    parameters = fit.parameters
    for at, item in enumerate(fit.items.index):
        for key, values in parameters.items():
            if values.ndim == 1:
                values[at] += change.get(f"{key}[{item}]", 0)
            else:
                values[at] += [change.get(f"{key}_{k}[{item}]", 0) for k in range(values.shape[1])]
    prior = norm.logpdf(nodes, mean[:, None], sd[:, None]) + np.log(nodes[1] - nodes[0])
    return nodes, by_node(fit.model, parameters, table, nodes[:, None], 0.02) + prior


def scores_by_differences(fit, table, people, weights, base=None, step=1e-4):
    """Person × free parameter. SD effects are reported as ratios, and moved here as logs."""

    def at(label, move):
        change = dict(base or {})
        change[label] = change.get(label, 0) + move
        return logsumexp(log_joint(fit, table, people, weights, change)[1], axis=1)

    return np.array([at(k, step) - at(k, -step) for k in fit.covariance.index]).T / (2 * step)


@pytest.mark.parametrize("model", ["two_pl", "pcm", "brm", "variability"])
def test_the_weighted_likelihood_its_maximum_and_the_scores(model):
    table, people, fit = fitted(model, weights="w")
    weights = (people["w"] / people["w"].mean()).to_numpy()
    nodes, joint = log_joint(fit, table, people, weights)
    each = logsumexp(joint, axis=1)
    assert fit.converged and fit.log_likelihood == pytest.approx(weights @ each, abs=2e-3)
    assert_allclose(fit.persons.iloc[:, 0], np.exp(joint - each[:, None]) @ nodes, atol=1e-4)
    assert abs(weights @ scores_by_differences(fit, table, people, weights)).max() < 0.02
    shares = pd.Series(weights).groupby(people["arm"].to_numpy()).mean() / 3
    assert shares @ fit.groups["mean"] == pytest.approx(fit.trait.mean)
    assert shares @ np.log(fit.groups["sd"]) == pytest.approx(np.log(fit.trait.sd))


def in_logs(fit):
    """The covariance, with each ratio of SDs as its log."""
    labels, sds = fit.covariance.index, fit.groups["sd"]
    ratios = [sds[k[-3]] / sds["a"] if "_sd[" in k else 1 for k in labels]
    return fit.covariance.to_numpy() / np.outer(ratios, ratios)


def test_the_plain_covariance_inverts_the_hessian():
    table, people, fit = fitted("rasch")
    ones = np.ones(len(table))
    gradients = [
        [
            scores_by_differences(fit, table, people, ones, {k: move}).sum(0)
            for move in (-1e-3, 1e-3)
        ]
        for k in fit.covariance.index
    ]
    information = -np.diff(gradients, axis=1)[:, 0] / 2e-3
    assert_allclose(in_logs(fit), np.linalg.inv(information), rtol=5e-3, atol=2e-6)


@pytest.mark.parametrize("model", ["two_pl", "pcm", "brm", "variability"])
def test_the_sandwich_sums_each_clusters_scores(model):
    table, people, plain = fitted(model)
    scores = scores_by_differences(plain, table, people, np.ones(len(people)))
    sums = pd.DataFrame(scores).groupby(people["school"].to_numpy()).sum().to_numpy()
    # A diary's intercepts are reported less their mean, which these differences do not follow.
    own = ["beta" not in k or model != "variability" for k in plain.covariance.index]
    bread = in_logs(plain)
    if model == "variability":
        bread = plain._study.estimate.covariance
        spreads = [people["age"].std(ddof=0) if "age" in k else 1 for k in plain.covariance.index]
        spreads = np.where(plain.covariance.index == "eta_sd", 1 / plain.trait.sd, spreads)
        bread = bread / np.outer(spreads, spreads)
    expected = bread @ sums.T @ sums @ bread * len(sums) / (len(sums) - 1)
    found = in_logs(fitted(model, cluster="school")[2])
    assert_allclose(found[own][:, own], expected[own][:, own], rtol=5e-3, atol=5e-6)


def test_whole_weights_are_repeated_rows():
    table, options = study("gpcm", 300, 4, seed=1)
    weighted = symirt.fit(table, "gpcm", covariates="arm + age", weights="w", **options)
    long = table.loc[table.index.repeat(table["w"])]
    repeated = symirt.fit(long.reset_index(), "gpcm", covariates="arm + age", **options)
    assert_allclose(weighted.regression["estimate"], repeated.regression["estimate"], atol=1e-4)
    assert weighted.log_likelihood * len(long) / 300 == pytest.approx(repeated.log_likelihood)


def test_two_traits_each_get_the_groups():
    table, options = study("level_variability", 150, 3, seed=1)
    fit = symirt.fit(table, "level_variability", group="arm", covariates="age", **options)
    truth = 0.4 * np.array([0.6, -0.3, 0.03] * 2)
    assert (
        fit.converged and (abs(fit.regression["estimate"] - truth) < 3 * fit.regression["se"]).all()
    )
    assert list(fit.term_tests.index) == ["arm", "age", "eta ~ arm", "eta ~ age"]
    by_arm = fit.persons.groupby(np.resize(list("abc"), 150)).mean()
    assert_allclose(fit.groups[["mean", "eta_mean"]], by_arm[["theta", "eta"]], atol=1e-4)


def test_plausible_values_restore_the_spread_that_scores_lose():
    table, options = study("rasch", 3000, 5, seed=4)
    fit = symirt.fit(table, "rasch", group="arm", **options)
    values = fit.plausible_values(10, rng=1)
    assert values.equals(fit.plausible_values(10, rng=1)) and values.shape == (3000, 10)
    by_arm = values.groupby(table["arm"])
    assert_allclose(by_arm.mean().mean(axis=1), fit.groups["mean"], atol=0.05)
    assert_allclose(by_arm.std().mean(axis=1), fit.groups["sd"], atol=0.07)
    assert (fit.persons["theta"].groupby(table["arm"]).std() < 0.85 * fit.groups["sd"]).all()


def test_plausible_values_are_not_scattered_by_parameters_that_trade_off():
    """A person's draws vary by their standard error, and a little by that of the items."""
    table, options, *_ = simulate("baum", 200, 20, seed=2)
    fit = symirt.fit(table, "baum", adjust=False, **options)
    values = fit.plausible_values(30, rng=1)
    spread = (values - values.mean()).std(axis=1) / fit.persons["theta_se"]
    assert 0.95 < spread.median() < 1.1


@pytest.mark.parametrize("model", ["graded", "sequential", "nominal", "rating_scale"])
def test_under_a_true_model_the_sandwich_is_near_the_plain_covariance(model):
    table, options = study("pcm", 3000, 4, seed=3)
    plain = symirt.fit(table, model, group="arm", **options)
    robust = symirt.fit(table.assign(w=2), model, group="arm", weights="w", **options)
    assert robust.log_likelihood == pytest.approx(plain.log_likelihood, abs=1e-6)
    assert_allclose(np.diag(robust.covariance), np.diag(plain.covariance), rtol=0.25)

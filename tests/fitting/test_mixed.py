"""A model for each item, against a plain quadrature with scipy.stats."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy import stats
from scipy.special import expit, logsumexp, softmax

import symirt
from symirt import InputError
from symirt.cli import main

MODELS = {"mc*": "2pl", "vas*": "brm", "*": "gpcm"}
OPTIONS = {"scale": {"vas*": (0, 100)}, "censor": 0.055, "reverse": "rate2"}
NODES = np.linspace(-9, 9, 601)


@pytest.fixture(scope="module")
def mixed():
    rng = np.random.default_rng(5)
    theta, columns = rng.normal(size=300), {}
    for j in (1, 2):
        columns[f"rate{j}"] = np.digitize(theta + rng.normal(size=300), [-1, 0, 1]) + 1
        columns[f"vas{j}"] = 100 * rng.beta(np.exp(0.6 * theta + 0.5), np.exp(0.5 - 0.6 * theta))
        columns[f"mc{j}"] = 1 * (rng.random(300) < expit(1.2 * theta - j / 3))
    table = pd.DataFrame(columns).round().mask(rng.random((300, 6)) < 0.1)
    table["rate2"] = 5 - table["rate2"]
    return table, symirt.fit(table, MODELS, **OPTIONS)


def log_likelihoods(name, answers, row):
    """(persons, nodes)."""
    if name.startswith("mc"):
        return stats.bernoulli(expit(row["alpha"] * (NODES - row["delta"]))).logpmf(answers)
    if name.startswith("vas"):
        z, x = NODES - row["delta"], answers / 100
        law = stats.beta(np.exp((z + row["tau"]) / 2), np.exp((row["tau"] - z) / 2))
        inside = law.logpdf(x.clip(0.01, 0.99))
        return np.select([x < 0.055, x > 0.945], [law.logcdf(0.055), law.logsf(0.945)], inside)
    beta = np.r_[0, row[["beta_1", "beta_2", "beta_3"]]]
    chances = softmax(row["alpha"] * np.outer(range(4), NODES) + beta[:, None], axis=0)
    category = 4 - answers if name == "rate2" else answers - 1
    return np.log(chances[category.astype(int).ravel()])


def test_sliders_and_ratings_agree_with_a_plain_quadrature(mixed):
    table, fit = mixed
    prior = stats.norm(fit.trait.mean, fit.trait.sd).logpdf(NODES) + np.log(NODES[1] - NODES[0])
    joint = np.tile(prior, (len(table), 1))
    for name, answers in table.items():
        given = answers.notna().to_numpy()
        joint[given] += log_likelihoods(
            name, answers.to_numpy()[given, None], fit.items.loc[name].astype(float)
        )
    assert fit.converged and list(fit.items.index) == list(table.columns)
    assert fit.log_likelihood == pytest.approx(logsumexp(joint, axis=1).sum(), abs=0.002)
    np.testing.assert_allclose(fit.persons["theta"], softmax(joint, axis=1) @ NODES, atol=1e-3)
    modes = fit.score_persons(method="map")["theta"]
    np.testing.assert_allclose(modes, NODES[joint.argmax(axis=1)], atol=0.016)
    assert set(fit.parameters) == {"two_pl", "brm", "gpcm"}


def test_it_is_saved_and_rebuilt_from_its_items(mixed, tmp_path):
    table, fit = mixed
    fit.write(tmp_path)
    loaded = symirt.load(tmp_path / "fit.json", data=table)
    pd.testing.assert_frame_equal(loaded.items, fit.items)
    known = symirt.from_items(MODELS, tmp_path / "items.csv", censor=0.055, trait_sd=fit.trait.sd)
    np.testing.assert_allclose(known.score_persons(table), fit.persons, atol=1e-3)
    assert (tmp_path / "report.html").read_text("utf-8").count("<img") >= 7


def test_its_simulations_give_it_back(mixed):
    fit = mixed[1]
    again = symirt.fit(fit.simulate(6000, rng=1), MODELS, **OPTIONS)
    for name in ("alpha", "delta", "tau", "beta_2"):
        misses = (again.items[name] - fit.items[name]) / again.items[f"{name}_se"]
        assert misses.abs().max() < 3.5


@pytest.mark.filterwarnings("ignore:the chains")
def test_it_is_sampled(mixed):
    pytest.importorskip("nutpie")
    fit = mixed[1]
    trace = fit.sample(100, chains=2, rng=0, tune=60)
    medians = trace["posterior"]["tau"].median(("chain", "draw"), skipna=False)
    np.testing.assert_allclose(medians, fit.items["tau"], atol=0.1)
    pyplot.switch_backend("agg")
    assert len(fit.plot.posteriors(trace)) == 7
    pyplot.close("all")


def test_on_the_command(mixed, tmp_path, capsys):
    table, fit = mixed
    table.to_csv(tmp_path / "data.csv", index=False)
    options = "--model gpcm --item-model mc* 2pl --item-model vas* brm --reverse rate2"
    options += " --item-scale vas* 0 100 --censor 0.055"
    assert main(["fit", str(tmp_path / "data.csv"), *options.split()]) == 0
    assert f"{fit.log_likelihood:.3f}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("models", "cause"),
    [
        ({"mc*": "2pl"}, "no model for rate1"),
        ({"nc*": "2pl", "*": "gpcm"}, "no such column"),
        ({"mc*": "variability", "*": "gpcm"}, "one model"),
    ],
)
def test_refusals(mixed, models, cause):
    with pytest.raises(InputError, match=cause):
        symirt.fit(mixed[0], models)

"""Shared parameters and item features."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import symirt
from benchmarks.lltm import EFFECTS, FEATURES, coverage, simulated
from symirt import InputError
from symirt.api.examples import ratings
from symirt.cli import main
from tests.support import rebuilt


@pytest.fixture(scope="module")
def lltm():
    table = simulated(1)
    return table, symirt.fit(table, "rasch", explain={"delta": FEATURES})


def test_one_slope_for_all_is_the_partial_credit_model():
    table = ratings()
    pcm, tied = symirt.fit(table, "pcm"), symirt.fit(table, "gpcm", shared="alpha")
    assert tied.log_likelihood == pytest.approx(pcm.log_likelihood, abs=1e-3)
    assert tied.n_parameters == pcm.n_parameters
    np.testing.assert_allclose(tied.items["alpha"], pcm.trait.sd, atol=1e-4)
    np.testing.assert_allclose(tied.items["alpha_se"], pcm.trait.sd_se, rtol=1e-3)


@pytest.mark.parametrize(
    ("null", "options", "larger"),
    [
        ("gpcm", {"shared": "alpha"}, {"model": "gpcm"}),
        ("rating_scale", {}, {"model": "pcm"}),
        ("gpcm", {"shared": "alpha,beta"}, {"model": "gpcm", "shared": "alpha"}),
    ],
)
def test_a_fit_is_tested_against_its_tied_version(null, options, larger):
    table = ratings()
    tied, free = symirt.fit(table, null, **options), symirt.fit(table, **larger)
    row = symirt.compare(free, tied).iloc[1]
    df = free.n_parameters - tied.n_parameters
    assert (row["test"], row["df"]) == ("likelihood ratio", df)
    assert row["p"] == pytest.approx(chi2.sf(2 * (free.log_likelihood - tied.log_likelihood), df))


def test_ties_that_cross_get_no_test(lltm):
    table, fit = lltm
    fewer = symirt.fit(table, "rasch", explain={"delta": FEATURES[["steps"]]})
    other = symirt.fit(table, "rasch", explain={"delta": FEATURES[["steps"]] ** 2})
    assert symirt.compare(fewer, fit)["test"].iloc[1] == "likelihood ratio"
    assert symirt.compare(other, fit)["test"].iloc[1].startswith("none: not nested")


def test_explained_values_are_linear_in_the_features(lltm):
    table, fit = lltm
    effects = fit.item_effects.loc["delta", "estimate"]
    linear = effects["intercept"] + FEATURES @ effects[FEATURES.columns]
    np.testing.assert_allclose(fit.items["delta"], linear)
    assert fit.n_parameters == len(EFFECTS) + 1
    assert fit.log_likelihood == pytest.approx(rebuilt(fit, table)[0], abs=0.002)


def test_effects_are_recovered_with_honest_intervals():
    assert 0.89 <= coverage(40).mean() <= 0.995


def test_a_factor_becomes_indicators_and_rows_go_by_name(lltm):
    table, fit = lltm
    words = FEATURES.assign(negation=FEATURES["negation"].map({0: "no", 1: "yes"}))
    same = symirt.fit(table, "rasch", explain={"delta": words.iloc[::-1]})
    np.testing.assert_allclose(same.item_effects["estimate"], fit.item_effects["estimate"])
    assert same.item_effects.index[-1] == ("delta", "negation[yes]")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"shared": "detla"}, "Did you mean 'delta'"),
        ({"explain": {"delta": FEATURES[1:]}}, "no row for item_1"),
        ({"explain": {"delta": FEATURES.assign(twice=2 * FEATURES["steps"])}}, "twice is constant"),
        ({"explain": {"delta": FEATURES.replace(3, np.nan)}}, "no steps for"),
        ({"explain": {"delta": FEATURES}, "fixed": {"item_1": {"delta": 0}}}, "cannot hold"),
    ],
)
def test_refusals(lltm, options, cause):
    with pytest.raises(InputError, match=cause):
        symirt.fit(lltm[0], "rasch", **options)


@pytest.mark.filterwarnings("ignore:the chains")
def test_a_tied_fit_is_saved_refitted_and_sampled(lltm, tmp_path):
    table, fit = lltm
    fit.write(tmp_path)
    loaded = symirt.load(tmp_path / "fit.json", data=table)
    pd.testing.assert_frame_equal(loaded.item_effects, fit.item_effects)
    refit = loaded.bootstrap(1, rng=0)["delta"].to_numpy()
    assert np.linalg.matrix_rank(np.c_[FEATURES, np.ones(len(refit)), refit], 1e-8) == len(EFFECTS)
    pytest.importorskip("nutpie")
    draws = fit.sample(150, chains=2, rng=0)["posterior"]["item_effect"]
    np.testing.assert_allclose(draws.std(("chain", "draw")), fit.item_effects["se"], rtol=0.2)


def test_on_the_command(lltm, tmp_path, capsys):
    table, fit = lltm
    table.to_csv(tmp_path / "data.csv", index=False)
    FEATURES.rename_axis("item").to_csv(tmp_path / "features.csv")
    options = ["--explain", "delta", str(tmp_path / "features.csv"), "--shared", "alpha"]
    assert main(["fit", str(tmp_path / "data.csv"), "--model", "2pl", *options]) == 0
    assert f"Log likelihood {fit.log_likelihood:.2f}"[:-1] in capsys.readouterr().out

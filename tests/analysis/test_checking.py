"""The measures of fit, against R mirt, against plain sums, and on true and planted models."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import symirt
from benchmarks.simulated import simulate
from symirt import InputError
from symirt.analysis.checking import checks
from symirt.generated import gpcm
from tests.support import answers_of, normal_grid, rebuilt, small_fit


def test_lsat7_is_as_in_mirt(data):
    fit = symirt.fit(data("lsat7.csv"), "two_pl")
    found, items = fit.model_fit(), fit.item_fit()
    assert list(found[["m2", "df", "srmsr"]]) == pytest.approx([11.938, 5, 0.032], rel=0.01)
    assert_allclose(items["s_x2"], [4.751, 14.453, 1.273, 5.236, 0.941], rtol=0.01)
    assert set(items["s_x2_df"]) == {2}


def test_neuroticism_is_as_in_mirt(data):
    fit = symirt.fit(pd.read_csv(data("bfi.csv")).filter(like="N").dropna(), "graded")
    found = fit.model_fit()[["m2", "df", "rmsea", "rmsea_low", "rmsea_high", "srmsr", "n"]]
    assert list(found) == pytest.approx([430.585, 5, 0.178, 0.164, 0.192, 0.072, 2694], rel=0.01)
    assert_allclose(fit.score_table().loc[5, ["theta", "theta_se"]], [-2.025, 0.545], atol=0.002)
    assert fit.clusters() == []


def test_the_five_scales_of_the_bfi_are_found_and_named_in_the_summary(data):
    fit = symirt.fit(data("bfi.csv"), "gpcm")
    assert fit.clusters() == [[f"{scale}{k}" for k in range(1, 6)] for scale in "ACENO"]
    assert "(4) N1, N2, N3, N4, N5;" in " ".join(fit.summary().split())
    assert fit.dependent_pairs().index[0] == ("N1", "N2")


def test_wrong_slopes_are_not_a_second_dimension(data):
    fit = symirt.fit(data("fims.csv"), "rasch", exclude=["sex", "country"])
    slopes = symirt.fit(data("fims.csv"), "two_pl", exclude=["sex", "country"]).items["alpha"]
    how = fit.item_fit()["how"]
    assert (how[slopes.idxmin()], how[slopes.idxmax()]) == ("too flat", "too steep")
    assert fit.clusters() == []


def test_an_adaptive_test_passes_and_says_what_it_lacks(data):
    fit = symirt.fit(data("../inputs/adaptive.csv"), "rasch", exclude="truth")
    found, items = fit.model_fit(), fit.item_fit()
    assert not items["misfit"].any() and not fit.dependent_pairs()["flagged"].any()
    assert np.isnan(found["m2"]) and "answered every item" in found.attrs["reason"]
    assert items["s_x2"].isna().all() and "answered every item" in items.attrs["reason"]
    assert fit.clusters() == []


@pytest.mark.parametrize("model", ["two_pl", "gpcm"])
def test_m2_and_s_x2_are_chi_squared_under_the_true_model(model):
    fits = [symirt.fit(simulate(model, 600, 7, seed).table, model) for seed in range(30)]
    assert stats.kstest([fit.model_fit()["p"] for fit in fits], "uniform").pvalue > 0.01
    items = pd.concat([fit.item_fit() for fit in fits])
    assert 0.01 < (items["s_x2_p"] < 0.05).mean() < 0.1
    assert not items["misfit"].any()


@pytest.mark.parametrize("model", ["three_pl", "gpcm", "brm", "bum", "level_variability"])
def test_a_true_model_with_gaps_has_nothing_flagged(model):
    fit = small_fit(model)[1]
    assert not fit.item_fit()["misfit"].any() and not fit.dependent_pairs()["flagged"].any()
    assert fit.clusters() == [] and fit.model_fit()["srmsr"] < 0.08


def test_a_small_sample_seldom_has_any_item_flagged():
    """Easy and hard items then have stretches of the trait where all answers are alike."""
    tables = (simulate("rasch", 200, 30, seed).table for seed in range(20))
    assert sum(symirt.fit(table, "rasch").item_fit()["misfit"].any() for table in tables) <= 3


def test_a_skewed_trait_flags_no_item():
    known = symirt.from_items("rasch", {"delta": np.linspace(-2, 2, 30)})
    theta = np.random.default_rng(0).chisquare(3, 3000) / 2 - 1.5
    fit = symirt.fit(known.simulate(traits=theta, rng=1), "rasch")
    assert not fit.item_fit()["misfit"].any() and fit.clusters() == []


@pytest.mark.parametrize("model", ["two_pl", "gpcm", "brm", "variability"])
def test_a_planted_pair_is_the_only_one_flagged(model):
    table, options, *_ = simulate(model, 60 if model == "variability" else 800, 15, seed=2)
    is_copied = np.random.default_rng(0).random(len(table)) < 0.6
    table["item_7"] = table["item_7"].mask(is_copied, table["item_3"])
    pairs = symirt.fit(table, model, **options).dependent_pairs()
    assert list(pairs.index[pairs["flagged"]]) == [("item_3", "item_7")]
    assert pairs["observed"].iloc[0] > pairs["implied"].iloc[0] + 0.1


def test_the_excess_is_unbiased_where_posteriors_have_two_modes():
    items = {"delta": [-0.5, -0.3, 0, 0.3, 0.5], "lambda": 2.5, "tau": 1}
    known = symirt.from_items("bum", items, scale=(0, 1))
    table = known.simulate(4000, rng=1)
    fit = symirt.fit(table, "bum", scale=(0, 1), fixed=known.items, trait_sd=1, search=False)
    assert fit.dependent_pairs()["excess"].abs().max() < 0.05


def test_an_anchor_that_has_drifted_is_too_high():
    table, _, parameters, _ = simulate("rasch", 1000, 12, locations=(-1, 1))
    anchors = pd.DataFrame({"delta": parameters["delta"] + np.eye(12)[4]}, table.columns)
    how = symirt.fit(table, "rasch", fixed=anchors).item_fit()["how"]
    assert how[how != ""].to_dict() == {"item_5": "too high"}


def test_rmsd_and_q3_by_plain_sums():
    table, fit, _ = small_fit("gpcm")
    _, nodes, weights = rebuilt(fit, table)
    x = answers_of(table)
    mass = ~np.isnan(x.T) @ weights + 1e-300
    gaps = np.nan_to_num(x.T) @ weights / mass - gpcm.icc(nodes, **fit.parameters).T
    expected = np.sqrt(np.average(gaps**2, axis=1, weights=mass)) / np.nanmax(x)
    assert_allclose(fit.item_fit()["rmsd"], expected, atol=0.0005)
    residuals = pd.DataFrame(x - gpcm.icc(fit.persons[["theta"]].to_numpy(), **fit.parameters))
    assert_allclose(fit.local_dependence(), residuals.corr(), atol=0.005)


def test_the_score_table_by_listing_every_pattern():
    fit = symirt.fit(simulate("gpcm", 300, 3).table + 1, "gpcm")
    patterns = np.array(list(itertools.product(range(fit.parameters["beta"].shape[1]), repeat=3)))
    nodes, prior = normal_grid(fit.trait, 201)
    logs = gpcm.log_likelihood(patterns[:, None], nodes, **fit.parameters).sum(axis=2)
    joint = pd.DataFrame(np.exp(logs + prior)).groupby(patterns.sum(axis=1) + 3).sum()
    expected = joint @ nodes[:, 0] / joint.sum(axis=1)
    assert fit.score_table()["theta"].to_dict() == pytest.approx(expected.to_dict(), abs=1e-5)


def test_a_sum_that_would_mislead_is_warned_of_or_refused():
    known = symirt.from_items("two_pl", {"delta": np.zeros(3), "alpha": [1, -1, 1]})
    with pytest.warns(UserWarning, match="cancel the others.*reverse="):
        known.score_table()
    for model, reason in {"bum": "either end", "brm": "categories", "variability": "diary"}.items():
        with pytest.raises(InputError, match=reason):
            small_fit(model)[1].score_table()


def test_m2_says_when_it_has_no_degrees_of_freedom():
    found = symirt.fit(simulate("two_pl", 500, 3).table, "two_pl").model_fit()
    assert np.isnan(found["m2"]) and "degrees of freedom" in found.attrs["reason"]


def test_a_large_study_is_judged_on_a_sample_but_for_m2(monkeypatch):
    monkeypatch.setattr(checks, "MOST_ANSWERS", 1500)
    monkeypatch.setattr(checks, "MOST_ANSWERS_BY_ITEM", 1)
    fit = symirt.fit(simulate("rasch", 1000, 5).table, "rasch")
    assert set(fit.dependent_pairs()["n"]) == {300} and fit.model_fit()["n"] == 1000


def test_disordered_thresholds_are_named_in_the_users_codes():
    values = [[1, 1, 1, 0], [1, -1, 1, 0], [-1, 1, 1, 0], [-1, -1, 1, 0]]
    table = pd.DataFrame(values, list("abcd"), ["alpha", "beta_1", "beta_2", "beta_3"])
    known = symirt.from_items("gpcm", table, scale=(3, 6), reverse="d")
    assert known.disordered_thresholds() == {"b": [4], "d": [5]}
    assert "b (4), d (5)" in " ".join(known.summary().split())


def test_a_peak_is_claimed_only_among_the_persons_and_a_trough_is_none():
    table = pd.DataFrame({"delta": [-3, -0.5, 0, 0.5, 2.2, -1.5, 1], "lambda": 2.5, "tau": 1})
    known = symirt.from_items("bum", table.set_axis(list("abcdefg")), scale=(10, 30), reverse="c")
    fit = symirt.fit(known.simulate(400, rng=1), "bum", scale=(10, 30), reverse="c", search=False)
    assert list(fit.items["has_peak"]["a":"e"]) == [False, True, False, True, False]
    assert list(fit.items.index[fit.items["has_trough"]]) == ["c"]
    share = np.exp(2.5) / (np.exp(2.5) + 2 * np.e)
    assert_allclose(known.items["height"]["b":"c"], [10 + 20 * share, 30 - 20 * share])
    assert f"{fit.items['height']['e']:.3f}" not in fit.summary() and "trough" in fit.summary()


def test_m2_holds_for_groups_that_differ():
    known = symirt.from_items("two_pl", {"delta": np.linspace(-1, 2, 8), "alpha": 1.3})
    arm, p = np.arange(800) % 2, []
    for seed in range(20):
        theta = np.random.default_rng(seed).normal(2 * arm - 1, 0.6 + 0.6 * arm)
        table = known.simulate(traits=theta, rng=seed + 100).assign(arm=arm)
        p.append(symirt.fit(table, "two_pl", group="arm").model_fit()["p"])
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_a_weight_of_two_counts_as_two_rows_and_rules_out_m2():
    table = simulate("gpcm", 300, 5).table.assign(w=np.arange(300) % 2 + 1)
    weighted = symirt.fit(table, "gpcm", weights="w")
    repeated = symirt.fit(table.loc[table.index.repeat(table["w"])], "gpcm", exclude="w")
    assert_allclose(weighted.item_fit()["rmsd"], repeated.item_fit()["rmsd"], atol=1e-4)
    assert_allclose(weighted.local_dependence(), repeated.local_dependence(), atol=1e-4)
    assert "weights" in weighted.model_fit().attrs["reason"]


def test_a_peak_that_the_answers_lack_is_not_claimed_even_once_saved(data, tmp_path):
    """The model turns in Unconcerned at 0.5, where the answers are at their lowest."""
    reverse = ["Passive", "Bored", "Asleep", "Calm"]
    options = {"scale": (0, 100), "reverse": reverse, "censor": 0.005, "exclude": "Induction"}
    fit = symirt.fit(data("noel_emotions.csv"), "bum", **options)
    fit.save(tmp_path / "fit.json")
    for items in (fit.items, symirt.load(tmp_path / "fit.json").items):
        assert abs(items["peak"]["Unconcerned"]) < 1 and not items["has_peak"]["Unconcerned"]
        assert items["has_peak"].any() and items["peak"][items["has_peak"]].abs().max() < 1.5

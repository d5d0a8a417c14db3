import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import false_discovery_control

import symirt
from benchmarks.people import study, two_groups
from symirt import InputError


@pytest.mark.parametrize("model", ["rasch", "two_pl", "gpcm", "brm"])
def test_shifted_items_are_found_and_sound_ones_are_not(model):
    table, options = two_groups(model, 1500, 10, seed=1, shifted=2)
    found = symirt.fit(table, model, group="arm", **options).dif()
    assert list(found.index[found["flagged"]]) == ["item_0", "item_1"]
    assert_allclose(found["p_adjusted"], false_discovery_control(found["p"]))


def test_the_score_test_is_near_the_likelihood_ratio():
    table, _ = two_groups("gpcm", 1000, 5, seed=2, shifted=1, shift=0.1)
    whole = symirt.fit(table, "gpcm", group="arm")
    found = whole.dif(smallest_effect=0.5)
    for item in ("item_0", "item_3"):
        test = symirt.compare(whole, symirt.fit(table, "gpcm", group="arm", split=item)).iloc[1]
        assert found["chi2"][item] == pytest.approx(test["statistic"], rel=0.15)
        assert found["df"][item] == test["df"]


def test_a_large_sample_does_not_flag_a_trifle_and_effects_are_in_points():
    table, _ = two_groups("rasch", 40_000, 6, seed=1, shifted=1, shift=0.15)
    fit = symirt.fit(table, "rasch", group="arm")
    found, delta = fit.dif().iloc[0], fit.items["delta"].iloc[0]
    traits = np.random.default_rng(0).normal(0, np.hypot(1, 0.4), 10_000)
    truth = np.mean(expit(traits - delta + 0.075) - expit(traits - delta - 0.075))
    assert found["p_adjusted"] < 1e-6 and not found["flagged"]
    assert found["effect"] == pytest.approx(truth, abs=0.006)
    assert fit.dif(smallest_effect=0.02)["flagged"].iloc[0]


def test_copies_of_a_person_in_one_cluster_add_no_evidence():
    table, _ = two_groups("rasch", 500, 6, seed=3, shifted=1, shift=0.2)
    table["family"] = table.index
    twice, fourfold = (
        symirt.fit(pd.concat([table] * n), "rasch", group="arm", cluster="family") for n in (2, 4)
    )
    assert_allclose(fourfold.dif()["chi2"], twice.dif()["chi2"], rtol=1e-2, atol=1e-3)


def test_a_diary_is_tested_too():
    table, options = study("variability", 150, 4, seed=1)
    table.loc[table["arm"] == "b", "item_2"] = table["item_2"].clip(upper=2)
    table.loc[(table["arm"] == "b") & (table.index % 50 == 0), "item_2"] = table["item_2"].max()
    found = symirt.fit(table, "variability", group="arm", **options).dif()
    assert found["chi2"].idxmax() == "item_2" and found["flagged"].sum() == 1


def test_a_split_item_is_an_item_for_each_group(tmp_path):
    table, _ = two_groups("two_pl", 600, 5, seed=1, shifted=1)
    fit = symirt.fit(table, "two_pl", group="arm", split="item_0", high="item_0")
    parts = {f"item_0[{arm}]": table["item_0"].where(table["arm"] == arm) for arm in "ab"}
    by_hand = symirt.fit(table.drop(columns="item_0").assign(**parts), "two_pl", group="arm")
    pd.testing.assert_frame_equal(fit.items, by_hand.items.loc[fit.items.index], atol=1e-3)
    fit.save(tmp_path / "fit.json")
    loaded = symirt.load(tmp_path / "fit.json")
    assert_allclose(loaded.score_persons(table), fit.persons, atol=1e-5)
    ungrouped = table.drop(columns="arm")
    without = loaded.score_persons(ungrouped.drop(columns="item_0"))
    assert_allclose(loaded.score_persons(ungrouped), without)


def test_splitting_needs_groups_and_leaves_a_link():
    table, _ = two_groups("rasch", 100, 3, seed=1)
    with pytest.raises(InputError, match="split= needs group="):
        symirt.fit(table, "rasch", exclude="arm", split="item_0")
    with pytest.raises(InputError, match="No item links"):
        symirt.fit(table, "rasch", group="arm", split="item_*")
    with pytest.raises(InputError, match="group="):
        symirt.fit(table, "rasch", covariates="arm").dif()


def test_likelihood_ratios_of_split_items_match_mirt(data):
    """For M1PTI2, mirt ran on 161 nodes to a tolerance of 1e-7; for the others, at looser ones."""
    table = pd.read_csv(data("fims.csv")).drop(columns="sex")
    whole = symirt.fit(table, "two_pl", group="country")
    for item, statistic in (("M1PTI1", 77.5), ("M1PTI2", 10.847), ("M1PTI22", 226.4)):
        test = symirt.compare(whole, symirt.fit(table, "two_pl", group="country", split=item))
        assert tuple(test.iloc[1][["statistic", "df"]]) == pytest.approx((statistic, 2), rel=0.01)


def test_arms_show_no_dif_before_their_induction(data):
    fit = symirt.fit(data("noel_emotions.csv"), "bum", scale=(0, 100), group="Induction")
    assert not fit.dif()["flagged"].any()

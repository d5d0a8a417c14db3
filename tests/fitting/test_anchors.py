"""Anchors bring their coding, and may be given as thresholds. All the data is simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import symirt
from symirt import InputError
from symirt.api import examples
from tests.responses.support import ratings

WORDS = list("abcde")
TABLE = ratings(400, 5).assign(q1=lambda t: 6 - t["q1"], q2=lambda t: 6 - t["q2"])
BANK = pd.DataFrame(
    {"alpha": [0.8, 1.5, 2.0], "threshold_1": [-1.0, -0.2, 0.3], "threshold_2": [0.5, 1.1, np.nan]},
    ["q1", "q2", "q3"],
)


@pytest.fixture(scope="module")
def old():
    return symirt.fit(TABLE, "gpcm", reverse="q1,q2")


def test_every_form_of_anchors_brings_its_keying(old, tmp_path):
    old.save(tmp_path / "fit.json")
    old.items.to_csv(tmp_path / "items.csv")
    files = tmp_path, tmp_path / "fit.json", tmp_path / "items.csv"
    for anchors in (old, old.items, old.items[:3], old.items.to_dict("index"), *files):
        new = symirt.fit(TABLE, "gpcm", fixed=anchors)
        assert new.log_likelihood == pytest.approx(old.log_likelihood, abs=1e-3)
        assert (new.trait.mean, new.trait.sd) == pytest.approx((0, 1), abs=1e-3)
        assert list(new.items["reversed"]) == [True, True, False, False, False]
        assert not new.warnings


def test_new_items_are_keyed_by_the_anchors_even_if_they_outnumber_them():
    anchors = symirt.fit(TABLE, "pcm", reverse="q3:q5").items[2:3]
    with pytest.raises(InputError, match=r"against the rest: q4, q5\."):
        symirt.fit(TABLE.drop(columns="q1"), "pcm", fixed=anchors)
    new = symirt.fit(TABLE.drop(columns="q1"), "pcm", fixed=anchors, reverse="auto")
    assert list(new.items["reversed"]) == [False, True, True, True]


def test_sliders_bring_their_scale_and_censoring():
    table = (
        100 * expit(ratings(200, 4) - 3 + np.random.default_rng(0).normal(size=(200, 4)))
    ).round()
    old = symirt.fit(table, "brm", scale=(0, 100), censor=0.125)
    new = symirt.fit(table, "brm", fixed=old.items)
    assert new.log_likelihood == pytest.approx(old.log_likelihood, abs=1e-3)
    known = symirt.from_items("brm", old.items)
    assert known.items.loc["q1", "lowest":].tolist() == [0, 100, False, 0.125]


def test_a_fit_brings_its_words():
    words = ratings(200).map(lambda code: WORDS[code - 1])
    old = symirt.fit(words, "pcm", labels=WORDS)
    assert symirt.fit(words, "pcm", fixed=old).log_likelihood == pytest.approx(old.log_likelihood)
    known = symirt.from_items("pcm", old.items, labels=WORDS, trait_sd=old.trait.sd)
    pd.testing.assert_frame_equal(known.score_persons(words), old.persons, atol=1e-4)


def test_a_saved_fit_of_a_simpler_model_anchors_the_parameters_that_it_has(tmp_path):
    (old := symirt.fit(ratings(200), "pcm")).save(tmp_path / "fit.json")
    new = symirt.fit(ratings(200), "gpcm", fixed=tmp_path)
    np.testing.assert_allclose(new.parameters["beta"], old.parameters["beta"])
    assert new.items["alpha_se"].notna().all()


def test_a_bank_may_have_items_that_the_form_lacks_but_not_misspelt_ones(old):
    new = symirt.fit(TABLE[["q1", "q3", "q4"]], "gpcm", fixed=old.items.assign(text="How often?"))
    assert "not fitted here: q2, q5." in new.notes[-2] and "not used: text." in new.notes[-1]
    with pytest.raises(InputError, match="names 'q2'"):
        symirt.fit(TABLE.rename(columns={"q2": "q_02"}), "gpcm", fixed=old)


@pytest.mark.parametrize("model", ["gpcm", "graded"])
def test_thresholds_give_the_textbook_probabilities(model):
    answers = symirt.from_items(model, BANK).simulate(traits=np.full(40_000, 0.4), rng=0)
    for name, row in BANK.iterrows():
        logits = row["alpha"] * (0.4 - row.iloc[1:].dropna().to_numpy())
        adjacent, cumulative = (
            softmax(np.r_[0, logits.cumsum()]),
            -np.diff(np.r_[1, expit(logits), 0]),
        )
        expected = adjacent if model == "gpcm" else cumulative
        np.testing.assert_allclose(np.bincount(answers[name]) / 40_000, expected, atol=0.008)


@pytest.mark.parametrize("model", ["pcm", "gpcm", "graded", "rating_scale"])
def test_thresholds_anchor_as_the_parameters_do(model):
    old = symirt.fit(table := ratings(300), model)
    anchors = old.items.drop(columns=old.items.filter(like="beta").columns)
    new = symirt.fit(table, model, fixed=anchors[:2])
    assert new.log_likelihood == pytest.approx(old.log_likelihood, abs=1e-3)
    assert new.items["threshold_2_se"].isna().iloc[0]
    assert not symirt.fit(table, model, fixed=old.items[:2].round(2)).warnings


def test_a_binary_items_threshold_is_its_location():
    known = symirt.from_items("two_pl", BANK.drop(columns="threshold_2"))
    assert list(known.items["delta"]) == list(BANK["threshold_1"])


def test_no_column_is_ignored_in_silence(old):
    with pytest.warns(UserWarning, match="thresholds of q2 do not follow"):
        symirt.from_items("gpcm", old.items.replace(old.items.loc["q2", "threshold_2"], 2.0))
    for anchors, message in [
        (BANK.drop(columns="alpha"), "threshold_1 of q1 needs its alpha"),
        (BANK.assign(reversed="maybe"), "'maybe' as reversed of q1"),
        (BANK.assign(lowest=1), "both lowest and highest"),
        (pd.DataFrame({"outfit": 1.0}, ["q1"]), "no parameter of the model"),
    ]:
        with pytest.raises(InputError, match=message):
            symirt.fit(TABLE, "gpcm", fixed=anchors)


def slider_table(low, high, decimals):
    noise = np.random.default_rng(0).normal(size=(200, 4))
    return (low + (high - low) * expit(ratings(200, 4) - 3 + noise)).round(decimals)


@pytest.mark.parametrize(("low", "high", "decimals"), [(0, 100, 0), (1, 7, 0), (-1, 1, 4)])
def test_bare_parameters_of_sliders_give_the_scores_of_their_fit(low, high, decimals):
    table = slider_table(low, high, decimals).set_axis([f"item{k}" for k in (1, 2, 3, 4)], axis=1)
    fit = symirt.fit(table, "brm", scale=(low, high), adjust=False)
    known = symirt.from_items("brm", fit.parameters, scale=(low, high), trait_sd=fit.trait.sd)
    pd.testing.assert_frame_equal(known.score_persons(table), fit.persons, atol=1e-4)


@pytest.mark.parametrize(("highest", "censor"), [(100, 0.005), (10, 0.05), (1, 0.005)])
def test_an_item_table_that_0_1_0_wrote_keeps_its_censoring(tmp_path, highest, censor):
    (path := tmp_path / "items.csv").write_text(
        "item,delta,delta_se,tau,tau_se,lowest,highest,reversed,"
        "outfit,infit,chi2,df,p,p_simulated,misfit\n"
        f"q1,-0.66,0.05,2.86,0.18,0.0,{highest},False,0.74,0.73,240.2,326,0.99,0.01,True\n"
    )
    assert symirt.from_items("brm", path).items.loc["q1", "censor"] == censor


def test_a_fit_brings_the_distribution_of_its_traits():
    table = examples.diary().query("person < 30")
    fit = symirt.fit(table, "variability", person="person", exclude="day,beep", adjust=True)
    known = symirt.from_items("variability", fit, person="person")
    pd.testing.assert_frame_equal(known.score_persons(table), fit.persons, atol=1e-3)
    wider = symirt.from_items("variability", fit, trait_sd=2)
    assert (wider.trait.mean, wider.trait.sd) == pytest.approx((fit.trait.mean, 2))
    assert wider.adjustment.sd == pytest.approx(fit.adjustment.sd)


def test_a_table_without_names_is_refused_unless_its_rows_are_the_first_items(old):
    unnamed = old.items.reset_index(drop=True)
    new = symirt.fit(TABLE, "gpcm", reverse="q1,q2", fixed=unnamed[:2])
    assert list(new.items["alpha_se"].isna()) == [True, True, False, False, False]
    for anchors in (unnamed[3:], unnamed):
        with pytest.raises(InputError, match="does not say which of the 3 items"):
            symirt.fit(TABLE, "gpcm", items="q3:q5", fixed=anchors)


def test_items_may_be_named_by_numbers():
    known = symirt.from_items("rasch", pd.DataFrame({"item": [1, 2, 3], "delta": 0.0}))
    assert list(known.items.index) == ["1", "2", "3"]


@pytest.mark.parametrize("highest", [100, 1])
def test_known_items_of_a_slider_diary_give_the_scores_of_their_fit(highest):
    rng, person = np.random.default_rng(0), np.arange(600) // 30
    shapes = np.linspace(0.5, 3, 20)[person, None]
    table = pd.DataFrame(highest * rng.beta(shapes, shapes, (600, 2)), columns=["a", "b"])
    table["id"] = person
    fit = symirt.fit(table, "variability", person="id", scale=(0, highest), adjust=False)
    moments = {"trait_mean": fit.trait.mean, "trait_sd": fit.trait.sd}
    known = symirt.from_items("variability", fit.items, person="id", **moments)
    pd.testing.assert_frame_equal(known.score_persons(table), fit.persons, atol=1e-3)

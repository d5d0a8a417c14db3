"""Person scores, against the public functions on a fine grid."""

from importlib import import_module

import numpy as np
import pandas as pd
import pytest

import symirt
from symirt.analysis.scoring import local_series
from symirt.api.examples import ratings
from tests.support import answers_of, by_node, rebuilt, small_fit

GRID = np.linspace(-9, 9, 3601)[:, None]


@pytest.mark.parametrize("model", ["brm", "bum", "baum", "three_pl", "gpcm", "variability"])
def test_map_is_the_global_mode(model):
    table, fit, options = small_fit(model)
    _, nodes, weights = rebuilt(fit, table, 2401, options.get("censor"), reach=6)
    scores = fit.score_persons(method="map").iloc[:, 0]
    np.testing.assert_allclose(scores, nodes[weights.argmax(axis=1), 0], atol=0.005)


@pytest.mark.parametrize("model", ["rasch", "two_pl", "gpcm"])
def test_wle_maximises_likelihood_times_root_information(model):
    table, fit, _ = small_fit(model)
    information = import_module(f"symirt.generated.{model}").information(GRID, **fit.parameters)
    totals = ~np.isnan(answers_of(table)) @ information.T
    best = (by_node(model, fit.parameters, table, GRID) + np.log(totals) / 2).argmax(axis=1)
    scores = fit.score_persons(method="wle")
    assert not scores["is_map"].any()
    np.testing.assert_allclose(scores["theta"], GRID[best, 0], atol=0.005)
    np.testing.assert_allclose(
        scores["theta_se"], totals[range(len(best)), best] ** -0.5, rtol=0.005
    )


def test_with_no_finite_wle_the_map_is_given_and_marked():
    """From the lowest category an answer is its own step, so the two traits cannot be parted."""
    fit, series = small_fit("level_variability")[1], pd.DataFrame({"item_1": [0, 0, 0, 2]})
    series = series.assign(person=1, time=range(4))
    wle, mode = (fit.score_persons(series, method).iloc[0] for method in ("wle", "map"))
    assert wle["is_map"] and wle["theta"] == mode["theta"]


def test_two_equal_modes_are_marked_ambiguous():
    items = {"delta": [-0.01, 0.0, 0.02], "lambda": [4.0] * 3, "tau": [2.0] * 3}
    scores = symirt.from_items("bum", items).score_persons([[0.5] * 3, [0.82] * 3], "map")
    assert list(scores["ambiguous"]) == [True, False]
    assert abs(scores["theta"].iloc[0]) > 1.5


def test_new_data_is_matched_by_name():
    table, fit, _ = small_fit("gpcm")
    pd.testing.assert_frame_equal(
        fit.score_persons(table.iloc[:9, ::-1]), fit.persons[:9], atol=1e-4
    )
    alone = table.dropna().iloc[[0]].assign(item_1=np.nan, item_2=np.nan, item_3=np.nan)
    _, nodes, weights = rebuilt(fit, alone)
    score = fit.score_persons(alone[["item_4"]])["theta"].item()
    assert score == pytest.approx((weights @ nodes).item(), abs=1e-4)


@pytest.mark.parametrize("model", ["bum", "three_pl", "gpcm"])
def test_known_items_score_like_the_fit(model):
    table, fit, options = small_fit(model)
    censor = {"censor": options["censor"]} if "censor" in options else {}
    known = symirt.from_items(model, fit.items, trait_sd=fit.trait.sd, **censor)
    pd.testing.assert_frame_equal(known.score_persons(table), fit.persons, atol=1e-4)


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"}])
def test_a_written_item_table_brings_its_scales_and_keying(tmp_path, style):
    table = ratings().iloc[:200, :3].rename(columns={"item_01": "=1+1"})
    fit = symirt.fit(table, "gpcm", reverse="item_02")
    fit.write(tmp_path)
    edited = pd.read_csv(tmp_path / "items.csv").assign(remarks="fine").rename(columns=str.upper)
    edited.to_csv(tmp_path / "edited.csv", index=False, **style)
    for name in ("items.csv", "edited.csv"):
        scores = symirt.from_items("gpcm", tmp_path / name).score_persons(table)
        pd.testing.assert_frame_equal(scores, fit.persons, atol=1e-4)
    with pytest.raises(symirt.InputError, match="item_03 is reversed"):
        symirt.fit(table, "gpcm", fixed=tmp_path / "edited.csv", reverse="item_03")


@pytest.mark.parametrize("model", ["rasch", "three_pl", "graded", "brm", "bum", "variability"])
@pytest.mark.parametrize("method", ["map", "wle"])
def test_many_persons_are_scored_as_each_would_be_among_few(model, method, monkeypatch):
    """Many persons share the nodes of their series, and a few are evaluated exactly."""
    fit = small_fit(model)[1]
    table = fit.simulate(400, rng=3, occasions=8)
    monkeypatch.setattr(local_series, "FEWEST_UNITS", 1)
    by_series = fit.score_persons(table, method)
    monkeypatch.setattr(local_series, "FEWEST_UNITS", np.inf)
    pd.testing.assert_frame_equal(by_series, fit.score_persons(table, method), atol=1e-5, rtol=1e-4)


def test_a_wle_is_found_on_a_trait_that_hardly_varies():
    """It does not depend on the population, however narrow the posterior is."""
    table, fit, _ = small_fit("gpcm")
    wide, narrow = (
        symirt.from_items("gpcm", fit.items, trait_sd=sd).score_persons(table, "wle")
        for sd in (1, 0.02)
    )
    pd.testing.assert_frame_equal(narrow, wide, atol=1e-4)

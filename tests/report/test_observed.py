"""The data in the plots, against counts made with pandas and the rates that the bands state."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import symirt
from symirt.analysis import thinning


def share_in_band(axes):
    """Of the dots, those between the band's edges at their place."""
    inside = []
    for ax in axes:
        outline = pd.DataFrame(ax.collections[0].get_paths()[0].vertices).groupby(0)[1]
        x, y = ax.lines[1].get_data()
        low, high = (np.interp(x, edge.index, edge) for edge in (outline.min(), outline.max()))
        inside += list((low <= y) & (y <= high))
    return np.mean(inside)


def test_a_sliders_band_holds_its_share_of_answers_even_with_three_items():
    """Against EAP scores it would hold 87%."""
    known = symirt.from_items("brm", {"delta": [-0.5, 0, 0.5], "tau": [3.0] * 3}, scale=(0, 100))
    fit = symirt.fit(known.simulate(2000, rng=1), "brm", scale=(0, 100))
    assert share_in_band(fit.plot.curves(level=0.8)) == pytest.approx(0.8, abs=0.03)


def test_a_ratings_band_holds_its_share_of_means(ratings):
    fits = [symirt.fit(ratings.simulate(2000, rng=seed), "gpcm") for seed in range(5)]
    # Fitting draws the curves to the data, so that somewhat more than the stated share lie inside.
    assert 0.75 < np.mean([share_in_band(fit.plot.curves(level=0.8)) for fit in fits]) < 0.92


def test_a_ratings_band_misses_an_item_that_the_model_cannot_describe():
    known = symirt.from_items("two_pl", {"delta": np.zeros(6), "alpha": [0.2, *[2.0] * 5]})
    fit = symirt.fit(known.simulate(5000, rng=1), "rasch", reverse=[])
    assert share_in_band(fit.plot.curves()[:1]) <= 0.4


@pytest.fixture(scope="module")
def series(diary):
    table = diary.simulate(100, rng=2, occasions=30)
    return table, symirt.fit(table, "variability", person="person", reverse="b")


def test_a_diarys_dots_are_mean_absolute_changes(series):
    table, fit = series
    axes, changes = fit.plot.curves(), table.groupby("person")["b"].diff().abs()
    assert axes[1].lines[1].get_ydata().mean() == pytest.approx(changes.mean(), abs=0.01)
    assert share_in_band(axes) >= 0.75


def test_the_observed_matrix_counts_the_transitions(series):
    table, fit = series
    expected = pd.crosstab(table.groupby("person")["b"].shift(), table["b"], normalize="index")
    assert_allclose(fit.plot.transitions("b")[-1].collections[0].get_array(), expected)


def test_a_sample_of_a_large_diary_keeps_whole_series(series, monkeypatch):
    monkeypatch.setattr(thinning, "MOST_CELLS", 1800)
    monkeypatch.setattr(thinning, "FEWEST_PERSONS", 1)
    persons = dataclasses.replace(series[1]._study).thinned.persons
    assert len(persons) == 30
    assert_allclose(persons, series[1].persons.loc[persons.index], atol=1e-4)


def test_dots_are_the_answers_as_given(sliders):
    table = sliders.simulate(150, rng=1)
    table.iloc[:20, 1] = np.nan
    fit = symirt.fit(table, "brm", scale=(10, 30), reverse="b")
    assert_allclose(np.sort(fit.plot.curves("b").lines[1].get_ydata()), np.sort(table["b"])[:130])


def test_groups_show_their_means(awkward, awkward_table):
    expected = (
        awkward.persons["theta"].groupby(awkward_table["arm"], sort=False).agg(["mean", "size"])
    )
    ax = awkward.plot.groups()
    assert_allclose(ax.lines[0].get_xdata(), expected["mean"], atol=1e-4)
    names = [f"{name} (n = {size})" for name, size in expected["size"].items()]
    assert [label.get_text() for label in ax.get_yticklabels()] == names


def test_residuals_show_their_quantiles_and_extremes(awkward):
    ax, residuals = awkward.plot.residuals(), awkward.residuals()
    ends = [segment[:, 0] for segment in ax.collections[0].get_segments()]
    assert_allclose(ends, residuals.quantile([0.025, 0.975]).T)
    assert abs(ax.lines[-1].get_xdata()).max() == pytest.approx(residuals.abs().max().max())


def test_posteriors_show_the_draws_quantiles(series):
    pytest.importorskip("nutpie")
    fit = series[1]
    with pytest.warns(UserWarning, match="chains"):
        trace = fit.sample(30, tune=30, chains=2, rng=1)
    medians = trace["posterior"].to_dataset().median(("chain", "draw"))
    *betas, trait = fit.plot.posteriors(trace, items="a")
    assert [ax.get_title() for ax in betas] == [f"β, answer {code}" for code in (1, 2, 3, 4)]
    assert_allclose([ax.lines[0].get_xdata()[0] for ax in betas], medians["beta"].sel(item="a"))
    assert_allclose(trait.lines[0].get_xdata(), [medians["eta_mean"], medians["eta_sd"]])
    persons = fit.plot.posteriors(trace, parameters="eta")
    assert_allclose(persons.lines[0].get_xdata(), np.sort(medians["eta"]))

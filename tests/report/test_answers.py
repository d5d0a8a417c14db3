"""The answers beside the model: distributions, smoothed means, bands, errors and series."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import symirt
from benchmarks.checking import band_coverage
from symirt import InputError
from symirt.generated import gpcm
from tests.codegen.support import example_module


def bars(ax):
    """Their heights, by the answer at their middle."""
    corners = ax.patches[0].get_xy()[:-1].reshape(-1, 4, 2)
    return pd.Series(corners[:, 1, 1], corners[..., 0].mean(axis=1).round(6)).sort_index()


def test_a_reversed_ratings_shares_are_in_the_users_codes(awkward, awkward_table):
    ax, shares = awkward.plot.answers()[1], awkward_table.iloc[:, 1].value_counts(normalize=True)
    assert bars(ax).to_dict() == pytest.approx(shares.to_dict())
    assert dict(ax.lines[0].get_xydata()) == pytest.approx(shares.to_dict(), abs=0.02)


def test_a_heap_stands_above_its_prediction():
    known = symirt.from_items("brm", {"delta": [-0.5, 0, 0.5], "tau": 3.0}, scale=(0, 100))
    table = known.simulate(3000, rng=1)
    table.iloc[:600, 0] = 50
    heaped, plain, _ = symirt.fit(table, "brm", scale=(0, 100)).plot.answers()
    assert bars(heaped)[50] > 3 * dict(heaped.lines[0].get_xydata())[50]
    assert_allclose(bars(plain), plain.lines[0].get_ydata(), atol=0.02)


def test_the_smoothed_mean_follows_the_answers_and_not_the_model():
    known = symirt.from_items("two_pl", {"delta": np.zeros(12), "alpha": [0, *[1.5] * 11]})
    axes = symirt.fit(known.simulate(5000, rng=1), "rasch", reverse=[]).plot.curves()
    for ax, is_apart in zip(axes[:2], (True, False), strict=True):
        (x, y), model = ax.lines[2].get_data(), ax.lines[0].get_data()
        assert (abs(y - np.interp(x, *model)).mean() > 0.15) == is_apart


@pytest.mark.parametrize("model", ["two_pl", "brm"])
def test_the_confidence_band_covers_the_true_curve(model):
    assert band_coverage(model, 400, 6, range(25)) == pytest.approx(0.95, abs=0.03)


def test_the_standard_error_is_from_the_information(ratings):
    theta, errors = ratings.plot.standard_error().lines[0].get_data()
    information = gpcm.information(theta[:, None], **ratings.parameters).sum(axis=1)
    assert_allclose(errors, information**-0.5)


def test_a_series_joins_only_transitions(diary, awkward):
    table = diary.simulate(30, rng=2, occasions=20)
    table.loc[25, "b"] = np.nan
    fit = symirt.fit(table, "variability", person="person", reverse="b")
    steps, dots = fit.plot.series(1, "b").lines
    assert_allclose(dots.get_ydata(), table["b"][20:40])
    assert list(steps.get_xdata()[1::3]) == [2, 3, 4, 5, *range(8, 21)]
    with pytest.raises(InputError, match="no person 'nobody'"):
        fit.plot.series("nobody")
    with pytest.raises(InputError, match="not a diary"):
        awkward.plot.series(0)
    with pytest.raises(InputError, match="no responses"):
        diary.plot.answers()


def test_counts_have_a_bar_for_each_number_and_a_band_without_a_top():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.poisson(np.exp(rng.normal(0.5, 0.4, (600, 1)) + np.zeros(4))))
    fit = symirt.fit(table, example_module("poisson_counts")[0])
    ax, shares = fit.plot.answers()[0], table[0].value_counts(normalize=True)
    assert bars(ax)[shares.index].to_dict() == pytest.approx(shares.to_dict())
    assert_allclose(bars(ax), ax.lines[0].get_ydata(), atol=0.04)
    ax = fit.plot.curves(span=(0, 8))[0]
    top = ax.collections[1].get_paths()[0].vertices[:, 1].max()
    assert top > ax.lines[0].get_ydata().max() > table.max().max()
    assert not fit.item_fit()["misfit"].any()

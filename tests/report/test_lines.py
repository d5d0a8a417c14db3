"""What is drawn, against the generated functions and SciPy."""

import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from scipy import stats
from scipy.linalg import null_space
from scipy.special import expit

import symirt
from symirt.generated import baum, gpcm, level_variability, variability


def of_item(fit, row):
    return {name: values[row] for name, values in fit.parameters.items()}


def stationary(matrix):
    vector = null_space(matrix.T - np.eye(len(matrix)), rcond=1e-9)[:, 0]
    return vector / vector.sum()


def test_slider_curves_are_on_the_users_scale_and_keying(sliders):
    a, b, _ = sliders.plot.curves()
    theta, drawn = a.lines[0].get_data()
    assert_allclose(drawn, 10 + 20 * baum.icc(theta, **of_item(sliders, 0)))
    assert_allclose(b.lines[0].get_ydata(), 30 - 20 * baum.icc(theta, **of_item(sliders, 1)))
    assert (a.get_title(), b.get_title()) == ("a", "b (reversed)")


def test_a_sliders_band_runs_between_beta_quantiles(sliders):
    theta, edge = sliders.plot.curves("a", level=0.8).collections[0].get_paths()[0].vertices.T
    below = stats.beta.cdf((edge - 10) / 20, *baum.shapes(theta, **of_item(sliders, 0)))
    assert set(below.round(6)) == {0.1, 0.9}


def test_rating_curves_are_in_the_users_codes(ratings):
    theta, drawn = ratings.plot.curves("b", span=(-1, 5)).lines[0].get_data()
    assert (theta[0], theta[-1]) == (-1, 5)
    assert_allclose(drawn, 6 - gpcm.icc(theta, **of_item(ratings, 1)))


def test_ridges_are_beta_densities(sliders):
    ax = sliders.plot.densities("b", at=[-1, 0.5])
    for place, ridge in zip((-1, 0.5), ax.patches, strict=True):
        width, answer = ridge.get_xy()[1:-2].T
        density = stats.beta.pdf((30 - answer) / 20, *baum.shapes(place, **of_item(sliders, 1)))
        assert_allclose((width - place) / (width - place).max(), density / density.max(), atol=1e-9)


def test_bars_are_category_probabilities(ratings):
    width, answer = ratings.plot.densities("b", at=0).patches[0].get_xy().T
    bars = np.array([width[answer.round() == code].max() for code in (6, 5, 4, 3)])
    assert_allclose(bars / bars.sum(), gpcm.probabilities(0, **of_item(ratings, 1)))


def test_processes_solve_the_bounded_system(sliders):
    (theta, x), (_, y) = (line.get_data() for line in sliders.plot.processes("a").lines)
    z = theta + 1
    assert_allclose(y, expit(z))
    assert_allclose(x, expit(1.2 * z + 2 - 2.5 * np.log1p(np.exp(z))))


def test_category_curves_carry_the_users_codes(ratings):
    lines = ratings.plot.categories("b").lines
    assert [line.get_label() for line in lines] == ["6", "5", "4", "3"]
    expected = gpcm.probabilities(lines[0].get_xdata(), **of_item(ratings, 1))
    assert_allclose([line.get_ydata() for line in lines], expected.T)


def test_conditional_curves_follow_the_previous_code(diary):
    ax = diary.plot.categories("b", previous=1)
    expected = variability.probabilities(ax.lines[0].get_xdata(), 3, **of_item(diary, 1))
    assert_allclose([line.get_ydata() for line in ax.lines], expected.T)
    assert ax.get_title() == "b (reversed)\nafter 1"


def test_transition_matrices_are_hosoyas_and_in_the_users_order(diary):
    a, b = diary.plot.transitions(at=-1.5)
    printed = [[0.570, 0.346, 0.077, 0.006], [0.062, 0.756, 0.169, 0.014]]
    assert_allclose(a.collections[0].get_array()[:2], printed, atol=6e-4)
    assert [text.get_text() for text in a.texts[:4]] == [".57", ".35", ".08", ".01"]
    keyed = variability.transition_matrix(-1.5, **of_item(diary, 1))
    assert_allclose(b.collections[0].get_array(), keyed[::-1, ::-1])


def test_a_diarys_curve_and_information_are_long_run_means(diary):
    eta, change = diary.plot.curves("a").lines[0].get_xydata()[40]
    information = diary.plot.information("a")[0].lines[0].get_ydata()[40]
    matrix, steps = variability.transition_matrix(eta, **of_item(diary, 0)), np.arange(4)
    shares = stationary(matrix)
    assert change == pytest.approx(shares @ (matrix * abs(steps - steps[:, None])).sum(axis=1))
    expected = shares @ variability.information(eta, steps, **of_item(diary, 0))
    assert information == pytest.approx(expected)


def test_the_other_trait_is_held_at_its_mean(diary):
    fit = symirt.from_items("level_variability", diary.parameters, trait_mean=(0, -0.7))
    ax = fit.plot.curves(fit.items.index[0], trait="theta")
    theta, answer = ax.lines[0].get_xydata()[100]
    matrix = level_variability.transition_matrix(theta, -0.7, **of_item(fit, 0))
    assert answer == pytest.approx(stationary(matrix) @ np.arange(4))
    assert ax.get_xlabel() == "θ, at mean η"


def test_information_is_that_of_each_item_and_their_sum(sliders):
    by_item, of_test = sliders.plot.information()
    theta, total = of_test.lines[0].get_data()
    expected = baum.information(theta[:, None], **sliders.parameters)
    assert_allclose([line.get_ydata() for line in by_item.lines], expected.T, rtol=1e-6)
    assert_allclose(total, expected.sum(axis=1), rtol=1e-6)


def marks(ax, marker):
    names = [label.get_text() for label in ax.get_yticklabels()]
    points = [p for line in ax.lines if line.get_marker() == marker for p in line.get_xydata()]
    return [(names[int(row)], place) for place, row in points]


def test_the_map_shows_peaks_and_points_to_one_that_is_never_reached(sliders):
    ax = sliders.plot.person_item_map()
    assert dict(marks(ax, "o")) == pytest.approx({"b (reversed)": np.log(0.8 / 1.2) / 1.5})
    assert [name for name, _ in marks(ax, "x")] == ["a"]  # it peaks at −1.08, and hardly falls
    assert [name for name, _ in marks(ax, ">")] == ["c"]


def test_the_map_shows_thresholds(ratings):
    places = [place for _, place in marks(ratings.plot.person_item_map("c"), "o")]
    assert_allclose(places, np.array([0, 1, 2]) / 1.2, atol=1e-9)


def test_the_map_orders_binary_items_by_difficulty():
    fit = symirt.from_items("two_pl", {"delta": [1.0, -0.7, -9.0], "alpha": [2.0, -1.0, 1.0]})
    ax = fit.plot.person_item_map()
    assert_allclose([place for _, place in marks(ax, "o")], [-0.7, 1], atol=1e-3)
    assert [name for name, _ in marks(ax, "<")] == [fit.items.index[2]]


def test_several_curves_share_one_given_axes(ratings):
    ax = pyplot.subplots()[1]
    assert ratings.plot.curves(["a", "c"], ax=ax) is ax
    theta, drawn = ax.lines[1].get_data()
    assert_allclose(drawn, 3 + gpcm.icc(theta, **of_item(ratings, 2)))
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["a", "c"]

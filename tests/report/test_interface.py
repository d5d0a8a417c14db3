"""Axes in and out, refusals, and names that stay text."""

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import symirt
from symirt import InputError

WITH_ITEM_NAMES = [
    "curves",
    "densities",
    "categories",
    "information",
    "person_item_map",
    "residuals",
    "answers",
]


@pytest.mark.parametrize("name", [*WITH_ITEM_NAMES, "groups", "dependence", "dif"])
def test_names_stay_text_and_the_style_stays_the_users(awkward, name):
    style = dict(matplotlib.rcParams)
    figure = np.ravel(getattr(awkward.plot, name)())[0].figure
    figure.draw_without_rendering()  # as mathematics, two of the names would raise
    texts = {text.get_text().split(" (n")[0]: text for text in figure.findobj(Text)}
    expected = (
        [r"$\g$", "<script>"] if name in ("groups", "dif") else ["$x$", r"$\a$b (reversed)", "=1+1"]
    )
    assert not any(texts[label].get_parse_math() for label in expected)
    assert dict(matplotlib.rcParams) == style


@pytest.mark.parametrize("name", WITH_ITEM_NAMES)
def test_a_plot_draws_on_the_axes_given_and_opens_no_figure(awkward, name):
    figure, ax = pyplot.subplots()
    assert getattr(awkward.plot, name)("<b>", ax=ax) is ax
    assert ax.lines and figure.axes == [ax] and pyplot.get_fignums() == [figure.number]


def test_panels_fill_an_array_of_axes_in_the_order_asked(ratings):
    axes = pyplot.subplots(2, 2)[1]
    used = ratings.plot.categories(["d", "a", "c"], ax=axes)
    assert list(used) == list(axes.flat[:3])
    assert [ax.get_title() for ax in axes.flat] == ["d", "a", "c", ""]


def test_a_legend_keeps_a_name_with_an_underscore_and_fits_the_figure(ratings):
    names = ["_a", *(f"A long question, the number {number}" for number in range(3))]
    figure = symirt.from_items("gpcm", ratings.items.set_axis(names)).plot.information()[0].figure
    figure.draw_without_rendering()
    (legend,) = figure.legends
    assert legend.get_texts()[0].get_text() == "_a"
    assert 0 < legend.get_window_extent().x0 < legend.get_window_extent().x1 < figure.bbox.width


def test_long_names_keep_their_ends_and_do_not_run_into_each_other():
    stem = "How much do you agree with the following statement, number"
    items = symirt.from_items("rasch", {"delta": np.zeros(40)}).items
    fit = symirt.from_items("rasch", items.set_axis([f"{stem} {n}" for n in range(40)]))
    axes = fit.plot.curves()
    axes[0].figure.draw_without_rendering()
    boxes = [ax.title.get_window_extent() for ax in axes]
    assert all(ax.get_title().endswith(f" {n}") for n, ax in enumerate(axes))
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize(
    ("model", "name", "options", "message"),
    [
        ("sliders", "categories", {}, "densities"),
        ("sliders", "transitions", {}, "not a diary"),
        ("ratings", "processes", {}, "differential equations"),
        ("diary", "person_item_map", {}, "no location"),
        ("ratings", "residuals", {}, "holds no responses"),
        ("ratings", "dif", {}, "holds no responses"),
        ("ratings", "curves", {"items": "zebra"}, "no such fitted item"),
        ("ratings", "curves", {"items": []}, "chooses no item"),
        ("ratings", "curves", {"trait": "eta"}, "no such trait"),
        ("ratings", "curves", {"level": 95}, "between 0 and 1"),
        ("ratings", "curves", {"span": (2, -2)}, "span="),
        ("ratings", "curves", {"ax": "left"}, "matplotlib axes"),
        ("ratings", "densities", {"at": "high"}, "at="),
        ("ratings", "categories", {"previous": 3}, "for diaries"),
        ("diary", "categories", {"previous": 0}, "coded 1 to 4"),
        ("ratings", "posteriors", {"trace": None}, r"fit.sample\(\)"),
    ],
)
def test_refusals_say_what_is_wrong_and_leave_no_figure(request, model, name, options, message):
    with pytest.raises(InputError, match=message):
        getattr(request.getfixturevalue(model).plot, name)(**options)
    assert not pyplot.get_fignums()


def test_too_few_axes_are_refused(ratings):
    with pytest.raises(InputError, match="4 panels, but ax= gives 1"):
        ratings.plot.categories(ax=pyplot.subplots()[1])


def test_groups_need_a_group_column(ratings):
    with pytest.raises(InputError, match="group="):
        symirt.fit(ratings.simulate(200, rng=1), "gpcm").plot.groups()

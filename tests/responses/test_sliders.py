import numpy as np
import pytest

from symirt.errors import InputError
from symirt.responses import read
from tests.responses.support import SLIDER, sliders, with_cell


def test_answers_become_shares_and_are_not_clipped():
    table = {"a": [0, 0.1, 100, np.nan], "b": [25, 50, 100, 0]}
    values = read(table, SLIDER, scale=(0, 100), reverse="b").values
    np.testing.assert_allclose(values, [[0, 0.001, 1, np.nan], [0.75, 0.5, 0, 1]])


def test_the_ends_are_never_guessed():
    with pytest.raises(InputError, match=r"'a' has .* in row 0.*scale="):
        read(sliders(), SLIDER)
    with pytest.raises(InputError, match=r"'b' has -9 in row 4.*missing="):
        read(with_cell(sliders(), 4, "b", -9), SLIDER, scale=(0, 100))


CARD = np.array([0, 15, 30, 40, 50, 60, 70, 85, 100])


@pytest.mark.parametrize(
    ("values", "scale", "point"),
    [
        (np.arange(101), (0, 100), 0.055),
        (np.arange(30, 71), (0, 100), 0.055),
        (np.arange(0, 101, 5), (0, 100), 0.075),
        (np.arange(0, 101, 10), (0, 100), 0.05),
        (CARD, (0, 100), 0.075),
        (np.array([0, 20, 35, 50, 65, 80, 100]), (0, 100), 0.1),
        (np.arange(1, 8), (1, 7), 1 / 12),
        (np.arange(101) / 100, (0, 1), 0.055),
        (np.arange(8) / 7, (0, 1), 1 / 14),
        (np.sqrt(np.arange(1000) / 10), (0, 10), 0.05),
    ],
)
def test_an_end_stops_midway_between_common_values(values, scale, point):
    answers = np.random.default_rng(0).choice(values, (2, 500)).astype(float)
    answers[0, :4] = scale[0] + np.ptp(scale) * np.array([0.03, 0.07, 0.41, 0.98])  # strays
    items = read(dict(zip("ab", answers, strict=True)), SLIDER, scale=scale).layout.items
    assert [item.censor for item in items] == pytest.approx([point, point], rel=1e-5)


@pytest.mark.parametrize("reverse", [[], ["a"]])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("percent", range(1, 30))
def test_an_answer_on_the_censoring_point_is_censored(percent, dtype, reverse):
    c, answers = percent / 100, np.array([percent / 10, (100 - percent) / 10, 5], dtype)
    values = read({"a": answers}, SLIDER, scale=(0, 10), censor=c, reverse=reverse).values[0]
    assert ((values <= c) | (values >= 1 - c)).tolist() == [True, True, False]


def test_censoring_is_reported_and_may_be_off_only_without_ends():
    table = {"a": [0, 30, 60, 70]}
    assert "c = 0.05 of an end are censored: 25.0%" in read(table, SLIDER, scale=(0, 100)).notes[0]
    assert read(table, SLIDER, scale=(-1, 101), censor=0).layout.items[0].censor == 0
    with pytest.raises(InputError, match=r"'a' has 0 in row 0.*censor="):
        read(table, SLIDER, scale=(0, 100), censor={"a": 0})


def test_a_heap_is_named_unless_it_is_on_an_end():
    table = sliders(4000)
    table.loc[:999, ["b", "c"]] = 50, 0
    (warning,) = read(table, SLIDER, scale=(0, 100)).warnings
    assert warning.endswith(": b (25% on 50).")


def test_the_mode_of_a_coarse_scale_is_no_heap():
    assert read((sliders(500) / 20).round(), SLIDER, scale=(0, 5)).warnings == ()


def test_columns_that_are_no_sliders_are_named():
    table = sliders().assign(vote=[0, 1] * 30)
    with pytest.raises(InputError, match=r"'vote'.*exclude="):
        read(table, SLIDER, scale=(0, 100))
    assert "'vote'" in read(table, SLIDER, scale=(0, 100), items="a:vote").warnings[0]
    assert (
        "grade" in read(sliders().assign(grade=[1, 2, 3] * 20), SLIDER, scale=(0, 100)).warnings[-1]
    )


@pytest.mark.parametrize(
    "option",
    [{"scale": 100}, {"scale": (5, 1)}, {"scale": (0, np.inf)}, {"censor": 0.5}, {"censor": "x"}],
)
def test_a_malformed_option_is_named(option):
    with pytest.raises(InputError, match=f"{next(iter(option))}="):
        read(sliders() / 100, SLIDER, **option)


def test_sliders_below_zero_are_keyed_by_their_own_answers():
    rng = np.random.default_rng(0)
    latent = np.array([1, 1, -1, 1]) * rng.normal(size=(200, 1)) + rng.normal(size=(200, 4))
    found = read(-100 / (1 + np.exp(latent)), SLIDER, scale=(-100, 0), reverse="auto")
    assert [item.reversed for item in found.layout.items] == [False, False, True, False]

import numpy as np
import pandas as pd
import pytest

import symirt
from symirt.errors import InputError
from symirt.responses import Item, Layout, Responses, read, reread, to_table, transitions
from symirt.runtime.supports import Interval, Ordinal
from tests.responses.support import DIARY, RATING, SLIDER, diary, ratings, same, sliders

FITTED = read(ratings().assign(flat=1, arm="x"), RATING, reverse="q2", group="arm", missing=9)


@pytest.mark.parametrize(
    "person",
    [
        {"q3": 5, "q2": 1, "q1": 9, "note": "late"},
        pd.Series({"Q2": 1, "Q3": 5}),
        [None, 1, 5, None],
        np.array([[np.nan, 1, 5, np.nan]]),
    ],
)
def test_one_person_in_any_form(person):
    assert reread(person, FITTED.layout).values.T.tolist() == [[-1, 4, 4, -1]]


def test_absent_items_are_named():
    assert "q1, q3, q4" in reread({"q2": 1}, FITTED.layout).warnings[0]


@pytest.mark.parametrize(
    ("table", "message"),
    [({"q1": 6}, "'q1' has 6"), ({"x": 1}, "none of the fit's items"), ([1, 2], "2 columns")],
)
def test_new_data_that_does_not_suit_the_fit_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        reread(table, FITTED.layout)


@pytest.mark.parametrize("items", [None, "item3,item1", "item4,item2,item3,item1"])
def test_the_original_array_is_read_again(items):
    table = ratings().to_numpy()
    responses = read(table, RATING, items=items)
    assert same(reread(table, responses.layout), responses)


def test_a_long_fit_takes_long_and_wide_data():
    table = ratings().reset_index().melt("index")
    fitted = read(table, RATING, person="index", item="variable", response="value")
    assert same(reread(table, fitted.layout), fitted)
    assert same(reread(ratings(), fitted.layout), fitted)
    one = reread(table[table["index"] == 0].drop(columns="index"), fitted.layout)
    assert np.array_equal(one.values, fitted.values[:, :1])


def test_one_persons_diary_needs_times_but_no_id():
    layout = read(diary(), DIARY, person="id", time="day").layout
    assert reread(diary()[:15].drop(columns="id"), layout).follows.sum() == 14
    with pytest.raises(InputError, match="'day'"):
        reread(diary().drop(columns="day"), layout)


def test_a_table_comes_back_as_it_was_given():
    table = sliders().assign(arm=["x", "y"] * 30)
    responses = read(table, SLIDER, scale=(0, 100), reverse="b", group="arm")
    pd.testing.assert_frame_equal(to_table(responses), table, check_like=True, check_exact=True)


def test_decode_takes_answers_and_expectations():
    item = Item("q", Ordinal(1, 5), reversed=True)
    np.testing.assert_array_equal(item.decoded(np.int8([0, -1, 4])), [5, np.nan, 1])
    assert item.decoded(0.5) == 4.5 and Item("q", Interval(1, 5), True).decoded(0.25) == 4


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"person": "who", "within": ["day"]},
        {"time": "beep", "max_gap": 0.1},
        {"person": "who", "time": "beep", "within": ["week", "day"], "max_gap": 3},
        {"person": "who", "time": "sent", "max_gap": "90min"},
    ],
)
def test_a_diary_built_by_hand_makes_the_round_trip(options):
    layout = Layout((Item("a", Ordinal(1, 5)), Item("b", Ordinal(-2, 2), True)), options, True)
    values = np.int8([[0, 1, 2, -1, 4, 0, 1], [4, -1, 2, 1, 0, 3, 3]])
    owner, follows = np.array([0, 0, 0, 0, 0, 2, 2]), np.array([0, 1, 1, 0, 1, 0, 1], bool)
    made = Responses(layout, values, pd.Index(["z", "y", "x"]), pd.RangeIndex(7), owner, follows)
    again = reread(to_table(made), layout)
    assert same(again, made) and list(again.persons) == ["z", "y", "x"]
    assert np.array_equal(again.owner, owner)
    assert np.array_equal(transitions(again), transitions(made))


def test_renamed_items_are_refused_with_their_likely_matches():
    renamed = ratings().rename(columns={"q2": "Q_02", "q4": "q4_post"})
    with pytest.raises(InputError, match="'Q_02' for 'q2', 'q4_post' for 'q4'"):
        reread(renamed, FITTED.layout)


def test_a_short_form_is_scored_with_a_warning_and_may_have_background():
    fit = symirt.fit(ratings(), "pcm")
    with pytest.warns(UserWarning, match="unanswered: q3, q4") as caught:
        scores = fit.score_persons(ratings()[["q1", "q2"]].assign(age=30, comment="fine"))
    assert caught[0].filename == __file__
    blank = fit.score_persons(ratings().assign(q3=np.nan, q4=np.nan, weight=70))
    pd.testing.assert_frame_equal(scores, blank)

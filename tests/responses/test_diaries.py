import json

import numpy as np
import pandas as pd
import pytest

from symirt.errors import InputError
from symirt.responses import MISSING, read, transitions
from tests.responses.support import DIARY, RATING, diary, same

TIMED = {"person": "id", "time": "day"}


def pairs(table, item=0, **options):
    current, previous = transitions(read(table, DIARY, person="id", scale=(0, 9), **options))
    assert np.array_equal(current == MISSING, previous == MISSING)
    return [(a, b) for a, b in zip(previous[item], current[item], strict=True) if a != MISSING]


def test_rows_are_sorted_and_no_transition_spans_a_gap():
    table = {"id": [1, 1, 2, 1, 1, 2], "t": [5, 2, 7, 1, 4, 6], "q": [5, 2, 7, 1, 4, 6]}
    assert pairs(table, time="t") == [(1, 2), (4, 5), (6, 7)]
    assert pairs(table, time="t", max_gap=2) == [(1, 2), (2, 4), (4, 5), (6, 7)]


def test_a_wide_gap_reaches_over_one_items_skipped_answer():
    table = {"id": 1, "t": [1, 2, 3, 4], "q": [1, None, 3, 4], "r": [1, 2, 3, 4]}
    assert pairs(table, time="t") == [(3, 4)]
    assert pairs(table, time="t", max_gap=2) == [(1, 3), (3, 4)]


def test_no_transition_leaves_its_day():
    table = {"id": 1, "day": [1, 1, 2, 2], "beep": [1, 2, 3, 4], "q": [1, 2, 3, 4]}
    assert pairs(table, time="beep", within="day") == [(1, 2), (3, 4)]


def test_without_time_an_empty_row_breaks_the_chain():
    table = {"id": [1, 2, 1, 1, 1, 2], "q": [1, 5, 2, None, 4, 6]}
    assert pairs(table) == [(1, 2), (5, 6)]
    assert "row order" in read(table, DIARY, person="id").notes[0]


@pytest.mark.parametrize("form", [None, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%d %b %Y"])
def test_dates_need_a_duration(form):
    days = pd.to_datetime(["2024-01-31", "2024-02-01", "2024-02-03", "2024-01-30"])
    table = {"id": 1, "t": days.strftime(form) if form else days, "q": [2, 3, 4, 1]}
    assert pairs(table, time="t", max_gap="1d") == [(1, 2), (2, 3)]
    assert pairs(table, time="t", max_gap=pd.Timedelta(days=2)) == [(1, 2), (2, 3), (3, 4)]
    with pytest.raises(InputError, match=r"max_gap=.*duration"):
        pairs(table, time="t")


@pytest.mark.parametrize(
    ("times", "gap", "message"),
    [
        (["01/02/2024", "02/02/2024", "03/02/2024"], "1 day", "day or the month"),
        (["2024-01-01", "soon", "2024-01-03"], "1 day", "'soon' in row 1"),
        ([1, 1.5, 2], None, "not a counter"),
        ([1, 2, 3], "3h", "must be a number"),
        ([1, 2, 3], -1, "positive"),
        ([1, 2, 3], "often", "positive"),
        ([10, 20, 30], None, "no transitions"),
    ],
)
def test_unusable_times_are_refused(times, gap, message):
    with pytest.raises(InputError, match=message):
        pairs({"id": 1, "t": times, "q": [1, 2, 3]}, time="t", max_gap=gap)


def test_repeats_are_refused_with_advice_that_fits():
    table = pd.concat([diary(), diary().iloc[[3]].assign(q1=1)], ignore_index=True)
    with pytest.raises(InputError, match=r'row 3 and row 45.*duplicates="first"'):
        read(table, DIARY, **TIMED)
    assert same(read(table, DIARY, duplicates="first", **TIMED), read(diary(), DIARY, **TIMED))
    with pytest.raises(InputError, match="within="):
        read(diary().assign(day=diary().day % 3), DIARY, **TIMED)


def test_a_long_diary_gives_what_the_wide_one_does():
    table = diary().melt(["id", "day"])
    responses = read(table, DIARY, item="variable", response="value", **TIMED)
    assert np.array_equal(transitions(responses), transitions(read(diary(), DIARY, **TIMED)))


def test_what_is_saved_names_no_person():
    table = diary(days=5).assign(lone=np.nan)
    table.loc[table.id == "bob", ["q1", "q2"]] = np.nan
    table.loc[[0, 2], "lone"] = 1, 2
    responses = read(table, DIARY, **TIMED)
    saved = json.dumps([responses.layout.options, responses.notes, responses.warnings])
    assert list(responses.persons) == ["ann", "bob", "eve"]
    assert not any(name in saved for name in ("ann", "bob", '"eve'))
    assert "series are short" in saved and "no transitions: lone" in saved


def test_options_must_suit_the_model():
    with pytest.raises(InputError, match="needs person="):
        read(diary(), DIARY)
    with pytest.raises(InputError, match="for diaries"):
        read(diary(), RATING, **TIMED)
    with pytest.raises(InputError, match=r"'day'.*time="):
        read(diary(), DIARY, person="id")


def test_an_id_typed_in_full_width_digits_is_the_same_person(tmp_path):
    rows = ["id,a,b", "７,1,2", "7,2,1", "7,1,1", "8,2,2", "8,1,2"]
    (tmp_path / "diary.csv").write_text("\n".join(rows), "utf-8")
    assert list(read(tmp_path / "diary.csv", DIARY, person="id").persons) == [7, 8]


@pytest.mark.parametrize("is_long", [False, True])
def test_answered_rows_with_no_time_join_no_transition(is_long):
    table, roles = diary(), dict(TIMED)
    expected = transitions(read(table.drop([3, 20]), DIARY, **roles))
    table["day"] = table["day"].mask(table.index.isin([3, 20]))
    if is_long:
        table, roles = table.melt(["id", "day"]), roles | {"item": "variable", "response": "value"}
    found = read(table, DIARY, **roles)
    np.testing.assert_array_equal(transitions(found), expected)
    assert f"'day' is empty in {4 if is_long else 2} rows with answers" in found.warnings[0]

import numpy as np
import pandas as pd
import pytest

from symirt.errors import InputError
from symirt.reading.table import Table
from symirt.reading.times import read_times
from symirt.responses import read
from tests.responses.support import DIARY


def hours(*times):
    table = Table.of(pd.DataFrame({"t": times}))
    return (np.diff(read_times(table, "t", "1 day").elapsed) / 3600).tolist()


@pytest.mark.parametrize(
    ("first", "second", "gap"),
    [
        ("2024/03/13 9:00:00 PM GMT+2", "2024/03/14 9:00:00 AM GMT+3", 11),
        ("2024/03/13 9:00:00 PM GMT-5:30", "2024/03/14 12:00:00 AM GMT", -2.5),
        ("2024-03-13 09:00 CET", "2024-03-13 11:30 CET", 2.5),
        ("2024-03-13 09:00 IST", "2024-03-13 11:30 IST", 2.5),
        ("2024-03-31 01:00 CET", "2024-03-31 04:00 CEST", 2),
        ("2024-03-13T09:00:00Z", "2024-03-13T12:00:00.000+01:00", 2),
        ("20240313T090000Z", "20240313T100000Z", 1),
        ("24-03-13", "24-03-14", 24),
        ("13-03-24", "14-03-24", 24),
        ("3/13/24", "3/14/24", 24),
        ("28.2. 9:00", "1.3. 9:00", 24),
        ("31 May 2024", "1 Jun 2024", 24),
        ("May 31st, 2024 at 9 p.m.", "Saturday, June 1, 2024 12:30 PM", 15.5),
        ("3/13/2024 9:00 PM", "3/14/2024 10:00 AM", 13),
        ("01.02.2024 9:00", "02.02.2024 9:00", 24),
        ("13mar2024 09:00:00", "14MAR2024:09:00:00", 24),
        ("Wed Mar 13 09:00:00 CET 2024", "Thu Mar 14 08:00:00 CET 2024", 23),
        ("Wed Mar 13 2024 09:00:00 GMT+0100 (Central European Time)", "2024-03-13 09:00Z", 1),
        ("9:00", "13:30", 4.5),
        ("2024-01", "2024-02", 31 * 24),
        (20240131, 20240201, 24),
        (202401312300, 202402010030, 1.5),
    ],
)
def test_the_gap_between_two_times(first, second, gap):
    assert hours(first, second) == [gap]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["1/2/2024 9:00 PM", "1/3/2024 9:00 PM"], "may come first"),
        (["13/2/2024", "2/14/2024"], "like the others"),
        (["3 Mär 2024", "4 Mär 2024"], "like the others"),
        (["2024-03-13 09:00 IST", "2024-03-13 11:00 CET"], "IST.*time zone"),
    ],
)
def test_what_cannot_be_known_is_refused(times, message):
    with pytest.raises(InputError, match=message):
        hours(*times)


def follows(times, **options):
    table = pd.DataFrame({"id": 1, "t": times, "q": np.arange(len(times)) % 3})
    return read(table, DIARY, person="id", time="t", **options).follows.tolist()


@pytest.mark.parametrize("start", ["2024-03-29 09:00", "2024-10-25 09:00"])
@pytest.mark.parametrize("form", [None, "%Y-%m-%d %H:%M%z", "%d %b %Y %H:%M %Z"])
def test_a_daily_diary_runs_through_a_clock_change(start, form):
    days = pd.date_range(start, periods=6, tz="Europe/Berlin").delete(4)
    chain = follows(days.strftime(form) if form else days, max_gap="1 day")
    assert chain == [False, True, True, True, False]


def test_dates_as_whole_numbers_count_days():
    assert follows([20240130, 20240131, 20240201, 20240203]) == [False, True, True, False]


def test_answered_rows_with_no_time_join_no_transition():
    table = pd.DataFrame({"id": 1, "t": [1, 2, None, 4, None, 5], "q": [1, 2, 3, 1, 3, 2]})
    for shape, long in ((table, {}), (table.assign(i="mood"), {"item": "i", "response": "q"})):
        responses = read(shape, DIARY, person="id", time="t", **long)
        assert responses.follows.tolist() == [False, True, False, True]
        assert "'t' is empty in 2 rows with answers" in " ".join(responses.warnings)

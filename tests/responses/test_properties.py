import json
from itertools import pairwise

import numpy as np
import pandas as pd
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from symirt.errors import InputError
from symirt.responses import MISSING, Demands, read, reread, to_table, transitions
from symirt.runtime.supports import Interval, Ordinal
from tests.responses.support import DIARY, same

quick = settings(derandomize=True, max_examples=120, deadline=None, database=None)

CODES = st.sampled_from([1, 2, 3, 4, None])
ODD = st.sampled_from([0, 0.5, -9, 99, 1e30, -np.inf, True, "2", "x", "", "1,5", pd.NA, 1j, (1,)])
DEMANDS = st.builds(
    Demands, st.sampled_from([Interval, Ordinal]), st.none(), st.just(False), st.booleans()
)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "scale": st.sampled_from([(0, 5), (1, 4), {"a": (-9, 99)}]),
        "reverse": st.sampled_from(["auto", "a", []]),
        "missing": st.sampled_from([99, "x,-9"]),
        "person": st.just("c"),
        "group": st.just("b"),
        "duplicates": st.just("first"),
    },
)


def tables(cells):
    rows = st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=8)
    return rows.map(lambda rows: pd.DataFrame(rows, columns=["a", "b", "c"]))


@quick
@given(tables(CODES) | tables(CODES | ODD), DEMANDS, OPTIONS)
def test_any_table_is_refused_or_read_soundly(table, demands, options):
    before = table.copy()
    try:
        responses = read(table, demands, **options)
    except InputError:
        assert table.equals(before)
        return
    for item, row in zip(responses.layout.items, responses.values, strict=True):
        answers = row[row >= 0]
        top = item.support.top
        assert answers.min() < answers.max() <= top
    assert json.loads(json.dumps(responses.layout.options)) == responses.layout.options
    assert same(reread(table, responses.layout), responses)
    assert same(reread(to_table(responses), responses.layout), responses)


@quick
@given(
    st.dictionaries(
        st.tuples(st.integers(1, 2), st.integers(1, 2), st.integers(1, 5)),
        st.tuples(CODES, CODES),
        min_size=8,
    ),
    st.integers(1, 3),
)
def test_transitions_are_those_of_the_definition(occasions, gap):
    table = pd.DataFrame([k + v for k, v in occasions.items()], columns=["id", "day", "t", *"ab"])
    options = {"person": "id", "time": "t", "within": "day", "max_gap": gap, "scale": (1, 4)}
    try:
        responses = read(table, DIARY, **options)
    except InputError:
        reject()
    for name, current, previous in zip(responses.names, *transitions(responses), strict=True):
        answers = table.dropna(subset=name).sort_values(["id", "day", "t"]).to_dict("records")
        expected = [
            (a[name] - 1, b[name] - 1)
            for a, b in pairwise(answers)
            if (a["id"], a["day"]) == (b["id"], b["day"]) and b["t"] - a["t"] <= gap
        ]
        paired = current != MISSING
        assert sorted(zip(previous[paired], current[paired], strict=True)) == sorted(expected)
    for again in (table, to_table(responses)):
        assert np.array_equal(transitions(reread(again, responses.layout)), transitions(responses))

"""Totals and copies among the columns. All the data is simulated."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symirt import InputError
from symirt.responses import read
from tests.responses.support import BINARY, RATING, SLIDER, ratings, sliders

BITS = (ratings(200, 6) > 3) * 1
GAPPY = ratings(200, 6).mask(np.random.default_rng(0).random((200, 6)) < 0.1)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (BITS.assign(x=BITS.sum(axis=1)), "'x' is a sum or mean of q1, q2, q3, q4, q5, q6"),
        (BITS.assign(x=BITS.q1 + BITS.q2, y=BITS.q3 + BITS.q4), r'exclude=\["x", "y"\]'),
        (BITS.assign(x=BITS.q3), "'x' is a copy of q3"),
        (GAPPY.assign(x=6 - GAPPY.q2), "'x' is a copy of q2"),
        (GAPPY.assign(x=GAPPY.q1 + GAPPY.q5), "'x' is a sum or mean of q1, q5"),
        (GAPPY.assign(x=GAPPY[["q1", "q5"]].sum(axis=1)), "'x' is a sum or mean of q1, q5"),
    ],
)
def test_a_column_made_from_others_is_refused_by_name(table, message):
    with pytest.raises(InputError, match=message):
        read(table, RATING)
    assert "count twice" in read(table, RATING, items=list(table)).warnings[0]


def test_a_rounded_mean_of_sliders():
    table = sliders(200)
    with pytest.raises(InputError, match="'overall' is a sum or mean of a, b, c"):
        read(table.assign(overall=table.mean(axis=1).round()), SLIDER, scale=(0, 100))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(5, 120), st.integers(3, 60), st.integers(0, 999), st.sampled_from([0, 0.3, 0.8]))
def test_sound_items_are_never_taken_for_totals(persons, items, seed, gaps):
    table = ratings(persons, items, seed, loading=2)
    table = table.mask(np.random.default_rng(seed).random(table.shape) < gaps)
    table.iloc[0], table.iloc[1] = 1, 5
    binary = (table > 4).where(table.notna()) * 1.0
    for found in (read(table, RATING, scale=(1, 5)), read(binary, BINARY)):
        assert len(found.names) == items

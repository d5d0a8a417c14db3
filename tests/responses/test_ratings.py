import tracemalloc

import numpy as np
import pandas as pd
import pytest

import symirt
from symirt.errors import InputError
from symirt.responses import MISSING, read
from tests.responses.support import BINARY, DIARY, RATING, RISING, diary, ratings, same, with_cell


def ends(responses):
    return [(item.low, item.high) for item in responses.layout.items]


@pytest.mark.parametrize("shift", [-3, -1, 0, 2, 124, 1000, -130])
def test_any_run_of_codes_gives_the_same_categories(shift):
    responses = read(ratings() + shift, RATING)
    assert np.array_equal(responses.values, ratings().to_numpy().T - 1)
    assert responses.values.dtype == np.int8 and responses.values.flags.c_contiguous
    assert set(ends(responses)) == {(1 + shift, 5 + shift)}


@pytest.mark.parametrize("unchosen", [{3: 2}, {1: 2}, {5: 4}, {1: 2, 5: 4}])
def test_a_category_nobody_chose_keeps_its_place(unchosen):
    table = ratings().replace({"q2": unchosen})
    responses = read(table, RATING)
    assert ends(responses)[1] == (1, 5)
    assert np.array_equal(responses.values[1], table.q2 - 1)


def test_items_may_have_scales_of_their_own():
    table = ratings(200, 5) - 1
    table["q1"] = table.q1 > 2
    table[["q2", "q3"]] //= 2
    assert ends(read(table, RATING)) == [(0, 1), (0, 2), (0, 2), (0, 4), (0, 4)]
    scale = {"q5": (0, 6), "q*": (0, 5)}
    assert ends(read(table, RATING, scale=scale)) == [(0, 5)] * 4 + [(0, 6)]


@pytest.mark.parametrize("scale", [None, (1, 5)])
@pytest.mark.parametrize("code", [99, -9, 9, 8, -1, 999, -99, -128, 77])
def test_a_missing_code_is_never_a_category(code, scale):
    table = with_cell(ratings(), 7, "q3", code)
    with pytest.raises(InputError, match=rf"'q3' has {code} in row 7.*missing="):
        read(table, RATING, scale=scale)
    for missing in (code, [code], f"{code},55", {"q3": code}):
        assert read(table, RATING, scale=scale, missing=missing).values[2, 7] == MISSING


def test_minus_one_beside_zero_is_named():
    assert "-1 was taken" in read(with_cell(ratings() - 1, 0, "q1", -1), RATING).warnings[0]


@pytest.mark.parametrize("value", [2.5, np.inf, 1e300, "agree"])
def test_a_cell_that_is_no_code_is_named(value):
    with pytest.raises(InputError, match=r"'q2' has .* in row 11"):
        read(with_cell(ratings(), 11, "q2", value), RATING)


def test_a_wrong_cell_is_found_in_any_block():
    with pytest.raises(InputError, match=r"2\.5 in row 9999"):
        read(with_cell(ratings(10_000), 9999, "q1", 2.5), RATING)


def test_a_binary_model_takes_two_adjacent_codes():
    table = ratings() > 3
    assert same(read(table, BINARY), read(table + 1, BINARY))
    with pytest.raises(InputError, match=r"'q1'.*gpcm"):
        read(ratings(), BINARY)
    with pytest.raises(InputError, match="takes 2 categories"):
        read(table, BINARY, scale=(0, 4))


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("user_id", np.arange(60) % 5 + 1),
        ("Gender", np.arange(60) % 2 + 1),
        ("number", np.arange(60)),
        ("ticket", np.arange(60) * 7 % 60),
        ("years", np.arange(60) % 5 + 18),
        ("remark", ["fine", "late"] * 30),
        ("sent", pd.date_range("2024-01-01", periods=60)),
    ],
)
def test_a_column_that_is_no_item_is_named(name, column):
    table = ratings().assign(**{name: column})
    with pytest.raises(InputError, match=rf"'{name}'.*exclude="):
        read(table, RATING)
    assert same(read(table, RATING, exclude=name), read(ratings(), RATING))


def test_listed_items_are_not_judged_by_name():
    assert read(ratings().rename(columns={"q1": "sex"}), RATING, items="sex,q2").names[0] == "sex"


def test_constant_and_empty_items_are_left_out_and_named():
    responses = read(ratings().assign(flat=3, void=np.nan), RATING, reverse="flat")
    assert same(responses, read(ratings(), RATING))
    assert "flat" in responses.warnings[0] and "void" in responses.warnings[1]
    with pytest.raises(InputError, match="No item can be fitted"):
        read([[1, 2], [1, 2]], RATING)


@pytest.mark.parametrize(
    "dtype", ["Int64", "float32", "uint8", "object", "string", "category", "int64[pyarrow]"]
)
def test_the_type_of_a_column_does_not_matter(dtype):
    assert same(read(ratings().astype(dtype), RATING), read(ratings(), RATING))


def test_masked_and_absent_cells_are_missing():
    expected = [[0, MISSING, 1], [1, 0, MISSING]]
    masked = np.ma.masked_equal([[1, 2], [0, 1], [2, 0]], 0)
    lists = [[1, 2], [None, 1], [2, None]]
    for table in (masked, lists, pd.DataFrame(lists).astype("Int8")):
        assert read(table, RATING).values.tolist() == expected


def test_limits_are_refused():
    with pytest.raises(InputError, match="limit is 2,000"):
        read(np.zeros((3, 2001)), RATING)
    with pytest.raises(InputError, match="limit is 20,000"):
        read(np.zeros((3, 100_000)), RATING)
    with pytest.raises(InputError, match="limit of 101"):
        read(ratings(), RATING, scale=(0, 1e9))
    binned = read(diary(), DIARY, person="id", time="day", scale=(0, 100))
    assert binned.layout.items[0].categories <= 21


def test_a_large_table_is_not_copied():
    table = ratings(200_000, 10).to_numpy(float)
    tracemalloc.start()
    read(table, RISING)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < table.nbytes / 2


@pytest.mark.parametrize(
    ("options", "high", "low"),
    [
        ({}, "q2, q3, q4", "q1"),
        ({"high": "q1"}, "q1", "q2, q3, q4"),
        ({"reverse": "q1"}, "q2, q3, q4", "q1"),
    ],
)
def test_the_summary_says_what_a_high_score_goes_with(options, high, low):
    table = ratings(200).assign(q1=lambda table: 6 - table["q1"])
    fit = symirt.fit(table, "gpcm", **options)
    assert f"high answers to {high}, and with low answers to {low}\n" in fit.summary()
    assert (
        table[low[:2]].corr(fit.persons["theta"]) < 0 < table[high[:2]].corr(fit.persons["theta"])
    )

"""Choosing columns, keying items, and telling persons apart."""

import numpy as np
import pandas as pd
import pytest

from symirt.errors import InputError
from symirt.responses import MISSING, read
from tests.responses.support import RATING, RISING, ratings, same, with_cell

LONG = {"person": "id", "item": "question", "response": "answer"}


def reversed_names(responses):
    return {item.name for item in responses.layout.items if item.reversed}


def long_table():
    wide = ratings().assign(id=[f"p{n}" for n in range(60)], arm=["x", "y"] * 30)
    return wide.melt(["id", "arm"], var_name="question", value_name="answer")


@pytest.mark.parametrize(
    ("choice", "names"),
    [
        ("N1:N3", ["N1", "N2", "N3"]),
        ("N3, N1", ["N3", "N1"]),
        (["N?", "N1"], ["N1", "N2", "N3"]),
        ("n2", ["N2"]),
        ("a,b", ["a,b"]),
        ("N*", ["N*"]),
        ("x[*", ["x[1]"]),
    ],
)
def test_names_ranges_and_patterns(choice, names):
    table = ratings(items=6).set_axis(["N1", "N2", "N3", "a,b", "x[1]", "N*"], axis=1)
    table = table.drop(columns="N*") if "N?" in choice else table
    assert read(table, RATING, items=choice).names == names


@pytest.mark.parametrize("option", ["items", "exclude", "reverse", "group", "person", "high"])
def test_a_mistyped_name_gets_a_suggestion(option):
    with pytest.raises(InputError, match=rf"{option}=.*Did you mean 'Happy'"):
        read(ratings().rename(columns={"q1": "Happy"}), RATING, **{option: "Hapy"})


def test_a_repeated_name_matters_only_if_used():
    table = ratings().set_axis(["a", "b", "c", "c"], axis=1)
    assert read(table, RATING, items="a,b").names == ["a", "b"]
    with pytest.raises(InputError, match="Several columns are named 'c'"):
        read(table, RATING)


@pytest.mark.parametrize("table", [None, 3, [], [[1, 2], [1]], np.zeros((2, 2, 2)), pd.DataFrame()])
def test_what_is_no_table_is_refused(table):
    with pytest.raises(InputError):
        read(table, RATING)


def test_a_falling_item_is_refused_unless_a_list_is_given():
    clean = ratings(300)
    table = clean.assign(q2=6 - clean.q2)
    with pytest.raises(InputError, match=r"rest: q2\. .*reverse="):
        read(table, RISING)
    assert reversed_names(read(table, RISING, reverse=[])) == set()
    assert same(read(table, RISING, reverse="q2"), read(clean, RISING))
    assert same(read(table, RISING, reverse="auto"), read(clean, RISING))
    assert reversed_names(read(table, RISING, reverse="auto", high="q2")) == {"q1", "q3", "q4"}


@pytest.mark.parametrize("items", [2, 4])
def test_equal_sides_are_keyed_whatever_the_order(items):
    table = ratings(200, items)
    table.iloc[:, ::2] = 6 - table.iloc[:, ::2]
    turned = [
        reversed_names(read(t, RISING, reverse="auto")) for t in (table, table.iloc[::-1, ::-1])
    ]
    assert turned[0] == turned[1] and len(turned[0]) == items / 2


@pytest.mark.parametrize("persons", [8, 20, 50])
def test_small_noisy_samples_are_not_refused(persons):
    for seed in range(40):
        assert not reversed_names(read(ratings(persons, 8, seed, loading=0.3), RISING))


def test_a_person_with_no_answers_keeps_their_row():
    table = ratings().astype(float).set_axis(range(100, 160))
    table.loc[103] = np.nan
    responses = read(table, RATING)
    assert responses.persons.equals(table.index) and (responses.values[:, 3] == MISSING).all()


def test_a_repeated_person_is_refused_among_answered_rows():
    table = {"id": ["a", "b", "a", "c", "c"], "q": [1, 2, 3, None, 3]}
    with pytest.raises(InputError, match=r"row 0 and row 2 both have id 'a'.*duplicates="):
        read(table, RATING, person="id")
    responses = read(table, RATING, person="id", duplicates="first")
    assert list(responses.persons) == ["a", "b", "c"] and responses.values.tolist() == [[0, 1, 2]]


def test_an_answered_row_needs_an_id():
    with pytest.raises(InputError, match="'id' is empty in row 1"):
        read({"id": ["a", None, "c"], "q": [1, 2, 3]}, RATING, person="id")


def test_the_index_may_hold_the_ids():
    assert read(ratings().rename_axis("id"), RATING, person="id").persons.name == "id"


def test_a_long_table_gives_what_the_wide_one_does():
    responses = read(long_table(), RATING, group="arm", **LONG)
    assert same(responses, read(ratings(), RATING))
    assert responses.groups["p3"] == "y"


def test_a_long_table_names_its_own_rows():
    table = with_cell(long_table(), 130, "answer", 99)
    with pytest.raises(InputError, match="'q3' has 99 in row 130"):
        read(table, RATING, **LONG)
    assert read(table, RATING, missing=99, **LONG).values[2, 10] == MISSING
    text = with_cell(long_table(), 130, "answer", "no comment")
    assert read(text, RATING, exclude="q3", **LONG).names == ["q1", "q2", "q4"]


def test_a_long_table_refuses_repeats_and_torn_groups():
    table = pd.concat([long_table(), long_table().iloc[[5]].assign(answer=1)], ignore_index=True)
    with pytest.raises(InputError, match="row 5 and row 240"):
        read(table, RATING, **LONG)
    assert same(read(table, RATING, duplicates="first", **LONG), read(ratings(), RATING))
    with pytest.raises(InputError, match="one value per person"):
        read(with_cell(long_table(), 0, "arm", "z"), RATING, group="arm", **LONG)


def test_noise_has_no_direction_to_run_against():
    for seed in range(20):
        assert not reversed_names(read(ratings(200, 30, seed, loading=0), RISING))

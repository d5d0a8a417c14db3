"""Answers as words give the values that their codes would."""

import shlex

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symirt
from symirt import InputError
from symirt.cli import main
from symirt.responses import read, reread, to_table
from tests.responses.support import BINARY, DIARY, RATING, diary, ratings, same, with_cell

WORDS = ["None", "Mild", "Moderate", "Severe", "Very severe"]
CODES = ratings()
CLEAN = read(CODES, RATING)


def worded(words=WORDS, codes=CODES):
    return codes.map(lambda code: words[code - 1])


def long(table):
    return table.rename_axis("id").reset_index().melt("id", var_name="q", value_name="answer")


@pytest.mark.parametrize(
    "labels",
    [
        WORDS,
        ", ".join(WORDS),
        {word.upper(): code for code, word in enumerate(WORDS, 1)},
        dict(enumerate(WORDS, 1)),
        {"q1:q2": WORDS, "q3,q4": dict(enumerate(WORDS))},
    ],
)
def test_each_form_of_labels(labels):
    assert same(read(worded(), RATING, labels=labels), CLEAN)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.permutations(["é", "b c", "Don't", "=1+1", "<b>"]), st.integers(0, 99), st.booleans())
def test_any_words_in_any_order_with_gaps(words, seed, is_long):
    codes = ratings(seed=seed)
    is_given = np.random.default_rng(seed).random(codes.shape) < 0.9
    table, expected = worded(words, codes).where(is_given), codes.where(is_given)
    roles = {"person": "id", "item": "q", "response": "answer"} if is_long else {}
    found = read(long(table) if is_long else table, RATING, labels=words, **roles)
    assert same(found, read(expected, RATING, scale=(1, 5)))
    assert same(reread(to_table(found), found.layout), found)


@pytest.mark.parametrize("form", ["{} - {}", "{}. {}", "{}={}", "{} ({})", "({}) {}", "{}) {}"])
def test_a_leading_number_is_the_code(form):
    words = [form.format(code, word) for code, word in enumerate(WORDS, 1)]
    words[2] = "3"  # often only some points have a word
    found = read(worded(words), RATING)
    assert same(found, CLEAN)
    assert [found.layout.items[0].word(code) for code in (1, 3, 5)] == ["None", "3", "Very severe"]


def test_a_number_that_only_counts_something_is_no_code():
    with pytest.raises(InputError, match="Words need an order"):
        read(worded(["2 days", "1 week", "3 weeks", "4 months", "5 years"]), RATING)


def test_an_ordered_categorical_states_its_order_and_an_unordered_one_does_not():
    ordered = worded().astype(pd.CategoricalDtype([*WORDS, "Don't know"], ordered=True))
    found = read(ordered, RATING)
    assert same(found, CLEAN) and found.layout.items[0].categories == 5
    with pytest.raises(InputError, match="Words need an order"):
        read(worded().astype("category"), RATING)


def test_the_refusal_has_an_option_that_works_when_pasted(tmp_path, capsys):
    table = worded().assign(smokes=np.where(CODES["q1"] > CODES["q2"], "Yes, daily", "No"))
    with pytest.raises(InputError) as caught:
        read(table, RATING)
    assert f'labels={{"q1,q2,q3,q4": {WORDS}'.replace("'", '"') in str(caught.value)
    table.to_csv(tmp_path / "a.csv", index=False)
    command = ["fit", str(tmp_path / "a.csv"), "--model", "gpcm"]
    assert main(command) == 2
    option = capsys.readouterr().err.split("give them as ")[1].split(". Move")[0]
    assert main([*command, *shlex.split(option)]) == 0
    assert "0 = No, 1 = Yes, daily" in capsys.readouterr().out


def test_none_among_numbers_is_a_word():
    table = (CODES - 1).astype(object).replace(0, "None")
    with pytest.raises(InputError, match="word among numbers") as caught:
        read(table, RATING)
    assert caught.value.options[:2] == ("missing", "labels")
    assert same(read(table, RATING, labels={"None": 0}), CLEAN)
    assert same(read(table, RATING, labels=["None", 1, 2, 3, 4]), CLEAN)


def test_a_word_outside_the_labels_is_refused_until_declared_missing():
    table = with_cell(worded(), 7, "q2", "Don’t know")
    with pytest.raises(InputError, match="'q2' has 'Don’t know' in row 7, which is not among"):
        read(table, RATING, labels=WORDS)
    found = read(table, RATING, labels=WORDS, missing=["don't know", 0])
    assert same(found, read(with_cell(CODES, 7, "q2", np.nan), RATING))


def test_labels_name_numbers_on_their_scale_and_leave_others_alone():
    assert read(CODES, RATING, labels=WORDS).layout.items[0].word(2) == "Mild"
    mixed = read(worded().assign(q4=(CODES["q4"] > 3) * 1), RATING, labels=WORDS)
    assert [item.categories for item in mixed.layout.items] == [5, 5, 5, 2]
    with pytest.raises(InputError, match="labels= fits no item"):
        read(CODES, RATING, labels=WORDS[:3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": ["None", "none"]}, "twice"),
        ({"labels": set(WORDS)}, "takes a list"),
        ({"labels": WORDS, "scale": (1, 7)}, "5 answers, but its scale runs from 1 to 7"),
        ({"key": "AB"}, "2 answers, for 4 items"),
        ({"key": {"q1": None}}, "needs a right answer"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        read(worded(), RATING, **options)


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
def test_value_labels(tmp_path, suffix):
    write = pyreadstat.write_sav if suffix == ".sav" else pyreadstat.write_dta
    path, table = tmp_path / f"a{suffix}", CODES.copy()
    table.loc[7, "q2"] = 6
    labels = dict(enumerate([*WORDS, "Don't know"], 1))
    write(table, str(path), variable_value_labels=dict.fromkeys(table, labels))
    with pytest.raises(InputError, match=r"'q2' has 6 in data row 8.*missing=\[\"Don't know\"\]"):
        read(path, RATING)
    expected = read(with_cell(CODES, 7, "q2", np.nan), RATING)
    for missing in (6, "Don't know"):
        found = read(path, RATING, missing=missing)
        assert same(found, expected) and found.layout.items[0].word(2) == "Mild"
    assert same(reread(worded(), found.layout), CLEAN)
    turned = read(path, RATING, missing=6, labels=WORDS[::-1])
    assert same(turned, read(with_cell(6 - CODES, 7, "q2", np.nan), RATING))


def test_a_diary_in_words():
    table, roles = diary(), {"person": "id", "time": "day"}
    words = table.assign(**worded(codes=table[["q1", "q2"]]))
    assert same(read(words, DIARY, labels=WORDS, **roles), read(table, DIARY, **roles))


CHOICES = worded(list("ABCDE"))
MARKED = read((CODES == [2, 4, 3, 3]) * 1, BINARY)


def test_each_form_of_key(tmp_path):
    by_item = dict(zip(CODES, "BDCC", strict=True))
    pd.Series(by_item, name="Key").rename_axis("Item").to_csv(tmp_path / "rows.csv")
    pd.DataFrame([by_item]).to_csv(tmp_path / "row.csv", index=False)
    files = tmp_path / "rows.csv", str(tmp_path / "row.csv")
    for key in (by_item, pd.Series(by_item), "bdcc", "B, D, C, C", list("BDCC"), *files):
        assert same(read(CHOICES, BINARY, key=key), MARKED)
    assert same(read(CHOICES + ") text", BINARY, key="BDCC"), MARKED)
    numbered = read(CODES, BINARY, key=[2, 4, 3, 3], missing=0)
    assert same(numbered, MARKED) and same(reread(to_table(numbered), numbered.layout), MARKED)


def test_several_right_choices_and_omissions():
    found = read(with_cell(CHOICES, 0, "q1", ""), BINARY, key={"*": ["D", "E"]})
    assert same(found, read(with_cell((CODES > 3) * 1, 0, "q1", np.nan), BINARY))


@pytest.mark.parametrize(("table", "key"), [((CODES > 3) * 1, [2, 4, 3, 1]), (CODES, "BDCC")])
def test_a_key_refuses_data_that_it_would_mark_all_wrong(table, key):
    with pytest.raises(InputError, match="but its key is"):
        read(table, BINARY, key=key)


def test_a_saved_fit_keeps_its_words_and_shows_them(tmp_path):
    fit, plain = symirt.fit(worded(), "pcm", labels=WORDS), symirt.fit(CODES, "pcm")
    fit.save(tmp_path / "fit.json")
    loaded = symirt.load(tmp_path / "fit.json")
    pd.testing.assert_frame_equal(loaded.score_persons(worded()[:3]), plain.persons[:3], atol=1e-4)
    with pytest.raises(InputError, match="not among its labels"):
        loaded.score_persons(CODES[:1])  # 1 could be the first word or the second
    assert "beta_1 [Mild]" in loaded.summary()
    assert list(loaded.simulate(5, rng=0)["q1"].cat.categories) == WORDS
    assert [tick.get_text() for tick in loaded.plot.curves("q1").get_yticklabels()] == WORDS
    plt.close("all")


def test_a_key_file_whose_first_answer_is_the_only_one_of_its_kind(tmp_path):
    rows = "".join(f"q{k},{answer}\n" for k, answer in enumerate("EBBBBCCC", 1))
    (tmp_path / "key.csv").write_text(f"```\nitem,key\n{rows}```\n")
    table = worded(list("ABCDE"), ratings(items=8))
    assert same(read(table, BINARY, key=tmp_path / "key.csv"), read(table, BINARY, key="EBBBBCCC"))


def test_a_line_break_in_the_first_column_makes_no_person(tmp_path):
    table = worded().set_axis([f"person\n{k}" if k == 5 else f"p{k}" for k in range(60)])
    table.rename_axis("name").to_csv(tmp_path / "a.csv")
    assert same(read(tmp_path / "a.csv", RATING, labels=WORDS, person="name"), CLEAN)


def test_the_levels_of_a_feature_are_words_too():
    def fitted(*kinds):
        return symirt.fit(CODES, "rating_scale", explain={"delta": pd.DataFrame({"kind": kinds})})

    assert fitted("a", "b", " a", "b ").n_parameters == fitted("a", "b", "a", "b").n_parameters
    with pytest.raises(InputError, match="both 'b' and 'B' as kind"):
        fitted("a", "b", "a", "B")

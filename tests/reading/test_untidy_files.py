"""Files that a parser would misread without a word. All answers are simulated."""

import csv
import gzip
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from symirt.errors import InputError
from symirt.reading import text
from symirt.reading.files import read_file
from symirt.reading.options import FileOptions
from symirt.responses import read
from tests.responses.support import DIARY, RATING, SLIDER, diary, ratings, same, sliders

TABLE = ratings(80).astype("Int64").mask(np.random.default_rng(1).random((80, 4)) < 0.1)
CLEAN = read(TABLE, RATING)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="answers.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return save


def padded(align):
    rows = [TABLE.columns, *TABLE.astype("string").fillna("").to_numpy()]
    return "\n".join("".join(f"{cell:{align}6}" for cell in row).rstrip() for row in rows)


FORMS = {
    "right-aligned": padded(">"),
    "left-aligned": "Wave 2\n" + padded("<"),
    "printed": TABLE.astype("string").fillna("").to_string(),
    "single spaces": TABLE.to_csv(sep=" ", index=False),
    "write.table": TABLE.to_csv(sep=" ", index_label=False, na_rep="NA"),
    "write.table with tabs": TABLE.to_csv(sep="\t", index_label=False, quoting=csv.QUOTE_ALL),
    "headings above names": "Mood,,Sleep,\n" + TABLE.to_csv(index=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_layouts_of_text(saved, form):
    assert same(read(saved(FORMS[form]), RATING), CLEAN)


def test_short_rows_that_do_not_line_up_are_refused(saved):
    with pytest.raises(InputError, match="Line 3 has fewer cells"):
        read(saved("sleep pain worry\n1 2 3\n2 1\n3 3 1\n"), RATING)


def test_none_among_numbers_is_a_word(saved):
    path = saved("a,b\nNone,None\n1,2\n2,None\n2,1\n")
    with pytest.raises(InputError, match=r"'None' in data row 1.*missing="):
        read(path, RATING)
    assert read(path, RATING, missing="None").values[0].tolist() == [-1, 0, 1, 1]


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize(
    "comments", [{5: '"meh'}, {5: '"meh', 40: 'so "fine"'}, {0: '"a', 1: '5"'}, {79: '"'}]
)
def test_a_stray_quote_swallows_no_rows(saved, separator, place, comments):
    table = TABLE.copy()
    table.insert(place, "comment", [comments.get(row, "ok") for row in table.index])
    content = table.to_csv(sep=separator, index=False, quoting=csv.QUOTE_NONE, quotechar="|")
    responses = read(saved(content), RATING, exclude="comment")
    assert same(responses, CLEAN) and "1 unclosed quote" in responses.notes[0]


def test_a_quoted_comment_may_span_lines(saved):
    content = TABLE.assign(comment='So, "yes",\n\nand no,\nreally').to_csv(index=False)
    responses = read(saved(content), RATING, exclude="comment")
    assert same(responses, CLEAN) and responses.notes == CLEAN.notes


def test_names_on_two_rows(saved):
    body = TABLE.set_axis(TABLE.index * 7).assign(age=30).to_csv(header=False)
    path = saved("Respondent,Before,,After,,Age\n,sleep,pain,sleep,mood,\n" + body)
    names = ["Respondent", "Before sleep", "pain", "After sleep", "mood", "Age"]
    assert read_file(path, FileOptions()).names == names
    responses = read(path, RATING, person="Respondent", exclude="Age")
    assert np.array_equal(responses.values, CLEAN.values) and responses.persons[1] == 7


@pytest.mark.parametrize(
    "statistics",
    [["mean", "std"], ["sum"], ["count", "mean", "std", "min", "median", "max"], ["min", "mean"]],
)
@pytest.mark.parametrize("label", [True, False])
def test_summary_rows_are_known_by_their_numbers(saved, statistics, label):
    for table, demands, scale in ((TABLE, RATING, None), (sliders(), SLIDER, (0, 100))):
        footer = table.agg(statistics).astype(float).round(1 if scale else 2)
        content = table.to_csv(index=label) + "\n" + footer.to_csv(index=label, header=False)
        responses = read(saved(content), demands, scale=scale)
        assert same(responses, read(table, demands, scale=scale))
        assert re.search(f"{len(statistics)} rows? of summaries", " ".join(responses.notes))


@pytest.mark.parametrize(
    ("low", "high", "persons", "answer"),
    [
        (2, 5, 40, 1),
        (1, 3, 30, 0),
        (4, 5, 30, 1),
        (1, 4, 5, 5),
        (0, 100, 5000, 0),
        (0, 100, 50_000, 50),
    ],
    ids=["sd", "standard error", "far below", "count", "slider's error", "slider's mean"],
)
def test_a_last_person_who_gives_one_answer_throughout_is_kept(saved, low, high, persons, answer):
    """That answer is, when rounded, a statistic of the others' answers."""
    table = pd.DataFrame(np.random.default_rng(0).integers(low, high + 1, (persons, 5)))
    table.loc[persons] = answer
    path = saved(table.add_prefix("q").to_csv(index=False))
    assert len(read_file(path, FileOptions()).index) == persons + 1


@pytest.mark.parametrize("answer", [1, 3, 5])
def test_a_last_person_is_kept_whatever_they_are_called(saved, answer):
    content = "level,a,b,c,d\n" + TABLE.set_axis(["Low", "High"] * 40).to_csv(header=False)
    responses = read(saved(content + "Average" + f",{answer}" * 4), RATING, group="level")
    assert list(responses.groups[-2:]) == ["High", "Average"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *[(name, "cp1252") for name in ("Größe", "año", "søvn", "colère", "età", "it’s")],
        *[(name, "cp1250") for name in ("Łukasz", "zmęczenie", "Dvořák")],
        ("Усталость", "cp1251"),
        ("不安", "cp932"),
        ("año", "utf-8"),
    ],
)
def test_one_accented_name_among_numbers(saved, name, encoding):
    path = saved(TABLE.rename(columns={"q2": name}).to_csv(index=False), encoding=encoding)
    assert read(path, RATING).names[1] == name


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("first_accent", [0, 29_999])
def test_accents_anywhere_in_a_long_file(saved, encoding, first_accent):
    sites = ["Bern"] * first_accent + ["Zürich"] * (30_000 - first_accent)
    path = saved(ratings(30_000).assign(site=sites).to_csv(index=False), encoding=encoding)
    assert list(read(path, RATING, group="site").groups) == sites


def test_a_wrong_encoding_is_named(saved):
    with pytest.raises(InputError, match="encoding="):
        read(saved("año,b\n1,2\n", encoding="cp1252"), RATING, encoding="utf-8")


def test_gzip(tmp_path, monkeypatch):
    path = tmp_path / "answers.csv.gz"
    path.write_bytes(gzip.compress(TABLE.to_csv(index=False).encode()))
    assert same(read(path, RATING), CLEAN)
    monkeypatch.setattr(text, "UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        read(path, RATING)


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_groups_that_share_a_value_label_stay_apart(tmp_path, kind):
    write, path = getattr(pyreadstat, f"write_{kind}"), tmp_path / f"answers.{kind}"
    table = ratings().assign(site=[1.0, 2, 3, 4] * 15)
    write(table, str(path), variable_value_labels={"site": {1: "Other", 2: "Other", 3: "Bern"}})
    assert list(read(path, RATING, group="site").groups[:4]) == [
        "Other (1)",
        "Other (2)",
        "Bern",
        4,
    ]


def test_levels_that_share_a_value_label_stay_apart(tmp_path):
    path, labels = tmp_path / "answers.sav", {"site": {1: "Bern", 2: "Other", 3: "Other"}}
    pyreadstat.write_sav(ratings().assign(site=[1, 2, 3] * 20), path, variable_value_labels=labels)
    assert read(path, RATING, covariates="site").background.columns["site"].nunique() == 3


def test_value_labels_of_a_text_variable_are_heeded(tmp_path):
    table, path = ratings().astype(str), tmp_path / "answers.sav"
    table.loc[0, "q1"] = "6"
    labels = {"q1": {"1": "Never", "5": "Always", "6": "Don't know"}}
    pyreadstat.write_sav(table, str(path), variable_value_labels=labels)
    with pytest.raises(InputError, match='labelled "Don\'t know"'):
        read(path, RATING)
    assert read(path, RATING, missing=["Don't know"]).values[0, 0] == -1


def test_an_spss_duration_keeps_its_days(tmp_path):
    table, path = diary(), tmp_path / "diary.sav"
    seconds = table.assign(day=table["day"] * 36_000.0)
    pyreadstat.write_sav(seconds, str(path), variable_format={"day": "TIME8"})
    found = read(path, DIARY, person="id", time="day", max_gap="10h")
    assert same(found, read(table, DIARY, person="id", time="day")) and found.follows.sum() == 42


def test_a_folder_of_parquet_parts(tmp_path):
    path = tmp_path / "answers.parquet"
    ratings().assign(site=["a"] * 30 + ["b"] * 30).to_parquet(path, partition_cols=["site"])
    assert same(read(path, RATING, group="site"), read(ratings(), RATING))


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_value_labels_are_carried(tmp_path, kind):
    write, path = getattr(pyreadstat, f"write_{kind}"), tmp_path / f"answers.{kind}"
    write(TABLE.astype(float), str(path), variable_value_labels={"q1": {1: "Never", 5: "Always"}})
    assert same(read(path, RATING), CLEAN)
    assert read_file(path, FileOptions()).value_labels == {"q1": {1: "Never", 5: "Always"}}


def workbook():
    book = openpyxl.Workbook()
    for row in [TABLE.columns, *TABLE.to_numpy(object, na_value=None)]:
        book.active.append(list(row))
    return book


def with_result(path, result, calculated):
    """Give the workbook's formulas a saved result, as other programs do."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            part = re.sub(r"</f><v ?/>|</f><v></v>", f"</f><v>{result}</v>", part)
            archive.writestr(name, part.replace('fullCalcOnLoad="1"', "") if calculated else part)


@pytest.mark.parametrize(
    ("result", "calculated", "value"),
    [("", False, None), (0, False, None), (0, True, 0), (2, 0, 2)],
)
def test_formulas_need_their_results(tmp_path, result, calculated, value):
    book, path = workbook(), tmp_path / "answers.xlsx"
    book.active["B3"] = "=A3-1"
    book.save(path)
    with_result(path, result, calculated)
    if value is None:
        with pytest.raises(InputError, match=r"Cell B3 of 'q2' .*=A3-1.*never calculated"):
            read(path, RATING)
        assert read(path, RATING, exclude="q2").names == ["q1", "q3", "q4"]
    else:
        assert read_file(path, FileOptions()).numbers("q2")[1] == value


def test_a_hidden_sheet_and_an_uncalculated_footer_are_skipped(tmp_path):
    book, path = workbook(), tmp_path / "answers.xlsx"
    book.active.append([f"=AVERAGE({column}2:{column}81)" for column in "ABCD"])
    hidden = book.create_sheet("Old", 0)
    for row in [["a", "b"], [1, 2], [2, 1], [1, 1]]:
        hidden.append(row)
    hidden.sheet_state, book.active = "hidden", 1
    book.save(path)
    assert same(read(path, RATING), CLEAN)
    assert read(path, RATING, sheet="Old").names == ["a", "b"]


def test_percent_formats(tmp_path):
    shown = {"0 %": 85, "0.0%": 85, r"0\ %": 85, "0%;[Red]-0%": 85, '0"%"': 0.85, r"0\%": 0.85}
    book = openpyxl.Workbook()
    book.active.append(["a"])
    for row, form in enumerate(shown, 2):
        book.active.cell(row, 1, 0.85).number_format = form
    book.save(path := tmp_path / "answers.xlsx")
    assert list(read_file(path, FileOptions()).numbers("a")) == list(shown.values())


def test_rounded_means_and_sds_below_a_long_table(tmp_path):
    table = ratings(2000)
    pd.concat([table, table.agg(["mean", "std"]).round(2)]).to_csv(tmp_path / "a.csv", index=False)
    found = read(tmp_path / "a.csv", RATING)
    assert len(found.persons) == 2000 and "Skipped 2 rows of summaries" in found.notes[0]

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from symirt.errors import InputError
from symirt.responses import read, reread, write_csv
from tests.responses.support import RATING, SLIDER, ratings, same

CLEAN = "id,Müde,b,c\nx,12.5,45,3\ny,80,,7.25\nz,33,60,99\n"
OPTIONS = {"scale": (0, 100), "person": "id"}
EXPECTED = read(pd.read_csv(io.StringIO(CLEAN)), SLIDER, **OPTIONS)
HEADER, BODY = CLEAN.split("\n", 1)

FORMS = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted commas": CLEAN.replace("12.5", '"12,5"'),
    "spaces": CLEAN.replace(",", " , "),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\ny", "\n\n,,,\ny") + ",,,\n\n",
    "title": "Mood study, wave 2\n\n" + CLEAN,
    "padded title": "Mood study,,,\nExported,2024,,\n,,,\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "qualtrics": f'{HEADER}\nID,"Tired,\nnow?",B,C\n'
    + '"{""ImportId"":""Q""}",' * 3
    + f"x\n{BODY}",
    "question row": f"{HEADER}\nWho,How tired?,How bored?,How calm?\n{BODY}",
    "totals": CLEAN + "Total,125.5,105,109.25\n",
    "percent": CLEAN.replace("45", "45%"),
    **{word: CLEAN.replace(",,", f",{word},") for word in ("NA", "n/a", ".", "-", "#NULL!", " ")},
}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="answers.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it(saved, form):
    responses = read(saved(FORMS[form]), SLIDER, **OPTIONS)
    assert same(responses, EXPECTED) and list(responses.persons) == ["x", "y", "z"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(saved, encoding):
    assert same(read(saved(CLEAN, encoding), SLIDER, **OPTIONS), EXPECTED)


def test_an_encoding_may_be_named(saved):
    assert same(read(saved(CLEAN, "mac_roman"), SLIDER, encoding="mac_roman", **OPTIONS), EXPECTED)


def test_one_sign_is_enough_to_tell_utf8(saved):
    text = (ratings() - 3).to_csv(index=False).replace("-", "−")
    assert same(read(saved(text), RATING), read(ratings(), RATING))


def test_an_ambiguous_comma_is_not_guessed(saved):
    path = saved("a\tb\n1,250\t3\n7\t4\n")
    with pytest.raises(InputError, match=r"'1,250' in data row 1.*decimal="):
        read(path, SLIDER, scale=(0, 2000))
    for decimal, value in ((",", 1.25), (".", 1250)):
        assert read(path, SLIDER, scale=(0, 2000), decimal=decimal).values[0, 0] == value / 2000


def test_row_names_numbered_columns_and_no_header(saved):
    expected = read(ratings(), RATING).values
    numbered = ratings().set_axis([1, 2, 3, 4], axis=1).to_csv(index=False)
    for text in (ratings().to_csv(), numbered, ratings().to_csv(index=False, header=False)):
        assert np.array_equal(read(saved(text), RATING).values, expected)


def test_ids_that_are_equal_as_numbers_stay_apart(saved):
    responses = read(saved("id,q\n7,1\n007,2\n1.1,3\n1.10,1\n"), RATING, person="id")
    assert list(responses.persons) == [7, "007", "1.1", "1.10"]


def test_a_row_of_separators_is_a_person_with_no_answers(saved):
    assert read(saved("a,b\n,\n1,2\n2,1\nNA,NA\n,\n"), RATING).values[0].tolist() == [-1, 0, 1, -1]


def test_a_workbook_with_notes_a_title_and_percentages(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Answers")
    for row in [["Mood study"], [], *csv.reader(CLEAN.splitlines())]:
        sheet.append([None, *row])
    sheet["D4"], sheet["D4"].number_format = 0.45, "0%"
    book.save(path := tmp_path / "answers.xlsx")
    for choice in (None, "answers", 2):
        responses = read(path, SLIDER, sheet=choice, **OPTIONS)
        assert same(responses, EXPECTED) and same(reread(path, responses.layout), EXPECTED)
    with pytest.raises(InputError, match="Did you mean 'Answers'"):
        read(path, SLIDER, sheet="Anwsers", **OPTIONS)


def test_spss_declares_missing_values_and_labels_groups(tmp_path):
    frame = pd.DataFrame({"q": [1.0, 9, 2, 3], "arm": [1.0, 2, 1, 2]})
    details = {"missing_ranges": {"q": [9]}, "variable_value_labels": {"arm": {1: "a", 2: "b"}}}
    pyreadstat.write_sav(frame, str(path := tmp_path / "answers.sav"), **details)
    responses = read(path, RATING, group="arm")
    assert responses.values.tolist() == [[0, -1, 1, 2]]
    assert list(responses.groups) == ["a", "b", "a", "b"]


def test_parquet(tmp_path):
    ratings().to_parquet(path := tmp_path / "answers.parquet")
    assert same(read(str(path), RATING), read(ratings(), RATING))


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("", "a.csv", "holds no table"),
        ("a,b\n", "a.csv", "no rows"),
        ("a,b\n1,2\n1,2,5\n2,1\n", "a.csv", "row 2 has more cells"),
        ("a,b\n" + "1,2\n" * 99 + "1,2,5\n", "a.csv", "saw 3"),
        ("PK\x03\x04" + "\0\1\2" * 50, "a.csv", "not plain text"),
        ("a,b", "a.xls", "Save it as"),
        *[("damaged", f"a.{kind}", "cannot be read") for kind in ("xlsx", "sav", "parquet")],
    ],
)
def test_an_unreadable_file_is_refused(saved, text, name, message):
    with pytest.raises(InputError, match=message):
        read(saved(text, name=name), RATING)


def test_an_absent_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read(tmp_path / "absent.csv", RATING)


def test_text_stays_text_in_a_csv_and_numbers_stay_numbers():
    frame = pd.DataFrame(
        {"=1+1": [-1.5, 2], "mixed": [-3, "a\r@b"], "kind": pd.Categorical(["+x", "-2"])},
        index=pd.MultiIndex.from_tuples([("-A1", -1), ("<b>", 2)], names=["@who", "n"]),
    )
    before = frame.copy()
    write_csv(frame, out := io.StringIO())
    assert list(csv.reader(io.StringIO(out.getvalue()))) == [
        ["'@who", "n", "'=1+1", "mixed", "kind"],
        ["'-A1", "-1", "-1.5", "-3", "'+x"],
        ["<b>", "2", "2.0", "a\n@b", "-2"],
    ]
    assert frame.equals(before)

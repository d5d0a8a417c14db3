import json
from pathlib import Path

import pytest

from tests.codegen.support import edit, run, snapshot

DERIVATION = Path("derivations/items.py")


def test_the_verdicts_as_json(checkout):
    before, ran = snapshot(checkout), run("verify", "--json")
    records = json.loads(ran.out)
    assert ran.status == 0
    assert [record["id"] for record in records[2:]] == ["toy.bounds", "toy.rewrite"]
    assert records[:2] == [
        {
            "id": "items.even_chance",
            "source": "A talk, corrected",
            "statement": "The curve is ½ at δ.",
            "verdict": "proved",
            "expected": "proved",
        },
        {
            "id": "items.as_printed",
            "source": "A talk",
            "statement": "The curve is ½ at 0.",
            "verdict": "refuted",
            "expected": "refuted",
        },
    ]
    assert snapshot(checkout) == before


def test_an_unexpected_verdict_gives_status_1(checkout):
    assert run("verify").out.endswith("4 claims: 3 proved, 1 refuted as expected, 0 unexpected.\n")
    edit(DERIVATION, "logistic(theta - delta)", "logistic(theta - delta + 1)")
    as_text, as_json = run("verify"), run("verify", "--json")
    assert (as_text.status, as_json.status) == (1, 1)
    assert "refuted   items.even_chance (A talk, corrected)  <- UNEXPECTED" in as_text.out
    assert "left − right is 0.2311" in as_text.out  # logistic(1) − ½
    assert json.loads(as_json.out)[0]["verdict"] == "refuted"


def test_naming_a_model_leaves_other_files_out(checkout):
    other = DERIVATION.read_text("utf-8").replace("toy", "other").replace("0.5", "0.6")
    Path("derivations/broken.py").write_text(other, "utf-8")
    assert (run("verify", "toy").status, run("verify", "other").status) == (0, 1)


def test_a_model_is_found_without_running_other_files_and_however_it_gets_its_name(checkout):
    text = DERIVATION.read_text("utf-8")
    Path("derivations/slow.py").write_text("raise RuntimeError('it was run')", "utf-8")
    Path("derivations/more.py").write_text(text.replace('"toy"', '"to" + "p"'), "utf-8")
    assert "toy.bounds" in run("verify", "toy").out
    assert "top.bounds" in run("verify", "top").out
    assert "it was run" in run("verify").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["toys"], "Did you mean toy?"),
        (["absent.py"], "There is no file absent.py"),
        (["toy", DERIVATION], "two models are named toy"),
        (["--time-limit", "0"], "a positive number of seconds"),
    ],
)
def test_a_bad_request_gives_status_2(checkout, arguments, message):
    ran = run("verify", *arguments)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err

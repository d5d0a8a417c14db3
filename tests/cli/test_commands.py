"""`symirt fit` and `symirt score`, as a user runs them."""

import inspect
import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import symirt
from symirt.api import examples
from symirt.api.registry import built_in_names
from symirt.cli import main
from symirt.cli.fit_options import as_keywords
from symirt.cli.parser import COMMANDS, parse
from tests.conftest import ROOT


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    examples.ratings()[:200].assign(arm=["a", "b"] * 100).to_csv("ratings.csv", index=False)

    def command(line):
        status = main(shlex.split(line))
        return status, *capsys.readouterr()

    return command


def test_fit_then_score(run):
    status, out, _ = run("fit ratings.csv --model gpcm --items item_01:item_04 --group arm --out o")
    fit = symirt.fit("ratings.csv", "gpcm", items="item_01:item_04", group="arm")
    assert status == 0 and f"{fit.log_likelihood:.3f}" in out
    assert len(list(Path("o").iterdir())) == 11
    scores = pd.read_csv(io.StringIO(run("score o ratings.csv --method wle")[1]))
    np.testing.assert_allclose(scores["theta"], fit.score_persons(method="wle")["theta"], atol=1e-6)
    assert len(json.loads(run("score o/fit.json ratings.csv --json")[1])) == 200

    anchored = json.loads(
        run("fit ratings.csv --model gpcm --exclude arm --fixed o/items.csv --json")[1]
    )
    assert anchored["items"][0]["alpha"] == pytest.approx(fit.items["alpha"].iloc[0])
    assert anchored["items"][0]["alpha_se"] is None
    assert anchored["model_fit"]["n"] == 200 and len(anchored["item_fit"]) == 8

    run("fit ratings.csv --model pcm --items item_01:item_03 --out o")
    assert not Path("o/groups.csv").exists()


@pytest.mark.parametrize(
    ("line", "model", "options"),
    [
        ("--reverse auto --missing -9,1", "pcm", {"reverse": "auto", "missing": [-9, 1]}),
        (
            "--scale 1 5 --item-scale item_02 0 5",
            "pcm",
            {"scale": {"*": (1, 5), "item_02": (0, 5)}},
        ),
        (
            "--trait-sd 2 --prior alpha 1 0.1",
            "gpcm",
            {"trait_sd": 2, "priors": {"alpha": (1, 0.1)}},
        ),
        (
            "--scale -1 7 --no-priors --no-search",
            "bum",
            {"scale": (-1, 7), "priors": False, "search": False},
        ),
        ("--scale 1 5 --censor 0.1", "brm", {"scale": (1, 5), "censor": 0.1}),
        (
            "--scale 1 5 --censor 0.1 --item-censor item_02 0.3",
            "brm",
            {"scale": (1, 5), "censor": {"*": 0.1, "item_02": 0.3}},
        ),
        ("--item-missing item_02 4,5", "pcm", {"missing": {"item_02": [4, 5]}}),
        ("--fixed-value alpha 1.5", "gpcm", {"fixed": {"alpha": 1.5}}),
        ("--no-prior alpha --no-search", "ggum", {"priors": {"alpha": None}, "search": False}),
    ],
)
def test_options_mirror_the_function(run, line, model, options):
    printed = json.loads(run(f"fit ratings.csv --model {model} --exclude arm --json {line}")[1])
    fit = symirt.fit("ratings.csv", model, exclude="arm", **options)
    assert (printed["log_posterior"], printed["trait"]["sd"]) == (fit.log_posterior, fit.trait.sd)


def test_the_command_has_every_option_of_the_function_and_lists_every_model():
    options = set(inspect.signature(symirt.fit).parameters) - {"table", "progress"}
    assert set(as_keywords(parse(["fit", "x.csv", "--model", "pcm"]))) == options
    rows = re.findall(r"^  \w+ {3,}(.*)", COMMANDS["fit"][1], re.MULTILINE)
    assert sorted(", ".join(rows).split(", ")) == built_in_names()


def test_the_manual_has_every_option_of_the_function_and_of_the_commands(capsys):
    for command in COMMANDS:
        with pytest.raises(SystemExit):
            main([command, "--help"])
    flags = set(re.findall(r"--[\w-]+", capsys.readouterr().out))
    keywords = {f"{name}=" for name in inspect.signature(symirt.fit).parameters} - {"table="}
    page = (ROOT / "docs" / "interface.md").read_text("utf-8")
    assert flags == set(re.findall(r"(?<=[` [])--\w[\w-]*", page))
    assert keywords <= set(re.findall(r"`(\w+=)", page))
    members = {name for name in dir(symirt.Fit) if not name.startswith("_")}
    assert members <= set(re.findall(r"`(\w+)[`(]", page))


@pytest.mark.parametrize(("option", "count"), [("--group", 3), ("--covariates", 2)])
def test_an_option_that_is_given_twice_keeps_both(run, option, count):
    pd.read_csv("ratings.csv").assign(sex=list("ffmm") * 50).to_csv("two.csv", index=False)
    printed = run(f"fit two.csv --model pcm {option} arm {option} sex --json")[1]
    effects = [row for row in json.loads(printed)["regression"] if "[" in row["coefficient"]]
    assert len(effects) == count


def test_words_may_have_codes_and_commas(run):
    words = ["No", "Rarely", "Often", "Yes", "No, not asked"]
    table = examples.ratings()[:200].map(lambda code: words[code - 1])
    table.to_csv("words.csv", index=False)
    options = "--labels No=0 Rarely=0 Often=1 Yes=2 --missing 'No, not asked'"
    printed = json.loads(run(f"fit words.csv --model pcm {options} --json")[1])
    codes = table.map({"No": 0, "Rarely": 0, "Often": 1, "Yes": 2}.get)
    assert printed["log_likelihood"] == pytest.approx(symirt.fit(codes, "pcm").log_likelihood)


def test_a_new_fit_removes_the_plausible_values_of_the_old_one(run):
    line, draws = "fit two.csv --model pcm --out o", Path("o/plausible_values.csv")
    pd.read_csv("ratings.csv").iloc[:, :2].to_csv("two.csv", index=False)
    run(f"{line} --plausible-values 2")
    assert list(pd.read_csv(draws)) == ["person", "theta_1", "theta_2"]
    run(line)
    assert not draws.exists()
    draws.write_text("my,notes\n")
    run(line)
    assert draws.read_text() == "my,notes\n"


def test_a_mistyped_option_gets_a_suggestion(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["fit", "x.csv", "--model", "pcm", "--groups", "arm"])
    assert "--groups arm. Did you mean --group?" in capsys.readouterr().err


def test_people_are_scored_in_each_wave(run):
    table = examples.trial().query("id % 5 == 0")
    table.to_csv("trial.csv", index=False)
    fit = symirt.fit(table, "pcm", items="item_*", person="id", wave="wave", covariates="wave")
    fit.save("fit.json")
    scores = pd.read_csv(io.StringIO(run("score fit.json trial.csv")[1]), index_col=["id", "wave"])
    assert list(scores.index) == list(fit.persons.index)
    np.testing.assert_allclose(scores, fit.persons, atol=1e-4)
    first = json.loads(run("score fit.json trial.csv --json")[1])[0]
    assert (first["person"], first["wave"]) == fit.persons.index[0]


def test_a_diary(run):
    examples.diary()[:2240].to_excel("diary.xlsx", index=False)
    out = run("fit diary.xlsx --model variability --person person --time beep --within day")[1]
    assert f"{20 * 14 * 7 * 4:,} transitions" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit ratings.csv --model gcpm", "Did you mean gpcm?"),
        ("fit ratings.csv --model pcm --exclude amr", "--exclude names 'amr'"),
        ("fit ratings.csv --model pcm", "--items"),
        ("fit ratings.csv --model brm --exclude arm", "--scale"),
        ("fit absent.csv --model pcm", "no file"),
        ("fit ratings.csv --model pcm --exclude arm --out ratings.csv", "needs a folder"),
        ("score ratings.csv ratings.csv", "not a saved fit"),
        ("score fit.json ratings.csv --out ./ratings.csv", "overwrite"),
        ("score fit.json ratings.csv --out scores.xlsx", "name it scores.csv"),
        ("fit absent.csv --model pcm --dif", "needs --group"),
        ("fit absent.csv --model pcm --plausible-values 0 --out o", "from 1 up"),
    ],
)
def test_a_refusal_exits_with_2_and_names_the_commands_own_options(run, line, message):
    status, out, error = run(line)
    assert (status, out) == (2, "") and message in error and "=" not in error


def test_the_input_is_never_overwritten(run):
    before = Path("ratings.csv").rename("items.csv").read_bytes()
    assert run("fit items.csv --model pcm --exclude arm --out .")[0] == 2
    assert Path("items.csv").read_bytes() == before


def test_an_interrupted_command_leaves_earlier_output_whole(run, monkeypatch):
    run("fit ratings.csv --model pcm --items item_01:item_03 --out o")
    before = {path: path.read_bytes() for path in Path("o").iterdir()}
    write = Path.write_bytes

    def interrupt(path, content):
        if "report" in path.name:
            raise KeyboardInterrupt
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", interrupt)
    assert run("fit ratings.csv --model gpcm --items item_01:item_03 --out o")[0] == 130
    assert {path: path.read_bytes() for path in Path("o").iterdir()} == before


def test_a_fit_that_has_not_converged_exits_with_1(run):
    table = (examples.ratings() > 2) * 1
    table.assign(copy=table["item_01"]).to_csv("twice.csv", index=False)
    status, out, _ = run("fit twice.csv --model 2pl --items *")
    assert status == 1 and "NOT CONVERGED" in out


@pytest.mark.parametrize("width", [60, 140])
def test_the_summary_fits_the_terminal(run, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    lines = run("fit ratings.csv --model gpcm --group arm")[1].splitlines()
    assert width - 30 < max(map(len, lines)) <= width


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_examples_and_loads_nothing_heavy(command):
    line = [sys.executable, "-X", "importtime", "-m", "symirt", *command.split(), "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert f"examples:\n  symirt {command}" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "sympy", "pandas"))


def test_redirected_scores_are_utf8_whatever_the_code_page(tmp_path, monkeypatch):
    symirt.from_items("rasch", {"delta": [0.0]}, person="id").save(tmp_path / "fit.json")
    (tmp_path / "new.csv").write_text("id,item1\nŁukasz,1\n", encoding="utf-8")
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["score", str(tmp_path / "fit.json"), str(tmp_path / "new.csv")]) == 0
    stream.flush()
    assert "\nŁukasz,".encode() in stream.buffer.getvalue()

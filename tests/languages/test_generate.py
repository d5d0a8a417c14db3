"""`--language` and `symirt.generate`. None of this needs R, Stan or JAX."""

import pytest

import symirt
from symirt.codegen.driver import translate
from symirt.codegen.languages.r.printer import LIBRARY
from symirt.errors import DerivationError, InputError
from symirt.symbolic import binary_model, logistic, real, theta
from tests.codegen.support import edit, python, run, snapshot

DEFINITION = """
from symirt.symbolic import *

delta = real("delta")
mine = binary_model("mine", logistic(theta - delta), [delta])
"""
FILES = {"r": ["mine.R"], "stan": ["mine.stan", "mine.stanfunctions"], "jax": ["mine.py"]}
mine = binary_model("mine", logistic(theta - real("delta")), [real("delta")])


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "definition.py").write_text(DEFINITION, "utf-8")
    return path


@pytest.mark.parametrize("language", FILES)
def test_check_finds_what_is_missing_or_edited(file, tmp_path, language):
    out = tmp_path / "out"
    command = "generate", file, "--language", language, "--out", out
    assert (run(*command, "--check").status, out.exists()) == (1, False)
    assert run(*command).status == 0
    assert sorted(snapshot(out)) == FILES[language]
    assert run(*command, "--check").status == 0
    edit(out / FILES[language][-1], "theta - delta", "theta + delta")
    checked = run(*command, "--check")
    assert checked.status == 1
    assert f"--language {language} --out" in checked.err


def test_the_text_is_the_same_in_every_process(file, tmp_path):
    script = (
        "import sys, symirt\nfor name in ('r', 'stan', 'jax'):"
        f" symirt.generate({file.name!r}, sys.argv[1], language=name)"
    )
    for seed in "12":
        assert python("-c", script, seed, cwd=tmp_path, PYTHONHASHSEED=seed).status == 0
    assert snapshot(tmp_path / "1") == snapshot(tmp_path / "2") != {}


def test_a_definition_in_memory_is_verified_and_written_once(tmp_path):
    assert symirt.generate(mine, tmp_path, language="R") == [tmp_path / "mine.R"]
    assert symirt.generate(mine, tmp_path, language="r") == []
    unbounded = binary_model("unbounded", theta - real("delta"), [real("delta")])
    with pytest.raises(DerivationError, match=r"unbounded\.bounds is refuted"):
        symirt.generate(unbounded, tmp_path, language="r")
    assert sorted(snapshot(tmp_path)) == ["mine.R"]


def test_no_file_of_another_author_or_language_is_replaced(tmp_path):
    (tmp_path / "mine.stan").write_text("// my own", "utf-8")
    symirt.generate(mine, tmp_path, language="jax")
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=r"mine\.stan is not a generated file"):
        symirt.generate(mine, tmp_path, language="stan")
    with pytest.raises(InputError, match=r"mine\.py was generated for JAX"):
        symirt.generate(mine, tmp_path)
    assert snapshot(tmp_path) == before
    with pytest.raises(InputError, match="generated for JAX"):
        symirt.from_items(tmp_path / "mine.py", {"delta": [0]})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--language", "julia", "--out", "x"], "The languages are python, r, stan, jax"),
        (["--language", "r"], "--out DIR"),
    ],
)
def test_a_command_that_cannot_be_followed_is_refused(options, message):
    refused = run("generate", "rasch", *options)
    assert refused.status == 2
    assert message in refused.err


def test_a_primitive_that_a_language_lacks_is_named(monkeypatch):
    monkeypatch.delitem(LIBRARY.blocks, ".softplus")
    with pytest.raises(DerivationError, match=r"mine: its code calls \.softplus, which has no R"):
        translate(mine, None, "r")

"""docs/tutorial.md, followed step by step: its edits made, and its outputs looked for."""

import difflib
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import symirt
from tests.codegen.support import EXAMPLES, ROOT, edit, run


def output_of(command):
    program, *arguments = command.split()
    if program == "cp":
        shutil.copy(*arguments)
        return ""
    if program == "diff":
        texts = (Path(name).read_text("utf-8").splitlines() for name in arguments[1:])
        return "\n".join(difflib.unified_diff(*texts))
    ran = run(*arguments)
    return ran.out + ran.err


def side(diff, left_out):
    return "".join(line[1:] for line in diff.splitlines(True) if line[0] != left_out)


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    shutil.copy(EXAMPLES / "gompertz.py", tmp_path)
    page, names = (ROOT / "docs" / "tutorial.md").read_text("utf-8"), {}
    for kind, block in re.findall(r"```(python|diff|console)\n(.*?)```", page, re.DOTALL):
        if kind == "python":
            exec(block, names)
        elif kind == "diff":
            edit(tmp_path / "gompertz.py", side(block, "+"), side(block, "-"))
        else:
            for step in block.split("$ ")[1:]:
                command, *shown = step.splitlines()
                printed = output_of(command).replace("\\", "/")
                assert set(shown) <= set(printed.splitlines()), printed

    before, after = names["before"], names["after"]
    assert after.log_likelihood == pytest.approx(before.log_likelihood, abs=1e-3)
    moved = (after.items["delta"] - before.items["delta"]) * before.items["alpha"]
    np.testing.assert_allclose(moved, -np.log(np.log(2)), atol=1e-3)
    before.save("before.json")
    with pytest.raises(symirt.InputError, match="is not the one"):
        symirt.load("before.json", model="gompertz.py")


def test_every_model_on_the_manual_page_compiles():
    page, names = (ROOT / "docs" / "writing-a-model.md").read_text("utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    assert names["fit"].converged
    known = {"delta": [0.0], "alpha": [1.0]}
    means = {
        "log_log": (known, 1 - np.exp(-1)),
        "steady": (known | {"precision": [4.0]}, 0.5),
        "ideal_point": (known | {"beta_1": [np.log(3)]}, 0.75),
        "careful": (known, 0.5),
        "four_options": (known, 0.625),
    }
    for name, (items, mean) in means.items():
        answers = symirt.from_items(names[name], items).simulate(traits=np.zeros(10_000), rng=1)
        assert answers.to_numpy().mean() == pytest.approx(mean, abs=0.02)

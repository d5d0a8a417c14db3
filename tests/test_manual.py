"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest
from matplotlib import pyplot

from symirt.cli import main
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_EXAMPLES = [page for page in PAGES if "```python" in page.read_text("utf-8")]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run_in_order(page, tmp_path, monkeypatch):
    if ".sample(" in "".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)):
        pytest.importorskip("nutpie")
    pyplot.switch_backend("agg")
    monkeypatch.chdir(shutil.copytree(ROOT / "docs" / "examples", tmp_path / "work"))
    names, ran = {"__name__": "__main__"}, 0
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.S):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            ran += 1
        for line in re.findall(r"^symirt ((?:fit|score) .*)", code.replace("\\\n", ""), re.M):
            assert main(shlex.split(line, comments=True)) == 0, line
    pyplot.close("all")
    assert ran == page.read_text("utf-8").count("```python")
    fits = [value for value in names.values() if getattr(value, "n_persons", 0)]
    assert all(fit.converged for fit in fits)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_readmes_model_is_verified_and_generated(tmp_path, monkeypatch):
    readme = PAGES[0].read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gumbel.py").write_text(re.findall(r"```py\n(.*?)```", readme, re.S)[0], "utf-8")
    for line in re.findall(r"^symirt ((?:verify|generate) .*)", readme, re.M):
        assert main(shlex.split(line, comments=True)) == 0, line
    assert (tmp_path / "models" / "gumbel.py").exists()

import shutil
from contextlib import chdir

import pytest

import symirt
from benchmarks.languages.tools import write_code
from tests.derivations.support import FILES
from tests.languages.support import examples


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("languages")


@pytest.fixture(scope="session")
def modules(folder):
    """The Python modules, once every model is written to `folder` in every other language."""
    return write_code(FILES, folder)


@pytest.fixture(scope="session")
def manual(tmp_path_factory, modules, folder):
    """A folder in which the manual's first example has run, with symirt's own MAP scores."""
    work = tmp_path_factory.mktemp("manual")
    shutil.copytree(folder, work / "models")  # which saves generating them again
    with chdir(work):
        exec(examples("python")[0].partition("for language")[0], {})
        scores = symirt.load("results/fit.json").score_persons("answers.csv", "map")
    return work, scores["theta"].to_numpy()

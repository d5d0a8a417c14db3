import re
import shutil

import pytest

from benchmarks.languages.points import TOLERANCE, draws_agree, errors
from tests.conftest import ROOT


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not on PATH")


def examples(fence):
    page = (ROOT / "docs" / "languages.md").read_text("utf-8")
    return re.findall(rf"```{fence}\n(.*?)```", page, re.S)


def assert_agreement(modules, results):
    found = {name: errors(modules[name], result) for name, result in results.items()}
    assert {(m, f): e for m in found for f, e in found[m].items() if not e <= TOLERANCE} == {}


def assert_drawn_from(draws, module, *arguments):
    assert draws_agree(draws, module.icc(*arguments), module.variance(*arguments))

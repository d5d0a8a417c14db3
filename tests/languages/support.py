import re
import shutil

import numpy as np
import pytest

from benchmarks.languages.points import TOLERANCE, errors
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
    """The mean is within 4 standard errors, and the variance within a tenth."""
    mean, variance = module.icc(*arguments), module.variance(*arguments)
    assert abs(np.mean(draws) - mean) < 4 * np.sqrt(variance / len(draws))
    assert np.var(draws) == pytest.approx(variance, rel=0.1)

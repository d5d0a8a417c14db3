import shutil
from contextlib import chdir

import pytest

from tests.codegen.support import run

TOY = '''"""One item, for a small checkout."""

from symirt.symbolic import Equal, binary_model, claim, erratum, logistic, real, theta

delta = real("delta")
curve = logistic(theta - delta)
toy = binary_model("toy", curve, [delta])


@claim("A talk, corrected")
def even_chance():
    """The curve is ½ at δ."""
    return Equal(curve.subs(theta, delta), 0.5)


@erratum("A talk", correction=even_chance)
def as_printed():
    """The curve is ½ at 0."""
    return Equal(curve.subs(theta, 0), 0.5)
'''


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    root = tmp_path_factory.mktemp("pristine")
    (root / "generated").mkdir()
    (root / "derivations").mkdir()
    (root / "derivations" / "items.py").write_text(TOY, "utf-8")
    (root / "pyproject.toml").touch()
    with chdir(root):
        assert run("generate").status == 0
    return root


@pytest.fixture
def checkout(pristine, tmp_path, monkeypatch):
    """The working folder: a small checkout whose generated code is up to date."""
    root = shutil.copytree(pristine, tmp_path / "checkout")
    monkeypatch.chdir(root)
    return root

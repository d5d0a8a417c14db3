"""Generated code needs only NumPy and SciPy."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import symirt.generated
from benchmarks.definitions import MODELS
from tests.generated.support import FUNCTIONS, arguments, assert_same, call

USER_SCRIPT = """
import importlib, json, sys

class OnlyNumPyAndSciPy:
    def find_spec(self, name, path=None, target=None):
        top = name.partition(".")[0]
        allowed = {*sys.stdlib_module_names, "numpy", "scipy", "item_functions"}
        if top not in allowed and not top.startswith("_sysconfigdata"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, OnlyNumPyAndSciPy())
import numpy as np

for name in ("symirt", "sympy", "mpmath", "pandas"):
    try:
        importlib.import_module(name)
    except ModuleNotFoundError:
        continue
    sys.exit(f"{name} is not blocked")

results = []
for model, name, given in json.load(sys.stdin):
    result = getattr(importlib.import_module(f"item_functions.{model}"), name)(**given)
    results.append((np.stack(result, -1) if name == "shapes" else result).tolist())
json.dump(results, sys.stdout)
"""


def python(script, **options):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_folder_works_alone_under_any_name(tmp_path):
    shutil.copytree(Path(symirt.generated.__file__).parent, tmp_path / "item_functions")
    calls = [
        (*function, {key: value.tolist() for key, value in arguments(*function, (4,)).items()})
        for function in FUNCTIONS
    ]
    results = json.loads(python(USER_SCRIPT, input=json.dumps(calls), cwd=tmp_path))
    for one, result in zip(calls, results, strict=True):
        assert_same(np.array(result), call(*one))


def test_importing_loads_nothing_heavy():
    script = f"import sys; from symirt.generated import {', '.join(MODELS)}; print(*sys.modules)"
    loaded = set(python(script).split())
    assert "numpy" in loaded
    assert not loaded & {"sympy", "mpmath", "jinja2", "pandas", "matplotlib"}

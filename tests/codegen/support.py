"""Running the command, and seeing what it did to a folder."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from symirt.cli import main
from symirt.modules import run_generated

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs" / "examples"


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def run(*arguments):
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        status = main([str(argument) for argument in arguments])
    return Ran(status, out.getvalue(), err.getvalue())


def python(*arguments, cwd, **environment):
    """In a fresh interpreter."""
    command = [sys.executable, *map(str, arguments)]
    variables = os.environ | {"PYTHONUTF8": "1"} | environment
    done = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, encoding="utf-8")
    return Ran(done.returncode, done.stdout, done.stderr)


def snapshot(folder):
    files = (p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


@cache
def example_module(name):
    """The path of an example's generated module, and that module. Each is generated only once."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    assert run("generate", EXAMPLES / f"{name}.py", "--out", folder).status == 0
    path = Path(folder) / f"{name}.py"
    return str(path), run_generated(path.read_text("utf-8"))

"""Stan's syntax and types. benchmarks/languages compiles the code and runs it."""

import subprocess

from tests.languages.support import examples, needs

pytestmark = needs("stanc")


def assert_valid(program):
    command = ["stanc", "--include-paths=.", program.name]
    done = subprocess.run(command, cwd=program.parent, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_every_program_is_valid_and_draws_no_warning(modules, folder):
    for name in modules:
        assert_valid(folder / f"{name}.stan")


def test_one_program_can_include_every_model(modules, folder):
    includes = "".join(f"#include {name}.stanfunctions\n" for name in modules)
    (folder / "all.stan").write_text(f"functions {{\n{includes}}}\n", "utf-8")
    assert_valid(folder / "all.stan")


def test_the_manuals_program_is_valid(manual):
    (program := manual[0] / "score.stan").write_text(examples("stan")[0], "utf-8")
    assert_valid(program)

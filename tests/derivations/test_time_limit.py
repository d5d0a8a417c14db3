import multiprocessing
import os

import pytest

from symirt.errors import DerivationError
from symirt.time_limit import OutOfTime, in_worker, time_limit
from tests.codegen.support import python


def in_one_call():
    """Python runs no handler, and delivers no exception, until this returns."""
    return 9**9**9


def stubborn():
    while True:
        try:
            print(end="")
        except BaseException:
            continue


@pytest.mark.parametrize("endless", [in_one_call, stubborn])
def test_a_step_that_overruns_is_killed_and_the_job_goes_on(endless):
    def job():
        with pytest.raises(OutOfTime, match=r"0\.1 s"), time_limit(0.1, "slow"):
            endless()
        with time_limit(float("inf"), "quick"):
            return os.getpid()

    steps, children = [], multiprocessing.active_children()
    assert in_worker(job, steps.append) != os.getpid()
    assert steps == ["slow", "quick"]
    assert set(multiprocessing.active_children()) <= set(children)


def test_an_outer_limit_holds_through_inner_steps():
    def job():
        with time_limit(0.1, "outer"), time_limit(100, "inner"):
            in_one_call()

    with pytest.raises(OutOfTime, match=r"0\.1 s"):
        in_worker(job)


def test_a_worker_that_dies_is_reported_with_its_step():
    def job():
        with time_limit(100, "Verifying x"):
            os._exit(1)

    with pytest.raises(DerivationError, match="Verifying x: the algebra's process ended early"):
        in_worker(job)


def test_what_a_job_prints_and_raises_reaches_the_caller(capsys):
    with pytest.raises(RuntimeError, match="KeyError: 'm'"):
        in_worker(lambda: print("seen") or {}["m"])
    assert capsys.readouterr().out == "seen\n"


NOTEBOOK = """
import multiprocessing
from symirt.codegen.driver import compile_model
from symirt.symbolic import *

multiprocessing.set_start_method("spawn")
print("once")
alpha, guess = positive("alpha"), proportion("guess")
law = MaxEnt(categories(), {category: alpha * theta}, counts=True)

def rest():
    return 1 - guess

@claim
def holds():
    return [Positive(rest()), Equal(law.exponent, alpha * theta * category + intercept(category))]

print(check(holds).verdict, check(claim(lambda: 9**9**9), seconds=0.1).detail)
print(compile_model(rating_model("mine", law, [alpha])).name)
"""


def test_definitions_in_main_under_spawn(tmp_path):
    """As in a notebook, they cannot be imported; as in most scripts, nothing guards them."""
    (tmp_path / "cell.py").write_text(NOTEBOOK, "utf-8")
    ran = python("cell.py", cwd=tmp_path)
    assert ran.out.splitlines() == [
        "once",
        "proved the algebra did not finish in 0.1 s; simplify it, or raise --time-limit",
        "mine",
    ], ran.err

"""A faulty definition gets a message that says what is wrong, and nothing is written."""

import re
from pathlib import Path

import pytest

import symirt
from tests.codegen.support import run

PREAMBLE = """import sympy
from symirt.symbolic import *
delta, lambda_, tau = real("delta lambda tau")
alpha, x, z = positive("alpha"), process("x"), theta - delta
growth = System(Eq(rate(x), alpha * x(theta) * (1 - x(theta))))
"""
FAULTS = {
    "wrong closed form": (
        "binary_model('m', growth.closed_form({x: logistic(2 * alpha * z)})[x], [delta, alpha])",
        "the closed form does not satisfy the equation for x (at alpha = ",
    ),
    "undeclared symbol": (
        "binary_model('m', logistic(alpha * z), [delta])",
        "p uses the undeclared symbol alpha; add it to parameters",
    ),
    "unsupported function": (
        "binary_model('m', (2 + sympy.sin(z)) / 4, [delta])",
        "p uses the unsupported function sin",
    ),
    "kink": ("binary_model('m', logistic(-Abs(z)), [delta])", "unsupported function Abs"),
    "redundant parameter": (
        "beta_model('m', exp((z + tau) / 2 + lambda_), exp((tau - z) / 2), [delta, lambda_, tau])",
        "not identified: delta, lambda, tau can change together without changing any "
        "probability. Fix or remove 1 of them",
    ),
    "redundant among sound ones": (
        "binary_model('m', logistic(alpha * theta - delta - tau), [alpha, delta, tau])",
        "not identified: delta, tau can change",
    ),
    "redundant beside intercepts": (
        "rating_model('m', MaxEnt(categories(), {category: z}, counts=True), [delta])",
        "not identified: delta, beta[1], ",
    ),
    "curve above 1": ("binary_model('m', alpha * logistic(z), [delta, alpha])", "1 − p is -"),
    "curve below 0": ("binary_model('m', logistic(z) - 0.25, [delta])", ", p is -"),
    "curve that touches 1": ("binary_model('m', 1 / (1 + z**2), [delta])", "1 − p is 0)"),
    "curve just above 1, far out": (
        "binary_model('m', logistic(z / 1000) * 1.01, [delta])",
        "m.bounds is undecided",
    ),
    "negative shape": ("beta_model('m', z, exp(tau), [delta, tau])", ", m is -"),
    "false nesting": (
        "binary_model('m', logistic(z), [delta]).nested_in("
        "binary_model('big', logistic(alpha * z), [delta, alpha]), {alpha: 2})",
        "m.within_big is refuted",
    ),
    "nesting across families": (
        "binary_model('m', logistic(z), [delta]).nested_in(beta_model('b', 1, 1, []), {})",
        "different kinds of response",
    ),
    "restricting a stranger": (
        "binary_model('m', logistic(z), [delta]).restrict('n', {tau: 0})",
        "m has no parameter tau",
    ),
    "no domain": (
        "binary_model('m', logistic(theta - sympy.Symbol('d')), [sympy.Symbol('d')])",
        "make each parameter with real()",
    ),
    "no trait": ("binary_model('m', logistic(delta), [delta])", "and a trait"),
    "text for a formula": ("binary_model('m', 'theta', [delta])", "not a number or an expression"),
    "path for a name": ("binary_model('../m', logistic(z), [delta])", "cannot name a module"),
    "keyword for a name": ("binary_model('class', logistic(z), [delta])", "cannot name a module"),
    "one name twice": (
        "binary_model('m', logistic(z), [delta], summaries={'delta': 2 * delta})",
        "two things named delta",
    ),
    "bad prior": (
        "binary_model('m', logistic(z), [delta], priors={delta: (0, -1)})",
        "a mean and a positive SD",
    ),
    "stray prior": (
        "binary_model('m', logistic(z), [delta], priors={tau: (0, 1)})",
        "has a prior on tau",
    ),
    "no support": ("rating_model('m', MaxEnt(categories(), {category: z}))", "needs counts=True"),
}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(text, *options):
    Path("mine.py").write_text(PREAMBLE + text, "utf-8")
    ran = run("generate", "mine.py", "--out", "models", *options)
    assert (ran.status, ran.out) == (2, "")
    assert [path.name for path in Path.cwd().iterdir()] == ["mine.py"]
    return ran.err


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused_in_a_file_and_in_memory(fault):
    definition, message = FAULTS[fault]
    assert message in refusal(f"model = {definition}")
    assert run("verify", "mine.py").status in (1, 2)
    exec(PREAMBLE, names := {})
    with pytest.raises(symirt.InputError, match=re.escape(message)):
        symirt.fit([[0, 1], [1, 0]], eval(definition, names))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model = binary_model('m', logistic(slope * z), [delta])", "NameError: name 'slope'"),
        ("model = binary_model('m', logistic(z), [delta]", "'(' was never closed"),
        ("growth.closed_form({x: theta})", "the closed form does not"),
    ],
)
def test_an_error_in_the_file_is_given_with_its_line(text, message):
    assert f"mine.py, line 6: {message}" in refusal(text)


def test_a_file_without_a_model():
    assert "mine.py defines no model and no claim" in refusal("")


def test_a_false_claim_stops_a_sound_model():
    text = "model = binary_model('m', logistic(z), [delta])\nwish = claim(lambda: Equal(z, 0))"
    assert "is refuted" in refusal(text)
    with pytest.raises(symirt.InputError, match="is refuted"):
        symirt.fit([[0, 1], [1, 0]], "mine.py")


ENDLESS = "[sympy.expand((z + alpha + tau) ** k) for k in range(10**6)]"


@pytest.mark.parametrize(
    ("text", "where"),
    [(ENDLESS, "mine.py, line 6"), (f"slow = claim(lambda: {ENDLESS})", "is undecided")],
    ids=["reading", "claim"],
)
def test_algebra_that_does_not_finish(text, where):
    message = refusal(text, "--time-limit", "1")
    assert where in message
    assert "did not finish in 1 s; simplify it, or raise --time-limit" in message


def test_generation_that_does_not_finish(monkeypatch, forked):
    def endless(*arguments):
        while True:
            pass

    monkeypatch.setattr("symirt.codegen.driver.render_model", endless)
    message = refusal("model = binary_model('m', logistic(z), [delta])", "--time-limit", "1")
    assert "did not finish in 1 s" in message

"""Every way in which a model of one's own reaches a fit."""

import json
import runpy
import shutil
from contextlib import chdir
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest

import symirt
from symirt.derivations.causal_chain import guess, signed_alpha, three_pl, two_pl
from symirt.symbolic import binary_model, exp, logistic, positive, real, theta
from tests.codegen.support import EXAMPLES, edit, python, run, snapshot

delta, alpha = real("delta"), positive("alpha")


@pytest.fixture(scope="module")
def simulated():
    known = {"delta": np.linspace(-1.2, 0.8, 6), "alpha": np.full(6, 1.1)}
    return symirt.from_items(EXAMPLES / "gompertz.py", known).simulate(600, rng=1)


@pytest.fixture(scope="module")
def fit(simulated):
    return symirt.fit(simulated, EXAMPLES / "gompertz.py")


@pytest.fixture(scope="module")
def pristine(tmp_path_factory, simulated, fit):
    with chdir(folder := tmp_path_factory.mktemp("own")):
        shutil.copy(EXAMPLES / "gompertz.py", folder)
        assert run("generate", "gompertz.py", "--out", "models").status == 0
        simulated.to_csv("answers.csv", index=False)
        fit.save("fit.json")
    return folder


@pytest.fixture(autouse=True)
def folder(pristine, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(pristine, tmp_path / "own"))
    return Path.cwd()


def imported_definition():
    module = ModuleType("gompertz")
    module.__file__ = "gompertz.py"
    return module


ROUTES = {
    "definition": lambda: runpy.run_path("gompertz.py")["gompertz"],
    "file and name": lambda: "gompertz.py:gompertz",
    "imported file": imported_definition,
    "generated file": lambda: Path("models/gompertz.py"),
}


@pytest.mark.parametrize("route", ROUTES)
def test_each_route_gives_the_same_fit_and_opens_the_saved_one(route, simulated, fit):
    model = ROUTES[route]()
    pd.testing.assert_frame_equal(symirt.fit(simulated, model).items, fit.items)
    loaded = symirt.load("fit.json", model=model, data=simulated)
    pd.testing.assert_frame_equal(loaded.items, fit.items)
    pd.testing.assert_frame_equal(loaded.persons, fit.persons, atol=1e-4)


def test_the_generated_module_works_alone_and_fits_without_sympy(folder, fit):
    script = (
        "import sys; from models import gompertz\n"
        "print(gompertz.icc(1.0, 0.5, 2.0), 'symirt' in sys.modules)\n"
        "import symirt\n"
        "print(symirt.fit('answers.csv', gompertz).log_likelihood, 'sympy' in sys.modules)"
    )
    curve, has_symirt, log_likelihood, has_sympy = python("-c", script, cwd=folder).out.split()
    assert float(curve) == pytest.approx(np.exp(-np.exp(-1)))
    assert float(log_likelihood) == pytest.approx(fit.log_likelihood)
    assert (has_symirt, has_sympy) == ("False", "False")


def test_the_command_fits_and_scores(fit):
    ran = run("fit", "answers.csv", "--model", "gompertz.py", "--json")
    assert json.loads(ran.out)["log_likelihood"] == pytest.approx(fit.log_likelihood)
    assert "--model" in run("score", "fit.json", "answers.csv").err
    ran = run("score", "fit.json", "answers.csv", "--model", "models/gompertz.py", "--json")
    scores = [row["theta"] for row in json.loads(ran.out)]
    np.testing.assert_allclose(scores, fit.persons["theta"], atol=1e-4)


def test_check_follows_the_definition(folder):
    arguments = ["generate", "gompertz.py", "--out", "models", "--check"]
    assert run(*arguments).status == 0
    edit(folder / "gompertz.py", "A Gompertz item.", "Gompertz's item.")
    before, ran = snapshot(folder), run(*arguments)
    assert ran.status == 1
    assert "run `symirt generate gompertz.py --out models`" in ran.err
    assert snapshot(folder) == before


def test_a_definition_is_not_replaced_by_its_own_module(folder):
    before, ran = snapshot(folder), run("generate", "gompertz.py", "--out", ".")
    assert ran.status == 2
    assert "gompertz.py is not a generated file" in ran.err
    assert snapshot(folder) == before


def test_workers_bootstrap_a_model_whose_file_is_gone(simulated):
    fit = symirt.fit(simulated, "models/gompertz.py")
    shutil.rmtree("models")
    alone, together = (fit.bootstrap(4, rng=1, n_jobs=jobs) for jobs in (1, 2))
    assert alone["delta"].nunique() == 4 * 6
    pd.testing.assert_frame_equal(alone, together)


def test_a_saved_fit_needs_its_model_and_the_same_formula(fit):
    with pytest.raises(symirt.InputError, match="name its file with model="):
        symirt.load("fit.json")
    changed = binary_model("gompertz", exp(-1.001 * exp(alpha * (delta - theta))), [delta, alpha])
    with pytest.raises(symirt.InputError, match="formula of gompertz is not the one"):
        symirt.load("fit.json", model=changed)
    respelt = binary_model("again", 1 / exp(exp(alpha * delta - alpha * theta)), [delta, alpha])
    pd.testing.assert_frame_equal(symirt.load("fit.json", model=respelt).items, fit.items)


def test_a_file_of_several_models_needs_a_choice(simulated):
    Path("parts.py").write_text("from symirt.symbolic import real\ndelta = real('delta')\n")
    Path("two.py").write_text(
        "from symirt.derivations.causal_chain import *\n"
        "from .parts import delta\n"
        "one = alias = binary_model('one', logistic(theta - delta), [delta])\n"
        "two = binary_model('two', logistic(2 * (theta - delta)), [delta])\n"
    )
    with pytest.raises(symirt.InputError, match=r"defines one, two; choose one as two\.py:NAME"):
        symirt.fit(simulated, "two.py")
    with pytest.raises(symirt.InputError, match="defines no model"):
        symirt.fit(simulated, "parts.py")
    assert symirt.fit(simulated, "two.py:two").model == "two"


def test_a_restriction_fits_as_its_parent_does_with_that_value_fixed(simulated):
    fit = symirt.fit(simulated, three_pl.restrict("tenth", {guess: 0.1}))
    anchored = symirt.fit(simulated, "three_pl", fixed={"guess": 0.1})
    assert fit.log_likelihood == pytest.approx(anchored.log_likelihood, abs=1e-3)


def test_a_restriction_may_bring_in_a_parameter(simulated):
    fit = symirt.fit(simulated, two_pl.restrict("logged", {signed_alpha: exp(real("kappa"))}))
    slopes = symirt.fit(simulated, "two_pl").items["alpha"]
    np.testing.assert_allclose(np.exp(fit.items["kappa"]), slopes, rtol=1e-3)


def test_a_search_cannot_start_from_a_model_of_another_kind(simulated):
    model = binary_model("odd", logistic(1 - (theta - delta) ** 2), [delta], starts_from="bum")
    with pytest.raises(symirt.InputError, match="change starts_from"):
        symirt.fit(simulated, model)

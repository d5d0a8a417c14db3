import shutil
from pathlib import Path

import numpy as np
import pytest

import symirt
from symirt.codegen import driver
from tests.codegen.support import EXAMPLES, ROOT, edit, python, run, snapshot

DERIVATION, MODULE, PAGE = map(
    Path, ["derivations/items.py", "generated/toy.py", "docs/derivations.md"]
)


def test_the_committed_code_and_page_are_what_the_derivations_give():
    ran = python("-m", "symirt", "generate", "--check", cwd=ROOT, PYTHONHASHSEED="7")
    assert ran.status == 0, ran.err


def test_output_is_the_same_under_any_hash_seed(tmp_path):
    for seed in "01":
        arguments = ["generate", *sorted(EXAMPLES.glob("*.py")), "--out", seed]
        assert python("-m", "symirt", *arguments, cwd=tmp_path, PYTHONHASHSEED=seed).status == 0
    assert "gompertz.py" in snapshot(tmp_path / "0")
    assert snapshot(tmp_path / "0") == snapshot(tmp_path / "1")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("logistic(theta - delta)", "logistic(theta - 2 * delta)", "even_chance is refuted"),
        ("Equal(curve.subs(theta, delta), 0.5)", "Equal(abs(delta + 99), delta + 99)", "undecided"),
        ("curve.subs(theta, 0)", "curve.subs(theta, delta)", "as_printed is proved"),
        ("[delta])", "[delta, real('idle')])", "idle can change"),
        ("[delta])", "[delta]", "items.py, line 7"),
    ],
)
def test_a_failing_derivation_leaves_the_old_files_whole(checkout, old, new, message):
    edit(DERIVATION, old, new)
    before, ran = snapshot(checkout), run("generate")
    assert ran.status == 2
    assert message in ran.err
    assert snapshot(checkout) == before


def test_code_that_disagrees_with_its_definition_is_not_written(checkout, monkeypatch, forked):
    render = driver.render_model

    def miswritten(*arguments):
        return render(*arguments).replace("z = theta - delta", "z = theta - 1.000001 * delta")

    monkeypatch.setattr(driver, "render_model", miswritten)
    before, ran = snapshot(checkout), run("generate")
    assert ran.status == 2
    assert "but the definition gives" in ran.err
    assert snapshot(checkout) == before


def test_a_file_that_cannot_be_written_leaves_the_others_whole(checkout):
    edit(DERIVATION, "One item", "An item")
    shutil.rmtree("docs")
    Path("docs").touch()
    before = snapshot(checkout)
    assert run("generate").status == 2
    assert snapshot(checkout) == before


def test_check_passes_when_nothing_has_changed_but_line_ends(checkout):
    for path in (DERIVATION, MODULE, PAGE):
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert run("generate", "--check")[:2] == (0, "The generated code is up to date.\n")


FAULTS = {
    "stale": (
        lambda: edit(DERIVATION, "logistic(theta - delta)", "logistic(2 * (theta - delta))"),
        "toy.py is stale or edited",
    ),
    "edited": (lambda: edit(MODULE, "theta - delta", "theta + delta"), "toy.py is stale or edited"),
    "header removed": (lambda: MODULE.write_text("pass\n"), "toy.py is stale or edited"),
    "missing": (MODULE.unlink, "toy.py is missing"),
    "orphaned": (lambda: shutil.copy(MODULE, "generated/old.py"), "old.py comes from no"),
    "runtime": (Path("generated/runtime/special.py").unlink, "special.py is missing"),
    "page": (lambda: edit(PAGE, "Refuted", "Proved"), "derivations.md is stale or edited"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_check_finds_a_fault_without_writing_and_generate_mends_it(checkout, fault):
    spoil, message = FAULTS[fault]
    spoil()
    before, ran = snapshot(checkout), run("generate", "--check")
    assert ran.status == 1
    assert message in ran.err
    assert "run `symirt generate`" in ran.err
    assert snapshot(checkout) == before
    assert run("generate").status == 0
    assert run("generate", "--check").status == 0


def test_a_stray_file_of_the_users_is_named_and_kept(checkout):
    Path("generated/notes.py").write_text("# mine\n")
    ran = run("generate")
    assert ran.status == 1
    assert "notes.py is not a generated file" in ran.err
    assert Path("generated/notes.py").read_text() == "# mine\n"


@pytest.mark.parametrize("name", ["toy.py", "runtime/model.py"])
def test_a_users_file_is_never_replaced(checkout, name):
    path = Path("mine", name)
    path.parent.mkdir(parents=True)
    path.write_text("# mine\n")
    ran = run("generate", "--out", "mine")
    assert ran.status == 2
    assert "is not a generated file" in ran.err
    assert list(snapshot(checkout / "mine")) == [name]
    assert path.read_text() == "# mine\n"


def test_a_users_package_keeps_its_init(checkout):
    Path("mine").mkdir()
    Path("mine/__init__.py").write_text("# mine\n")
    assert run("generate", "--out", "mine").status == 0
    assert Path("mine/__init__.py").read_text() == "# mine\n"
    assert Path("mine/toy.py").read_bytes() == MODULE.read_bytes()


def test_an_installed_package_is_never_written_into(tmp_path, monkeypatch):
    package = tmp_path / "site-packages" / "symirt"
    (package / "generated").mkdir(parents=True)
    monkeypatch.setattr(symirt, "__file__", str(package / "__init__.py"))
    monkeypatch.chdir(package)
    assert "--out DIR" in run("generate").err
    ran = run("generate", EXAMPLES / "gompertz.py", "--out", "generated")
    assert ran.status == 2
    assert "inside the installed package" in ran.err
    assert snapshot(tmp_path) == {}


def test_a_model_from_elsewhere_stays_out_of_the_checkout(checkout):
    before, ran = snapshot(checkout), run("generate", EXAMPLES / "gompertz.py")
    assert ran.status == 2
    assert "--out DIR" in ran.err
    assert snapshot(checkout) == before


def test_a_changed_derivation_changes_the_fit(checkout):
    simulated = symirt.from_items("rasch", {"delta": [-1, -0.3, 0.4, 1.2]}).simulate(800, rng=1)
    rasch = symirt.fit(simulated, "rasch")
    np.testing.assert_allclose(symirt.fit(simulated, MODULE).items["delta"], rasch.items["delta"])

    edit(DERIVATION, "logistic(theta - delta)", "logistic(2 * (theta - delta))")
    assert run("generate", "--out", "scratch").status == 0
    steep = symirt.fit(simulated, "scratch/toy.py")
    np.testing.assert_allclose(steep.items["delta"], rasch.items["delta"] / 2, atol=1e-4)
    assert steep.trait.sd == pytest.approx(rasch.trait.sd / 2, abs=1e-4)


def test_a_fit_says_when_its_module_is_older_than_its_derivation(tmp_path):
    for folder in ("src", "derivations", "generated"):
        shutil.copytree(ROOT / folder, tmp_path / folder, symlinks=True)
    (tmp_path / "pyproject.toml").touch()
    edit(tmp_path / "derivations" / "jaynes.py", "Hosoya (2012)", "Hosoya")
    script = (
        "import symirt; from symirt.api.examples import ratings\n"
        "print(symirt.fit(ratings() // 4, 'rasch').warnings)\n"
        "print(symirt.fit(ratings(), 'pcm').summary())"
    )
    ran = python("-c", script, cwd=tmp_path, PYTHONPATH=str(tmp_path / "src"))
    message = "generated/pcm.py is older than derivations/jaynes.py; run `symirt generate`."
    assert message in ran.err
    assert message in " ".join(ran.out.split())
    assert ran.out.startswith("()\n")


def test_the_page_gives_each_model_claim_and_counterexample(checkout):
    page = PAGE.read_text("utf-8")
    assert "| [items.py](#itemspy) | toy | 3 | 1 | 0 |" in page
    assert r"P(X = 1) = \frac{e^{z}}{1 + e^{z}}" in page
    assert "| `toy.bounds` | proved |" in page
    assert "**Refuted (erratum). As printed:** The curve is ½ at 0." in page
    # logistic(−2) − ½
    assert "- Counterexample: at delta = 2, left − right is -0.3808.\n" in page
    assert "- Correction: The curve is ½ at δ.\n" in page

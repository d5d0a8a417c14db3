"""The output folder and its page."""

import base64
import dataclasses
import io
import subprocess
import sys
from html.parser import HTMLParser

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from numpy.testing import assert_allclose

import symirt
from symirt.analysis import thinning
from symirt.report import gallery, page
from symirt.report.folder import texts


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(source)
        self.text = " ".join(self.texts)
        self.attention = self.text.split("What needs attention")[1].split("Item parameters")[0]

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    def values(self, *names):
        return [found[name] for _, found in self.tags for name in names if name in found]


def report(fit):
    return Page(texts(fit._study)["report.html"])


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(page, "pictures", lambda *arguments: [])


@pytest.fixture(scope="module")
def folder(awkward, tmp_path_factory):
    path = tmp_path_factory.mktemp("report")
    awkward.write(path)
    return path


def test_the_item_table_has_scales_keying_and_fit(folder, awkward):
    items = pd.read_csv(folder / "items.csv", index_col="item")
    assert list(items.index) == ["$x$", r"$\a$b", "<b>", "'=1+1"]
    assert_allclose(items[awkward.items.columns].astype(float), awkward.items.astype(float))
    assert items[["lowest", "highest"]].drop_duplicates().to_numpy().tolist() == [[3, 6]]
    assert list(items["reversed"]) == [False, True, False, False]
    assert_allclose(items["outfit"], (awkward.residuals() ** 2).mean())
    assert_allclose(items["rmsd"], awkward.item_fit()["rmsd"])


def test_persons_and_groups_are_listed_as_text(folder, awkward):
    persons = pd.read_csv(folder / "persons.csv", index_col="person")
    assert list(persons.index[:2]) == ["'=2+2", "p1"]
    assert list(persons["arm"][:3]) == [r"$\g$", "<script>", "'=3"]
    assert_allclose(persons[["theta", "theta_se"]], awkward.persons)
    assert_allclose(persons["outfit"], (awkward.residuals() ** 2).mean(axis=1))
    groups = pd.read_csv(folder / "groups.csv", index_col="arm")
    assert_allclose(groups["mean"], persons.groupby("arm")["theta"].mean()[groups.index], atol=1e-4)


def test_the_page_is_self_contained_and_names_stay_text(folder):
    source = (folder / "report.html").read_text("utf-8")
    found = Page(source)
    assert not {"b", "script", "link", "iframe", "object"} & {tag for tag, _ in found.tags}
    assert {"<b>", "<script>", "=1+1", r"$\a$b (reversed)"} <= set(found.texts)
    assert "url(" not in source and "@import" not in source
    assert set(found.values("href")) <= {f"#{name}" for name in found.values("id")}
    images = [text.removeprefix("data:image/png;base64,") for text in found.values("src")]
    assert len(images) == 10
    assert all(imread(io.BytesIO(base64.b64decode(i, validate=True))).std() > 0 for i in images)


def test_the_page_is_the_same_under_any_style_and_leaves_it_alone(folder, awkward):
    with matplotlib.rc_context({"text.usetex": True, "text.color": "white", "font.size": 30}):
        assert texts(awkward._study)["report.html"] == (folder / "report.html").read_text("utf-8")
        assert matplotlib.rcParams["font.size"] == 30


def test_a_fit_without_data_is_written_without_pyplot(tmp_path):
    script = (
        "import sys, symirt\n"
        "symirt.from_items('rasch', {'delta': [0.0]}).write(sys.argv[1])\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    assert {path.name for path in tmp_path.iterdir()} == {"fit.json", "items.csv", "report.html"}
    assert "holds no responses" in Page((tmp_path / "report.html").read_text("utf-8")).attention


def test_a_diary_with_two_traits_is_drawn_along_each(diary):
    known = symirt.from_items("level_variability", diary.parameters, trait_mean=(0, -1))
    table = known.simulate(40, rng=1, occasions=20)
    headings = report(symirt.fit(table, "level_variability", person="person")).values("alt")
    assert {"Item curves: θ", "Item curves: η", "Transition matrices"} <= set(headings)


@pytest.fixture(scope="module")
def planted():
    """A Rasch fit, in which the fourth item hardly discriminates."""
    alpha = [1.5, 1.5, 1.5, 0.3, 1.5, 1.5]
    known = symirt.from_items("two_pl", {"delta": np.linspace(-1, 1, 6), "alpha": alpha})
    table = known.simulate(600, rng=1).set_axis(["a", "b", "c", "planted", "e", "f"], axis=1)
    return symirt.fit(table, "rasch", reverse=[])


def test_misfit_and_low_reliability_come_first(planted, undrawn):
    attention = report(planted).attention
    assert "planted" in attention
    assert f"latent reliability is {planted.reliability()['latent']:.2f}" in attention


def test_an_item_against_the_trait_is_named(ratings, undrawn):
    fit = symirt.fit(ratings.simulate(300, rng=1), "gpcm")
    assert "as they are keyed: b." in report(fit).attention


def test_a_fit_that_has_not_converged_says_so_first(ratings, undrawn):
    table = (ratings.simulate(200, rng=1) > 4).astype(int)
    files = texts(symirt.fit(table.assign(twin=table["a"]), "two_pl", items="*")._study)
    attention = Page(files["report.html"]).attention
    assert attention.split()[:2] == ["Not", "converged."]


def test_a_large_fit_says_what_it_leaves_out(planted, monkeypatch):
    monkeypatch.setattr(thinning, "MOST_CELLS", 1200)
    monkeypatch.setattr(thinning, "FEWEST_PERSONS", 1)
    monkeypatch.setattr(gallery, "MOST_ITEMS", 1)
    monkeypatch.setattr(page, "MOST_ROWS", 2)
    files = texts(dataclasses.replace(planted._study))
    found = Page(files["report.html"])
    assert "sample of 200 persons" in found.attention
    assert "1 of the 6 items" in found.text and "Rows not shown here: 4" in found.text
    assert [files[name].count("\n") for name in ("items.csv", "persons.csv")] == [7, 601]


def test_the_findings_are_few_and_the_methods_say_what_was_fitted(data, undrawn):
    fit = symirt.fit(data("bfi.csv"), "gpcm", reverse="A1", shared="alpha")
    source = texts(fit._study)["report.html"]
    first = source.split('<ol start="1">')[1].split("</ol>")[0]
    assert first.count("<li>") == first.count("Next:") <= 5
    assert "more than one dimension" in first.split("</li>")[0]
    methods = source.split('<h2 id="methods">')[1]
    for fact in ("2,800 persons to 25 items", "reversed: A1.", "one value of alpha", "C2 (Cai"):
        assert fact in methods


def test_an_earlier_fits_score_table_does_not_stay(ratings, sliders, tmp_path, undrawn):
    symirt.fit(ratings.simulate(200, rng=1), "gpcm").write(tmp_path)
    assert (tmp_path / "score_table.csv").exists()
    (tmp_path / "item_pairs.csv").write_text("my own notes")
    sliders.write(tmp_path)
    assert not (tmp_path / "score_table.csv").exists() and (tmp_path / "item_pairs.csv").exists()

"""Saved fits. The files in format_*/ are fits of simulated data, and must open for ever."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import symirt
from benchmarks.definitions import FITTED
from symirt import InputError
from symirt.api.examples import ratings
from tests.support import small_fit

RELEASED = Path(__file__).parent / "format_1"
PINNED = Path(__file__).parent / "format_2"


@pytest.mark.parametrize("model", FITTED)
def test_a_loaded_fit_is_the_same_fit(model, tmp_path):
    table, fit, _ = small_fit(model)
    fit.save(tmp_path / "fit.json")
    loaded, whole = (symirt.load(tmp_path / "fit.json", data=data) for data in (None, table))
    assert (loaded.aic, loaded.bic, loaded.summary()) == (fit.aic, fit.bic, fit.summary())
    pd.testing.assert_frame_equal(loaded.items, fit.items, check_exact=True)
    pd.testing.assert_frame_equal(
        loaded.score_persons(table), fit.score_persons(table), check_exact=True
    )
    pd.testing.assert_frame_equal(whole.item_fit(0), fit.item_fit(0), atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("model", json.loads((RELEASED / "expected.json").read_text()))
def test_a_fit_in_format_1_opens_whole(model):
    expected = json.loads((RELEASED / "expected.json").read_text())[model]
    fit = symirt.load(RELEASED / f"{model}.json")
    assert (fit.log_likelihood, fit.aic) == pytest.approx(expected["criteria"])
    items = fit.items.loc[:, :"lowest"].drop(
        columns=["has_peak", "has_trough", "lowest"], errors="ignore"
    )
    np.testing.assert_allclose(items, np.array(expected["items"], float), rtol=1e-6, atol=1e-9)
    scores = fit.score_persons(pd.DataFrame(expected["answers"], dtype=float)).select_dtypes(float)
    np.testing.assert_allclose(scores, expected["scores"], atol=1e-4)


@pytest.mark.parametrize("name", json.loads((PINNED / "expected.json").read_text()))
def test_a_fit_in_format_2_opens_whole(name):
    expected = json.loads((PINNED / "expected.json").read_text())[name]
    fit = symirt.load(PINNED / f"{name}.json")
    assert (fit.log_likelihood, fit.aic) == pytest.approx(expected["criteria"])
    scores = fit.score_persons(pd.DataFrame(**expected["answers"]))
    for table, key, tolerance in (fit.items, "items", 1e-6), (scores, "scores", 1e-4):
        pinned = pd.DataFrame(expected[key], dtype=float)
        np.testing.assert_allclose(table[pinned.columns], pinned, atol=tolerance)


def test_it_holds_no_answers_and_no_ids(tmp_path):
    table = ratings().assign(id=[f"secret{number}" for number in range(800)], arm="private")
    for rows, name in (
        (table, "few"),
        (pd.concat([table, table.assign(id=table["id"] + "b")]), "many"),
    ):
        symirt.fit(rows, "pcm", person="id", group="arm").save(tmp_path / name)
    few, many = ((tmp_path / name).read_text() for name in ("few", "many"))
    assert "secret" not in few and "private" not in few
    assert len(many) < 1.05 * len(few)
    with pytest.raises(InputError, match="data="):
        symirt.load(tmp_path / "few").residuals()
    with pytest.raises(InputError, match="not the data that was fitted"):
        symirt.load(tmp_path / "few", data=table[1:])


def test_another_formula_is_not_applied_to_old_estimates():
    with pytest.raises(InputError, match="formula"):
        symirt.load(RELEASED / "pcm.json", model="variability")


def test_a_newer_format_is_refused(tmp_path):
    newer = json.loads((RELEASED / "pcm.json").read_text()) | {"version": 99}
    (tmp_path / "fit.json").write_text(json.dumps(newer))
    with pytest.raises(InputError, match="newer symirt"):
        symirt.load(tmp_path / "fit.json")


@given(st.data())
def test_a_damaged_file_is_refused_or_is_the_same_fit(tmp_path_factory, data):
    whole, path = (RELEASED / "rasch.json").read_bytes(), tmp_path_factory.getbasetemp() / "damaged"
    start = data.draw(st.integers(0, len(whole) - 1))
    path.write_bytes(
        whole[:start]
        + data.draw(st.binary(max_size=2))
        + whole[start + data.draw(st.sampled_from([1, 9, 10**6])) :]
    )
    try:
        summary = symirt.load(path).summary()
    except InputError as error:
        assert "damaged" in str(error)
    else:
        assert summary == symirt.load(RELEASED / "rasch.json").summary()


def test_a_failed_write_leaves_the_old_files_whole(tmp_path):
    (tmp_path / "fit.json").write_text("old")
    (tmp_path / "report.html").mkdir()
    with pytest.raises(OSError, match=r"report\.html"):
        symirt.from_items("rasch", {"delta": [0.0, 1.0]}).write(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fit.json", "report.html"]
    assert (tmp_path / "fit.json").read_text() == "old"

"""Sparse statistics give the results of dense ones, and cost what the answers cost."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import symirt
from benchmarks.simulated import item_bank
from symirt.analysis import residuals
from symirt.errors import InputError
from symirt.estimation.newton import EXACT
from symirt.likelihood.statistics import Sample
from symirt.responses import sparse

LONG = {"person": "person", "item": "item", "response": "response"}
DRAWN = {"graded": "gpcm"}


def ragged(model, persons=300, items=12, answers=5):
    """Persons give different numbers of answers, and one gives none."""
    table, options, *_ = item_bank(DRAWN.get(model, model), persons, items, answers, categories=3)
    table = table.astype({"response": float})
    is_lost = (np.random.default_rng(1).random(len(table)) < 0.2) | (table.person == 7)
    table.loc[is_lost, "response"] = np.nan
    return table, options


def booklets(model):
    """Few sets of items and few patterns, so that persons are pooled."""
    table, options, *_ = item_bank(model, 900, 6, 6)
    return table[(table.item.cat.codes - table.person) % 6 < 3], options


def mixed(_):
    sliders, ratings = ragged("brm", items=6, answers=3)[0], ragged("pcm", items=6, answers=3)[0]
    table = pd.concat([sliders.assign(item="s" + sliders.item.astype(str)), ratings])
    return table, LONG | {"reverse": []}


def results(table, model, options):
    fit = symirt.fit(table, model, **options)
    assert fit.converged
    found = [fit.items, fit.persons, fit.covariance, fit.residuals(), fit.person_fit()]
    found += [fit.item_fit(), fit.score_persons(method="wle")]
    # Some items have no answers from these persons.
    with pytest.warns(UserWarning, match="taken as unanswered"):
        found.append(fit.score_persons(table[table.person < 2], method="map"))
    return fit, found


@pytest.mark.parametrize(
    ("model", "design"),
    [
        ("rasch", booklets),
        ("two_pl", booklets),
        ("gpcm", ragged),
        ("bum", ragged),
        ("graded", ragged),
        ({"s*": "brm", "*": "pcm"}, mixed),
    ],
    ids=["rasch", "two_pl", "gpcm", "bum", "graded", "mixed"],
)
def test_sparse_and_dense_routes_agree(model, design, monkeypatch):
    table, options = design(model)
    if model in ("gpcm", "two_pl"):
        table = table.assign(arm=table.person % 2, w=1 + table.person % 5 // 4)
        options = options | {"group": "arm", "weights": "w"}
    options = options | {"search": False}
    if model == "bum":
        options = options | {"adjust": True}  # which adds a second trait
    dense, expected = results(table, model, options)
    assert dense._study.responses.sparse is None
    monkeypatch.setattr(sparse, "FEWEST_CELLS", 0)
    monkeypatch.setattr(sparse, "SPARSE_SHARE", 2)
    # With the same blocks of persons, Newton's method takes the same path.
    monkeypatch.setattr(Sample, "entries_per_unit", property(lambda sample: sample.n_varying))
    listed, found = results(table, model, options)
    assert listed._study.responses.sparse is not None
    assert listed.log_likelihood == pytest.approx(dense.log_likelihood, abs=1e-6)
    for ours, theirs in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(ours, theirs, rtol=EXACT, atol=1e-6)


@pytest.fixture(scope="module")
def bank():
    table, options, parameters, _ = item_bank("rasch", 25_000, 800, 4)
    symirt.fit(ragged("rasch")[0], "rasch", **LONG)  # so that imports are not counted
    tracemalloc.start()
    fit = symirt.fit(table, "rasch", **options)
    fit.person_fit(), fit.item_fit(0), fit.residuals(long=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return table, parameters, fit, peak


def test_an_item_bank_needs_no_table_of_floats(bank):
    *_, peak = bank
    assert peak < 8 * 25_000 * 800


def test_an_item_bank_is_recovered_within_its_standard_errors(bank):
    _, parameters, fit, _ = bank
    items = fit.items.loc[[f"item_{j + 1}" for j in range(800)]]
    z = (items.delta - parameters["delta"]) / items.delta_se
    assert z.std() == pytest.approx(1, abs=0.1)


def test_long_residuals_are_those_of_the_logistic_curve(bank):
    table, _, fit, _ = bank
    found = table.merge(fit.residuals(long=True).reset_index(), on=["person", "item"])
    theta, delta = fit.persons.theta[found.person], fit.items.delta[found.item.astype(str)]
    p = 1 / (1 + np.exp(delta.to_numpy() - theta.to_numpy()))
    assert len(found) == len(table)
    np.testing.assert_allclose(found.residual, (found.response - p) / np.sqrt(p * (1 - p)))


def test_a_large_covariance_is_saved_to_the_last_bit(bank, tmp_path):
    fit = bank[2]
    fit.save(tmp_path / "fit.json")
    assert symirt.load(tmp_path / "fit.json").covariance.equals(fit.covariance)


def test_a_huge_wide_table_of_residuals_is_refused(bank, monkeypatch):
    monkeypatch.setattr(residuals, "MOST_EMPTY_CELLS", 1_000_000)
    with pytest.raises(InputError, match="long=True"):
        bank[2].residuals()


def test_a_wrong_answer_in_a_sparse_table_is_found_in_its_row(bank):
    table = bank[0].astype({"response": float})
    table.loc[12_345, "response"] = 0.5
    with pytest.raises(InputError, match=r"has 0\.5 in row 12345"):
        symirt.fit(table, "rasch", **LONG)

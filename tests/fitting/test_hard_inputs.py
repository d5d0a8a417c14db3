"""Inputs that break IRT software, where the right result is the fit's to give."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symirt
from benchmarks.definitions import FITTED, MODELS
from benchmarks.simulated import simulate
from symirt import InputError
from tests.support import answers_of, rebuilt, small_fit

ORDINAL = ["pcm", "gpcm", "variability", "level_variability"]
ONE_OF_EACH = ["brm", "bum", "rasch", "two_pl", *ORDINAL]


def items_of(table):
    return list(table.filter(like="item"))


@pytest.mark.parametrize("model", ORDINAL)
@pytest.mark.parametrize("shift", [3, -2])
def test_any_run_of_codes_gives_the_same_fit(model, shift):
    table, fit, options = small_fit(model)
    recoded = table.assign(**{name: table[name] + shift for name in items_of(table)})
    other = symirt.fit(recoded, model, **options)
    ends = {end: fit.items[end] + shift for end in ("lowest", "highest")}
    pd.testing.assert_frame_equal(other.items, fit.items.assign(**ends))
    assert f"[code {shift + 1}]" in other.summary()
    assert answers_of(other.simulate(300, rng=1)).min() == shift


@pytest.mark.parametrize("model", ORDINAL)
@pytest.mark.parametrize(("unused", "into"), [(0, 1), (2, 1), (4, 3)])
def test_a_category_that_nobody_chose_keeps_its_place(model, unused, into):
    table, full, options = small_fit(model)
    table = table.assign(item_1=table["item_1"].replace(unused, into))
    fit = symirt.fit(table, model, scale=(0, 4), **options)
    assert fit.converged and fit.n_parameters == full.n_parameters - 1
    assert fit.parameters["beta"][0, unused] == -np.inf
    assert f"category {unused} of item_1" in " ".join(fit.warnings)
    assert fit.log_likelihood == pytest.approx(rebuilt(fit, table, 161)[0], abs=0.01)
    assert unused not in set(fit.simulate(200, rng=1)["item_1"])


@pytest.mark.parametrize("model", ONE_OF_EACH)
def test_empty_persons_and_idle_items_change_nothing(model):
    table, fit, options = small_fit(model)
    nobody = pd.DataFrame({"person": [999], "time": [0]} if MODELS[model].serial else {}, [999])
    padded = pd.concat([table, nobody]).assign(constant=1.0, blank=np.nan)
    other = symirt.fit(padded, model, **options)
    pd.testing.assert_frame_equal(other.items, fit.items, atol=1e-6)
    assert other.bic == pytest.approx(fit.bic)
    assert np.isnan(other.persons.iloc[-1, 0]) and other.persons.index[-1] == 999
    assert "constant" in other.summary() and "blank" in other.summary()


@pytest.mark.parametrize("model", [*ONE_OF_EACH, "baum", "three_pl"])
def test_shuffling_changes_nothing(model):
    table, fit, options = small_fit(model)
    shuffled = table.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    other = symirt.fit(shuffled, model, **options)
    pd.testing.assert_frame_equal(other.items.loc[fit.items.index], fit.items, atol=2e-3, rtol=2e-3)
    pd.testing.assert_frame_equal(other.persons.loc[fit.persons.index], fit.persons, atol=1e-3)


@pytest.mark.parametrize("model", FITTED)
@pytest.mark.parametrize("method", ["eap", "map", "wle"])
def test_extreme_persons_get_finite_scores(model, method):
    table, fit, _ = small_fit(model)
    ends = pd.DataFrame([table.min(), table.max()])[items_of(table)].round()
    if MODELS[model].serial:
        ends = ends.loc[ends.index.repeat(30)].rename_axis("person").reset_index()
        ends["time"] = np.arange(60)
    scores = fit.score_persons(ends, method).select_dtypes(float)
    assert np.isfinite(scores.to_numpy()).all() and len(scores) == 2


def test_1500_answers_give_a_narrow_finite_score():
    delta = np.linspace(-2, 2, 1500)
    known = symirt.from_items("rasch", {"delta": delta})
    score = known.score_persons(known.simulate(traits=[0.5], rng=1)).iloc[0]
    p = 1 / (1 + np.exp(delta - score["theta"]))
    assert score["theta_se"] == pytest.approx((1 + p @ (1 - p)) ** -0.5, rel=0.01)
    assert abs(score["theta"] - 0.5) < 3 * score["theta_se"]


def test_a_reverse_keyed_item(data):
    with pytest.raises(InputError, match=r"A1.*reverse="):
        symirt.fit(data("bfi.csv"), "pcm", items="A1:A5")
    slopes = symirt.fit(data("bfi.csv"), "gpcm", items="A1:A5").items["alpha"]
    assert list(np.sign(slopes)) == [-1, 1, 1, 1, 1]


@pytest.mark.parametrize("model", ["two_pl", "three_pl", "gpcm", "baum"])
def test_two_items_with_free_slopes_are_refused(model):
    table, _, options = small_fit(model)
    with pytest.raises(InputError, match="identify"):
        symirt.fit(table.iloc[:, :2], model, **options)


@pytest.mark.parametrize("model", ["rasch", "two_pl"])
@pytest.mark.parametrize("seed", range(3))
def test_a_perfect_scale_has_no_maximum(model, seed):
    table = np.random.default_rng(seed).normal(size=(300, 1)) > np.linspace(-1, 1, 5)
    fit = symirt.fit(table, model)
    assert not fit.converged
    assert "NOT CONVERGED" in fit.summary() and fit.faults


def test_a_repeated_item_sends_its_slope_to_infinity():
    table = small_fit("two_pl")[0].dropna()
    fit = symirt.fit(table.assign(copy=table["item_1"]), "two_pl", items="*")
    assert not fit.converged and "copy" in fit.faults[0]


def test_a_spike_on_a_heap_is_named_and_not_passed_as_converged():
    table = (100 * simulate("bum", 300, 6)[0]).round()
    theta = symirt.fit(table, "bum", scale=(0, 100)).persons["theta"]
    spread = np.exp(2 * theta.clip(upper=1)) * np.random.default_rng(0).normal(size=300)
    table["item_1"] = (50 + spread).round()
    fit = symirt.fit(table, "baum_free", scale=(0, 100), search=False)
    assert "% on 50)" in " ".join(fit.warnings)
    assert not fit.converged and "spike" in fit.faults[0] and "item_1 at 50" in fit.faults[0]


def test_an_item_fitted_with_no_error_is_set_aside():
    table, _, options = small_fit("bum")
    fit = symirt.fit(table.iloc[:40], "baum", **options)
    assert "with no error" in " ".join(fit.warnings)
    assert fit.converged and fit.persons["theta_se"].median() > 0.05


def test_items_that_are_all_very_precise_are_no_spike():
    known = symirt.from_items("brm", {"delta": [-1.0, -0.3, 0.4, 1.0], "tau": [19.0] * 4})
    fit = symirt.fit(known.simulate(150, rng=1), "brm", censor=0.005)
    assert fit.converged and fit.persons["theta_se"].max() < 0.01


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("rng.integers(2, size=(20, 2001)), 'rasch'", "2,000"),
        ("rng.integers(150, size=(900, 5)), 'pcm', scale=(0, 149)", "101"),
        ("rng.integers(7, size=(300, 1500)), 'gpcm'", "6,000"),
        ("rng.integers(9, size=(300, 1500)), 'rating_scale', reverse=[]", "12,000"),
        ("rng.random((50, 1100)), 'baum'", "6,000"),
    ],
)
def test_past_a_limit_comes_a_refusal_within_a_cap_on_memory_and_time(table, message):
    code = (
        "import resource, numpy, symirt.api.fitting; rng = numpy.random.default_rng(0)\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (2**31,) * 2)\n"
        "resource.setrlimit(resource.RLIMIT_CPU, (30, 30))\n"
        f"symirt.fit({table})"
    )
    last = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "InputError" in last and message in last.splitlines()[-1]


@st.composite
def small_tables(draw):
    model = draw(st.sampled_from(FITTED))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows, items = draw(st.integers(1, 30)), draw(st.integers(1, 5))
    top = {"binary": 1, "beta": draw(st.sampled_from([3, 10, 100]))}.get(MODELS[model].family, 3)
    signal = draw(st.sampled_from([0, 1, 5])) * rng.normal(size=(rows, 1))
    values = np.floor((top + 1) / (1 + np.exp(signal + rng.logistic(size=(rows, items)))))
    table = pd.DataFrame(values).mask(rng.random(values.shape) < draw(st.sampled_from([0, 0.3])))
    if MODELS[model].serial:
        return table.assign(id=np.arange(rows) // draw(st.integers(2, 12))), model, {"person": "id"}
    return table, model, {"scale": (0, top), "search": False}


@settings(max_examples=60)
@given(small_tables())
def test_any_small_table_fits_with_finite_results_or_is_refused(case):
    table, model, options = case
    try:
        fit = symirt.fit(table, model, **options)
    except InputError as error:
        assert len(str(error)) > 20
        return
    assert np.isfinite([fit.log_likelihood, fit.aic, fit.bic]).all()
    assert np.isfinite(fit.persons.select_dtypes(float).dropna().to_numpy()).all()
    assert fit.converged == ("NOT CONVERGED" not in fit.summary())
    if fit.converged:
        scalars = [name.rstrip("_") for name, v in fit.parameters.items() if v.ndim == 1]
        assert np.isfinite(
            fit.items[[n + end for n in scalars for end in ("", "_se")]].to_numpy()
        ).all()

"""Groups, formulas, waves and weights as people give them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from formulaic import model_matrix
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import chi2, norm

import symirt
from benchmarks.coverage import covered
from benchmarks.people import study, two_groups
from symirt import InputError
from symirt.cli import main

TABLE, _ = study("rasch", 450, 6, seed=1)
TABLE["sex"] = np.random.default_rng(0).choice(["m", "f"], len(TABLE))
TABLE["my score"] = np.random.default_rng(1).lognormal(size=len(TABLE))
ITEMS = list(TABLE.filter(like="item"))


def fit(table=TABLE, model="rasch", **options):
    return symirt.fit(table, model, items=ITEMS, **options)


TERMS = ["age", "arm", "sex", "C(w)", "arm:sex", "age:sex", "I(age**2)", "np.log(`my score`)"]


@settings(max_examples=12)
@given(st.lists(st.sampled_from(TERMS), min_size=1, max_size=4, unique=True))
def test_a_formula_spans_what_formulaic_makes_of_it(terms):
    formula = " + ".join(terms)
    columns = pd.DataFrame(np.asarray(model_matrix(formula, TABLE))[:, 1:]).add_prefix("x")
    ours, theirs = fit(covariates=formula), fit(TABLE.join(columns), covariates=list(columns))
    assert ours.n_parameters == theirs.n_parameters
    assert ours.log_likelihood == pytest.approx(theirs.log_likelihood, abs=1e-3)


def test_coefficients_are_in_the_covariates_units():
    years = fit(covariates="age")
    seconds = fit(TABLE.assign(age=TABLE["age"] * 3e7 + 1e9), covariates="age")
    assert_allclose(seconds.regression.iloc[0, :4] * 3e7, years.regression.iloc[0, :4], rtol=1e-5)
    assert_allclose(years.conf_int().loc["theta_mean[age]"], years.regression.iloc[0, 2:4])
    scaled = fit(covariates="scale(age)").regression["estimate"].iloc[0]
    assert scaled == pytest.approx(years.regression["estimate"]["age"] * TABLE["age"].std())


def test_a_reference_is_a_categoricals_first_or_the_lowest_or_the_first_seen():
    backwards = TABLE[::-1].assign(level=pd.Categorical(TABLE["arm"][::-1], list("bca")))
    names = {
        f: list(fit(backwards, covariates=f).regression.index) for f in ("level", "C(w)", "arm")
    }
    assert names == {
        "level": ["level[c]", "level[a]"],
        "C(w)": ["C(w)[2]", "C(w)[5]"],
        "arm": ["arm[b]", "arm[a]"],
    }


def test_term_tests_are_joint_and_do_not_depend_on_the_reference():
    one, other = (fit(table, covariates="arm * sex") for table in (TABLE, TABLE[::-1]))
    assert_allclose(one.term_tests, other.term_tests, rtol=1e-3)
    ratio = symirt.compare(fit(covariates="arm + sex"), one).iloc[1]
    assert one.term_tests["p"]["arm:sex"] == pytest.approx(chi2.sf(ratio["statistic"], 2), rel=0.05)
    assert ratio["test"] == "likelihood ratio"


def test_a_group_enters_once_and_averages_over_its_covariates():
    plain, named = fit(group="arm", covariates="age"), fit(group="arm", covariates="C(arm) + age")
    pd.testing.assert_frame_equal(plain.regression, named.regression)
    assert_allclose(plain.groups["mean"], plain.persons["theta"].groupby(TABLE["arm"]).mean(), 1e-3)


def test_several_columns_give_a_group_for_each_cell():
    table = TABLE[(TABLE["arm"] != "c") | (TABLE["sex"] == "m")]
    cells = fit(table, group=["arm", "sex"])
    joined = fit(table.assign(cell=table["arm"] + table["sex"]), group="cell")
    assert_allclose(cells.groups, joined.groups.loc[map("".join, cells.groups.index)], atol=1e-3)


def test_small_groups_and_persons_with_none_are_kept():
    table = TABLE.copy()
    table.loc[:8, "arm"], table.loc[9:19, "arm"] = "tiny", None
    table.loc[0, ["arm", *ITEMS]] = ["perfect", *[1] * 6]
    result = fit(table, group="arm")
    assert result.converged and result.n_persons == 450 and result.groups["size"].sum() == 439
    assert_allclose(result.groups["sd"][["tiny", "perfect"]], result.trait.sd)
    assert "share the common SD: perfect, tiny" in " ".join(result.summary().split())
    assert result.term_tests["df"]["arm"] == 4


def test_a_rare_level_at_the_end_of_the_scale_stays_finite():
    table = TABLE.copy()
    table.loc[0, ["sex", *ITEMS]] = ["other", *[1] * 6]
    result = fit(table, covariates="sex")
    assert result.converged and result.regression.loc["sex[other]", "estimate"] > 2


def test_a_group_whose_sd_runs_to_zero_shares_one():
    table, _ = two_groups("rasch", 200, 6, seed=1)
    rng = np.random.default_rng(0)
    alike = pd.DataFrame([rng.permutation([0, 0, 0, 1, 1, 1]) for _ in range(40)], columns=ITEMS)
    result = fit(pd.concat([table, alike.assign(arm="alike")]), group="arm")
    assert result.converged and result.groups["sd"]["alike"] == pytest.approx(result.trait.sd)
    assert "ran towards 0: alike" in result.warnings[0]
    assert_allclose(result.score_persons(), result.persons, atol=1e-5)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (
            {"age": TABLE["age"].mask(TABLE.index == 7)},
            {},
            "empty for 1 person with answers, first 7",
        ),
        ({"age": 30}, {}, "age is constant"),
        ({"x": 2 * TABLE["age"]}, {"covariates": "age + x"}, "x is constant, or follows from age"),
        ({"x": TABLE["arm"] == "a"}, {"covariates": "x", "group": "arm"}, "follows from arm"),
        ({"age": TABLE["age"].astype(object).mask(TABLE.index == 3, "old")}, {}, "'old' in row 3"),
        ({}, {"covariates": "agee"}, "Did you mean 'age'"),
        ({}, {"covariates": "my score"}, "backticks"),
        ({}, {"covariates": "theta ~ age"}, "right side"),
        ({}, {"covariates": "age - 1"}, "intercept"),
        ({}, {"covariates": "log(age - 30)"}, "no finite value"),
        ({}, {"covariates": "log(arm)"}, "holds words"),
        ({}, {"covariates": "print(age)"}, "cannot compute"),
        ({"w": -TABLE["w"]}, {"weights": "w"}, "a weight is a number from 0 up"),
        ({"w": 0}, {"weights": "w"}, "everyone a weight of 0"),
        ({"w": TABLE["w"].mask(TABLE.index == 2)}, {"weights": "w"}, "weights= needs 'w'"),
        ({"school": 1}, {"cluster": "school"}, "only one cluster"),
        ({"name": [f"p{n}" for n in range(450)]}, {"covariates": "name"}, "450 levels"),
        ({}, {"cluster": "arm", "group": "arm"}, "only one cluster has arm"),
        ({}, {"wave": "arm"}, "wave= needs person="),
        ({}, {"person": "school"}, "wave="),
    ],
)
def test_what_cannot_be_fitted_is_refused_by_name(change, options, message):
    with pytest.raises(InputError, match=message):
        fit(TABLE.assign(**change), **{"covariates": "age"} | options)


def test_covariates_are_not_items_and_a_weight_of_zero_counts_for_nothing():
    table = TABLE[[*ITEMS, "age", "w"]].assign(w=TABLE["w"].mask(TABLE.index < 50, 0))
    whole, rest = (
        symirt.fit(t, "rasch", covariates="age", weights="w") for t in (table, table[50:])
    )
    assert list(whole.items.index) == ITEMS and whole.persons["theta"].notna().all()
    assert_allclose(whole.regression[["estimate", "se"]], rest.regression[["estimate", "se"]], 1e-3)


def test_waves_are_persons_clustered_by_id_in_a_wide_or_a_long_table():
    table = TABLE.assign(id=TABLE.index // 3, wave=TABLE["arm"])[[*ITEMS, "id", "wave", "age"]]
    options = {"person": "id", "wave": "wave", "covariates": "wave + age"}
    wide, stacked = fit(table, **options), fit(table, cluster="id", covariates="wave + age")
    long = fit(table.melt(["id", "wave", "age"]), item="variable", response="value", **options)
    for other in (stacked, long):
        pd.testing.assert_frame_equal(wide.regression, other.regression)
    assert wide.persons.index.names == ["id", "wave"] and len(wide.persons) == 450
    assert wide.bic == pytest.approx(stacked.bic - wide.n_parameters * np.log(3))
    test = symirt.compare(fit(table, person="id", wave="wave"), wide, bootstrap=5).iloc[1]
    assert np.isnan(test["p"]) and "term_tests" in test["test"]


def test_no_transition_crosses_a_wave():
    table, options = study("variability", 60, 2, seed=1)
    table["phase"] = np.where(table["time"] < 8, "early", "late")
    waves = symirt.fit(table, "variability", wave="phase", group="phase", **options)
    assert "1,560 transitions" in " ".join(waves.notes) and len(waves.persons) == 120


def test_a_saved_fit_scores_new_people_towards_what_is_known_of_them(tmp_path):
    original = fit(group="arm", covariates="center(age) + sex", weights="w")
    original.save(tmp_path / "fit.json")
    loaded = symirt.load(tmp_path / "fit.json")
    pd.testing.assert_frame_equal(loaded.groups, original.groups)
    assert_allclose(loaded.score_persons(TABLE[:9]), original.persons[:9], atol=1e-5)
    assert_allclose(
        symirt.load(tmp_path / "fit.json", data=TABLE).persons, original.persons, 0, 1e-5
    )
    with pytest.raises(InputError, match="lacks the groups, covariates"):
        symirt.load(tmp_path / "fit.json", data=TABLE.drop(columns="age"))

    weights, effects = TABLE["w"] / TABLE["w"].sum(), original.regression["estimate"].to_numpy()
    terms = [
        TABLE["arm"] == "b",
        TABLE["arm"] == "c",
        TABLE["age"],
        TABLE["sex"] != TABLE["sex"][0],
    ]
    explained = np.cov(effects @ np.array(terms, float), aweights=weights, ddof=0)
    sd = np.sqrt(explained + weights @ original.groups["sd"][TABLE["arm"]].to_numpy() ** 2)
    anyone = symirt.from_items("rasch", original.items[["delta"]], trait_sd=sd)
    for new in (TABLE[ITEMS][:9], TABLE[:9].assign(arm="unseen"), TABLE[:9].assign(age=np.nan)):
        assert_allclose(loaded.score_persons(new), anyone.score_persons(new), atol=1e-5)


def test_a_fit_in_format_1_gets_its_groups_with_the_items_held():
    folder = Path(__file__).parent
    fit = symirt.load(folder / "groups_in_format_1.json", data=folder / "groups_in_format_1.csv")
    held = symirt.fit(folder / "groups_in_format_1.csv", "two_pl", group="arm", fixed=fit.items)
    pd.testing.assert_frame_equal(fit.groups, held.groups, atol=1e-3)
    assert fit.regression is None and fit.groups["mean"].diff()["b"] > 0.4


def test_the_command_compares_people(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("t.csv", index=False)
    design = "--group arm,sex --covariates age --weights w --cluster school --split item_0"
    main(f"fit t.csv --model rasch --items item_* {design} --dif --json".split())
    record = json.loads(capsys.readouterr().out)
    same = fit(
        group=["arm", "sex"], covariates="age", weights="w", cluster="school", split="item_0"
    )
    assert_allclose([row["se"] for row in record["regression"]], same.regression["se"])
    assert record["groups"][0]["group"] == ["a", "f"] and len(record["dif"]) == 6


@pytest.mark.parametrize("design", ["clusters", "weights", "waves"])
def test_intervals_cover(design):
    hits = pd.DataFrame([covered("rasch", design, seed) for seed in range(30)])
    assert hits.to_numpy().mean() > 0.95 - norm.ppf(0.99) * np.sqrt(0.95 * 0.05 / 30)

"""What every model must do, whether built in or an example. A new one need only be listed."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

import symirt
from benchmarks.definitions import MODELS
from benchmarks.simulated import as_point, as_start, item_parameters
from symirt.api.registry import built_in_names
from tests.codegen.support import example_module

ITEMS, PERSONS, CENSOR = 5, 300, 0.02
SPREAD = np.linspace(-1, 1, ITEMS)
EXAMPLES = {
    "continuous_rating": {"delta": SPREAD, "dispersion": 6 + 0 * SPREAD},
    "poisson_counts": {"delta": SPREAD - 1},
    "hyperbolic_cosine": {"delta": 2 * SPREAD, "unit": 1.5 + 0 * SPREAD},
}
LISTED = [
    *("rasch", "two_pl", "ogive", "three_pl", "rlpe", "richards"),
    *("pcm", "gpcm", "rating_scale", "graded", "sequential", "nominal", "ggum"),
    *("brm", "crm", "bum", "baum", "baum_free"),
    *EXAMPLES,
]
DIARIES = ["variability", "level_variability"]  # their rows are occasions, and not persons
WITH_CATEGORIES = [name for name in LISTED if name in MODELS and MODELS[name].vectors]
# These differ from another only in their links, so the slow checks leave them out.
VARIANTS = ["rasch", "three_pl", "rlpe", "richards", "pcm", "baum", "baum_free"]
every_law = pytest.mark.parametrize("name", [name for name in LISTED if name not in VARIANTS])
every_model = pytest.mark.parametrize("name", LISTED)


@dataclass
class Case:
    module: ModuleType
    model: str
    known: symirt.Fit
    traits: np.ndarray
    table: pd.DataFrame
    options: dict

    def refit(self, table=None, **options):
        """From the truth, since the search has tests of its own."""
        table = self.table if table is None else table
        return symirt.fit(table, self.model, **{"start": self.known.items} | self.options | options)


@cache
def case_of(name):
    rng = np.random.default_rng(1)
    if name in EXAMPLES:
        (model, module), items = example_module(name), EXAMPLES[name]
    else:
        model, module = name, import_module(f"symirt.generated.{name}")
        items = as_start(as_point(name, item_parameters(name, ITEMS, 3, rng, (-1.2, 1.2))))
    if name == "rating_scale":
        items |= {"beta_1": 0.5 + 0 * SPREAD, "beta_2": 0 * SPREAD}
    is_slider = module.MODEL.family.support.__name__ == "Interval"
    known, traits = symirt.from_items(model, items), rng.normal(0, 1.2, PERSONS)
    table = known.simulate(traits=traits, rng=rng)
    table = table.mask(rng.random(table.shape) < 0.05)
    options = {"censor": CENSOR, "adjust": False} if is_slider else {}
    return Case(module, model, known, traits, table, options | {"reverse": []})


@cache
def fit_of(name):
    return case_of(name).refit()


def test_every_built_in_model_is_listed():
    assert {*LISTED, *DIARIES} - {*EXAMPLES} == set(built_in_names())


@every_model
def test_the_fit_is_that_of_its_public_functions(name):
    case, fit = case_of(name), fit_of(name)
    nodes = fit.trait.mean + fit.trait.sd * np.linspace(-6, 6, 161)
    censor = {"censor": CENSOR} if "censor" in case.options else {}
    x = case.table.to_numpy()[:40, None]
    each = case.module.log_likelihood(x, nodes[:, None], **fit.parameters, **censor)
    joint = np.nansum(each, axis=2) + norm.logpdf(nodes, fit.trait.mean, fit.trait.sd)
    posterior = np.exp(joint - logsumexp(joint, axis=1, keepdims=True))
    assert fit.converged, fit.faults
    np.testing.assert_allclose(fit.persons["theta"][:40], posterior @ nodes, atol=2e-3)
    modes = fit.score_persons(case.table[:40], "map")["theta"]
    assert np.median(abs(modes - nodes[joint.argmax(axis=1)])) < nodes[1] - nodes[0]
    assert np.isfinite(fit.score_persons(case.table[:10], "wle")["theta"]).all()


@every_model
def test_simulated_answers_have_the_models_moments(name):
    case = case_of(name)
    x, given = case.table.to_numpy(), (case.traits[:, None], *case.known.parameters.values())
    deviations, variance = (
        x - case.module.icc(*given),
        np.nansum(case.module.variance(*given) + 0 * x),
    )
    assert abs(np.nansum(deviations)) < 4 * np.sqrt(variance)
    assert np.nansum(deviations**2) == pytest.approx(variance, rel=0.2)


@every_model
def test_its_estimates_come_back_from_a_file_a_table_and_a_dict(name, tmp_path):
    case, fit = case_of(name), fit_of(name)
    fit.save(tmp_path / "fit.json")
    loaded = symirt.load(tmp_path / "fit.json", model=case.model)
    pd.testing.assert_frame_equal(loaded.items, fit.items, check_exact=True)
    for items in (fit.items, fit.parameters):
        for label, values in symirt.from_items(case.model, items).parameters.items():
            np.testing.assert_allclose(values, fit.parameters[label], atol=1e-10)
    errors = pd.Series(np.sqrt(np.diag(fit.covariance)), fit.covariance.index)
    for label, item in errors.index.str.extract(r"(\w+)\[(item\d)\]").dropna().to_numpy():
        assert errors[f"{label}[{item}]"] == pytest.approx(fit.items.at[item, f"{label}_se"], 1e-4)


@every_model
def test_groups_and_ties(name):
    case, fit = case_of(name), fit_of(name)
    is_high = case.traits + np.random.default_rng(0).normal(0, 1.5, PERSONS) > 0
    tied = [label for label in ("alpha", "tau", "unit") if label in fit.parameters][:1]
    found = case.refit(case.table.assign(high=is_high), group="high", shared=tied)
    assert (
        abs(found.groups.at[True, "mean"] - found.groups.at[False, "mean"]) > 0.5 * found.trait.sd
    )
    assert all(np.ptp(found.parameters[label], axis=0).max() == 0 for label in tied)


@every_law
def test_fit_statistics_and_plots(name):
    fit = fit_of(name)
    assert fit.item_fit()["outfit"].between(0.3, 1.5).all()
    assert fit.model_fit()["srmsr"] < 0.08
    for plot in (fit.plot.curves, fit.plot.densities, fit.plot.answers, fit.plot.information):
        ax = plt.figure().subplots()
        plot("item1", ax=ax)
        assert np.isfinite(ax.dataLim.bounds).all()
        plt.close(ax.figure)


@pytest.mark.filterwarnings("ignore:.*chains")  # so few draws cannot pass their checks
@every_law
def test_the_sampler_stays_near_the_estimates(name):
    pytest.importorskip("nutpie")
    fit = fit_of(name)
    draws = fit.sample(8, tune=8, chains=2, rng=1).posterior
    theta = draws["theta"].mean(("chain", "draw"))
    assert np.corrcoef(theta, fit.persons["theta"])[0, 1] > 0.8
    assert {label.rstrip("_") for label in fit.parameters} <= set(draws)


@pytest.mark.parametrize("unused", range(4))
@pytest.mark.parametrize("name", [name for name in WITH_CATEGORIES if name != "rating_scale"])
def test_a_category_that_nobody_chose_keeps_its_place(name, unused, tmp_path):
    case = case_of(name)
    table = case.table + (case.table >= unused)
    fit = case.refit(table, scale=(0, 3), start=None, search=False)
    assert f"Nobody chose category {unused} of item1" in str(fit.summary())
    assert fit.n_parameters == fit_of(name).n_parameters
    p = case.module.probabilities(0.3, **fit.parameters)
    np.testing.assert_allclose(p.sum(axis=1), 1)
    assert (p[:, unused] == 0).all() and (np.delete(p, unused, axis=1) > 0).all()
    assert np.isfinite(fit.score_persons(dict.fromkeys(table, unused))["theta"]).all()
    fit.items.to_csv(tmp_path / "items.csv")
    again = symirt.from_items(name, tmp_path / "items.csv", scale=(0, 3))
    np.testing.assert_allclose(case.module.probabilities(0.3, **again.parameters), p, atol=1e-12)
    assert np.isfinite(fit.covariance.to_numpy()).all() or not fit.converged
    if name in ("graded", "sequential", "nominal"):  # which know no distances between categories
        assert fit.log_likelihood == pytest.approx(fit_of(name).log_likelihood, abs=1e-4)

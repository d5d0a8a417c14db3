"""The engine's likelihood, scores and standard errors, against a plain sum on a fine grid."""

import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal
from threadpoolctl import threadpool_limits

import symirt
from benchmarks.definitions import FITTED, MODELS
from benchmarks.simulated import as_point, as_start, simulate
from tests.support import rebuilt, small_fit


def nodes_for(model):
    return 161 if model == "level_variability" else 1201


@pytest.mark.parametrize("model", FITTED)
def test_the_public_functions_rebuild_the_fit(model):
    table, fit, options = small_fit(model)
    value, nodes, weights = rebuilt(fit, table, nodes_for(model), options.get("censor"))
    mean = weights @ nodes
    traits = list(fit.trait.names)
    scored = fit.persons[traits[0]].notna().to_numpy()
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(value, abs=0.002)
    np.testing.assert_allclose(fit.persons[traits][scored], mean[scored], atol=1e-3)
    errors = fit.persons[[f"{trait}_se" for trait in traits]][scored]
    np.testing.assert_allclose(errors, np.sqrt(weights @ nodes**2 - mean**2)[scored], atol=1e-3)


@pytest.mark.parametrize("model", [name for name in FITTED if not MODELS[name].serial])
def test_integration_with_500_items(model):
    """With the items anchored, since the integral is the point and not their estimates."""
    table, options, parameters, _ = simulate(model, 15, 500, seed=1)
    options |= {"scale": (0, 4)} if MODELS[model].family == "categorical" else {}
    fit = symirt.fit(table, model, fixed=anchors(model, parameters, table), reverse=[], **options)
    table = table[fit.items.index]
    assert fit.log_likelihood == pytest.approx(rebuilt(fit, table, 1201, reach=5.5)[0], abs=0.01)


def anchors(model, parameters, table):
    return pd.DataFrame(as_start(as_point(model, parameters)), table.columns)


@pytest.mark.parametrize(
    ("model", "steps", "nodes"),
    [
        ("variability", 10, 2001),
        ("variability", 5000, 8001),
        ("level_variability", 10, 161),
        ("level_variability", 5000, 801),
    ],
)
def test_integration_of_short_and_long_series(model, steps, nodes):
    table, options, *_ = simulate(model, 60 if steps == 10 else 8, 2, categories=3, occasions=steps)
    fit = symirt.fit(table, model, **options)
    reach = 10 if steps == 10 else 3.5
    value = rebuilt(fit, table, nodes, reach=reach)[0]
    # The plain grid's weights sum to 1, so the mass that it leaves out is put back.
    outside = 1 - mass_within(fit.trait, reach)
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(value + fit.n_persons * np.log1p(-outside), abs=0.01)


def mass_within(trait, reach):
    size = np.size(trait.sd)
    law = multivariate_normal(np.zeros(size), np.where(np.eye(size), 1, trait.correlation or 0))
    return law.cdf(np.full(size, reach), lower_limit=np.full(size, -reach))


@pytest.mark.parametrize("model", ["brm", "gpcm", "variability"])
def test_standard_errors_come_from_the_full_hessian(model):
    table, options, *_ = simulate(model, 80, 3, seed=2, categories=3, occasions=10, missing=0.1)
    fit = symirt.fit(table, model, reverse=[], **options)
    columns = [name for name in fit.items if f"{name}_se" in fit.items and "threshold" not in name]
    columns = [name for name in columns if name != "beta_0"]
    moments = [name for name in ("mean", "sd") if np.isfinite(getattr(fit.trait, f"{name}_se"))]
    estimate = [*fit.items[columns].to_numpy().T.ravel(), *(getattr(fit.trait, m) for m in moments)]

    def value(point):
        given = dict(zip(columns, point[: 3 * len(columns)].reshape(-1, 3), strict=True))
        if "beta_1" in given:
            rest = np.array([given.pop("beta_1"), given.pop("beta_2")])
            given["beta"] = np.array([-rest.sum(axis=0) * (model == "variability"), *rest]).T
        trait = replace(fit.trait, **dict(zip(moments, point[3 * len(columns) :], strict=True)))
        return rebuilt(
            SimpleNamespace(model=model, parameters=given, trait=trait), table, 121, reach=8
        )[0]

    moves = 1e-3 * np.eye(len(estimate))
    gradient = [value(estimate + a) - value(estimate - a) for a in moves]
    hessian = [
        [
            sum(s * t * value(estimate + s * a + t * b) for s in (1, -1) for t in (1, -1))
            for b in moves
        ]
        for a in moves
    ]
    reported = [
        *fit.items[[f"{name}_se" for name in columns]].to_numpy().T.ravel(),
        *(getattr(fit.trait, f"{name}_se") for name in moments),
    ]
    np.testing.assert_allclose(np.array(gradient) / 2e-3, 0, atol=2e-3)
    np.testing.assert_allclose(
        reported, np.linalg.inv(-np.array(hessian) / 4e-6).diagonal() ** 0.5, rtol=2e-3
    )


def test_the_log_posterior_adds_the_declared_priors():
    fit = small_fit("baum")[1]
    items = fit.items
    scores = [items["delta"] / 3, items["lambda"] / 10, items["tau"] / 10]
    scores += [np.log(items["alpha"]), np.log(items["beta"]), np.log(items["gamma"] / 2)]
    assert fit.log_posterior == pytest.approx(fit.log_likelihood - np.square(scores).sum() / 2)
    assert fit.aic == pytest.approx(2 * 30 - 2 * fit.log_likelihood)
    assert fit.bic == pytest.approx(np.log(200) * 30 - 2 * fit.log_likelihood)


def test_the_number_of_threads_changes_nothing():
    table, fits = simulate("gpcm", 6000, 30, missing=0.1).table, []
    for threads in (1, 3):
        with threadpool_limits(threads):
            fits.append(symirt.fit(table, "gpcm"))
    assert fits[0].log_likelihood == fits[1].log_likelihood
    pd.testing.assert_frame_equal(fits[0].items, fits[1].items, check_exact=True)


def test_fitting_loads_no_sympy():
    code = (
        "import sys, symirt; from symirt.api.examples import ratings\n"
        "symirt.fit(ratings(), 'gpcm').summary()\n"
        "print({'sympy', 'jinja2', 'matplotlib', 'joblib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

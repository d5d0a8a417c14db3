"""Simulation, and replications that run anywhere with the same result."""

import pickle
from importlib import import_module

import joblib
import numpy as np
import pandas as pd
import pytest

import symirt
from benchmarks.definitions import FITTED, MODELS
from symirt.api.examples import ratings
from tests.support import answers_of, small_fit


@pytest.mark.parametrize("model", FITTED)
def test_simulated_answers_have_the_models_mean(model):
    fit, functions = small_fit(model)[1], import_module(f"symirt.generated.{model}")
    traits = [0.4, -0.3][: len(fit.trait.names)]
    table = fit.simulate(traits=np.tile(traits, (4000, 1)), rng=1, occasions=2)
    x, given = answers_of(table), traits
    if MODELS[model].serial:
        x, given = x[1::2], [*traits, x[::2]]
    mean, variance = (
        f(*given, **fit.parameters) + 0 * x for f in (functions.icc, functions.variance)
    )
    assert (abs((x - mean).sum(axis=0)) < 4 * np.sqrt(variance.sum(axis=0))).all()
    pd.testing.assert_frame_equal(fit.simulate(5, rng=2), fit.simulate(5, rng=2))


def test_the_bootstrap_agrees_with_the_standard_errors():
    fit = symirt.fit(ratings(), "gpcm")
    spread = fit.bootstrap(100, rng=1).groupby("item")["alpha"].std()
    np.testing.assert_allclose(spread, fit.items["alpha_se"], rtol=0.25)


@pytest.mark.parametrize("model", ["bum", "variability"])
def test_any_number_of_workers_gives_the_same_result(model):
    fit = pickle.loads(pickle.dumps(small_fit(model)[1]))
    alone = fit.bootstrap(4, rng=1, n_jobs=1)
    pd.testing.assert_frame_equal(fit.bootstrap(4, rng=1, n_jobs=2), alone, check_exact=True)
    assert alone["converged"].all() and not alone.loc[0].equals(alone.loc[1])


def test_a_dask_cluster_gives_it_too():
    distributed = pytest.importorskip("distributed")
    fit = small_fit("gpcm")[1]
    cluster = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(host="127.0.0.1", **cluster), joblib.parallel_config("dask"):
        there = fit.bootstrap(4, rng=1)
    pd.testing.assert_frame_equal(there, fit.bootstrap(4, rng=1), check_exact=True)

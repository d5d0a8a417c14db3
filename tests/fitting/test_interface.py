"""Covariances, intervals, warnings, errors and seeds, as users meet them."""

import inspect
import os
import pickle
import signal
import threading
from typing import Any

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from threadpoolctl import threadpool_info, threadpool_limits

import symirt
from symirt.api.examples import ratings
from symirt.cli import main
from tests.support import small_fit


@pytest.mark.parametrize("model", ["three_pl", "gpcm", "bum", "level_variability"])
def test_the_covariance_has_the_tables_standard_errors(model):
    fit = small_fit(model)[1]
    errors = pd.Series(np.sqrt(np.diag(fit.covariance)), fit.covariance.index)
    assert len(errors) == fit.n_parameters
    of_items = errors[errors.index.str.contains("item")]
    expected = [
        fit.items.loc[n.split("[")[1][:-1], n.split("[")[0] + "_se"] for n in of_items.index
    ]
    np.testing.assert_allclose(of_items, expected, rtol=1e-6)
    if "theta_sd" in errors:
        assert errors["theta_sd"] == pytest.approx(np.ravel(fit.trait.sd_se)[0])


def test_intervals_are_walds_and_stay_in_range():
    fit = small_fit("three_pl")[1]
    intervals, row = fit.conf_int(0.9), fit.items.loc["item_1"]
    wald = norm(row["delta"], row["delta_se"]).interval(0.9)
    np.testing.assert_allclose(intervals.loc["delta[item_1]"], wald, rtol=1e-6)
    assert 0 < intervals.loc["guess[item_1]", "low"] < row["guess"]
    with pytest.raises(symirt.InputError, match="level="):
        fit.conf_int(95)


def test_a_fit_that_has_not_converged_warns_at_the_callers_line():
    table = (ratings() > 3).astype(int)
    with pytest.warns(symirt.ConvergenceWarning, match="alpha of (copy|item_01)") as caught:
        symirt.fit(table.assign(copy=table["item_01"]), "two_pl", items="*")
    assert caught[0].filename == __file__


@pytest.mark.parametrize("function", [symirt.fit, symirt.from_items])
def test_every_option_is_typed_and_documented(function):
    for name, parameter in inspect.signature(function).parameters.items():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert parameter.annotation not in (Any, parameter.empty)
        headings = [line for line in inspect.getdoc(function).splitlines() if line[:1] != " "]
        assert name in ", ".join(headings).split(", ")


def test_a_mistyped_option_is_named_with_the_likely_one():
    with pytest.raises(TypeError, match=r"fit\(\) has no option scales=. Did you mean scale=\?"):
        symirt.fit(ratings(), "pcm", scales=(1, 5))


def test_an_error_carries_its_options_and_leaves_the_users_text_alone(tmp_path, capsys):
    table = pd.DataFrame({"time=3": [5.0, 20, 70], "b": [1.0, 2, 3]})
    with pytest.raises(symirt.InputError) as caught:
        symirt.fit(table, "brm")
    assert caught.value.options[:2] == ("scale", "missing")
    assert pickle.loads(pickle.dumps(caught.value)).options == caught.value.options
    table.to_csv(tmp_path / "data.csv", index=False)
    assert main(["fit", str(tmp_path / "data.csv"), "--model", "brm"]) == 2
    message = capsys.readouterr().err
    assert "--scale" in message and "time=3" in message


@pytest.mark.parametrize(
    "seed",
    [
        lambda: np.random.RandomState(1),
        lambda: np.random.PCG64(1),
        lambda: [1, 2],
        lambda same=np.random.SeedSequence(1): same,  # noqa: B008
    ],
)
def test_one_seed_of_any_kind_gives_one_result(seed):
    if isinstance(seed(), np.random.RandomState):
        pytest.importorskip("numpy", "2.2", "default_rng takes a RandomState from NumPy 2.2")
    fit = small_fit("rasch")[1]
    pd.testing.assert_frame_equal(fit.bootstrap(2, seed()), fit.bootstrap(2, seed()))
    pd.testing.assert_frame_equal(fit.simulate(5, seed()), fit.simulate(5, seed()))


def test_overlapping_fits_leave_blas_as_it_was():
    table, first_in, second_in = ratings(), threading.Event(), threading.Event()

    def meet(mine, other):
        mine.set()
        other.wait(10)

    first = threading.Thread(
        target=lambda: symirt.fit(table, "pcm", progress=lambda _: meet(first_in, second_in))
    )
    with threadpool_limits(2):
        first.start()
        first_in.wait(10)
        symirt.fit(table, "pcm", progress=lambda _: (second_in.set(), first.join()))
        assert {pool["num_threads"] for pool in threadpool_info()} <= {2}


@pytest.mark.skipif(os.name == "nt", reason="it sends a POSIX signal")
def test_ctrl_c_interrupts_sampling(monkeypatch):
    pytest.importorskip("nutpie")
    from symirt.mcmc.posterior import Posterior

    calls, log_density = [], Posterior.log_density

    def interrupting(self, white):
        calls.append(None)
        if len(calls) == 200:
            os.kill(os.getpid(), signal.SIGINT)
        return log_density(self, white)

    monkeypatch.setattr(Posterior, "log_density", interrupting)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            small_fit("rasch")[1].sample(5000, rng=0)
    finally:
        signal.signal(signal.SIGINT, usual)


def test_every_public_signature_can_be_inspected():
    """Notebooks and editors evaluate the annotations, even of what is imported only for mypy."""
    methods = [found for name, found in vars(symirt.Fit).items() if not name.startswith("_")]
    for function in filter(
        inspect.isfunction,
        [symirt.fit, symirt.from_items, symirt.load, symirt.compare, symirt.generate, *methods],
    ):
        assert inspect.signature(function).return_annotation is not inspect.Signature.empty

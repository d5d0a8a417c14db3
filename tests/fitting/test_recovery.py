"""Known parameters come back from simulated data. benchmarks/recovery.py is the full study."""

import numpy as np
import pytest

import symirt
from benchmarks import recovery
from benchmarks.simulated import as_start, simulate

REPLICATIONS = 12


@pytest.mark.parametrize(
    "design", [d for d in recovery.DESIGNS if d not in recovery.JUDGED_BY_CURVES]
)
def test_intervals_cover(design):
    means = recovery.study(design, REPLICATIONS)
    assert means["converged"] == 1
    assert means["trait_sd"] < 0.08
    assert 0.90 < means.iloc[3:].mean() < 0.99


@pytest.mark.parametrize("design", recovery.JUDGED_BY_CURVES)
def test_curves_are_recovered(design):
    means = recovery.study(design, 1)
    assert means["converged"] == 1
    assert means["curve"] < 0.03


@pytest.mark.parametrize("seed", range(3))
def test_the_search_is_no_worse_than_a_start_at_the_truth(seed):
    table, options, parameters, _ = simulate("baum", 150, 6, seed, locations=(-3, 3))
    searched = symirt.fit(table, "baum", **options)
    local = symirt.fit(table, "baum", start=as_start(parameters), search=False, **options)
    assert searched.log_posterior >= local.log_posterior - 0.01


def test_a_large_sample_is_searched_in_part_and_fitted_whole():
    table, options, parameters, _ = simulate("bum", 12_000, 6)
    fit = symirt.fit(table, "bum", **options)
    sign = np.sign(fit.parameters["delta"] @ parameters["delta"])
    assert fit.converged and fit.n_persons == 12_000
    assert (abs(sign * fit.items["delta"] - parameters["delta"]) < 4 * fit.items["delta_se"]).all()

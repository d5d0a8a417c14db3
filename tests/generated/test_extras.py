"""The processes and item summaries that a derivation names, against their closed forms."""

import numpy as np
import pytest
from mpmath import mp

from benchmarks.definitions import MODELS
from tests.generated.support import arguments, generated

THETA = [-150.0, -30.0, -1.0, 0.5, 30.0, 150.0]
CURVES = [("process_x", model) for model in ("bum", "baum", "baum_free")] + [
    ("process_y", model) for model in ("richards", "rlpe", "three_pl", "two_pl", "rasch")
]


def item_of(model):
    given = arguments(model, "icc")
    return {name: float(given[name]) for name in MODELS[model].item_scalars}


@pytest.mark.parametrize(("name", "model"), CURVES)
def test_the_responding_process_is_the_expected_response(name, model):
    item = item_of(model)
    with mp.workdps(400):
        exact = {key: mp.mpf(value) for key, value in item.items()}
        expected = [float(MODELS[model].icc(mp, exact | {"theta": mp.mpf(t)})) for t in THETA]
    np.testing.assert_allclose(generated(model, name)(THETA, **item), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "model", "slope"), [("process_y", "baum", "beta"), ("process_x", "richards", "alpha")]
)
def test_the_driving_process_is_logistic(name, model, slope):
    item = item_of(model)
    expected = [float(mp.sigmoid(item[slope] * (t - item["delta"]))) for t in THETA]
    np.testing.assert_allclose(generated(model, name)(THETA, **item), expected, rtol=1e-12)


def test_an_unfolding_item_is_highest_at_its_peak():
    item = {"delta": 1, "lambda_": 2, "tau": 0, "alpha": 1, "beta": 2, "gamma": 4}
    theta = np.linspace(-2, 2, 40_001)
    m, n = MODELS["baum"].law(np, item | {"theta": theta})
    mean = m / (m + n)
    assert generated("baum", "item_peak")(**item) == pytest.approx(theta[mean.argmax()], abs=1e-4)
    assert generated("baum", "item_height")(**item) == pytest.approx(mean.max(), abs=1e-8)


def test_an_item_that_only_rises_has_no_peak():
    assert np.isnan(generated("baum", "item_peak")(0, 0, 0, alpha=2, beta=1, gamma=1))

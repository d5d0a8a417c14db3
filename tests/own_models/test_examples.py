"""The worked examples, on data simulated here with NumPy from their formulas."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import symirt
from tests.codegen.support import EXAMPLES, run

FILES = sorted(EXAMPLES.glob("*.py"))


def assert_recovered(fit, known):
    """The truth is within 4 standard errors, and they are small enough for that to mean much."""
    assert fit.converged, fit.faults
    known = pd.DataFrame(known)
    errors = fit.items[[f"{name}_se" for name in known]].to_numpy()
    distances = (fit.items[list(known)].to_numpy() - known.to_numpy()) / errors
    assert abs(distances).max() < 4
    assert np.sqrt(np.mean(distances**2)) < 1.5
    assert np.median(errors) < 0.3


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    assert run("generate", *FILES, "--out", folder).status == 0
    return folder


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_an_example_is_short_and_verified(path):
    assert len(path.read_text("utf-8").splitlines()) <= 25
    ran = run("verify", path)
    assert ran.status == 0
    assert f"{path.stem} is identified, and its code agrees with its definition" in ran.out


def test_gompertz(models):
    rng = np.random.default_rng(1)
    delta, alpha = np.linspace(-1.5, 1, 10), rng.uniform(0.7, 1.6, 10)
    curve = np.exp(-np.exp(-alpha * (rng.standard_normal((3000, 1)) - delta)))
    fit = symirt.fit(rng.binomial(1, curve), models / "gompertz.py")
    assert_recovered(fit, {"delta": delta, "alpha": alpha})


def test_mirrored_baum(models):
    rng = np.random.default_rng(1)
    ranges = {"lambda": (1, 2.5), "tau": (0, 1), "alpha": (0.8, 1.4), "beta": (1, 2)}
    known = {name: rng.uniform(*ends, 10) for name, ends in (ranges | {"gamma": (2, 3)}).items()}
    known["delta"] = np.linspace(-1.5, 1.5, 10)
    lambda_, tau, alpha, beta, gamma, delta = known.values()
    z = rng.standard_normal((800, 1)) - delta
    w = np.exp(tau - (alpha / 2 + gamma / 4) * z)
    x = rng.beta(w * np.exp(alpha * z + lambda_), w * (1 + np.exp(beta * z)) ** (gamma / beta))
    table = pd.DataFrame(x, columns=list("abcdefghij"))

    fit = symirt.fit(table, models / "mirrored_baum.py", high="j")
    assert_recovered(fit, known)
    mirrored = fit.items[list(known)].assign(
        delta=-fit.items["delta"], alpha=fit.items["gamma"] - fit.items["alpha"]
    )
    scores = symirt.from_items(models / "mirrored_baum.py", mirrored).score_persons(table[:20])
    np.testing.assert_allclose(scores["theta"], -fit.persons["theta"][:20], atol=1e-3)


def test_extreme_responding(models):
    rng = np.random.default_rng(1)
    beta = np.column_stack([np.zeros(8), rng.normal(0, 0.4, (8, 4))])
    covariance = 0.3 * 0.8 * 0.4
    traits = rng.multivariate_normal([0, 0], [[0.64, covariance], [covariance, 0.16]], 1500)
    theta, eta, x = *traits.T[:, :, None, None], np.arange(5)
    p = softmax(theta * x + eta * (x - 2) ** 2 + beta, axis=-1)

    fit = symirt.fit(rng.multinomial(1, p).argmax(axis=-1), models / "extreme_responding.py")
    assert_recovered(fit, {f"beta_{k}": beta[:, k] for k in range(1, 5)})
    np.testing.assert_allclose(fit.trait.sd, [0.8, 0.4], rtol=0.1)
    assert fit.trait.correlation == pytest.approx(0.3, abs=0.12)
    assert np.corrcoef(fit.persons["eta"], traits[:, 1])[0, 1] > 0.8

"""The worked examples, on data simulated here with NumPy from their formulas."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtri, softmax

import symirt
from tests.codegen.support import EXAMPLES, example_module, run

FILES = sorted(EXAMPLES.glob("*.py"))
FITTED_HERE = ["gompertz", "mirrored_baum", "extreme_responding"]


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
    assert (
        run("generate", *(EXAMPLES / f"{name}.py" for name in FITTED_HERE), "--out", folder).status
        == 0
    )
    return folder


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_an_example_is_short(path):
    assert len(path.read_text("utf-8").splitlines()) <= 25


def test_verify_reports_on_an_examples_code():
    path = EXAMPLES / "gompertz.py"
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

    fit = symirt.fit(table, models / "mirrored_baum.py", high="j", censor=0.005)
    assert_recovered(fit, known)
    mirrored = fit.items[list(known)].assign(
        delta=-fit.items["delta"], alpha=fit.items["gamma"] - fit.items["alpha"]
    )
    bank = symirt.from_items(models / "mirrored_baum.py", mirrored, censor=0.005)
    scores = bank.score_persons(table[:20])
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


def test_continuous_rating():
    """Answers come from inverting the distribution function on a fine grid."""
    rng, delta, x = np.random.default_rng(1), np.linspace(-2, 2, 8), np.linspace(0, 1, 401)
    z = rng.normal(0, 2, (800, 1, 1)) - delta[:, None]
    below = softmax(z * x + 8 * x * (1 - x), axis=-1).cumsum(axis=-1)
    answers = x[(below < rng.random((800, 8, 1))).sum(axis=-1)]
    fit = symirt.fit(answers, example_module("continuous_rating")[0])
    assert_recovered(fit, {"delta": delta})
    assert abs(fit.items["dispersion"].iloc[0] - 8) < 3 * fit.items["dispersion_se"].iloc[0]
    assert fit.trait.sd == pytest.approx(2, abs=0.2)


def test_poisson_counts():
    rng, delta = np.random.default_rng(1), np.linspace(-3, 1, 8)
    # Evenly spaced quantiles, since the error of a sample's mean would be in every estimate alike.
    traits = 0.6 * ndtri((np.arange(800) + 0.5) / 800)
    counts = rng.poisson(np.exp(traits[:, None] - delta))
    model = example_module("poisson_counts")[0]
    fit = symirt.fit(counts, model)
    assert_recovered(fit, {"delta": delta})
    assert fit.trait.sd == pytest.approx(0.6, abs=0.05)
    assert fit.score_persons(counts[:1] + 200)["theta"].item() > 3
    for wrong in (-1, 2.5):
        with pytest.raises(symirt.InputError, match="a count is a whole number"):
            symirt.fit(np.where(counts == 7, wrong, counts), model)


def test_hyperbolic_cosine():
    rng, delta = np.random.default_rng(1), np.linspace(-2, 2, 12)
    z = rng.normal(0, 1.5, (1500, 1)) - delta
    table = pd.DataFrame(rng.binomial(1, expit(1.5 - np.log(2 * np.cosh(z)))))
    fit = symirt.fit(table.add_prefix("q"), example_module("hyperbolic_cosine")[0], high="q11")
    assert_recovered(fit, {"delta": delta, "unit": 1.5})

"""MCMC. benchmarks/sampling.py also checks it against a NumPyro model."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

import symirt
from benchmarks.simulated import simulate
from tests.support import by_node, small_fit

pytest.importorskip("nutpie")


def test_a_skewed_posterior_matches_quadrature():
    """With the items anchored, the trait's mean and SD can be integrated on a grid."""
    table, _, parameters, _ = simulate("rasch", 25, 8)
    fit = symirt.fit(table, "rasch", fixed=parameters, reverse=[])
    theta, mean, sd = np.linspace(-14, 14, 561), np.linspace(-2, 2, 41), np.linspace(0.1, 4, 40)
    prior = norm.logpdf(theta, mean[:, None, None, None], sd[:, None, None])
    joint = prior + by_node("rasch", parameters, table, theta[:, None])
    each = logsumexp(joint, axis=-1)
    weights = np.exp(each.sum(axis=-1) - logsumexp(each.sum(axis=-1)))
    first = np.einsum("ms,msq->q", weights, np.exp(joint[:, :, 0] - each[:, :, :1]))
    trace = fit.sample(1500, rng=1)
    exact = {"theta_mean": (mean, weights.sum(axis=1)), "theta_sd": (sd, weights.sum(axis=0))}
    for name, (values, p) in (exact | {"theta": (theta, first)}).items():
        draws = trace["posterior"][name].to_numpy().reshape(6000, -1)[:, 0]
        centre, spread = p @ values, np.sqrt(p @ values**2 - (p @ values) ** 2)
        assert (draws.mean(), draws.std()) == pytest.approx((centre, spread), abs=0.07 * spread)
    assert trace.attrs["r_hat"] < 1.01 and trace.attrs["divergences"] == 0


@pytest.mark.filterwarnings("ignore:the chains may not")
@pytest.mark.parametrize("model", ["brm", "pcm", "level_variability"])
def test_posteriors_are_near_the_estimates(model):
    fit = small_fit(model)[1]
    posterior = fit.sample(150, tune=80, chains=2, rng=1)["posterior"].to_dataset()
    mean, sd = posterior.mean(("chain", "draw")), posterior.std(("chain", "draw"))
    for name, values in fit.parameters.items():
        assert (abs(mean[name] - values) <= 0.8 * sd[name]).all()
    for trait in fit.trait.names:
        assert np.corrcoef(mean[trait], fit.persons[trait])[0, 1] > 0.98
    assert list(posterior["person"]) == list(fit.persons.index)


def test_short_chains_warn_and_a_seed_repeats_them():
    fit = small_fit("rasch")[1]
    with pytest.warns(UserWarning, match="R-hat"):
        one, two = (fit.sample(10, rng=1)["posterior"]["theta"] for _ in range(2))
    np.testing.assert_array_equal(one, two)


def test_a_fit_that_has_not_converged_is_not_sampled():
    table = small_fit("two_pl")[0].dropna()
    with pytest.raises(symirt.InputError, match="not converged"):
        symirt.fit(table.assign(copy=table["item_1"]), "two_pl", items="*").sample()


@pytest.mark.filterwarnings("ignore:the chains may not")
def test_draws_do_not_depend_on_the_threads(monkeypatch):
    monkeypatch.setattr("symirt.mcmc.posterior.HEAVY", 0)
    fit, traces = small_fit("pcm")[1], []
    for count in (1, 3):
        monkeypatch.setattr("symirt.likelihood.threads._allowed_threads", lambda n=count: n)
        traces.append(fit.sample(20, tune=20, rng=1)["posterior"].to_dataset())
    assert traces[0].equals(traces[1])

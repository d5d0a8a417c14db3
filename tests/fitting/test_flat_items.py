"""Items with slopes near 0, whose locations lie far out. All the data is simulated."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, roots_hermitenorm

import symirt


def flat(seed):
    rng = np.random.default_rng(seed)
    slopes = np.r_[np.ones(10), 0, 0, 0]
    chances = rng.random((500, 13))
    return (chances < expit(slopes * rng.normal(size=(500, 1)) - rng.normal(size=13))) * 1


def highest_by_intercepts(answers):
    """With slopes and intercepts, in which nothing happens at a slope of 0."""
    nodes, weights = roots_hermitenorm(41)

    def loss(values):
        logits = values[:13, None] * nodes + values[13:, None]
        joint = answers @ logits - np.logaddexp(0, logits).sum(axis=0) + np.log(weights)
        totals = logsumexp(joint, axis=1, keepdims=True)
        posterior = np.exp(joint - totals)
        excess = answers.T @ posterior - expit(logits) * posterior.sum(axis=0)
        value = (totals - np.log(weights.sum())).sum()
        return -value, -np.r_[excess @ nodes, excess.sum(axis=1)]

    return -minimize(loss, np.r_[np.ones(13), np.zeros(13)], jac=True).fun


@pytest.mark.parametrize("seed", range(8))
def test_flat_items_reach_the_maximum(seed):
    answers = flat(seed)
    fit = symirt.fit(answers, "two_pl")
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(highest_by_intercepts(answers), abs=1e-3)


def test_with_few_persons_the_cause_names_priors_and_they_work():
    rng = np.random.default_rng(0)
    answers = (rng.random((15, 40)) < expit(2 * rng.normal(size=(15, 1)) - rng.normal(size=40))) * 1
    with pytest.warns(symirt.ConvergenceWarning, match="15 persons are few.*priors="):
        symirt.fit(answers, "two_pl")
    assert symirt.fit(answers, "two_pl", priors={"alpha": (1, 0.5), "delta": (0, 2)}).converged

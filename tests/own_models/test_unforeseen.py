"""Two models unlike the built-in ones, from definition to diagnostics, on simulated data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logsumexp, softmax
from scipy.stats import chi2, norm

import symirt
from symirt.symbolic import (
    MaxEnt,
    binary_model,
    categories,
    category,
    logistic,
    positive,
    proportion,
    rating_model,
    real,
    theta,
)

delta, alpha = real("delta"), positive("alpha")
guess, upper = proportion("guess upper")
GRID = np.linspace(-8, 8, 321)
ITEMS = [f"item_{number}" for number in range(12)]


class FourPL:
    model = binary_model(
        "four_pl",
        guess + (upper - guess) * logistic(alpha * (theta - delta)),
        [delta, alpha, guess, upper],
        priors={delta: (0, 3), alpha: (0, 1), guess: (-1.5, 1), upper: (2.5, 1)},
    )
    known = pd.DataFrame(
        {"delta": np.linspace(-1.2, 1.2, 12), "alpha": 2.2, "guess": 0.15, "upper": 0.92}, ITEMS
    )

    @staticmethod
    def probabilities(traits, items):
        rise = expit(items["alpha"].to_numpy() * (traits[:, None] - items["delta"].to_numpy()))
        p = items["guess"].to_numpy() * (1 - rise) + items["upper"].to_numpy() * rise
        return np.stack([1 - p, p], axis=-1)


class IdealPoint:
    """Agreement falls with the squared distance between the person and the item."""

    law = MaxEnt(categories(), {category: -alpha * (theta - delta) ** 2}, counts=True)
    model = rating_model("ideal_point", law, [delta, alpha])
    known = pd.DataFrame({"delta": np.linspace(-1.5, 1.5, 12), "alpha": 0.5}, ITEMS).assign(
        beta_1=1.5, beta_2=2.2, beta_3=2.3
    )

    @staticmethod
    def probabilities(traits, items):
        pull = -items["alpha"].to_numpy() * (traits[:, None] - items["delta"].to_numpy()) ** 2
        beta = np.pad(items[["beta_1", "beta_2", "beta_3"]].to_numpy(), ((0, 0), (1, 0)))
        return softmax(pull[..., None] * np.arange(4) + beta, axis=-1)


@dataclass
class Trial:
    case: type
    table: pd.DataFrame
    fit: symirt.Fit


@pytest.fixture(scope="module", params=[FourPL, IdealPoint])
def trial(request):
    case, rng = request.param, np.random.default_rng(1)
    p = case.probabilities(rng.standard_normal(2000), case.known)
    table = pd.DataFrame(rng.multinomial(1, p).argmax(axis=-1), columns=ITEMS)
    return Trial(case, table, symirt.fit(table, case.model, high=ITEMS[-1]))


def log_joint(trial, items):
    """Person × node of GRID, with the node's weight."""
    log_p = np.log(trial.case.probabilities(GRID, items))
    answers = log_p[:, np.arange(len(ITEMS)), trial.table.to_numpy()].sum(axis=-1).T
    return answers + np.log(norm.pdf(GRID) * (GRID[1] - GRID[0]))


def test_the_truth_is_recovered_without_starting_values(trial):
    """By likelihood ratio and by curves, since a 4PL's estimates are too skewed for z scores."""
    fit, known = trial.fit, trial.case.known
    assert fit.converged
    gain = fit.log_likelihood - logsumexp(log_joint(trial, known), axis=1).sum()
    assert 0 < 2 * gain < chi2.ppf(0.999, fit.n_parameters)
    persons = norm.ppf(np.linspace(0.01, 0.99, 99))
    fitted, true = (trial.case.probabilities(persons, items) for items in (fit.items, known))
    assert np.sqrt(np.mean((fitted - true) ** 2)) < 0.03


def test_the_likelihood_and_scores_are_those_of_plain_quadrature(trial):
    joint = log_joint(trial, trial.fit.items)
    assert trial.fit.log_likelihood == pytest.approx(logsumexp(joint, axis=1).sum(), abs=0.01)
    np.testing.assert_allclose(trial.fit.persons["theta"], softmax(joint, 1) @ GRID, atol=1e-3)
    modes = trial.fit.score_persons(trial.table[:100], "map")["theta"]
    np.testing.assert_allclose(modes, GRID[joint[:100].argmax(axis=1)], atol=0.05)


def test_simulated_answers_follow_the_fitted_curves(trial):
    p = trial.case.probabilities(np.array([0.7]), trial.fit.items)[0]
    answers = trial.fit.simulate(traits=np.full(20_000, 0.7), rng=1)
    np.testing.assert_allclose(answers.mean(), p @ np.arange(p.shape[1]), atol=0.03)


def test_item_fit_passes_most_items_of_the_true_model(trial):
    table = trial.fit.item_fit(simulations=39)
    assert list(table.index) == ITEMS
    assert table["outfit"].between(0.6, 1.2).all()
    assert table["misfit"].sum() <= 3

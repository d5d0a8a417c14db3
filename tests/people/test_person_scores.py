"""Each person's score, and the ridges that it shows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit

import symirt
from benchmarks.people import study
from symirt.likelihood import threads
from symirt.likelihood.integration import on_planned_grid
from symirt.likelihood.person_scores import person_scores
from symirt.likelihood.statistics import summarise
from symirt.symbolic import binary_model, eta, exp, logistic, real, theta


@pytest.mark.parametrize(
    ("simulated", "model", "options"),
    [
        ("brm", "brm", {"adjust": True}),
        ("level_variability", "level_variability", {}),
        ("pcm", {"item_0": "graded", "item_1": "nominal", "*": "pcm"}, {"split": "item_2"}),
    ],
)
@threads.engine()
def test_the_weighted_scores_sum_to_the_gradient(simulated, model, options):
    table, reading = study(simulated, 120, 4, seed=1)
    if options.get("adjust"):  # people differ in how far they stray from the middle
        items, spread = (
            table.filter(like="item"),
            np.random.default_rng(0).lognormal(0, 0.4, (120, 1)),
        )
        table[items.columns] = expit(logit(items) * spread)
    fit = symirt.fit(table, model, group="arm", covariates="age", weights="w", **reading, **options)
    estimate, responses = fit._study.estimate, fit._study.responses
    specification, parameters = estimate.specification, estimate.specification.parameters
    point = estimate.point + parameters.move(np.full(len(parameters), 0.05))
    marginal = on_planned_grid(specification, summarise(specification.item_sets, responses), point)
    weights = responses.background.weights / responses.background.weights.mean()
    total = sum(scores @ weights[persons] for persons, scores in person_scores(marginal, responses))
    assert_allclose(parameters.contract(total), marginal.gradient(), atol=1e-7)


def test_an_exact_ridge_in_the_traits_moments_is_named(data):
    """The mean of η multiplies every slope, and so trades against the SD of θ."""
    delta = real("delta")
    ridge = binary_model("ridge", logistic(exp(eta) * (theta - delta)), [delta])
    with pytest.warns(symirt.ConvergenceWarning, match="the mean of eta.*trade off exactly"):
        fit = symirt.fit(data("lsat7.csv"), ridge)
    assert not fit.converged and "the SD of theta" in fit.faults[0]

"""The shortcuts to the information, against differences of the gradient."""

import numpy as np
import pytest
from scipy.linalg import eigvalsh

import symirt
from benchmarks.simulated import simulate
from symirt.estimation.newton import EXACT, ROUGH
from symirt.likelihood import louis, threads
from symirt.likelihood.integration import on_planned_grid
from symirt.likelihood.marginal import Marginal
from symirt.likelihood.statistics import summarise


def at_optimum(model, persons, items, **design):
    study = symirt.fit(simulate(model, persons, items, **design).table, model)._study
    specification = study.estimate.specification
    sample = summarise(specification.item_sets, study.responses)
    return on_planned_grid(specification, sample, study.estimate.point)


def by_differences(marginal):
    specification, grid, point = marginal.specification, marginal.grid, marginal.point
    moves = specification.parameters.move(1e-5 * np.eye(len(specification.parameters))).T
    up, down = (
        np.array([Marginal(specification, grid, point + move).gradient() for move in sign * moves])
        for sign in (1, -1)
    )
    return (down - up) / 2e-5


def test_a_score_that_all_persons_share_gives_the_exact_information_at_any_tolerance():
    marginal = at_optimum("pcm", 500, 4, categories=3)
    ratios = eigvalsh(marginal.information(ROUGH), by_differences(marginal))
    np.testing.assert_allclose(ratios, 1, atol=1e-7)


def test_a_large_sample_gives_the_information_to_each_tolerance():
    marginal = at_optimum("two_pl", 20_000, 14, missing=0.2)
    expected = by_differences(marginal)
    assert louis.sampled_share(marginal) < 0.3
    np.testing.assert_allclose(eigvalsh(marginal.information(EXACT), expected), 1, atol=2 * EXACT)
    np.testing.assert_allclose(eigvalsh(marginal.information(ROUGH), expected), 1, atol=ROUGH)


@pytest.mark.parametrize("model", ["bum", "ggum"])
def test_posteriors_with_several_modes_give_the_exact_information(model):
    """Four unfolding items leave many persons with two modes. Groups give each its own score."""
    table, options, *_ = simulate(model, 400, 4, missing=0.1)
    table["arm"] = np.arange(len(table)) % 2
    fit = symirt.fit(table, model, group="arm", adjust=model == "bum", search=False, **options)
    specification = fit._study.estimate.specification
    sample = summarise(specification.item_sets, fit._study.responses)
    point = fit._study.estimate.point.copy()
    specification.population.split(point).log_sds[1:, 0] = 0  # a wide spread of precision
    with threads.engine():
        marginal = on_planned_grid(specification, sample, point)
        found, expected = marginal.information(EXACT), by_differences(marginal)
    assert abs(found - expected).max() < 1e-7 * abs(expected).max()

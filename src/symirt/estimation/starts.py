"""Starting values, found without knowing what any parameter means.

Every route comes to the same two steps: place the persons roughly, then fit each item to them.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from symirt.likelihood.integration import on_grid_that_holds, on_prior_grid
from symirt.likelihood.marginal import Marginal
from symirt.responses.keying.directions import first_component
from symirt.runtime.types import Array
from symirt.specification.item_sets import ItemSet
from symirt.specification.scales import to_working

from .direction import mirrored
from .orderings import main_orderings
from .problem import Problem
from .refit import ItemRefit

SCREENING_NODES = 28  # along the first trait; enough to tell an item's maxima apart
SCREENING_STEPS, QUICK_STEPS = 20, 8  # of an item's refit: from far off, and from nearby
SCORE_ERROR = 0.2  # in SDs: how far a person is taken to lie from a rough score
SCORE_MARGIN = 0.5  # in SDs: how far the nodes reach past the outermost rough scores
NO_WEIGHT = 1e-3  # of a person at a node, relative to their largest; far nodes then stay empty
NO_SPREAD = 1e-6  # a range of persons' scores that tells nobody apart
LOCATION_REACH = 3.0  # SDs of the trait, over which starts for an item's location are spread
OTHER_REACH = 1.5  # the same for other parameters, on their working scales
SMALLEST_SD = 0.1  # of a trait at the start; from nearer to 0 the way back is slow
NORMAL_NODES, NORMAL_WEIGHTS = np.polynomial.hermite_e.hermegauss(9)  # Gauss-Hermite


def refits_of(marginal: Marginal, *, keeps_ties: bool) -> list[ItemRefit]:
    """For each item set, under these posteriors."""
    parameters, nodes = marginal.specification.parameters, marginal.grid.nodes
    return [
        ItemRefit.of(statistics, parameters, nodes, counts, keeps_ties=keeps_ties)
        for statistics, counts in zip(marginal.sample.by_set, marginal.counts, strict=True)
    ]


def refits_near(problem: Problem, scores: Array) -> list[ItemRefit]:
    """As if each unit were known to lie near its score, which is in SDs of the first trait."""
    specification, sample = problem.specification, problem.sample
    mean, sd, _ = specification.population.moments(problem.default_point)
    standard = np.linspace(
        scores.min() - SCORE_MARGIN, scores.max() + SCORE_MARGIN, SCREENING_NODES
    )
    weights = np.exp(-0.5 * ((standard[:, None] - scores) / SCORE_ERROR) ** 2)
    weights *= (weights > NO_WEIGHT) * sample.weights / weights.sum(axis=0)
    nodes = np.repeat(mean[:, None], SCREENING_NODES, axis=1)
    nodes[0] += sd[0] * standard
    return [
        ItemRefit.of(
            statistics,
            specification.parameters,
            nodes,
            np.array([statistic @ weights.T for statistic in statistics.values]),
            keeps_ties=False,
        )
        for statistics in sample.by_set
    ]


def scattered(problem: Problem, batch: int) -> Array:
    """Points (n_starts, n_values), spread evenly about the default one. Each batch is new."""
    specification, default = problem.specification, problem.default_point
    most_scalars = max(len(model.parameters) for model in specification.models)
    count = max(most_scalars**2 // 4, 2)  # more parameters have more local maxima
    location_reach = LOCATION_REACH * specification.population.moments(default).sd[0]
    moves = np.zeros((len(default), count))
    for item_set in specification.item_sets:
        model = item_set.model
        reach = [
            location_reach if parameter.label in model.traits[0].shifts else OTHER_REACH
            for parameter in model.parameters
        ]
        cube = _even_points(batch * count + np.arange(count, dtype=float), len(reach))
        item_set.table(moves)[: len(reach)] = (cube * reach).T[:, None]
    return default + moves.T * ~specification.parameters.is_fixed


def _even_points(numbers: Array, dimensions: int) -> Array:
    """(n_points, dimensions) in −1 to 1, from Roberts' (2018) low-discrepancy sequence.

    Point n is n·(φ⁻¹, φ⁻², …) modulo 1, where φ^(dimensions + 1) = φ + 1.
    """
    root = 2.0
    for _ in range(30):  # each halves the error at least
        root = (1 + root) ** (1 / (dimensions + 1))
    return 2 * ((0.5 + numbers[:, None] / root ** np.arange(1, dimensions + 1)) % 1) - 1


def tables_of(item_set: ItemSet, points: Array) -> Array:
    """(n_points, n_rows, n_items)."""
    return np.moveaxis(item_set.table(points.T), 2, 0)


def fitted_items(
    problem: Problem, refits: Sequence[ItemRefit], starts: Array, most_steps: int = SCREENING_STEPS
) -> Array:
    """The default point, with each item at the best that it reaches from any of the starts."""
    point = problem.default_point.copy()
    for item_set, refit in zip(problem.specification.item_sets, refits, strict=True):
        item_set.table(point)[...] = refit.best_of(tables_of(item_set, starts), most_steps)
    return problem.specification.parameters.nearest(point)


def given_start(problem: Problem, natural: pd.DataFrame) -> Array:
    """The analyst's values where they are given and free, and the default ones elsewhere."""
    parameters, point = problem.specification.parameters, problem.default_point.copy()
    for item_set in problem.specification.item_sets:
        model, default = item_set.model, item_set.table(point)
        given, is_fixed = (
            to_working(model, item_set.given(natural)),
            item_set.table(parameters.is_fixed),
        )
        if model.intercepts and model.intercepts.constraint == "sum":
            # Only their differences count, so they are moved to agree with the one that is held.
            scalars = len(model.parameters)
            gaps = np.where(is_fixed, default - given, np.nan)[scalars:]
            held = np.isfinite(gaps).argmax(axis=0)
            given[scalars:] += np.nan_to_num(gaps[held, range(len(held))])
        np.copyto(default, given, where=np.isfinite(given))
    return parameters.nearest(point)


def with_moments_of(marginal: Marginal, point: Array) -> Array:
    """With any free means and SDs of the traits set to those of the posteriors."""
    specification, nodes, point = marginal.specification, marginal.grid.nodes, point.copy()
    mean = np.average(nodes, axis=1, weights=marginal.mass)
    variance = np.average((nodes - mean[:, None]) ** 2, axis=1, weights=marginal.mass)
    values = specification.population.split(point)
    values.means[:, 0] = mean
    values.log_sds[:, 0] = np.log(np.maximum(variance, SMALLEST_SD**2)) / 2
    return specification.parameters.nearest(point)


def _with_scaled_intercepts(problem: Problem, point: Array) -> Array:
    """The default intercepts give the observed frequencies at the trait's mean. Over a population
    they give too many extreme answers. One step of iterative scaling (Deming & Stephan 1940),

        intercept += log(observed frequency / expected frequency),

    mends most of that, and saves a Newton step.
    """
    specification, point = problem.specification, point.copy()
    mean, sd, _ = specification.population.moments(point)
    traits = mean[:, None] + sd[:, None] * NORMAL_NODES
    for item_set, statistics in zip(specification.item_sets, problem.sample.by_set, strict=True):
        intercepts, observed = item_set.table(point), statistics.totals
        law = item_set.law(intercepts, traits)
        expected = np.array([law.density(k) for k in range(len(observed))]) @ NORMAL_WEIGHTS
        is_used = (observed > 0) & (expected > 0)
        change = np.log(observed / expected, where=is_used, out=np.zeros(observed.shape))
        intercepts += change - change[is_used.argmax(axis=0), range(len(item_set.items))]
    return specification.parameters.nearest(point)


def monotone_start(problem: Problem) -> Marginal:
    """Default items, facing the right way, place the persons; those places then fit the items."""
    specification, point = problem.specification, problem.default_point
    models = specification.models
    if any(model.mirror for model in models):
        point = mirrored(specification, point, first_component(problem.responses) < 0)
    has_scalars = any(model.parameters or model.vectors for model in models)
    if not (has_scalars or specification.is_diary) and all(model.intercepts for model in models):
        point = _with_scaled_intercepts(problem, point)
    marginal = on_prior_grid(specification, problem.sample, point)
    if marginal.value == -np.inf:
        return marginal
    if has_scalars:
        starts = point[None]
        if not all(model.unimodal for model in models):
            starts = np.array([point, *scattered(problem, 0)[1:]])
        refits = refits_of(marginal, keeps_ties=False)
        if np.ptp(marginal.posteriors.mean[0]) < NO_SPREAD and not specification.is_diary:
            # The default items are flat, and so say nothing of the persons.
            refits = refits_near(problem, main_orderings(problem).of_answers)
        point = fitted_items(problem, refits, starts, QUICK_STEPS)
    if has_scalars or specification.is_diary:
        point = with_moments_of(marginal, point)
        marginal = Marginal(specification, marginal.grid, point)
    return on_grid_that_holds(marginal)

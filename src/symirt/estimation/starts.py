"""Starting values, found without knowing what any parameter means."""

import numpy as np

from symirt.responses import Responses
from symirt.runtime.types import Array

from . import normal
from .direction import mirrored
from .marginal import Marginal, glance, integrate
from .orderings import falling_items, orderings
from .refit import Expected
from .sample import Sample
from .scales import to_working
from .space import Space

NODES = 28  # on which starts are screened
BATCH = 40_000  # cells of the coefficient table that are screened at a time


def expected_at(space: Space, sample: Sample, point: Array, scores: Array) -> Expected:
    """As if each unit were known to lie near its score, which is in SDs of the first trait."""
    mean, sd, _ = normal.moments(space.split(point)[1])
    standard = np.linspace(scores.min() - 0.5, scores.max() + 0.5, NODES)
    weights = np.exp(-0.5 * ((standard[:, None] - scores) / 0.2) ** 2)
    weights *= (weights > 1e-3) * sample.weights / weights.sum(axis=0)
    nodes = np.repeat(mean[:, None], NODES, axis=1)
    nodes[0] += sd[0] * standard
    return Expected(space, sample, nodes, np.array([s @ weights.T for s in sample.statistics]))


def expected_of(marginal: Marginal) -> Expected:
    return Expected(marginal.space, marginal.sample, marginal.grid.nodes, marginal.counts)


def scattered(space: Space, plain: Array, batch: int) -> Array:
    """Start × parameter × item, spread evenly about the plain point. Each batch is new."""
    model, scalars = space.model, len(space.model.parameters)
    working, trait = space.split(plain)
    count = max(scalars**2 // 4, 2)
    # Steps of the powers of this number fill a cube evenly in any number of dimensions.
    ratio = 2.0
    for _ in range(30):
        ratio = (1 + ratio) ** (1 / (scalars + 1))
    index = batch * count + np.arange(count)
    cube = 2 * ((0.5 + index[:, None] / ratio ** np.arange(1, scalars + 1)) % 1) - 1
    location = 3 * normal.moments(trait)[1][0]
    reach = [location if p.label in model.traits[0].shifts else 1.5 for p in model.parameters]
    starts = np.repeat(working[None], count, axis=0)
    starts[:, :scalars] += (cube * reach)[..., None] * space.split(space.is_free)[0][:scalars]
    return starts


def best_of(expected: Expected, starts: Array, most_steps: int = 20) -> Array:
    """Climb from every start (start × parameter × item), and keep each item's best."""
    count, parameters, items = starts.shape
    columns = starts.transpose(1, 0, 2).reshape(parameters, -1)
    owners = np.tile(np.arange(items), count)
    size = max(BATCH // expected.nodes.shape[1], 1)
    climbs = [
        expected.climb(columns[:, at : at + size], owners[at : at + size], most_steps, 0.1)
        for at in range(0, len(owners), size)
    ]
    reached, values = (np.concatenate(parts, axis=-1) for parts in zip(*climbs, strict=True))
    best = values.reshape(count, items).argmax(axis=0)
    return reached[:, best * items + np.arange(items)]


def with_items(space: Space, point: Array, working: Array) -> Array:
    return np.concatenate([working.ravel(), space.split(point)[1]])


def given_start(space: Space, plain: Array, natural: Array) -> Array:
    """The analyst's values where they are given and free, and the plain ones elsewhere."""
    given, working = to_working(space.model, natural), space.split(plain)[0]
    is_free, scalars = space.split(space.is_free)[0], len(space.model.parameters)
    if space.model.family.series:
        # Only their differences count, so they are moved to agree with the one that is held.
        gaps = np.where(is_free, np.nan, working - given)[scalars:]
        given[scalars:] += np.nan_to_num(gaps[np.isfinite(gaps).argmax(axis=0), range(space.items)])
    return with_items(space, plain, np.where(is_free & np.isfinite(given), given, working))


def refitted(marginal: Marginal, starts: Array) -> Marginal | None:
    """With each item moved to a better optimum of its own; None if no item has one."""
    space, expected = marginal.space, expected_of(marginal)
    current, items = space.split(marginal.point)[0], np.arange(space.items)
    rivals = best_of(expected.binned(NODES), starts)
    # A rival that has come back to where the item is needs no closer look.
    items = items[
        np.abs(
            rivals - current, where=space.split(space.is_free)[0], out=np.zeros_like(current)
        ).max(axis=0)
        > 0.3
    ]
    if not items.size:
        return None
    rivals, values = expected.climb(rivals[:, items], items, 8, 0.05)
    is_better = values > expected.value(current[:, items], items) + 0.1
    if not is_better.any():
        return None
    working = current.copy()
    working[:, items[is_better]] = rivals[:, is_better]
    return integrate(space, marginal.grid, with_items(space, marginal.point, working))


def with_traits_of(marginal: Marginal, point: Array) -> Array:
    """With any free means and SDs of the traits set to those of the posteriors."""
    space, nodes, point = marginal.space, marginal.grid.nodes, point.copy()
    mean = np.average(nodes, axis=1, weights=marginal.mass)
    variance = np.average((nodes - mean[:, None]) ** 2, axis=1, weights=marginal.mass)
    values = np.concatenate([mean, np.log(np.maximum(variance, 0.01)) / 2])
    is_free = space.split(space.is_free)[1][: len(values)]
    np.copyto(space.split(point)[1][: len(values)], values, where=is_free)
    return point


def monotone_start(space: Space, sample: Sample, responses: Responses, plain: Array) -> Marginal:
    """Plain items, facing the right way, score the persons; those scores then fit the items."""
    point = mirrored(space, plain, falling_items(responses)) if space.model.mirror else plain
    marginal = glance(space, sample, point)
    if marginal.value == -np.inf:
        return marginal
    if space.model.parameters:
        starts = space.split(point)[0][None]
        if not space.model.linear:
            starts = np.array([*starts, *scattered(space, plain, 0)[1:]])
        expected = expected_of(marginal)
        if np.ptp(marginal.moments[0][0]) < 1e-6 and not space.model.family.series:
            # The plain items are flat, and so say nothing of the persons.
            expected = expected_at(space, sample, plain, orderings(responses, sample)[1])
        point = with_items(space, point, best_of(expected, starts, 8))
    if space.model.parameters or space.model.family.series:
        point = with_traits_of(marginal, point)
        marginal = Marginal(space, marginal.grid, point)
    return integrate(space, marginal.fitted_grid(1.0), point)

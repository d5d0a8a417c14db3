"""Persons' traits, drawn from their posteriors on a grid."""

import numpy as np

from symirt.runtime.types import Array

from .joint import Joint


def draw_traits(joint: Joint, rng: np.random.Generator) -> Array:
    """One draw for each person, (n_traits, n_persons), and NaN for one with no answers.

    A node is drawn by its weight, and then a place in its cell. A uniform place in a cell of side
    h adds h²/12 to the variance, so the draws are pulled towards the mean to take that out again.
    """
    sample, all_nodes = joint.sample, joint.grid.nodes
    drawn = np.full((len(all_nodes), len(sample.unit_of)), np.nan)
    for block in joint.grid.blocks:
        persons, positions = block.units.persons()
        by_unit, _ = joint.posterior_weights(block, block.units.statistics())
        weights = by_unit.T[positions]  # (n_persons, n_nodes)
        nodes = all_nodes[:, block.nodes]
        spacing = np.broadcast_to(block.spacing, nodes.shape)
        # Each person's weights sum to 1, so one running total serves them all.
        each, n_nodes = np.arange(len(persons)), nodes.shape[1]
        found = weights.cumsum().searchsorted(each + rng.random(len(each)))
        node = (found - each * n_nodes).clip(0, n_nodes - 1)
        mean = nodes @ weights.T
        variance, added = abs(nodes**2 @ weights.T - mean**2), spacing**2 @ weights.T / 12
        deviation = nodes[:, node] - mean + spacing[:, node] * (rng.random(mean.shape) - 0.5)
        drawn[:, persons] = mean + deviation / np.sqrt(1 + added / variance)
    return drawn

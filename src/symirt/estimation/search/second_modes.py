"""Optima that differ in where one person stands.

Items and a person with two modes hold each other in place, so that neither moves alone. Let d be
the change in that person's score (the gradient of their log joint density) from one node to
another, and I the information. Moving the person, and the parameters by I⁻¹d, changes the log
posterior by about ½·dᵀI⁻¹d, less what the person's own density loses.
"""

import numpy as np
from numpy.typing import NDArray

from symirt.likelihood.marginal import Marginal
from symirt.likelihood.matrices import as_array
from symirt.likelihood.modes import two_best_modes
from symirt.runtime.types import Array

from ..newton import NewtonResult, solve

CANDIDATES = 20  # persons looked at
TRIED = 2  # of them, the most promising
PLAUSIBLE = 15.0  # the largest loss of a person's own that the items might make up for
COUNTED = 2.0  # a place that loses less has weight already, so Newton's method has allowed for it
PROMISING = -1.5  # the predicted change that is worth a try, since the prediction is rough
ADJACENT = 2  # nodes; a place this near is the same mode
LONGEST_MOVE = 2.0  # on a working scale

type Indices = NDArray[np.intp]


def moves_to_second_modes(result: NewtonResult) -> list[Array]:
    """Points that suit one person somewhere else on the trait, best first."""
    marginal = result.marginal
    if result.step is None or len(marginal.grid.nodes) > 1:
        return []
    units, losses = _least_settled(marginal)
    home = losses.argmin(axis=0)
    # Every pair of a plausible node and a candidate.
    nodes, who = np.nonzero(losses < PLAUSIBLE)
    changes = _score_changes(marginal, units[who], home[who], nodes)
    steps = solve(result.information, changes)
    if steps is None:
        return []
    gains, pair_at = np.full(losses.shape, -np.inf), np.zeros(losses.shape, np.intp)
    gains[nodes, who] = 0.5 * (steps * changes).sum(axis=0) - losses[nodes, who]
    pair_at[nodes, who] = np.arange(len(who))
    best, second, _ = two_best_modes(gains)
    away, each = np.where(abs(best - home) > ADJACENT, best, second), np.arange(len(units))
    promise = np.where(losses[away, each] > COUNTED, gains[away, each], -np.inf)
    chosen = [at for at in np.argsort(-promise, kind="stable")[:TRIED] if promise[at] > PROMISING]
    moves = (steps[:, pair_at[away[at], at]] for at in chosen)
    return [marginal.after(move / max(abs(move).max() / LONGEST_MOVE, 1)) for move in moves]


def _score_changes(marginal: Marginal, units: Indices, origins: Indices, goals: Indices) -> Array:
    """d, (n_free, n_moves), for moves of units from one node to another."""
    sample, changes = marginal.sample, []
    for statistics, term, counts in zip(
        sample.by_set, marginal.item_terms, marginal.counts, strict=True
    ):
        derivatives = term.derivatives(counts + statistics.needed, 1)  # at the empty nodes too
        change = np.zeros((*term.links.working.shape, len(units)))
        for position, values in enumerate(statistics.values):
            slopes = derivatives.coefficient_slopes(position)
            change += as_array(values[:, units]) * (slopes[..., goals] - slopes[..., origins])
        changes.append(change.reshape(-1, len(units)))
    strata = sample.design.strata(units)
    powers = marginal.powers[:, goals] - marginal.powers[:, origins]
    changes.append(marginal.population.scores(powers, strata))
    return marginal.specification.parameters.contract(np.concatenate(changes))


def _least_settled(marginal: Marginal) -> tuple[Indices, Array]:
    """The units with the widest range of plausible places, and their losses (n_nodes, n_units)."""
    blocks = marginal.grid.blocks
    joints = [marginal.log_joint(block, block.units.statistics()) for block in blocks]
    losses = np.hstack([joint.max(axis=0) - joint for joint in joints])
    is_plausible = losses < PLAUSIBLE
    # The implausible nodes before the first plausible one, and after the last.
    margins = is_plausible.argmax(axis=0) + is_plausible[::-1].argmax(axis=0)
    widest = np.argsort(margins, kind="stable")[:CANDIDATES]
    return np.concatenate([block.units.indices for block in blocks])[widest], losses[:, widest]

"""Persons whose posterior has a second mode, and the optimum that may lie behind it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.types import Array

from .marginal import Marginal
from .newton import Summit, solve

CANDIDATES = 20
PLAUSIBLE = 15.0  # a person's loss in log posterior, from moving
PROMISING = -1.5  # the predicted change in log posterior that is worth a try


def two_best_modes(joint: Array) -> tuple[NDArray[np.intp], NDArray[np.intp], Array]:
    """For node × unit along one trait: the best node, the second peak, and how far it is below."""
    is_peak = np.ones(joint.shape, bool)
    is_peak[1:] = joint[1:] > joint[:-1]
    is_peak[:-1] &= joint[:-1] >= joint[1:]
    peaks, each = np.where(is_peak, joint, -np.inf), np.arange(joint.shape[1])
    best = joint.argmax(axis=0)
    peaks[best, each] = -np.inf
    second = peaks.argmax(axis=0)
    return best, second, joint[best, each] - peaks[second, each]


def peaks(
    marginal: Marginal, extra: Callable[[NDArray[np.intp]], Array] | None = None
) -> tuple[Array, NDArray[np.bool_], Array]:
    """Each unit's best node, whether it is off the grid's edge, and its lead over a second peak."""
    nodes, sample = marginal.grid.nodes, marginal.sample
    best, gap = np.empty(sample.units, np.intp), np.full(sample.units, np.inf)
    for block, box in zip(marginal.grid.blocks, marginal.grid.boxes, strict=True):
        joint = marginal.log_joint(box, block.statistics(sample))
        joint = np.nan_to_num(joint + extra(block.units), nan=-np.inf) if extra else joint
        best[block.units], _, lead = two_best_modes(joint)
        if len(nodes) == 1:
            gap[block.units] = lead
    places = nodes[:, best]
    is_inside = (places > nodes.min(axis=1)[:, None]) & (places < nodes.max(axis=1)[:, None])
    return places, is_inside.all(axis=0), gap


def switches(summit: Summit, most: int = 2) -> list[Array]:
    """Points that suit one person somewhere else on the trait, best first.

    Items and person hold each other in place, so that neither moves alone. With d the change in
    that person's score, moving both gains about ½·d'H⁻¹d, less what the person loses by moving.
    """
    marginal = summit.marginal
    sample, space = marginal.sample, marginal.space
    if summit.step is None or len(space.model.traits) > 1:
        return []
    units, losses = _least_settled(marginal)
    home = losses.argmin(axis=0)
    nodes, who = np.nonzero(losses < PLAUSIBLE)
    marginal.table.differentiate(marginal.counts + sample.needed, 1)  # at the empty nodes too
    change = np.zeros((*space.split(marginal.point)[0].shape, len(who)))
    for statistic, values in enumerate(sample.statistics):
        slopes = marginal.table.slopes(statistic)
        change += values[:, units[who]] * (slopes[..., nodes] - slopes[..., home[who]])
    slopes = marginal.normal.slopes()
    change = np.vstack([change.reshape(-1, len(who)), slopes[:, nodes] - slopes[:, home[who]]])
    steps = solve(summit.information, change[space.free])
    if steps is None:
        return []
    gains, pair = np.full(losses.shape, -np.inf), np.zeros(losses.shape, np.intp)
    gains[nodes, who] = 0.5 * (steps * change[space.free]).sum(axis=0) - losses[nodes, who]
    pair[nodes, who] = np.arange(len(who))
    best, second, _ = two_best_modes(gains)
    far, each = np.where(abs(best - home) > 2, best, second), np.arange(len(units))
    # Where the other place already has weight, the climb has taken it into account.
    promise = np.where(losses[far, each] > 2, gains[far, each], -np.inf)
    chosen = [at for at in np.argsort(-promise, kind="stable")[:most] if promise[at] > PROMISING]
    moves = (steps[:, pair[far[at], at]] for at in chosen)
    return [marginal.after(move / max(abs(move).max() / 2, 1)) for move in moves]


def _least_settled(marginal: Marginal) -> tuple[NDArray[np.intp], Array]:
    """The units with the widest range of plausible places, and their loss at each node."""
    pairs = list(zip(marginal.grid.blocks, marginal.grid.boxes, strict=True))
    joints = [marginal.log_joint(box, block.statistics(marginal.sample)) for block, box in pairs]
    losses = np.hstack([joint.max(axis=0) - joint for joint in joints])
    is_plausible = losses < PLAUSIBLE
    spans = -is_plausible[::-1].argmax(axis=0) - is_plausible.argmax(axis=0)
    widest = np.argsort(-spans, kind="stable")[:CANDIDATES]
    return np.concatenate([block.units for block, _ in pairs])[widest], losses[:, widest]

"""How far each item's observed curve lies from the model's, whether clearly, and in what way.

Each answer x is spread over the trait by its person's posterior w. At a place θ the observed less
the model's curve is then d(θ) = Σᵢ wᵢ(θ)·(xᵢ − E(x | θ)) / Σᵢ wᵢ(θ), and

    RMSD = √(Σ_θ f(θ)·d(θ)²),

where f is the distribution of those who answered (Oliveri & von Davier 2011). The posteriors hold
all of a person's answers, so it is valid when answers are missing at random.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import chdtrc

from symirt.likelihood.marginal import Marginal
from symirt.runtime.types import Array, Values

from .answers import Answers
from .lattice import Lattice

DEGREE = 3  # of the polynomial that the test looks for in d
UPSIDE_DOWN = {"too high": "too low", "too low": "too high"}  # for a reversed item
FEWEST_PERSONS = 20  # for the test, whose variance is estimated from them


class Departure(NamedTuple):
    rmsd: float = np.nan
    """On the model's scale of answers."""
    p: float = np.nan
    shape: str = ""


class Binned(NamedTuple):
    posteriors: np.ndarray
    """(n_units, n_nodes of the lattice)."""
    means: Array
    """(n_contexts, n_items, n_nodes): the model's, where each node's weight came from."""


def binned(lattice: Lattice, marginal: Marginal) -> Binned:
    """Each of the grid's nodes shares its weight among the lattice's that lie around it."""
    corners, shares = lattice.around(marginal.grid.nodes)
    columns = np.broadcast_to(np.arange(corners.shape[1]), corners.shape)
    shape = lattice.nodes.shape[1], corners.shape[1]
    spread: Values = sparse.csc_array((shares.ravel(), (corners.ravel(), columns.ravel())), shape)
    posteriors = np.empty((marginal.sample.n_units, shape[0]), np.float32)
    for block in marginal.grid.blocks:
        weights, _ = marginal.posterior_weights(block, block.units.statistics())
        posteriors[block.units.indices] = (spread[:, block.nodes] @ weights).T
    blur, means = (spread * marginal.mass) @ spread.T, lattice.moments[0]
    blurred = np.nan_to_num(means.reshape(-1, shape[0]) @ blur / blur.sum(axis=0))
    return Binned(posteriors, blurred.reshape(means.shape))


class Tally(NamedTuple):
    """One item's answers, summed for each person who gave any."""

    posteriors: Array
    """(n_persons, n_nodes)."""
    totals: Array
    """(n_persons,): of the measures."""
    counts: Array
    """(n_persons, n_contexts)."""
    clusters: np.ndarray
    """(n_persons,): numbered from 0."""

    @classmethod
    def of(
        cls,
        answers: Answers,
        posteriors: np.ndarray,
        unit_of: np.ndarray,
        weights: Array,
        cluster_of: np.ndarray | None,
    ) -> Tally:
        """The last three are by person."""
        persons, place = np.unique(answers.persons, return_inverse=True)
        counts = np.zeros((len(persons), answers.contexts.max(initial=0) + 1))
        np.add.at(counts, (place, answers.contexts), weights[answers.persons])
        totals: Values = np.bincount(place, weights[answers.persons] * answers.measures)
        clusters = np.arange(len(persons)) if cluster_of is None else cluster_of[persons]
        return cls(posteriors[unit_of[persons]].astype(float), totals, counts, clusters)


@np.errstate(all="ignore")
def departure(lattice: Lattice, item: int, means: Array, tally: Tally, trait: int) -> Departure:
    """`means` are the item's, (n_contexts, n_nodes)."""
    if not len(tally.totals):
        return Departure()
    place = np.unravel_index(np.arange(lattice.nodes.shape[1]), lattice.shape)[trait]
    mean = means[: tally.counts.shape[1]]
    counts = tally.counts.T @ tally.posteriors
    mass, expected, observed = (
        np.bincount(place, by_node)
        for by_node in (counts.sum(0), (counts * mean).sum(0), tally.totals @ tally.posteriors)
    )
    share = mass / mass.sum()
    curve, gap = np.nan_to_num([expected / mass, (observed - expected) / mass])
    # Polynomials in the persons' ranks are bounded, so that a few at the edge decide nothing.
    basis = np.polynomial.legendre.legvander(2 * share.cumsum() - share - 1, DEGREE)
    unseen: np.ndarray = np.zeros(len(mass))
    if not lattice.estimate.specification.is_diary:  # whose sums of answers need no such care
        unseen = np.bincount(place, _unseen_variance(tally, mean[0], lattice.moments[1][0, item]))
    return Departure(
        float(np.sqrt(share @ gap**2)),
        _smooth_test(tally, mean, basis[place], basis.T * unseen.clip(0) @ basis),
        _shape(gap, curve, share, basis),
    )


def _unseen_variance(tally: Tally, mean: Array, variance: Array) -> Array:
    """At each node, by how much the squared residuals fall short of what the model expects."""
    counts = tally.counts[:, 0]
    squares = np.nan_to_num(tally.totals**2 / counts)
    mass, first, second = np.array([counts, tally.totals, squares]) @ tally.posteriors
    return np.asarray(mass * variance - (second - 2 * mean * first + mean**2 * mass))


def _smooth_test(tally: Tally, mean: Array, basis: Array, unseen: Array) -> float:
    """A score test, after Neyman's (1937), that d is orthogonal to the basis h.

    Person i has uᵢ = E[h(θ)·(x − E(x | θ)) | their answers], whose mean is 0 under the model, and
    (Σu)ᵀ(Σuuᵀ)⁻¹(Σu) is χ², with the u of a cluster summed first. Fitting draws Σu towards 0,
    so the test errs on the safe side.

    Where a rare answer happens not to occur, Σuuᵀ is far too small. `unseen` makes up for that.
    """
    if len(tally.totals) < FEWEST_PERSONS:
        return np.nan
    scores = tally.totals[:, None] * (tally.posteriors @ basis)
    for counts, given in zip(tally.counts.T, mean, strict=True):
        scores -= counts[:, None] * (tally.posteriors @ (given[:, None] * basis))
    scores = np.column_stack([np.bincount(tally.clusters, column) for column in scores.T])
    total = scores.sum(axis=0)
    return float(chdtrc(len(total), total @ np.linalg.pinv(scores.T @ scores + unseen) @ total))


def _shape(gap: Array, curve: Array, share: Array, basis: Array) -> str:
    """The smoothed gap's largest part: a shift, a multiple of the model's curve, or the rest."""
    centred = curve - share @ curve
    columns = np.column_stack([np.ones(len(gap)), centred, basis[:, 1:]])
    directions, lengths = np.linalg.qr(np.sqrt(share)[:, None] * columns)
    shift, stretch, *rest = np.sign(lengths.diagonal()) * ((np.sqrt(share) * gap) @ directions)
    sizes = {
        "too high" if shift > 0 else "too low": abs(shift),
        "too steep" if stretch > 0 else "too flat": abs(stretch),
        "bent": np.linalg.norm(rest),
    }
    return max(sizes, key=lambda name: sizes[name])

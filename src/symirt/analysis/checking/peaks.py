"""Whether the answers themselves fall on both sides of a curve's top.

An unfolding model must turn somewhere, and may do so where the answers only level off.
"""

import numpy as np

from symirt.analysis.shapes import CLEAR
from symirt.runtime.types import Array

from .rmsd import Tally

NEAR = 0.5  # SDs of the trait either side of a top; the flanks are all that lies beyond


@np.errstate(all="ignore")
def falls_on_both_sides(tally: Tally, distances: Array) -> bool:
    """`distances` (n_nodes,) are from the top, in SDs.

    The mean answer near the top is compared with that on each flank. A person counts in each by
    their posterior, and a difference's variance is the sum of their squared influences on it.
    """
    zones = np.column_stack([abs(distances) <= NEAR, distances < -NEAR, distances > NEAR])
    shares, counts = tally.posteriors @ zones, tally.counts.sum(axis=1)
    sizes = counts @ shares
    means = tally.totals @ shares / sizes
    influences = shares * (tally.totals[:, None] - counts[:, None] * means) / sizes
    errors = np.linalg.norm(influences[:, :1] - influences[:, 1:], axis=0)
    return bool(np.all(means[0] - means[1:] > CLEAR * errors))

"""How much of a slider's scale counts as an end.

The statistic log x makes much of the difference between answering 0 and answering 3, which is a
habit of the hand. So an end reaches at least `NARROWEST`. It stops midway between two values that
people use, since a rounded answer stands for all that is nearer to it than to the next.
"""

import math

import numpy as np
from numpy.typing import NDArray

NARROWEST = 0.05
STRAYS = 0.05  # the share of answers that may lie between the usual values
DIGITS = 10**6  # answers are compared to six decimals
FINEST_STEP = 1e-3  # of the scale; answers in finer steps are continuous
FEWEST_BESIDE_GAP = 20  # answers on each side of a gap, to show that it is no accident
MOST_ANSWERS = 200_000  # that are looked at


def default_censor(answers: NDArray[np.float64], low: float, high: float) -> float:
    """For all the items of one scale: the smallest such midpoint, as a share of the scale."""
    ordered = np.sort(answers, axis=None)  # so that the sample is the same in any order of rows
    given = ordered[: ordered.searchsorted(np.nan)]
    sample = given[:: 1 + len(given) // MOST_ANSWERS]
    distances = np.minimum(sample - low, high - sample)
    span = high - low
    unit = 10 ** math.floor(math.log10(span)) / DIGITS
    values, counts = np.unique(np.rint(distances / unit).astype(np.int64), return_counts=True)
    step = np.gcd.reduce([round(span / unit), *_usual(values[values > 0], counts[values > 0])])
    share = step * unit / span
    censor = NARROWEST
    if FINEST_STEP <= share <= 0.5:
        censor = (math.ceil(round(NARROWEST / share - 0.5, 6)) + 0.5) * share
    return round(max(censor, _first_gap(values, counts) * unit / span / 2), 12)


def _usual(values: NDArray[np.int64], counts: NDArray[np.intp]) -> NDArray[np.int64]:
    """The commonest values, which hold all answers but the strays."""
    order = np.argsort(-counts, kind="stable")
    held_before = counts[order].cumsum() - counts[order]
    return values[order[held_before < (1 - STRAYS) * counts.sum()]]


def _first_gap(values: NDArray[np.int64], counts: NDArray[np.intp]) -> float:
    """Where only some uneven values are offered, the distance from an end to the next; or 0."""
    if len(values) < 2 or values[0] or counts[0] < FEWEST_BESIDE_GAP:
        return 0.0
    between = counts[1:].cumsum() - counts[1:]
    is_next = (counts[1:] >= FEWEST_BESIDE_GAP) & (
        between <= STRAYS * counts[1:].clip(0, counts[0])
    )
    return float(values[1:][is_next].max(initial=0))

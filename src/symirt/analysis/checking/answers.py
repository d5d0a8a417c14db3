"""The answers that were fitted, an item at a time, so that gaps in the data cost nothing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.estimation.estimate import Estimate
from symirt.responses import Responses, answer_pairs
from symirt.runtime.types import Array


class Answers(NamedTuple):
    """Those to one item. Each array is (n_answers,)."""

    rows: NDArray[np.intp]
    persons: NDArray[np.intp]
    contexts: NDArray[np.intp]
    """In a diary the previous answer, and else 0."""
    measures: Array
    """What residuals compare: the answer, censored, or in a diary the absolute change."""


def answers_by_item(estimate: Estimate, responses: Responses) -> Iterator[Answers]:
    values, previous = answer_pairs(responses)
    anywhere = estimate.moments.mean[:, None]  # a measure does not depend on the traits
    for item, own in enumerate(values):
        rows = np.flatnonzero(own >= 0)
        before = None if previous is None else previous[item, rows]
        yield Answers(
            rows,
            rows if responses.owner is None else responses.owner[rows],
            np.zeros(len(rows), np.intp) if before is None else before.astype(np.intp),
            _measures(estimate, item, anywhere, own[rows].astype(float), before),
        )


def _measures(
    estimate: Estimate, item: int, anywhere: Array, answers: Array, before: NDArray | None
) -> Array:
    if before is None:
        return estimate.law(anywhere, items=[item]).measure(answers[None])[0]
    measures = np.empty(len(answers))
    for context in np.unique(before):
        law = estimate.law(anywhere, int(context), items=[item])
        measures[before == context] = law.measure(answers[None, before == context])[0]
    return measures

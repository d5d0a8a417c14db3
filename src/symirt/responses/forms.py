"""Who answered what: the sets of items that persons or groups join together."""

import numpy as np
from numpy.typing import NDArray

from .diary import answer_pairs
from .types import Responses


def answered_by_person(responses: Responses) -> NDArray[np.bool_]:
    """(n_items, n_persons): whether the person has an answer, or in a diary a transition."""
    is_answered = answer_pairs(responses)[0] >= 0
    if responses.owner is None:
        return is_answered
    counts = [np.bincount(responses.owner, row, len(responses.persons)) for row in is_answered]
    return np.array(counts) > 0


def separate_forms(answered: NDArray[np.bool_]) -> list[NDArray[np.intp]]:
    """The connected sets of rows, where a column joins the rows that it is true in."""
    forms, left = [], np.arange(len(answered))
    while len(left):
        reached, newest, left = [left[:1]], left[:1], left[1:]
        while len(newest) and len(left):
            joining = answered[newest].any(axis=0)
            is_joined = np.array([(answered[row] & joining).any() for row in left])
            newest, left = left[is_joined], left[~is_joined]
            reached.append(newest)
        forms.append(np.sort(np.concatenate(reached)))
    return forms

"""Who answered what: the sets of items that persons or groups join together."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from symirt.responses.arranging.diary import answer_pairs
from symirt.responses.types import Responses
from symirt.runtime.types import Values


def answered_by_person(responses: Responses) -> Values:
    """(n_items, n_persons): whether the person has an answer, or in a diary a transition.

    It is a sparse matrix if the responses are sparse.
    """
    if given := responses.sparse:
        entries = np.ones(len(given.rows), bool), given.rows, given.starts.astype(np.int32)
        return csr_array(entries, responses.values.shape)
    is_answered = answer_pairs(responses)[0] >= 0
    if responses.owner is None:
        return is_answered
    firsts = np.flatnonzero(np.diff(responses.owner, prepend=-1))
    by_person = np.zeros((len(is_answered), len(responses.persons)), bool)
    by_person[:, responses.owner[firsts]] = np.logical_or.reduceat(is_answered, firsts, axis=1)
    return by_person


def any_of(answered: Values, rows: NDArray[np.intp] | slice) -> NDArray[np.bool_]:
    """For each column, whether it is true in any of these rows."""
    chosen = answered[rows]
    return chosen.sum(axis=0) > 0 if isinstance(chosen, csr_array) else chosen.any(axis=0)


def separate_forms(answered: Values) -> list[NDArray[np.intp]]:
    """The connected sets of rows, where a column joins the rows that it is true in."""
    forms, left = [], np.arange(answered.shape[0])
    while len(left):
        reached, newest, left = [left[:1]], left[:1], left[1:]
        while len(newest) and len(left):
            is_joined = (answered @ any_of(answered, newest))[left]
            newest, left = left[is_joined], left[~is_joined]
            reached.append(newest)
        forms.append(np.sort(np.concatenate(reached)))
    return forms

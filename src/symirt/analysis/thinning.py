"""A fixed random sample of the persons, for what more of them would not change."""

from dataclasses import replace

import numpy as np

from symirt.responses import Responses


def some_persons(responses: Responses, count: int) -> Responses:
    """The responses themselves, if there are no more persons than that."""
    if count >= len(responses.persons):
        return responses
    is_kept = np.random.default_rng(0).permutation(len(responses.persons)) < count
    owner, follows, times = responses.owner, responses.follows, responses.times
    rows = is_kept if owner is None else is_kept[owner]
    return replace(
        responses,
        values=responses.values.compress(rows, axis=1),
        persons=responses.persons[is_kept],
        rows=responses.rows[rows],
        owner=None if owner is None else (np.cumsum(is_kept) - 1)[owner[rows]],
        follows=None if follows is None else follows[rows],
        times=None if times is None else times[rows],
        background=responses.background.take(is_kept),
    )

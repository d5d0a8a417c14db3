"""A fixed random sample of the persons, for what more of them would not change."""

import numpy as np

from symirt.responses import Responses

MOST_CELLS = 1_000_000  # item × row; more would not change a plot or a reliability
FEWEST_PERSONS = 2000  # in a sample, however long their series


def for_display(responses: Responses) -> Responses:
    """Those that the plots and the report's reliability are made from."""
    count = len(responses.persons) * MOST_CELLS // responses.size
    return some_persons(responses, max(count, FEWEST_PERSONS))


def some_persons(responses: Responses, count: int) -> Responses:
    """The responses themselves, if there are no more persons than that."""
    if count >= len(responses.persons):
        return responses
    is_kept = np.random.default_rng(0).permutation(len(responses.persons)) < count
    return responses.of_persons(is_kept)

"""A fixed random sample of the persons, for what more of them would not change."""

import numpy as np

from symirt.responses import Responses


def some_persons(responses: Responses, count: int) -> Responses:
    """The responses themselves, if there are no more persons than that."""
    if count >= len(responses.persons):
        return responses
    is_kept = np.random.default_rng(0).permutation(len(responses.persons)) < count
    return responses.of_persons(is_kept)

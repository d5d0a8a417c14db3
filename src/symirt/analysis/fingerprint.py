"""A digest of the responses that were fitted, which ignores their order and their keying."""

import hashlib

import numpy as np
from pandas.util import hash_array

from symirt.responses import Responses, answer_pairs


def fingerprint(responses: Responses) -> str:
    layout = responses.layout
    tables = [table for table in answer_pairs(responses) if table is not None]
    rows = np.zeros(tables[0].shape[1], np.uint64)
    for index, item in enumerate(layout.items):
        seen = np.flatnonzero(tables[0][index] >= 0)
        code = np.zeros(len(seen))
        for table in tables:
            values, top = table[index][seen].astype(float), item.support.top
            # An odd scale keeps common answers away from the points where rounding turns.
            code = code * 1e7 + np.rint((top - values if item.reversed else values) * 30_011.37)
        name = hash_array(np.array([item.name], dtype=object))[0]
        rows[seen] += hash_array(code.astype(np.uint64) ^ name)
    if responses.owner is not None:
        persons = np.zeros(len(responses.persons), np.uint64)
        np.add.at(persons, responses.owner, rows)
        rows = persons
    return hashlib.sha256(np.sort(rows[rows != 0]).tobytes()).hexdigest()[:16]

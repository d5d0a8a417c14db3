"""A digest of the responses that were fitted, which ignores their order and their keying."""

import hashlib

import numpy as np
from pandas.util import hash_array

from symirt.responses import Responses, answer_pairs
from symirt.runtime.types import Array


def fingerprint(responses: Responses) -> str:
    """Of what a likelihood is a likelihood of: the answers, and any weights."""
    weights = responses.background.weights
    if weights is None:
        return _digest(responses, [])
    return _digest(responses, [weights / np.fmax.reduce(weights)])


def background_fingerprint(responses: Responses) -> str:
    """Of the answers together with their persons' terms and clusters; empty if there are none."""
    design, clusters, described = responses.design, responses.background.clusters, []
    if design.stratum_of is not None and len(design.for_means) > 1:
        mixed = np.sqrt(np.arange(len(design.for_means)) + 2) @ design.for_means
        described.append(mixed[design.stratum_of])
    if clusters is not None:
        described.append(np.bincount(clusters + 1)[clusters + 1].astype(float))
    return _digest(responses, described) if described else ""


def _digest(responses: Responses, described: list[Array]) -> str:
    """`described` has further numbers, each (n_persons,), of which seven digits count."""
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
        name = hash_array(np.array([layout.source_of(item.name)], dtype=object))[0]
        rows[seen] += hash_array(code.astype(np.uint64) ^ name)
    if responses.owner is not None:
        persons = np.zeros(len(responses.persons), np.uint64)
        np.add.at(persons, responses.owner, rows)
        rows = persons
    for numbers in described:
        rows = np.where(rows != 0, hash_array(rows + hash_array(numbers.astype(np.float32))), rows)
    return hashlib.sha256(np.sort(rows[rows != 0]).tobytes()).hexdigest()[:16]

"""Which items run against the others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import listed
from symirt.responses.sparse import AnswerList, is_sparse
from symirt.responses.types import MISSING, Responses

_BLOCK_CELLS = 2**16
_SAMPLE_ROWS = 2000
_CLEAR_CORRELATION = 0.1
_CLEAR_Z = 3.3


def present(values: NDArray[Any]) -> NDArray[np.bool_]:
    return values != MISSING if values.dtype == np.int8 else ~np.isnan(values)


def against(values: NDArray[Any], names: list[str], high: str | None) -> list[str]:
    """The items on the smaller side of the first principal component, or opposite to `high`."""
    loadings = _loadings(_correlations(values), names)
    if high is not None and loadings[names.index(high)] < 0:
        loadings = -loadings
    return [name for name, loading in zip(names, loadings, strict=True) if loading < 0]


def first_component(responses: Responses) -> NDArray[np.float64]:
    """The items' loadings, which are positive on the larger side."""
    return _loadings(_correlations(responses.values), responses.names)


def refuse_falling(values: NDArray[Any], names: list[str], must_rise: list[bool]) -> None:
    """Refuse items whose correlation with the rest is negative beyond doubt."""
    sample = values[:, :: 1 + values.shape[1] // _SAMPLE_ROWS]
    if (_correlations(sample).sum(axis=1) >= 1).all():
        return
    correlations = _correlations(values)
    loadings, answered = _loadings(correlations, names), present(values)
    persons = np.count_nonzero(answered.any(axis=0))
    # Noise has a first component too, of about this size at most (Marchenko and Pastur).
    if loadings @ correlations @ loadings < (1 + (np.sqrt(len(names)) + 1) / np.sqrt(persons)) ** 2:
        return
    rest = loadings > 0
    with_rest = correlations[:, rest].sum(axis=1) / np.sqrt(correlations[rest][:, rest].sum())
    z = with_rest * np.sqrt(persons)
    # An item's missing answers shrink `with_rest`; this is its size among those who answered.
    clear = (z < -_CLEAR_Z) & (z < -_CLEAR_CORRELATION * np.sqrt(answered.sum(axis=1)))
    if falling := [
        name for name, falls in zip(names, clear & ~rest & must_rise, strict=True) if falls
    ]:
        raise InputError(
            "This model needs every item to rise with the trait, but these run against the rest: "
            f"{listed(falling)}. List the items to reverse with {keyword('reverse')}, or let "
            f"{keyword('reverse', 'auto')} find them. An empty list fits the items as they are."
        )


def _correlations(values: NDArray[Any]) -> NDArray[np.float64]:
    """The items' correlations, with each missing answer put at its item's mean."""
    products = _sparse_products(values) if is_sparse(values) else _products(values)
    spread = np.sqrt(np.maximum(products.diagonal(), 1e-100))
    correlations = products / np.outer(spread, spread)
    np.fill_diagonal(correlations, 1)
    return correlations


def _sparse_products(values: NDArray[Any]) -> NDArray[np.float64]:
    given = AnswerList.of(values)
    means = np.bincount(given.items, given.values) / np.maximum(np.bincount(given.items), 1)
    centred = csr_array((given.values - means[given.items], given.rows, given.starts), values.shape)
    return (centred @ centred.T).toarray()


def _products(values: NDArray[Any]) -> NDArray[np.float64]:
    size = max(512, _BLOCK_CELLS // len(values))
    blocks = [values[:, start : start + size] for start in range(0, values.shape[1], size)]
    totals = sum(np.fmax(block, 0).sum(axis=1, dtype=np.float64) for block in blocks)
    means = totals / np.maximum(1, sum(present(block).sum(axis=1) for block in blocks))
    products = np.zeros((len(values), len(values)))
    for block in blocks:
        centred = (np.fmax(block, 0) - means[:, None]) * present(block)
        products += centred @ centred.T
    return products


def _loadings(correlations: NDArray[np.float64], names: list[str]) -> NDArray[np.float64]:
    """The first component, positive on its larger side: by count, then weight, then first name."""
    order = np.argsort(names)
    loadings = np.linalg.eigh(correlations[order][:, order])[1][:, -1].round(9)
    votes = [np.sign(loadings).sum(), loadings.sum().round(6), *loadings]
    return (loadings * np.sign(next(vote for vote in votes if vote)))[order.argsort()]

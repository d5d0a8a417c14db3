"""Sliders in a diary, whose models take categories. An answer goes to the nearest bin."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import listed, span
from symirt.responses.types import MISSING, Item
from symirt.runtime.supports import BINS


def needs_bins(answers: NDArray[Any], ends: tuple[float, float] | None) -> bool:
    """Whether the given scale is too long to be taken by steps, or is continuous."""
    if ends is None:
        return False
    low, high = ends
    return high - low >= BINS or len(np.unique(answers[~np.isnan(answers)])) > BINS


def refuse_mixture(binned: list[str], names: list[str]) -> None:
    if others := [name for name in names if name not in binned]:
        raise InputError(
            f"A diary of sliders ({listed(binned, 5)}) measures change in shares of the scale, and "
            f"one of ratings ({listed(others, 5)}) in steps. Fit them apart with {keyword('items')}"
            f", or if all are sliders, give each its ends with {keyword('scale')}."
        )


def binned(answers: NDArray[np.float64], items: Sequence[Item]) -> NDArray[np.int8]:
    low, unit = np.array([[item.low, item.support.unit] for item in items]).T[..., None]
    return np.nan_to_num(np.rint((answers - low) / unit), nan=MISSING).astype(np.int8)


def describe_bins(values: Sequence[NDArray[Any]], items: Sequence[Item]) -> str:
    scales = listed(dict.fromkeys(span(item.low, item.high) for item in items))
    return (
        f"Answers from {scales} are taken at the nearest of {BINS} points. The traits are per "
        "whole scale, and not per step."
    )

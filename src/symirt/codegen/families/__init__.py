"""What is computed: one file for each family of response laws. `base.py` says what it gives."""

from functools import lru_cache

from symirt.symbolic import Model

from .base import Family
from .beta import Beta
from .binary import Binary
from .exponential import OnCounts, OnInterval
from .normal import Normal
from .rating import Rating, is_exponential
from .tabulated import Cumulative, Sequential, Weighted

FAMILIES: dict[str, type[Family]] = {
    "beta": Beta,
    "binary": Binary,
    "normal": Normal,
    "interval": OnInterval,
    "counts": OnCounts,
    "rating": Rating,
    "weighted": Weighted,
    "cumulative": Cumulative,
    "sequential": Sequential,
}


@lru_cache(maxsize=64)
def family_of(model: Model) -> Family:
    """Cached, since a model's claims, its code and the check of that code share its links."""
    if model.family == "rating" and not is_exponential(model):
        return Weighted(model)
    return FAMILIES[model.family](model)

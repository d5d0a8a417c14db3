"""Small tables and demands that the tests of reading share."""

import numpy as np
import pandas as pd

from symirt.responses import Demands
from symirt.runtime.supports import Interval, Ordinal

RATING = Demands(Ordinal)
BINARY = Demands(Ordinal, categories=2)
RISING = Demands(Ordinal, rising=True)
SLIDER = Demands(Interval)
DIARY = Demands(Ordinal, series=True)


def ratings(persons=60, items=4, seed=0, loading=1.0):
    """Answers from 1 to 5 that rise with one trait."""
    rng = np.random.default_rng(seed)
    latent = loading * rng.normal(size=(persons, 1)) + rng.normal(size=(persons, items))
    codes = np.clip(np.rint(3 + latent), 1, 5).astype(int)
    return pd.DataFrame(codes, columns=[f"q{number + 1}" for number in range(items)])


def sliders(persons=60, seed=0):
    """Answers from 0 to 100, to one decimal."""
    latent = np.random.default_rng(seed).normal(size=(persons, 3))
    return pd.DataFrame((100 / (1 + np.exp(-latent))).round(1), columns=["a", "b", "c"])


def diary(days=15):
    return ratings(3 * days, 2).assign(
        id=np.repeat(["ann", "bob", "eve"], days), day=np.tile(np.arange(1, days + 1), 3)
    )


def with_cell(table, row, name, value):
    changed = table.astype({name: object if isinstance(value, str) else float})
    changed.loc[row, name] = value
    return changed


def same(first, second):
    return first.names == second.names and np.array_equal(
        first.values, second.values, equal_nan=True
    )

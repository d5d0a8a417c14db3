"""What `rng=` takes: whatever `numpy.random.default_rng` does."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

type Seed = (
    int
    | Sequence[int]
    | NDArray[np.integer]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | np.random.RandomState
    | None
)

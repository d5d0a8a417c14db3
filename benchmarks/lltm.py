"""Coverage of item effects in a simulated LLTM: `python -m benchmarks.lltm`."""

import numpy as np
import pandas as pd
from scipy.special import expit

import symirt

FEATURES = pd.DataFrame(
    {"steps": np.arange(12) % 4, "negation": np.arange(12) // 6},
    [f"item_{number}" for number in range(1, 13)],
)
EFFECTS = np.array([-1.0, 0.5, 0.7])  # the intercept first


def simulated(seed, persons=500):
    rng = np.random.default_rng(seed)
    delta = EFFECTS[0] + FEATURES.to_numpy() @ EFFECTS[1:]
    chances = expit(rng.normal(0, 1.2, (persons, 1)) - delta)
    return pd.DataFrame(1 * (rng.random(chances.shape) < chances), columns=FEATURES.index)


def coverage(replications):
    """For each effect, the share of 95% intervals that hold it."""
    tables = (
        symirt.fit(simulated(seed), "rasch", explain={"delta": FEATURES}).item_effects
        for seed in range(replications)
    )
    return np.mean([(t["low"].lt(EFFECTS) & t["high"].gt(EFFECTS)) for t in tables], axis=0)


if __name__ == "__main__":
    print(dict(zip(["intercept", *FEATURES], coverage(1000).tolist(), strict=True)))

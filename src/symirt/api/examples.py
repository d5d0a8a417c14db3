"""Simulated data, for the demo and for the manual's examples. No real person gave these answers."""

import numpy as np
import pandas as pd

from symirt.seeds import Seed

from .known import from_items

STAGES = ["precontemplation", "contemplation", "preparation", "action", "maintenance"]


def _names(count: int) -> list[str]:
    return [f"item_{number:02}" for number in range(1, count + 1)]


def sliders(rng: Seed = 1) -> pd.DataFrame:
    """614 people × 20 sliders on 0-100, from a BAUM, and each person's `stage` of change."""
    generator, items = np.random.default_rng(rng), 20
    ranges = {"lambda": (1, 2.5), "tau": (0, 1), "alpha": (0.7, 1.8), "beta": (0.7, 1.8)}
    known = {name: generator.uniform(*ends, items) for name, ends in ranges.items()}
    known["gamma"] = known["alpha"] + generator.uniform(0.4, 1.8, items)
    known["delta"] = np.linspace(-2, 2, items)
    theta = generator.standard_normal(614)
    model = from_items("baum", pd.DataFrame(known, _names(items)), scale=(0, 100))
    stage = pd.qcut(theta + 0.5 * generator.standard_normal(len(theta)), len(STAGES), STAGES)
    return model.simulate(traits=theta, rng=generator).round().astype(int).assign(stage=stage)


def ratings(rng: Seed = 1) -> pd.DataFrame:
    """800 people × 8 ratings coded 1-5, from a GPCM."""
    generator, items = np.random.default_rng(rng), 8
    thresholds = np.linspace(-0.8, 0.8, items)[:, None] + np.linspace(-1.2, 1.2, 4)
    alpha = generator.uniform(0.6, 1.8, items)
    beta = -alpha[:, None] * thresholds.cumsum(axis=1)
    known = pd.DataFrame(beta, _names(items), [f"beta_{k}" for k in range(1, 5)])
    return from_items("gpcm", known.assign(alpha=alpha), scale=(1, 5)).simulate(800, generator)


def diary(rng: Seed = 1) -> pd.DataFrame:
    """165 people × 14 days × 8 beeps, with 4 ratings coded 1-4, from the variability model."""
    generator, items, days, beeps = np.random.default_rng(rng), 4, 14, 8
    beta = np.array([-0.5, 0.5, 0.5, -0.5]) + generator.normal(0, 0.2, (items, 4))
    known = pd.DataFrame(beta, _names(items), [f"beta_{k}" for k in range(4)])
    model = from_items("variability", known, scale=(1, 4), trait_mean=-1, trait_sd=0.238**0.5)
    table = model.simulate(165, generator, occasions=days * beeps)
    day, beep = np.divmod(np.arange(len(table)) % (days * beeps), beeps)
    return table.assign(day=day + 1, beep=beep + 1)[["person", "day", "beep", *_names(items)]]

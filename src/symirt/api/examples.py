"""Simulated data, for the demo and for the manual's examples. No real person gave these answers."""

import numpy as np
import pandas as pd

from symirt.seeds import Seed

from .known import from_items
from .results import Fit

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
    generator = np.random.default_rng(rng)
    return _rating_items(generator).simulate(800, generator)


def _rating_items(generator: np.random.Generator, items: int = 8) -> Fit:
    thresholds = np.linspace(-0.8, 0.8, items)[:, None] + np.linspace(-1.2, 1.2, 4)
    alpha = generator.uniform(0.6, 1.8, items)
    beta = -alpha[:, None] * thresholds.cumsum(axis=1)
    known = pd.DataFrame(beta, _names(items), [f"beta_{k}" for k in range(1, 5)])
    return from_items("gpcm", known.assign(alpha=alpha), scale=(1, 5))


def diary(rng: Seed = 1) -> pd.DataFrame:
    """165 people × 14 days × 8 beeps, with 4 ratings coded 1-4, from the variability model."""
    generator, items, days, beeps = np.random.default_rng(rng), 4, 14, 8
    beta = np.array([-0.5, 0.5, 0.5, -0.5]) + generator.normal(0, 0.2, (items, 4))
    known = pd.DataFrame(beta, _names(items), [f"beta_{k}" for k in range(4)])
    model = from_items("variability", known, scale=(1, 4), trait_mean=-1, trait_sd=0.238**0.5)
    table = model.simulate(165, generator, occasions=days * beeps)
    day, beep = np.divmod(np.arange(len(table)) % (days * beeps), beeps)
    return table.assign(day=day + 1, beep=beep + 1)[["person", "day", "beep", *_names(items)]]


def trial(rng: Seed = 1) -> pd.DataFrame:
    """600 people at 30 sites, before and after a therapy, with the 8 items of a GPCM.

    The therapy adds 0.5 to the trait, and a year of age 0.01. Men find `item_03` harder.
    """
    generator, size, sites = np.random.default_rng(rng), 600, 30
    people = pd.DataFrame({"id": range(size), "site": np.arange(size) % sites})
    people["arm"] = np.where(people["id"] < size // 2, "control", "therapy")
    people["sex"] = generator.choice(["female", "male"], size)
    people["age"] = generator.integers(20, 70, size)
    people["weight"] = generator.uniform(0.5, 2, size).round(2)
    lasting = generator.normal(0, 0.3, sites)[people["site"]] + generator.normal(0, 0.75, size)
    rows = pd.concat([people.assign(wave=wave) for wave in ("before", "after")], ignore_index=True)
    is_treated = (rows["arm"] == "therapy") & (rows["wave"] == "after")
    theta = np.tile(lasting, 2) + 0.01 * (rows["age"] - 45) + 0.5 * is_treated
    theta += generator.normal(0, 0.6, len(rows))
    model = _rating_items(generator)
    table = model.simulate(traits=theta, rng=generator)
    shifted = model.simulate(traits=theta - 0.6 * (rows["sex"] == "male"), rng=generator)
    return rows.join(table.assign(item_03=shifted["item_03"]))

"""Real sliders, each with a plain score of what its questions ask."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.datasets import FOLDER

PLEASANT = """Content Energetic Empowered Serene SelfAssured InControl Enthusiastic Relaxed AtEase
Confident Satisfied Happy Joyful""".split()  # noqa: SIM905
UNPLEASANT = """Sad Frustrated Unhappy Vulnerable Stressed Depressed Nervous Anxious Overwhelmed
Helpless Angry Scared Disheartened Upset Panicked Insecure Tense""".split()  # noqa: SIM905


class Case(NamedTuple):
    table: pd.DataFrame
    options: dict
    content: pd.Series

    def validity(self, fit):
        return abs(fit.persons["theta"].corr(self.content))


def noel_waves():
    return pd.read_csv(FOLDER / "noel_emotions_waves.csv")


def noel(wave="before", half=None):
    """`half` is the seed of a random half of the people."""
    table = noel_waves().query("wave == @wave").drop(columns=["id", "wave", "Induction"])
    table = table.reset_index(drop=True)
    if half is not None:
        table = table.sample(frac=0.5, random_state=half)
    options = {"scale": (0, 100), "reverse": "Passive,Bored,Asleep,Calm"}
    return Case(table, options, table[PLEASANT].mean(axis=1) - table[UNPLEASANT].mean(axis=1))


def anes(year):
    """The content is the first principal component, after taking out each person's own mean."""
    table = pd.read_csv(FOLDER / f"anes{year}_thermometers.csv")
    table = table.drop(columns="presvote", errors="ignore")
    centred = table.sub(table.mean(axis=1), axis=0)
    centred = (centred - centred.mean()).fillna(0)
    first = np.linalg.svd(centred, full_matrices=False)[0][:, 0]
    return Case(table, {"scale": (0, 100)}, pd.Series(first, table.index))

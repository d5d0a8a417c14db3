"""Real data, read from ``../shared/data`` beside the checkout. It is not ours to ship."""

from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data"


def noel_emotions():
    """Noel's 0–100 sliders, keyed as he keys them, and the options to fit them with."""
    table = pd.read_csv(FOLDER / "noel_emotions.csv").drop(columns="Induction")
    reverse = ["Passive", "Bored", "Asleep", "Calm"]
    table[reverse] = 100 - table[reverse]
    return table, {"scale": (0, 100)}


def loneliness():
    """The De Jong Gierveld scale, coded from 0."""
    return pd.read_csv(FOLDER / "loneliness.csv").to_numpy() - 1


def wright_diary():
    """The five positive items of Wright's diary, and the options to fit them with."""
    items = ["active", "alert", "attentive", "determined", "inspired"]
    table = pd.read_csv(FOLDER / "wright_diary.csv", usecols=["id", "day", *items])
    return table, {"items": items, "person": "id", "time": "day"}

"""The checks that a report runs on a fit with its data, and what they mean in plain words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from symirt.analysis.misfit import LEVEL
from symirt.analysis.study import Study
from symirt.progress import Progress
from symirt.reading.words import counted, listed

from .lettering import symbol
from .observed import thinned
from .scene import Scene

SIMULATIONS = 99
MOST_SIMULATED_CELLS = 2_000_000
CONTINUOUS_COST = 10  # of a cell, against one of a discrete answer
LOW_RELIABILITY = 0.7
MOST_LISTED = 12


@dataclass(frozen=True)
class Diagnosis:
    item_fit: pd.DataFrame
    reliability: pd.DataFrame
    attention: list[str]
    caveats: list[str]
    """What was not checked, or not on everyone."""


def diagnose(study: Study, progress: Progress) -> Diagnosis:
    obstacle = _obstacle_to_simulating(study)
    progress("Checking the items" + " against simulated data" * (not obstacle))
    item_fit = study.item_fit(0 if obstacle else SIMULATIONS)
    progress("Working out the reliability")
    sample = thinned(study)
    attention = [
        *_misfit(item_fit),
        *_falling(study),
        *_unreliable(sample.reliability),
        *_ambiguous(study.persons),
    ]
    caveats = [f"Items were not tested for misfit, because {obstacle}."] * bool(obstacle)
    if sample is not study:
        caveats.append(
            "The reliability, and the answers and residuals in the plots, are those of a random "
            f"sample of {counted(len(sample.responses.persons), 'person')}."
        )
    return Diagnosis(item_fit, sample.reliability, attention, caveats)


def _obstacle_to_simulating(study: Study) -> str:
    if study.estimate.faults:
        return "the fit has not converged"
    is_discrete = all(item.support.is_discrete for item in study.estimate.layout.items)
    most = MOST_SIMULATED_CELLS // (1 if is_discrete else CONTINUOUS_COST)
    if study.responses.size > most:
        return f"simulating more than {most:,} cells takes long; fit.item_fit() runs the test"
    return ""


def _misfit(item_fit: pd.DataFrame) -> list[str]:
    if "misfit" not in item_fit or not item_fit["misfit"].any():
        return []
    names = list(item_fit.index[item_fit["misfit"]])
    return [
        f"The answers to {len(names):,} of {counted(len(item_fit), 'item')} are unlike data "
        f"simulated from the model: {listed(names, MOST_LISTED)}. Chance alone flags one item in "
        f"{1 / LEVEL:.0f}, and a large sample flags small departures, so look at the item curves "
        "before dropping any."
    ]


def _falling(study: Study) -> list[str]:
    specification = study.estimate.specification
    if specification.is_unfolding or specification.is_diary:
        return []
    scene = Scene.of(study)
    low, high = scene.at(scene.places(None, (-1, 1))).answer.T
    names = [item.name for item, falls in zip(scene.items, high < low, strict=True) if falls]
    return [
        f"Some items run against the trait, as they are keyed: {listed(names, MOST_LISTED)}. "
        "The model allows for that. If they are not worded in reverse, check their coding."
    ] * bool(names)


def _unreliable(reliability: pd.DataFrame) -> list[str]:
    return [
        f"Scores on {symbol(str(trait))} are imprecise: their latent reliability is {value:.2f}. "
        "Be wary of comparing one person with another."
        for trait, value in reliability["latent"].items()
        if value < LOW_RELIABILITY
    ]


def _ambiguous(persons: pd.DataFrame) -> list[str]:
    count = np.count_nonzero(persons.get("ambiguous", False))
    return [
        f"The answers of {counted(int(count), 'person')} suit two separate places on the trait, so "
        "their scores may lie between the two. They are marked as ambiguous in persons.csv."
    ] * bool(count)

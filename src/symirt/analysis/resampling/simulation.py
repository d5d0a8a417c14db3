"""Responses drawn from a fitted model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from symirt.estimation.estimate import Estimate
from symirt.responses import Responses, transitions
from symirt.runtime.types import Array, Values

BURN_IN = 20  # steps of a series that are thrown away, so that it starts near its own level
CELLS = 200_000  # item × person, at a time


@np.errstate(all="ignore")
def _draw(estimate: Estimate, traits: Array, previous: Values, rng: np.random.Generator) -> Array:
    size = max(CELLS // len(estimate.tops), 1)
    values = np.empty((len(estimate.tops), traits.shape[1]), estimate.layout.blank.dtype)
    for run in (slice(start, start + size) for start in range(0, traits.shape[1], size)):
        law = estimate.law(traits[:, run], None if previous is None else previous[:, run])
        values[:, run] = law.draw(rng)
    return values


def with_adjustment(estimate: Estimate, traits: Array, rng: np.random.Generator) -> Array:
    """Where `traits` (n_given, n_persons) lacks the adjustment, it is drawn given the first."""
    if len(traits) != 1 or not estimate.specification.adjustment:
        return traits
    mean, sd, correlation = estimate.specification.population.overall(estimate.point)
    expected = correlation * (traits[0] - mean[0]) / sd[0]
    standard = rng.normal(expected, np.sqrt(1 - correlation**2))
    return np.array([traits[0], mean[1] + sd[1] * standard])


def simulate(
    estimate: Estimate, traits: Array, occasions: int, rng: np.random.Generator
) -> Responses:
    """New persons at the given traits (trait × person), who answer everything."""
    persons = pd.RangeIndex(traits.shape[1])
    if not estimate.specification.is_diary:
        return Responses(estimate.layout, _draw(estimate, traits, None, rng), persons, persons)
    steps = [np.zeros((len(estimate.tops), len(persons)), np.int8) + estimate.tops[:, None] // 2]
    for _ in range(BURN_IN + occasions):
        steps.append(_draw(estimate, traits, steps[-1], rng))
    values = np.stack(steps[-occasions:], axis=2).reshape(len(estimate.tops), -1)
    owner, time = np.divmod(np.arange(values.shape[1]), occasions)
    return Responses(estimate.layout, values, persons, pd.RangeIndex(len(owner)), owner, time > 0)


def resimulate(estimate: Estimate, responses: Responses, rng: np.random.Generator) -> Responses:
    """The same design, gaps and first answers included, with new persons."""
    population = estimate.specification.population
    traits = population.draw(estimate.point, len(responses.persons), rng, responses.design)
    if answers := responses.sparse:
        values = responses.values.copy()
        for item, span in answers.spans():
            rows = answers.rows[span]
            values[item, rows] = estimate.law(traits[:, rows], items=[item]).draw(rng)[0]
        return replace(responses, values=values)
    if responses.owner is None:
        drawn = _draw(estimate, traits, None, rng)
        return replace(
            responses, values=np.where(responses.values >= 0, drawn, estimate.layout.blank)
        )
    values, is_transition = responses.values.copy(), transitions(responses)[0] >= 0
    latest = np.zeros((len(values), len(responses.persons)), np.int8)
    lengths = np.bincount(responses.owner, minlength=len(responses.persons))
    firsts = np.cumsum(lengths) - lengths
    for step in range(lengths.max()):
        who = np.flatnonzero(lengths > step)
        at = firsts[who] + step
        drawn = _draw(estimate, traits[:, who], latest[:, who], rng)
        values[:, at] = now = np.where(is_transition[:, at], drawn, values[:, at])
        latest[:, who] = np.where(now >= 0, now, latest[:, who])
    return replace(responses, values=values)

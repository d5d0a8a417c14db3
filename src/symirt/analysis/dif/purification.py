"""Testing every item against anchors from which the items that differ have been freed."""

from dataclasses import replace
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.estimation import fitting
from symirt.estimation.direction import mirrored
from symirt.estimation.estimate import Estimate
from symirt.estimation.item_maxima import with_better_items
from symirt.estimation.problem import Problem, set_up
from symirt.keywords import keyword
from symirt.likelihood import threads
from symirt.responses import Responses
from symirt.responses.covariates.splitting import split_items
from symirt.runtime.types import Array

from ..nesting import carried_to_parts
from ..regression import p_of
from .effects import Test
from .score_tests import FEWEST_ANSWERS, score_tests
from .wald_tests import wald_tests

LEVEL = 0.05  # of the false discovery rate
SMALLEST_EFFECT = 0.05  # of an item's range; less is negligible (Dorans & Holland 1993)
MOST_REFITS = 4
NEARLY_WORST = 0.5  # of the worst item's excess χ²; the items above it are freed with it


class Dif(NamedTuple):
    table: pd.DataFrame
    purified: Estimate
    """With the items split that were not used as anchors."""
    responses: Responses


def dif(estimate: Estimate, responses: Responses, smallest_effect: float) -> Dif:
    """The worst items are freed first, since until then they make sound ones seem to differ.
    More than half of the items stay anchors."""
    predictors = estimate.layout.predictors
    if not predictors or sum(group.label is not None for group in predictors.groups) < 2:
        raise InputError(f"dif compares groups; fit again with {keyword('group')}")
    if estimate.faults:
        raise InputError(f"dif needs a fit that has converged: {estimate.faults[0]}")
    if not (isinstance(smallest_effect, Real) and 0 <= smallest_effect < 1):
        raise InputError(f"smallest_effect is a share of an item's range, not {smallest_effect!r}")
    table = _tested(estimate, responses, smallest_effect)
    for _ in range(MOST_REFITS):
        suspects = table[table["flagged"] & table["anchor"]]
        excess = ((suspects["chi2"] - suspects["df"]) / np.sqrt(suspects["df"])).sort_values()
        room = table["anchor"].sum() - np.count_nonzero(table["df"]) // 2 - 1
        worst = list(excess.index[excess >= NEARLY_WORST * excess.max()][::-1][: max(room, 0)])
        if not worst:
            break
        divided = split_items(responses, worst, FEWEST_ANSWERS)
        if (refitted := _refitted(estimate, divided)) is None:
            break
        estimate, responses = refitted, replace(divided, layout=refitted.layout)
        table = _tested(estimate, responses, smallest_effect)
    return Dif(table.drop(columns="anchor"), estimate, responses)


def _tested(estimate: Estimate, responses: Responses, smallest_effect: float) -> pd.DataFrame:
    layout, of_anchors = estimate.layout, score_tests(estimate, responses)
    tests = of_anchors | wald_tests(estimate, responses)
    ranges = {layout.source_of(item.name): item.high - item.low for item in layout.items}
    rows = [tests.get(name, Test(np.nan, 0, np.nan)) for name in ranges]
    table = pd.DataFrame(rows, pd.Index(list(ranges), name="item"))
    p = np.array([p_of(test.chi2, test.df, estimate.n_clusters) for test in rows])
    shares, adjusted = table.pop("effect"), _adjusted(p)
    return table.assign(
        p=p,
        p_adjusted=adjusted,
        effect=shares * list(ranges.values()),
        flagged=(adjusted < LEVEL) & (shares >= smallest_effect),
        anchor=table.index.isin(list(of_anchors)),
    )


def _refitted(estimate: Estimate, divided: Responses) -> Estimate | None:
    """From where the fit stands. None if the parts cannot be estimated."""
    old, names, known = estimate.settings, divided.names, set(estimate.names)
    sources = [name if name in known else divided.layout.source_of(name) for name in names]

    def by_part(table: pd.DataFrame) -> pd.DataFrame:
        return table.reindex(sources).set_axis(names)

    settings = replace(
        old,
        models={name: old.models[source] for name, source in zip(names, sources, strict=True)},
        fixed=None if old.fixed is None else by_part(old.fixed),
        explain={name: by_part(table).dropna() for name, table in old.explain.items()},
    )
    try:
        problem = set_up(divided, settings)
        specification = problem.specification
        point = carried_to_parts(estimate, estimate.point, specification, divided.layout)
        point = _with_parts_turned(problem, point)
        near = replace(estimate, specification=specification, point=point)
        refitted = fitting.estimate(divided, settings, near=near)[0]
    except InputError:
        return None
    return None if refitted.faults else refitted


@threads.engine()
def _with_parts_turned(problem: Problem, point: Array) -> Array:
    """A weak item may rise in one group and fall in another. Newton's method is slow to find that,
    since its location passes through infinity on the way."""
    specification = problem.specification
    if specification.is_unfolding or not any(model.mirror for model in specification.models):
        return point
    everyone = np.ones(specification.n_items, bool)
    others = np.array(
        [problem.default_point, mirrored(specification, problem.default_point, everyone)]
    )
    moved = with_better_items(problem.at(point), others)
    return point if moved is None else moved.point


def _adjusted(p: Array) -> Array:
    """By Benjamini & Hochberg (1995). An item with no test does not count."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted

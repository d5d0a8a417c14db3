"""The free parameters as they are reported: their covariance, intervals and tests.

Each is g(u), where g leaves its working scale and u = M·free is linear: the parameter itself, an
intercept less its item's mean, a step's entry to first order, or the effect of an item feature. By
the delta method the covariance is g′·M·V·Mᵀ·g′. Intervals are Wald's for u, carried through g, so
that they stay inside the parameter's range.
"""

from collections.abc import Iterator
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.keywords import keyword
from symirt.runtime.steps import Steps
from symirt.runtime.types import Array
from symirt.specification.scales import IDENTITY, Scale
from symirt.specification.ties import effect_label, with_intercept
from symirt.specification.vectors import parts_of


class Effects(NamedTuple):
    """Those of the features on one parameter's working value."""

    parameter: str
    terms: list[str]
    free: NDArray[np.intp]
    """The positions of the free parameters that stand for them."""
    matrix: Array
    """From those parameters to the effects."""


def effects_of(estimate: Estimate) -> Iterator[Effects]:
    specification = estimate.specification
    parameters = specification.parameters
    items: dict[int, str] = {}
    for item_set in specification.item_sets:
        for row in item_set.table(np.arange(len(estimate.point))):
            items |= dict(zip(row, item_set.names, strict=True))
    for name, features in estimate.settings.explain.items():
        terms = ["intercept", *features.columns]
        free = np.array([parameters.labels.index(effect_label(name, term)) for term in terms])
        columns = parameters.design[:, free]
        values = np.unique(columns.indices)
        given = with_intercept(features.loc[[items[value] for value in values]])
        yield Effects(name, terms, free, np.linalg.lstsq(given, columns.toarray()[values])[0])


def item_effects(estimate: Estimate) -> pd.DataFrame | None:
    free_values, tables = estimate.specification.parameters.free_values(estimate.point), {}
    for name, terms, free, matrix in effects_of(estimate):
        variances = (matrix @ estimate.covariance[np.ix_(free, free)] @ matrix.T).diagonal()
        tables[name] = wald_table(matrix @ free_values[free], np.sqrt(variances), terms)
    return pd.concat(tables, names=["parameter", "feature"]) if tables else None


def wald_table(estimates: Array, errors: Array, names: list[str]) -> pd.DataFrame:
    """With 95% intervals, and two-sided tests against 0."""
    margin = ndtri(0.975) * errors
    columns = {"estimate": estimates, "se": errors, "low": estimates - margin}
    p = 2 * ndtr(-abs(estimates / errors))
    return pd.DataFrame(columns | {"high": estimates + margin, "p": p}, names)


class _Linear(NamedTuple):
    values: Array
    covariance: Array
    scales: list[Scale]
    names: pd.Index


def _linear(estimate: Estimate) -> _Linear:
    """u, its covariance, and each g."""
    specification = estimate.specification
    parameters = specification.parameters
    # The first column is the point, and the others are how each free parameter moves it.
    columns = np.column_stack([estimate.point, parameters.design.toarray()])
    positions = np.arange(len(columns))
    for item_set in specification.item_sets:
        model = item_set.model
        if model.intercepts and model.intercepts.constraint == "sum":
            intercepts = item_set.table(columns)[len(model.parameters) :]
            intercepts -= intercepts.mean(axis=0, where=np.isfinite(intercepts[..., :1]))
        if steps := model.family.steps:
            _to_steps(steps, *(parts_of(model, item_set.table(v))[0] for v in (columns, positions)))
    chosen = positions[parameters.first_values]
    values, matrix = columns[chosen, 0], columns[chosen, 1:]
    scales = [specification.value_scales[at] for at in parameters.first_values]
    for effects in effects_of(estimate):
        matrix[effects.free] = 0
        matrix[np.ix_(effects.free, effects.free)] = effects.matrix
        values[effects.free] = effects.matrix @ parameters.free_values(estimate.point)[effects.free]
        for at in effects.free:
            scales[at] = IDENTITY
    labels = [
        own if at == first else specification.value_labels[at]
        for own, first, at in zip(parameters.labels, parameters.first_values, chosen, strict=True)
    ]
    names = pd.Index([label.name for label in labels], name="parameter")
    return _Linear(values, matrix @ estimate.covariance @ matrix.T, scales, names)


def _to_steps(steps: Steps, intercepts: Array, positions: NDArray[np.intp]) -> None:
    """In place, from intercepts to the steps' entries, to first order. Where the step into a
    category is certain, that category's `positions` become those of the last one that is not."""
    at = intercepts[..., 0].copy()
    above, below = steps.shares(at)
    intercepts[1:, :, 1:] = steps.sign * np.einsum(
        "kcj,cjf->kjf", above - below, intercepts[..., 1:]
    )
    intercepts[1:, :, 0] = steps.entries(at)
    for k in range(2, len(at)):
        np.copyto(positions[k], positions[k - 1], where=np.isinf(intercepts[k, :, 0]))


def covariance(estimate: Estimate) -> pd.DataFrame:
    values, linear, scales, names = _linear(estimate)
    slopes = np.array([g.slope(g.to_natural(u)) for g, u in zip(scales, values, strict=True)])
    return pd.DataFrame(linear * np.outer(slopes, slopes), names, names)


@np.errstate(over="ignore", invalid="ignore")
def conf_int(estimate: Estimate, level: float) -> pd.DataFrame:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(
            f"{keyword('level')} must lie between 0 and 1, such as 0.95, not {level!r}"
        )
    values, linear, scales, names = _linear(estimate)
    margins = ndtri((1 + level) / 2) * np.sqrt(linear.diagonal())
    ends = values[:, None] + margins[:, None] * np.array([-1, 1])
    rows = [scale.to_natural(pair) for scale, pair in zip(scales, ends, strict=True)]
    return pd.DataFrame(rows, names, ["low", "high"])

"""Estimates on their reported scales, with standard errors by the delta method."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from symirt.estimation import normal
from symirt.estimation.estimate import Estimate, reported
from symirt.estimation.laws import law_at
from symirt.runtime.model import Model
from symirt.runtime.types import Array

STEP = 1e-5


@dataclass(frozen=True)
class TraitDistribution:
    """Numbers for one trait; for two, arrays in the order of `names`. A fixed value has no SE."""

    names: tuple[str, ...]
    mean: Any
    sd: Any
    mean_se: Any
    sd_se: Any
    correlation: float | None = None
    correlation_se: float | None = None


def trait_distribution(estimate: Estimate) -> TraitDistribution:
    names = tuple(trait.name for trait in estimate.model.traits)
    mean, sd, correlation = normal.moments(estimate.trait)
    errors = np.full(len(estimate.point), np.nan)
    errors[estimate.space.free] = np.sqrt(abs(estimate.covariance.diagonal()))
    errors = estimate.space.split(errors)[1]
    values = mean, sd, errors[: len(names)], errors[len(names) : 2 * len(names)] * sd
    if len(names) == 1:
        return TraitDistribution(names, *(float(value[0]) for value in values))
    return TraitDistribution(names, *values, correlation, float(errors[-1] * (1 - correlation**2)))


def parameters(estimate: Estimate) -> dict[str, Array]:
    """As the generated functions take them."""
    model, natural = estimate.model, estimate.natural.copy()
    found = {parameter.name: row for parameter, row in zip(model.parameters, natural, strict=False)}
    return found | ({"beta": natural[len(model.parameters) :].T} if model.intercepts else {})


@np.errstate(all="ignore")
def item_table(estimate: Estimate) -> pd.DataFrame:
    working = estimate.space.split(estimate.point)[0]
    rows, items = working.shape
    moves = STEP * np.concatenate([np.zeros((1, rows)), np.eye(rows), -np.eye(rows)], axis=0)
    columns = (working[:, None] + moves.T[..., None]).reshape(rows, -1)
    quantities = _quantities(estimate, columns, np.tile(estimate.edges, len(moves)))
    values = np.array(list(quantities.values())).reshape(len(quantities), len(moves), items)
    values[np.isinf(values)] = np.nan
    slopes = np.nan_to_num(values[:, 1 : rows + 1] - values[:, rows + 1 :]) / (2 * STEP)
    variance = np.einsum("vpj,jpq,vqj->vj", slopes, _item_covariances(estimate), slopes)
    errors = np.where((variance > 0) & np.isfinite(values[:, 0]), np.sqrt(variance), np.nan)
    return pd.DataFrame(
        np.stack([values[:, 0], errors], axis=1).reshape(-1, items).T,
        pd.Index(estimate.names, name="item"),
        [name + suffix for name in quantities for suffix in ("", "_se")],
    )


def _item_covariances(estimate: Estimate) -> Array:
    """Item × parameter × parameter, with zeros for the fixed values."""
    space = estimate.space
    places, is_free = (space.split(v)[0].T for v in (np.cumsum(space.is_free) - 1, space.is_free))
    if not is_free.any():
        return np.zeros((*places.shape, places.shape[1]))
    blocks = estimate.covariance[places[:, :, None], places[:, None, :]]
    return np.where(is_free[:, :, None] & is_free[:, None, :], blocks, 0)


def _quantities(estimate: Estimate, working: Array, edges: Array) -> dict[str, Array]:
    model, natural = estimate.model, reported(estimate.model, working)
    scalars = len(model.parameters)
    found = {p.label: row for p, row in zip(model.parameters, natural, strict=False)}
    for k, row in enumerate(natural[scalars:]):
        if k or row[: len(estimate.edges)].any():
            found[f"beta_{k}"] = row
    if model.intercepts and model.linear and len(model.traits) == 1 and not model.family.series:
        found |= _thresholds(model, edges, natural)
    return found | {name: f(*natural[:scalars]) for name, f in model.summaries.items()}


def _thresholds(model: Model, edges: Array, natural: Array) -> dict[str, Array]:
    """Where adjacent categories are equally likely; their log odds are linear in the trait."""
    law = law_at(model, edges, natural, np.array([[0.0, 1.0]]))
    logs = np.log([law.density(k) for k in range(len(natural) - len(model.parameters))])
    at_zero, at_one = np.diff(logs, axis=0).transpose(2, 0, 1)
    return {f"threshold_{k}": row for k, row in enumerate(at_zero / (at_zero - at_one), 1)}


def group_table(persons: pd.DataFrame, groups: pd.Series, traits: list[str]) -> pd.DataFrame:
    """Each group's size and median location, with a 95% interval from its order statistics."""

    def describe(scores: pd.DataFrame) -> dict[str, float]:
        row: dict[str, float] = {"size": len(scores)}
        for trait, prefix in zip(traits, ("", f"{traits[-1]}_"), strict=False):
            ordered = np.sort(scores[trait].to_numpy())
            rank = int((bdtr(np.arange(len(ordered)), len(ordered), 0.5) <= 0.025).sum())
            ends = ordered[[rank - 1, -rank]] if rank else (np.nan, np.nan)
            row |= {
                f"{prefix}median": np.median(ordered),
                f"{prefix}low": ends[0],
                f"{prefix}high": ends[1],
            }
        return row

    scored = persons[traits[0]].notna().to_numpy()
    grouped = persons[scored].groupby(pd.Index(groups[scored]), observed=True)
    rows = {label: describe(scores) for label, scores in grouped}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(str(groups.name))

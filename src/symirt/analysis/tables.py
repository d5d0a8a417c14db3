"""Estimates on their reported scales, with standard errors by the delta method."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.estimation.estimate import Estimate
from symirt.runtime.model import Model
from symirt.runtime.types import Array
from symirt.specification.item_sets import ItemSet
from symirt.specification.scales import to_reported
from symirt.specification.vectors import is_idle, lowest_entry, parts_of, vectors_of, with_entries

from .slopes import STEP


@dataclass(frozen=True)
class TraitDistribution:
    """Numbers for one trait; for two, arrays in the order of `names`. A fixed value has no SE."""

    names: tuple[str, ...]
    mean: float | Array
    sd: float | Array
    mean_se: float | Array
    sd_se: float | Array
    correlation: float | None = None
    correlation_se: float | None = None


@dataclass(frozen=True)
class Adjustment:
    """The second trait that was added to protect the model's own."""

    name: str
    sd: float
    sd_se: float
    correlation: float
    """With the model's own trait."""
    bic_gain: float
    """Over the published model."""


def _of_all_traits(estimate: Estimate) -> tuple[Array, float, float]:
    """The means, SDs and their errors (4, n_traits); the correlation, and its error."""
    population, parameters = estimate.specification.population, estimate.specification.parameters
    mean, sd, correlation = estimate.moments
    sd = sd * [trait.name not in estimate.settings.flat for trait in population.traits]
    own = np.arange(len(estimate.point))[-population.size :]
    variances = parameters.covariance_blocks(estimate.covariance, own[None])[0].diagonal()
    errors = population.split(np.where(parameters.is_fixed[own], np.nan, np.sqrt(abs(variances))))
    return (
        np.array([mean, sd, errors.means[:, 0], errors.log_sds[:, 0] * sd]),
        np.nan if estimate.settings.flat else correlation,
        float(errors.fisher_z.sum() * (1 - correlation**2)),
    )


def trait_distribution(estimate: Estimate) -> TraitDistribution:
    names = tuple(trait.name for trait in estimate.specification.own_traits)
    values, correlation, correlation_se = _of_all_traits(estimate)
    if len(names) == 1:
        return TraitDistribution(names, *values[:, 0].tolist())
    mean, sd, mean_se, sd_se = values
    return TraitDistribution(names, mean, sd, mean_se, sd_se, correlation, correlation_se)


def adjustment(estimate: Estimate) -> Adjustment | None:
    if (trait := estimate.specification.adjustment) is None:
        return None
    values, correlation, _ = _of_all_traits(estimate)
    _, sd, _, sd_se = values[:, -1].tolist()
    return Adjustment(trait.name, sd, sd_se, correlation, estimate.bic_gain)


def parameters(estimate: Estimate) -> dict[str, dict[str, Array]]:
    """By model, as its generated functions take them."""
    by_model = {}
    for model, table in zip(estimate.specification.models, estimate.natural, strict=True):
        found = {p.name: row.copy() for p, row in zip(model.parameters, table, strict=False)}
        parts = parts_of(model, with_entries(model, table))
        for vector, rows in [*zip(vectors_of(model), parts, strict=True)][::-1]:
            found[vector.name] = rows[lowest_entry(model) :].T.copy()
        by_model[model.name] = found
    return by_model


def item_table(estimate: Estimate) -> pd.DataFrame:
    """With several models, it has the union of their columns."""
    tables = [_table_of(item_set, estimate) for item_set in estimate.specification.item_sets]
    return tables[0] if len(tables) == 1 else pd.concat(tables).loc[estimate.names]


@np.errstate(all="ignore")
def _table_of(item_set: ItemSet, estimate: Estimate) -> pd.DataFrame:
    """Every item is copied with each value moved up and down, and all are evaluated at once."""
    working = item_set.table(estimate.point)
    n_rows, n_items = working.shape
    moves = STEP * np.concatenate([np.zeros((1, n_rows)), np.eye(n_rows), -np.eye(n_rows)])
    copies = (working[:, None] + moves.T[..., None]).reshape(n_rows, -1)
    quantities = _quantities(item_set, copies, len(estimate.specification.traits))
    values = np.array(list(quantities.values())).reshape(len(quantities), len(moves), n_items)
    values[np.isinf(values) & ~_is_certain(item_set.model, list(quantities), values)] = np.nan
    slopes = np.nan_to_num(values[:, 1 : n_rows + 1] - values[:, n_rows + 1 :]) / (2 * STEP)
    positions = item_set.table(np.arange(len(estimate.point))).T
    covariances = estimate.specification.parameters.covariance_blocks(
        estimate.covariance, positions
    )
    variance = np.einsum("vpj,jpq,vqj->vj", slopes, covariances, slopes)
    errors = np.where((variance > 0) & np.isfinite(values[:, 0]), np.sqrt(variance), np.nan)
    return pd.DataFrame(
        np.stack([values[:, 0], errors], axis=1).reshape(-1, n_items).T,
        pd.Index(item_set.names, name="item"),
        [name + suffix for name in quantities for suffix in ("", "_se")],
    )


def _is_certain(model: Model, names: list[str], values: Array) -> NDArray[np.bool_]:
    """A step that everyone takes keeps its infinite entry, since an empty one means that nobody
    takes it."""
    if not (model.family.steps and model.intercepts):
        return np.zeros(values.shape, bool)
    is_entry = [name.rpartition("_")[0] == model.intercepts.label for name in names]
    return np.array(is_entry)[:, None, None] & (model.family.steps.sign * values == np.inf)


def _quantities(item_set: ItemSet, working: Array, n_traits: int) -> dict[str, Array]:
    """`working` has the set's own table first, and then copies of it, side by side."""
    model, n_items = item_set.model, len(item_set.items)
    natural, scalars = to_reported(model, working), len(model.parameters)
    found = {p.label: row for p, row in zip(model.parameters, natural, strict=False)}
    found |= _of_vectors(model, natural, n_items)
    has_order = bool(model.intercepts) and not model.vectors
    if has_order and model.linear and len(model.traits) == 1 and not model.family.series:
        found |= _thresholds(item_set, natural, n_traits)
    return found | {name: f(*natural[:scalars]) for name, f in model.summaries.items()}


def _of_vectors(model: Model, natural: Array, n_items: int) -> dict[str, Array]:
    """Their entries, but for a reference category that all items share, and then each step's
    summaries."""
    if not model.intercepts:
        return {}
    leading, *others = parts_of(model, with_entries(model, natural))
    is_unused = is_idle(model, parts_of(model, natural)[0])
    parts = [*(np.where(is_unused, np.nan, rows) for rows in others), leading]
    found: dict[str, Array] = {}
    for vector, rows in zip([*model.vectors, model.intercepts], parts, strict=True):
        first = lowest_entry(model) or not rows[0, :n_items].any()
        found |= {f"{vector.label}_{k}": rows[k] for k in range(first, len(rows))}
    scalars, entries = natural[: len(model.parameters)], np.array(parts)
    for name, summary in model.step_summaries.items():
        for k in range(1, len(leading)):
            found[f"{name}_{k}"] = summary(*scalars, k, *entries[:, k], *entries[:, k - 1])
    return found


def _thresholds(item_set: ItemSet, natural: Array, n_traits: int) -> dict[str, Array]:
    """Where adjacent categories are equally likely; their log odds are linear in the trait."""
    items = np.arange(natural.shape[1]) % len(item_set.items)
    law = item_set.law(natural, np.tile([0.0, 1.0], (n_traits, 1)), items=items)
    logs = np.log([law.density(k) for k in range(len(natural) - len(item_set.model.parameters))])
    at_zero, at_one = np.diff(logs, axis=0).transpose(2, 0, 1)
    return {f"threshold_{k}": row for k, row in enumerate(at_zero / (at_zero - at_one), 1)}

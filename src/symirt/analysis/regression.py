"""What groups and covariates do to the traits: means, SDs, coefficients and tests.

Each is linear in the population's working values, or the exponential of something that is. With a
sandwich covariance from G clusters, intervals and tests use t and F on G − 1 degrees of freedom.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc, fdtrc, ndtri, stdtr, stdtrit

from symirt.estimation import fitting
from symirt.estimation.estimate import Estimate
from symirt.responses import Responses
from symirt.responses.covariates.population import with_population
from symirt.responses.covariates.predictors import Predictors
from symirt.runtime.types import Array
from symirt.specification.settings import Settings

from .inference import wald_table

LEVEL = 0.95
NO_VARIANCE = 1e-10  # of a contrast, over the largest among those that are tested with it


class Values(NamedTuple):
    """Some of the population's working values."""

    estimates: Array
    covariance: Array

    def combined(self, rows: Array) -> tuple[Array, Array]:
        """Linear combinations, and their standard errors. One that is fixed has none."""
        variances = np.einsum("ra,ra->r", rows @ self.covariance, rows)
        return rows @ self.estimates, np.sqrt(np.where(variances > 0, variances, np.nan))


def values_of(estimate: Estimate, trait: int) -> tuple[Values, Values]:
    """b and s, of one trait."""
    specification = estimate.specification
    positions = specification.population.split(np.arange(len(estimate.point)))
    blocks = specification.parameters.covariance_blocks
    b, s = (
        Values(estimate.point[own], blocks(estimate.covariance, own[None])[0])
        for own in (positions.means[trait], positions.log_sds[trait])
    )
    return b, s


def _margin(estimate: Estimate) -> float:
    """Half an interval's width, in standard errors."""
    tail = (1 + LEVEL) / 2
    return float(stdtrit(estimate.n_clusters - 1, tail) if estimate.n_clusters else ndtri(tail))


def p_of(chi2: float, df: int, n_clusters: int) -> float:
    """From clusters, by the adjusted Wald test (Korn & Graubard 1990); NaN with too few."""
    if not n_clusters:
        return float(chdtrc(df, chi2))
    left = n_clusters - df
    return float(fdtrc(df, left, chi2 * left / (df * (n_clusters - 1)))) if left > 0 else np.nan


def group_table(estimate: Estimate, traits: list[str]) -> pd.DataFrame | None:
    """A group's mean averages over its members' covariates. Its SD is the residual one."""
    predictors = estimate.layout.predictors
    if not predictors or not predictors.groups:
        return None
    for_means = np.array([[1, *group.mean_terms] for group in predictors.groups])
    columns: dict[str, NDArray] = {"size": np.array([group.size for group in predictors.groups])}
    for trait, name in enumerate(traits):
        b, s = values_of(estimate, trait)
        mean, mean_se = b.combined(for_means)
        log_sd, log_sd_se = s.combined(predictors.sd_terms_by_group.T)
        margin, sd = _margin(estimate) * mean_se, np.exp(log_sd)
        found = {"median": mean, "low": mean - margin, "high": mean + margin}
        found |= {"mean": mean, "mean_se": mean_se, "sd": sd, "sd_se": sd * log_sd_se}
        columns |= {f"{name}_" * bool(trait) + key: values for key, values in found.items()}
    named = [at for at, group in enumerate(predictors.groups) if group.label is not None]
    return pd.DataFrame(columns).iloc[named].set_axis(_index(predictors))


def overall_sds(estimate: Estimate, trait: int) -> Array:
    """Of each group, with what covariates explain within a group, on average over the groups."""
    predictors, (b, s) = estimate.layout.predictors, values_of(estimate, trait)
    assert predictors
    effects, shares = b.estimates[1:], [group.share for group in predictors.groups]
    between = shares @ np.array([effects @ group.mean_terms for group in predictors.groups]) ** 2
    explained = effects @ np.reshape(predictors.covariance, (len(effects),) * 2) @ effects
    return np.sqrt(np.exp(2 * s.estimates @ predictors.sd_terms_by_group) + explained - between)


def _index(predictors: Predictors) -> pd.Index:
    labels = [group.label for group in predictors.groups if group.label is not None]
    if len(predictors.group_names) > 1:
        return pd.MultiIndex.from_tuples(map(tuple, labels), names=predictors.group_names)
    return pd.Index(labels, name=predictors.group_names[0])


def with_groups(estimate: Estimate, responses: Responses) -> Estimate:
    """For a fit of one population: its groups' distributions, estimated with its items held."""
    items = pd.concat(
        pd.DataFrame(table.T, item_set.names, [row.label for row in item_set.rows])
        for item_set, table in zip(estimate.specification.item_sets, estimate.natural, strict=True)
    )
    settings = Settings(models=estimate.settings.models, fixed=items)
    return fitting.estimate(with_population(responses, [], {}), settings, near=estimate)[0]


def regression(estimate: Estimate, traits: list[str]) -> pd.DataFrame | None:
    """In the covariates' own units. A second trait's rows begin with its name."""
    predictors, tables = estimate.layout.predictors, []
    if not predictors or not predictors.columns:
        return None
    per_unit = np.diag([1, *(1 / column.spread for column in predictors.columns)])[1:]
    for trait, name in enumerate(traits):
        effects, errors = values_of(estimate, trait)[0].combined(per_unit)
        names = [f"{name} ~ " * bool(trait) + column.name for column in predictors.columns]
        tables.append(wald_table(effects, errors, names))
    table = pd.concat(tables).rename_axis("coefficient")
    if estimate.n_clusters:
        effect, margin = table["estimate"], _margin(estimate) * table["se"]
        p = 2 * stdtr(estimate.n_clusters - 1, -abs(effect / table["se"]))
        table = table.assign(low=effect - margin, high=effect + margin, p=p)
    return table


def term_tests(estimate: Estimate, traits: list[str]) -> pd.DataFrame | None:
    """Wald tests of type II (Fox 2016, section 8.2): each term after all others, but for the
    interactions that contain it. So no test depends on a factor's reference."""
    predictors, rows = estimate.layout.predictors, {}
    if not predictors or not predictors.columns:
        return None
    by_term: dict[tuple[str, ...], list[int]] = {}
    for at, column in enumerate(predictors.columns, 1):
        if not predictors.is_of_ungrouped(column):
            by_term.setdefault(tuple(column.term), []).append(at)
    for trait, name in enumerate(traits):
        b = values_of(estimate, trait)[0]
        for term, own in by_term.items():
            higher = [at for other, ats in by_term.items() if set(term) < set(other) for at in ats]
            chi2 = max(_wald(b, own + higher) - _wald(b, higher), 0)
            p = p_of(chi2, len(own), estimate.n_clusters)
            rows[f"{name} ~ " * bool(trait) + ":".join(term)] = chi2, len(own), p
    table = pd.DataFrame(list(rows.values()), list(rows), ["chi2", "df", "p"])
    return table.rename_axis("term")


def _wald(values: Values, positions: list[int]) -> float:
    """NaN where their covariance is singular, as it is with fewer clusters than effects."""
    estimates, covariance = values.estimates[positions], values.covariance[positions][:, positions]
    if not positions or not np.isfinite(covariance).all():
        return np.nan if positions else 0.0
    variances, axes = np.linalg.eigh(covariance)
    if variances[0] <= NO_VARIANCE * variances[-1]:
        return np.nan
    return float(((estimates @ axes) ** 2 / variances).sum())

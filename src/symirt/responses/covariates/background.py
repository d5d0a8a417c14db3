"""What the table says of each person besides their answers: groups, covariates and weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.runtime.types import Array

type Codes = NDArray[np.intp]


class Design(NamedTuple):
    """A stratum is the persons who have the same terms, and so the same distribution."""

    for_means: Array
    """z, (n_mean_terms, n_strata)."""
    for_sds: Array
    """w, (n_sd_terms, n_strata)."""
    stratum_of: Codes | None
    """Each person's. None if there is one stratum."""
    is_unknown: NDArray[np.bool_] | None = None
    """(n_strata,): whether its persons lack a group or covariate, and so stand for anyone."""

    def strata(self, chosen: NDArray[np.intp] | slice = slice(None)) -> NDArray[np.intp] | slice:
        """An index that takes an array by stratum to one by person, for all or the chosen. With
        one stratum, the result broadcasts."""
        return slice(None) if self.stratum_of is None else self.stratum_of[chosen]

    def take(self, persons: NDArray[Any]) -> Design:
        """Of the persons that an index or a mask picks, with only the strata that they fill."""
        if self.stratum_of is None:
            return self
        stratum_of, kept = pd.factorize(self.stratum_of[persons])
        is_unknown = None if self.is_unknown is None else self.is_unknown[kept]
        for_means, for_sds = (
            np.asarray(terms.take(kept, axis=1)) for terms in (self.for_means, self.for_sds)
        )
        return Design(for_means, for_sds, stratum_of, is_unknown)


ONE_STRATUM = Design(np.ones((1, 1)), np.ones((1, 1)), None)


@dataclass(frozen=True)
class Background:
    """Every array and Series has an entry for each person."""

    columns: Mapping[str, pd.Series] = field(default_factory=dict)
    """By name: floats, or else categories whose first is the reference."""
    group_names: tuple[str, ...] = ()
    weights: Array | None = None
    """As the table gives them."""
    clusters: Codes | None = None
    """With waves and no clusters of their own, the persons."""

    @cached_property
    def groups(self) -> pd.Series | None:
        """Each person's label: with several columns a tuple, and NaN unless all are filled."""
        parts = [self.columns[name].astype(object) for name in self.group_names]
        if len(parts) < 2:
            return parts[0] if parts else None
        labels = pd.Series(
            zip(*parts, strict=True), parts[0].index, name=":".join(self.group_names)
        )
        return labels.where(np.all([part.notna() for part in parts], axis=0))

    def take(self, persons: NDArray[Any]) -> Background:
        """Of the persons that an index or a mask picks."""
        return replace(
            self,
            columns={name: column.iloc[persons] for name, column in self.columns.items()},
            weights=None if self.weights is None else self.weights[persons],
            clusters=None if self.clusters is None else self.clusters[persons],
        )

    def scaled_weights(self, is_fitted: NDArray[np.bool_]) -> Array:
        """With a mean of 1 over the fitted persons, and 0 for the others."""
        if self.weights is None:
            return is_fitted.astype(float)
        return np.where(is_fitted, self.weights / self.weights[is_fitted].mean(), 0)

"""The result of a fit, frozen. It holds no responses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from symirt.responses import Layout
from symirt.runtime.types import Array, Values
from symirt.specification.laws import JoinedLaw
from symirt.specification.population import Moments
from symirt.specification.scales import to_reported
from symirt.specification.settings import Settings
from symirt.specification.specification import Specification


def bic(log_likelihood: float, n_parameters: int, n_persons: int) -> float:
    """Schwarz's (1978) criterion. Known items were fitted to nobody."""
    return float(n_parameters * np.log(max(n_persons, 1)) - 2 * log_likelihood)


@dataclass(frozen=True, kw_only=True)
class Estimate:
    specification: Specification
    layout: Layout
    settings: Settings
    point: Array
    """Every working value, fixed or free."""
    covariance: Array
    """Of the free parameters."""
    log_likelihood: float = np.nan
    log_posterior: float = np.nan
    gradient_norm: float = np.nan
    bic_gain: float = np.nan
    """What the adjustment, if there is one, gained over the published model."""
    design_effects: tuple[float, ...] = ()
    """In a diary, for each trait: see `dependence`. Empty where the model's own errors stand."""
    n_persons: int = 0
    """Those with something to fit, each counted once however many waves they have."""
    n_clusters: int = 0
    """Of a sandwich covariance, in which a person may be their own cluster; 0 for a plain one."""
    faults: tuple[str, ...] = ()
    """Why it is not a checked optimum, if it is not."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.layout.items]

    @property
    def name(self) -> str:
        """The model's, or the models'."""
        return self.specification.name

    @cached_property
    def tops(self) -> Array:
        """(n_items,): each item's highest value on the model's scale."""
        return np.array([item.support.top for item in self.layout.items])

    @property
    def moments(self) -> Moments:
        return self.specification.population.moments(self.point)

    @cached_property
    def natural(self) -> list[Array]:
        """For each item set, its table of values as they are reported."""
        return [to_reported(s.model, s.table(self.point)) for s in self.specification.item_sets]

    def law(
        self,
        traits: Array,
        previous: Values = None,
        *,
        items: Sequence[int] | NDArray[np.intp] | None = None,
        censored: bool = True,
    ) -> JoinedLaw:
        """See `Specification.law`."""
        return self.specification.law(self.point, traits, previous, items=items, censored=censored)

"""The result of a fit, frozen. It holds no responses."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from symirt.responses import Layout
from symirt.runtime.family import Law
from symirt.runtime.model import Model
from symirt.runtime.types import Array, Values

from .laws import law_at
from .sample import edges_of
from .scales import to_natural
from .setup import Settings
from .space import Space


@dataclass(frozen=True)
class Estimate:
    space: Space
    layout: Layout
    point: Array
    covariance: Array
    """Of the free working values."""
    settings: Settings = field(default_factory=Settings)
    log_likelihood: float = np.nan
    log_posterior: float = np.nan
    gradient_norm: float = np.nan
    persons: int = 0
    """Those with something to fit."""
    faults: tuple[str, ...] = ()
    """Why it is not a checked optimum, if it is not."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def model(self) -> Model:
        return self.space.model

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.layout.items]

    @cached_property
    def edges(self) -> Array:
        return edges_of(self.layout)

    @property
    def trait(self) -> Array:
        """The working values of the traits' distribution."""
        return self.space.split(self.point)[1]

    @cached_property
    def natural(self) -> Array:
        return reported(self.model, self.space.split(self.point)[0])

    def law(self, traits: Array, previous: Values = None, items: Values = slice(None)) -> Law:
        """Item × position, at traits that are trait × position."""
        return law_at(self.model, self.edges[items], self.natural[:, items], traits, previous)


def reported(model: Model, working: Array) -> Array:
    """Natural values (parameter × …), with intercepts summing to zero if the model has them so."""
    natural = to_natural(model, working)
    if model.family.series:
        intercepts = natural[len(model.parameters) :]
        intercepts -= intercepts.mean(axis=0, where=np.isfinite(intercepts))
    return natural

"""The protocol that joins a generated module to the engine.

A model is a family plus links: scalar expressions in the traits and item parameters.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from .family import Family
from .types import Values

PROTOCOL = 2
"""Each generated module states it. Raise it when older modules can no longer be fitted."""

type Constraint = Literal["first", "sum", "ends"]


@dataclass(frozen=True)
class Parameter:
    name: str
    """As an argument: `lambda_`."""
    label: str
    """In tables: `lambda`."""
    domain: Literal["real", "positive", "nonnegative", "proportion"]
    prior: tuple[float, float] | None = None
    """A normal's mean and SD: on the log scale if positive, the logit scale if a proportion."""
    shared: bool = False
    """Whether all items have one value. The engine ties them; no generated function changes."""
    constraint: Constraint | None = None
    """What identifies the intercepts: the lowest is 0, their sum is 0, or both ends are 0."""


@dataclass(frozen=True)
class Trait:
    name: str
    shifts: tuple[str, ...]
    """The item parameters that absorb a shift of the trait. With none, its mean is estimated."""
    scales: tuple[str, ...]
    """The item parameters that absorb a change of its unit. With none, its SD is identified."""
    has_slope: bool
    """Whether the response curve absorbs a change of unit, so that the SD is 1 by default."""
    independent: bool = False
    """Whether its correlation with the first trait is fixed at 0."""
    description: str = ""
    """What an adjustment's trait is, in a few words."""

    @property
    def is_adjustment(self) -> bool:
        """Whether it is there only to protect the model's own trait. No other is described."""
        return bool(self.description)


@dataclass(frozen=True)
class Model:
    """Everything that the engine knows of a model."""

    name: str
    formula: str
    digest: str
    """A hash of the formula alone: its name, priors and shared parameters do not enter."""
    family: Family
    traits: tuple[Trait, ...]
    parameters: tuple[Parameter, ...]
    """The scalar item parameters."""
    links: Callable[..., list[Values]]
    """Takes the traits, then the scalar parameters, as do the next two."""
    link_slopes: Callable[..., list[list[Values]]]
    """For each link, its derivatives by each trait and scalar parameter."""
    link_curvatures: Callable[..., dict[tuple[int, int, int], Values]]
    """Second derivatives that are not zero, by (link, parameter, an earlier or the same one)."""
    intercepts: Parameter | None = None
    """The vector of category parameters, if there is one."""
    vectors: tuple[Parameter, ...] = ()
    """Any further parameters with an entry for each category."""
    linear: bool = False
    """Whether the log odds of categories are linear in the traits."""
    sufficient: bool = False
    """Whether, further, no item has slopes of its own, so that sums over items are sufficient."""
    unimodal: bool = False
    """Whether every posterior is proved to have one mode."""
    rising: bool = False
    """Whether every item's curve must rise with the first trait."""
    unfolding: bool = False
    """Whether an item's curve can rise and then fall."""
    mirror: tuple[str, ...] | None = None
    """The parameters whose change of sign gives the same law on the first trait reversed."""
    nested_in: Mapping[str, bool] = field(default_factory=dict)
    """By digest, the models proved to hold this one, and whether it lies off their edges."""
    adjusted: Model | None = None
    """The same items with a second trait that protects the first."""
    starts_from: str | None = None
    processes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """The processes of its differential equations, as functions like `icc` of its own traits."""
    summaries: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """Named functions of an item's scalar parameters, such as its peak."""
    step_summaries: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """Those of a step between categories. After the scalars each takes the upper category, its
    entries of `vectors` and of `intercepts`, and the same entries of the lower category."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """A digest of each derivation file that it was generated from."""

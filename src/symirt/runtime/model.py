"""The protocol that joins a generated module to the engine.

A model is a family plus links: scalar expressions in the traits and item parameters. The family
turns links into a law, and writes its log likelihood as Σ statistic(response) · coefficient.
Arrays run over items, then over grid nodes or persons.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np

from .types import Array, Values


class Table(Protocol):
    """Coefficients on a grid. `counts` is the statistics' expected total at each node."""

    @property
    def value(self) -> Array:
        """Statistic × item × node."""

    def differentiated(self, counts: Array, order: int) -> "Table":
        """The same table, ready for the methods below; `curvature` needs order 2."""

    def slopes(self, statistic: int) -> tuple[dict[int, Values], Array | None]:
        """One coefficient's derivatives: by each link it depends on, and by the intercepts."""

    def gradient(self, counts: Array) -> tuple[Array, Array]:
        """Of Σ counts·value: by link (link × item × node), and by intercept (category × item)."""

    def curvature(self, counts: Array) -> tuple[Array, Array, Array]:
        """Link × link × item × node; link × category × item × node; item × category × category."""


class Law(Protocol):
    """The distribution of each response, given its links."""

    def moments(self) -> tuple[Array, Array]:
        """The mean and variance of `measure`."""

    def measure(self, x: Array) -> Array:
        """The part of a response that residuals compare."""

    def information(self) -> Array:
        """Link × link × ...: Fisher information on the links."""

    def below(self, x: Values) -> Array:
        """P(X ≤ x)."""

    def density(self, x: Values) -> Array:
        """The density, or the probability, of x."""

    def quantile(self, probability: Values) -> Array:
        """The lowest response x with P(X ≤ x) ≥ probability."""

    def draw(self, rng: np.random.Generator) -> Array: ...


class Items(Protocol):
    """A family, given each item's edge: its censoring point, or its highest category."""

    def statistics(self, x: Values, series: Values | None) -> tuple[list[Values], Array]:
        """Each statistic (item × person), and the category totals that multiply the intercepts.

        `series` is None, or (previous responses, each row's person, the number of persons).
        """

    def exposure(self, statistics: Sequence[Values]) -> list[Values]:
        """How many responses each person gave to each item, for each previous category."""

    def table(self, links: Sequence[Values], intercepts: Array, needed: Values) -> Table:
        """Only where `needed` (statistic × item × node, broadcast) must a coefficient be right."""

    def law(self, links: Sequence[Values], intercepts: Array, previous: Values) -> Law: ...


class Family(Protocol):
    @property
    def kind(self) -> Literal["slider", "rating"]: ...

    @property
    def categories(self) -> int | None:
        """The number of categories, where the model fixes it."""

    @property
    def series(self) -> bool:
        """Whether a response depends on the previous one."""

    def items(self, edges: Array, categories: int = 0) -> Items:
        """Intercepts come in as many rows as the widest item needs, or `categories` if more."""


@dataclass(frozen=True)
class Parameter:
    name: str
    """As an argument: `lambda_`."""
    label: str
    """In tables: `lambda`."""
    domain: Literal["real", "positive", "nonnegative", "proportion"]
    prior: tuple[float, float] | None = None
    """A normal's mean and SD: on the log scale if positive, the logit scale if a proportion."""


@dataclass(frozen=True)
class Trait:
    name: str
    shifts: tuple[str, ...]
    """The item parameters that absorb a shift of the trait. With none, its mean is estimated."""
    scales: tuple[str, ...]
    """The item parameters that absorb a change of its unit. With none, its SD is identified."""
    has_slope: bool
    """Whether the response curve absorbs a change of unit, so that the SD is 1 by default."""


@dataclass(frozen=True)
class Model:
    """Everything that the engine knows of a model."""

    name: str
    formula: str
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
    centred: bool = False
    """Whether the intercepts sum to zero; otherwise the lowest is zero."""
    linear: bool = False
    """Whether the log odds of categories are linear in the traits, so posteriors have one mode."""
    sufficient: bool = False
    """Whether, further, no item has slopes of its own, so that sums over items are sufficient."""
    rising: bool = False
    """Whether every item's curve must rise with the first trait."""
    unfolding: bool = False
    """Whether an item's curve can rise and then fall."""
    mirror: tuple[str, ...] | None = None
    """The parameters whose change of sign gives the same law on the first trait reversed."""
    nested_in: Mapping[str, bool] = field(default_factory=dict)
    """The models proved to hold this one, and whether it lies inside them and not on an edge."""
    starts_from: str | None = None
    processes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """The processes of its differential equations, as functions like `icc`."""
    summaries: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """Named functions of an item's scalar parameters, such as its peak."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """A digest of each derivation file that it was generated from."""

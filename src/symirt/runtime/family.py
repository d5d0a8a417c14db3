"""What a family of response laws gives the engine.

A family turns links into a law, and writes its log likelihood as Σ statistic(response) ·
coefficient. Arrays run over items, then over grid nodes or persons.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from .steps import Steps
from .supports import Support
from .types import Array, Values

MOST_NEGATIVE = -1e300  # stands for an intercept of −∞ in a product, where 0 times it must be 0


class Series(NamedTuple):
    """How the rows of a diary belong together."""

    previous: Values
    """(n_items, n_rows): the answer before each one."""
    owner: Values
    """(n_rows,): whose each row is."""
    n_persons: int


class Coefficients(Protocol):
    """Coefficients on a grid. `counts` is the statistics' expected total at each node."""

    @property
    def value(self) -> Array:
        """Statistic × item × node."""

    def differentiated(self, counts: Array, order: int) -> Coefficients:
        """The same table, ready for the methods below; `curvature` needs order 2."""

    def slopes(self, statistic: int) -> tuple[dict[int, Values], Array | None]:
        """One coefficient's derivatives: by each link it depends on, and by the intercepts."""

    def gradient(self, counts: Array) -> tuple[Array, Array]:
        """Of Σ counts·value: by link (link × item × node), and by intercept (category × item)."""

    def curvature(self, counts: Array) -> tuple[Array, Array, Array]:
        """Of the same sum: by two links (link × link × item × node), by a link and an intercept
        (link × category × item × node), and by two intercepts (item × category × category).

        The first two may be left 0 where no link holds an item parameter.
        """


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
    """A family, for items with given supports."""

    @property
    def contexts(self) -> Sequence[int | None]:
        """The previous responses that a law can depend on; outside a diary, just None."""

    def take(self, items: Values) -> Items:
        """The same for the items at these positions, which may repeat."""

    def statistics(self, x: Values, series: Series | None) -> tuple[list[Values], Array]:
        """Each statistic (n_items, n_persons), and the totals (n_categories, n_items) that
        multiply the intercepts. A statistic that says yes or no is boolean."""

    def exposure(self, statistics: Sequence[Values]) -> list[Values]:
        """For each context, how many responses each person gave to each item."""

    def coefficients(
        self, links: Sequence[Values], intercepts: Array, needed: Values
    ) -> Coefficients:
        """Only where `needed` (statistic × item × node, broadcast) must a coefficient be right."""

    def law(self, links: Sequence[Values], intercepts: Array, previous: Values) -> Law: ...


class Family(Protocol):
    @property
    def support(self) -> type[Support]:
        """The kind of answer that it describes."""

    @property
    def categories(self) -> int | None:
        """The number of categories, where the model fixes it."""

    @property
    def series(self) -> bool:
        """Whether a response depends on the previous one."""

    @property
    def steps(self) -> Steps | None:
        """Set where the formula takes an entry for each step, and not the intercepts themselves."""

    def items(self, supports: Sequence[Support]) -> Items: ...

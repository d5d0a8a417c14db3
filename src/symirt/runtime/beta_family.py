"""The beta family, with censored ends. Its links are log m and log n."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from . import wide
from .family import Series
from .gamma import log_beta, moderate_log_beta
from .incomplete_beta import log_cdf
from .supports import Interval, Support, zones
from .types import Array, Jet, Values

SWAPPED = (0, 2, 1, 5, 4, 3)  # a jet's entries with the two shapes exchanged
# On a grid, Σ statistic·coefficient loses 1e-16 of the larger shape. A node with shapes past e^27
# has no weight either way, and scaling both down keeps rounding from giving it some.
SHARPEST = 27.0
FLATTEST = -300.0  # nor has a node with a shape this small, at which 1/shape² would overflow
NEGLIGIBLE_COUNT = 1e-12  # of answers at an end; a node with fewer skips that end's derivatives


def log_likelihood(x: Values, censor: Values, log_m: Values, log_n: Values, order: int) -> Jet:
    """The log density of x, or at a censored end the log probability of that end.

    Where derivatives are asked for, the value itself may be left out.
    """
    ends = _reached_ends(x, censor)
    m, n = np.exp(log_m), np.exp(log_n)
    if order == 0 and not ends and (moderate := moderate_log_beta(m, n)) is not None:
        return [special.xlogy(m - 1.0, x) + special.xlog1py(n - 1.0, -x) - moderate]
    log_x, log_rest = np.log(x), np.log1p(-x)
    normaliser = log_beta(log_m, log_n, order, value=bool(ends) or order == 0)
    jet = [_log_kernel(m, n, log_x, log_rest) - normaliser[0] if order == 0 else log_m]
    if order >= 1:
        m_part, n_part = m * log_x, n * log_rest
        jet += [m_part - normaliser[1], n_part - normaliser[2]]
    if order >= 2:
        jet += [m_part - normaliser[3], -normaliser[4], n_part - normaliser[5]]
    if not ends:
        return jet
    shape = np.broadcast(ends[0], np.asarray(log_m), np.asarray(log_n)).shape
    zeros = np.zeros(shape or 1)
    jet = [entry + zeros for entry in jet]
    for is_high, is_at_end in enumerate(ends):
        where = is_at_end & (zeros == 0)
        of_end = _end(censor, log_m, log_n, normaliser, where, is_high)
        for entry, part in zip(jet, of_end, strict=True):
            entry[where] = part
    return jet if shape else [entry[0] for entry in jet]


def _reached_ends(x: Values, censor: Values) -> list[Values]:
    """Where x is at the low censored end, and where at the high one. Empty if it is at neither."""
    if isinstance(censor, float) and censor == 0:
        return []
    is_censored = censor > 0
    ends = [(x <= censor) & is_censored, (x >= 1 - censor) & is_censored]
    return ends if any(map(np.count_nonzero, ends)) else []


def _log_kernel(m: Values, n: Values, log_x: Values, log_rest: Values) -> Values:
    """(m − 1)·log x + (n − 1)·log(1 − x). A shape of 1 adds 0, even where its logarithm is −∞."""
    if np.count_nonzero(np.isinf(np.asarray(log_x + log_rest))):
        log_x, log_rest = (
            wide.where(np.isinf(np.asarray(log)) & (shape == 1), 0.0, log)
            for shape, log in ((m, log_x), (n, log_rest))
        )
    return (m - 1.0) * log_x + (n - 1.0) * log_rest


def _end(
    censor: Values, log_m: Values, log_n: Values, normaliser: Jet, where: Values, is_high: int
) -> Jet:
    """log P(X ≤ censor), or log P(X ≥ 1 − censor), at the points chosen by `where`."""
    zeros = np.zeros(where.shape)
    censor, log_m, log_n, *jet = (
        (part if getattr(part, "shape", None) == where.shape else part + zeros)[where]
        for part in (censor, log_m, log_n, *normaliser)
    )
    if not is_high:
        return log_cdf(np.asarray(censor), log_m, log_n, jet, True)
    swapped = SWAPPED[: len(jet)]
    jet = log_cdf(np.asarray(censor), log_n, log_m, [jet[entry] for entry in swapped], True)
    return [jet[entry] for entry in swapped]


def _bounded(links: Sequence[Values]) -> tuple[Array, Array]:
    excess = np.maximum(np.maximum(*links) - SHARPEST, 0)
    return np.maximum(links[0] - excess, FLATTEST), np.maximum(links[1] - excess, FLATTEST)


class BetaCoefficients:
    """Coefficients of log x, log(1 − x), and being inside, at the low end and at the high end.

    They are m − 1, n − 1, −log B(m, n), log P(X ≤ censor) and log P(X ≥ 1 − censor).
    """

    def __init__(self, censor: Array, links: Sequence[Values], needed: Values, order: int) -> None:
        self.censor, self.links, self.needed, self.order = censor, links, needed, order

    @cached_property
    def jets(self) -> Array:
        """(a jet's entries, n_statistics, n_items, n_nodes)."""
        log_m, log_n = _bounded([link + 0 * self.censor for link in self.links])
        normaliser = log_beta(log_m, log_n, self.order)
        jets = np.zeros((len(normaliser), 5, *log_m.shape))
        jets[[0, 1, 3][: self.order + 1], 0] = np.exp(log_m)
        jets[[0, 2, 5][: self.order + 1], 1] = np.exp(log_n)
        jets[0, :2] -= 1
        for entry, part in zip(jets[:, 2], normaliser, strict=True):
            np.negative(part, out=entry)
        # The high end is the low end of the mirrored law, so one call serves both.
        low, high = np.broadcast_to(self.needed[3:], (2, *log_m.shape))
        swapped = SWAPPED[: len(jets)]

        def both(of_low: Array, of_high: Array) -> Array:
            return np.concatenate([of_low[low], of_high[high]])

        censor = np.broadcast_to(self.censor, log_m.shape)
        mirrored = [both(normaliser[k], normaliser[other]) for k, other in enumerate(swapped)]
        ends = log_cdf(
            both(censor, censor), both(log_m, log_n), both(log_n, log_m), mirrored, False
        )
        lows = np.count_nonzero(low)
        for k, other in enumerate(swapped):
            jets[k, 3][low], jets[other, 4][high] = ends[k][:lows], ends[k][lows:]
        return jets

    @property
    def value(self) -> Array:
        return self.jets[0]

    def differentiated(self, counts: Array, order: int) -> BetaCoefficients:
        return BetaCoefficients(self.censor, self.links, counts > NEGLIGIBLE_COUNT, order)

    def slopes(self, statistic: int) -> tuple[dict[int, Values], None]:
        links = [statistic] if statistic < 2 else [0, 1]
        return {link: self.jets[1 + link, statistic] for link in links}, None

    def gradient(self, counts: Array) -> tuple[Array, Array]:
        return np.einsum("lcjq,cjq->ljq", self.jets[1:3], counts), np.empty((0, counts.shape[1]))

    def curvature(self, counts: Array) -> tuple[Array, Array, Array]:
        by_links = np.einsum("lcjq,cjq->ljq", self.jets[3:], counts)[[[0, 1], [1, 2]]]
        return by_links, np.empty((2, 0, *counts.shape[1:])), np.empty((counts.shape[1], 0, 0))


class BetaLaw:
    """A response is measured as lying between the two censoring points."""

    def __init__(self, censor: Array, links: Sequence[Values]) -> None:
        self.censor = censor
        self.log_m, self.log_n = _bounded([link + 0 * censor for link in links])
        self.m, self.n = np.exp(self.log_m), np.exp(self.log_n)

    def measure(self, x: Array) -> Array:
        return np.clip(x, self.censor, 1 - self.censor)

    def moments(self) -> tuple[Array, Array]:
        # Work from the nearer end, where the small distances keep their digits.
        c, m, n = self.censor, np.minimum(self.m, self.n), np.maximum(self.m, self.n)
        first, second = m / (m + n), m * (m + 1) / ((m + n) * (m + n + 1))
        high = [special.betainc(n, m + power, c) for power in range(3)]
        inside = [special.betainc(n, m + power, 1 - c) - high[power] for power in range(3)]
        width = 1 - 2 * c
        shift = first * inside[1] - c * inside[0] + width * high[0]
        square = second * inside[2] - c * (2 * first * inside[1] - c * inside[0])
        variance = square + width**2 * high[0] - shift**2
        return np.where(self.m <= self.n, c + shift, 1 - c - shift), np.maximum(variance, 0)

    def information(self) -> Array:
        """Minus the expected Hessian: that of log B inside, and each end's own at that end."""

        def by_shapes(jet: Jet) -> Array:
            return np.array([[jet[3] - jet[1], jet[4]], [jet[4], jet[5] - jet[2]]])

        normaliser = log_beta(self.log_m, self.log_n, 2)
        where = np.broadcast_to(self.censor > 0, self.m.shape)
        lost, log_ends = np.zeros((2, 2, *where.shape)), np.full((2, *where.shape), -np.inf)
        for is_high in (0, 1):
            jet = _end(self.censor, self.log_m, self.log_n, normaliser, where, is_high)
            log_ends[is_high][where] = jet[0]
            lost[:, :, where] += np.exp(jet[0]) * by_shapes(jet)
        inside = -np.expm1(log_ends.max(axis=0)) - np.exp(log_ends.min(axis=0))
        return inside * by_shapes(normaliser) - lost

    def below(self, x: Values) -> Array:
        return np.asarray(special.betainc(self.m, self.n, x), float)

    def density(self, x: Values) -> Array:
        return np.exp(log_likelihood(x, np.float64(0), self.log_m, self.log_n, 0)[0])

    def quantile(self, probability: Values) -> Array:
        return np.asarray(special.betaincinv(self.m, self.n, probability), float)

    def draw(self, rng: np.random.Generator) -> Array:
        tiny = np.finfo(float).tiny  # NumPy refuses a shape that has underflowed to zero
        return rng.beta(np.maximum(self.m, tiny), np.maximum(self.n, tiny))


class BetaItems:
    contexts = (None,)

    def __init__(self, censor: Array) -> None:
        self.censor = censor  # (n_items, 1)

    def take(self, items: Values) -> BetaItems:
        return BetaItems(self.censor[items])

    def statistics(self, x: Values, series: Series | None) -> tuple[list[Values], Array]:
        inside, low, high = zones(x, self.censor)
        log_x = np.log(x, where=inside, out=np.zeros(x.shape))
        log_rest = np.negative(x, where=inside, out=np.zeros(x.shape))
        return [log_x, np.log1p(log_rest, out=log_rest), inside, low, high], np.empty((0, len(x)))

    def exposure(self, statistics: Sequence[Values]) -> list[Values]:
        return [statistics[2] + statistics[3] + statistics[4]]

    def coefficients(
        self, links: Sequence[Values], intercepts: Array, needed: Values
    ) -> BetaCoefficients:
        return BetaCoefficients(self.censor, links, needed, 0)

    def law(self, links: Sequence[Values], intercepts: Array, previous: Values) -> BetaLaw:
        return BetaLaw(self.censor, links)


@dataclass(frozen=True)
class Beta:
    support: type[Support] = Interval
    categories: None = None
    series: bool = False
    steps: None = None

    def items(self, supports: Sequence[Support]) -> BetaItems:
        return BetaItems(np.array([[support.censor] for support in supports]))

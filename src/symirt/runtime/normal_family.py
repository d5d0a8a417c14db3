"""The logit-normal family, with censored ends: y = logit X ~ N(μ, σ²).

Its links are μ and log σ.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from .family import Series
from .jets import JetCoefficients
from .special import inverse_mills, log_normal_cdf, logistic, logistic_slope, mills_excess
from .supports import Interval, Support, zones
from .types import JET_LENGTHS, Array, Jet, Values
from .wide import where

LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
REACH = 9.0  # SDs, beyond which a normal has no mass that a float can hold beside 1
# logistic(μ + σz) has poles π/σ from the real line, so the trapezoid rule with this step in σz
# errs by about e^(−2π²/STEP), or 1e-14 (Trefethen & Weideman 2014).
STEP = 0.6
WIDEST = 30.0  # a larger σ gets no finer step, and its moments lose digits
NODES, WEIGHTS = np.polynomial.legendre.leggauss(48)  # for the moments between the ends
SHARPEST = -12.0  # log σ; below it Σ statistic·coefficient would cancel to rounding error


def _inside(y: Values, mean: Values, log_sd: Values, order: int) -> Jet:
    """The log density of y, and its derivatives by μ and log σ."""
    scale = np.exp(-log_sd)
    z = (y - mean) * scale
    jet = [-0.5 * z * z - log_sd - LOG_ROOT_TWO_PI]
    if order >= 1:
        jet += [z * scale, z * z - 1]
    if order >= 2:
        jet += [-scale * scale, -2 * z * scale, -2 * z * z]
    return jet


def _end(censor: Values, side: Values, mean: Values, log_sd: Values, order: int) -> Jet:
    """The same for log Φ(u), the probability of the low end (side −1) or of the high one (1)."""
    scale = np.exp(-log_sd)
    u = (special.logit(censor) + side * mean) * scale
    jet = [log_normal_cdf(u)]
    if order >= 1:
        slope = inverse_mills(u)
        jet += [slope * side * scale, -slope * u]
    if order >= 2:
        excess = mills_excess(u)
        second = slope * (excess * u - 1)
        jet += [-slope * excess * scale * scale, second * side * scale, -second * u]
    return jet


def log_likelihood(x: Values, censor: Values, mean: Values, log_sd: Values, order: int) -> Jet:
    """The log density of x, or at a censored end the log probability of that end."""
    jet = _inside(special.logit(x), mean, log_sd, order)
    jet[0] = where((x > 0) & (x < 1), jet[0] - np.log(x) - np.log1p(-x), -np.inf)
    is_high = x >= 1 - censor
    is_end = (censor > 0) & (is_high | (x <= censor))
    if not np.count_nonzero(is_end):
        return jet
    end = _end(censor, 2.0 * is_high - 1, mean, log_sd, order)
    return [where(is_end, own, other) for own, other in zip(end, jet, strict=True)]


def _trapezoid(mean: Values, log_sd: Values) -> tuple[Array, Array]:
    """Values of y on a new last axis, and their weights. In a tail the mass of X² lies 2σ off."""
    mean, sd = np.asarray(mean, float), np.exp(np.asarray(log_sd, float))
    widest = float(np.fmin(sd, WIDEST).max(initial=1.0))
    step = STEP / widest
    count = math.ceil((REACH + 2 * widest) / step)
    z = step * np.arange(-count, count + 1)
    return mean[..., None] + sd[..., None] * z, step * np.exp(-0.5 * z * z - LOG_ROOT_TWO_PI)


def mean(location: Values, log_sd: Values) -> Values:
    y, weights = _trapezoid(location, log_sd)
    return logistic(y) @ weights


def variance(location: Values, log_sd: Values) -> Values:
    """From the nearer end, where small distances keep their digits."""
    y, weights = _trapezoid(-abs(location), log_sd)
    x = logistic(y)
    return (x - (x @ weights)[..., None]) ** 2 @ weights


def mean_slope(location: Values, log_sd: Values) -> Values:
    """By μ."""
    y, weights = _trapezoid(location, log_sd)
    return logistic_slope(y) @ weights


def mean_curvature(location: Values, log_sd: Values) -> Values:
    """The second derivative by μ. By Stein's lemma, σ² times it is the derivative by log σ."""
    y, weights = _trapezoid(location, log_sd)
    return -(logistic_slope(y) * np.tanh(y / 2)) @ weights


def _coefficients(censor: Array, links: Sequence[Values], needed: Values, order: int) -> Jet:
    """Of y, y², being inside, being at the low and the high end, and log dy/dx.

    The first two are μ/σ² and −1/(2σ²), from expanding −(y − μ)²/(2σ²).
    """
    mean, log_sd, censor = np.broadcast_arrays(links[0], np.maximum(links[1], SHARPEST), censor)
    precision, size = np.exp(-2 * log_sd), JET_LENGTHS[order]
    ratio = mean * precision
    jets = np.zeros((size, 6, *mean.shape))
    of_y = (ratio, precision, -2 * ratio, 0, -2 * precision, 4 * ratio)
    for entry, part in zip(jets[:, 0], of_y, strict=False):
        entry[...] = part
    jets[:, 1] = np.multiply.outer([-0.5, 0, 1, 0, 0, -2][:size], precision)
    jets[:, 2] = _inside(0.0, mean, log_sd, order)
    for statistic, side in ((3, -1.0), (4, 1.0)):
        at = np.broadcast_to(needed[statistic], mean.shape)
        jets[:, statistic, at] = _end(censor[at], side, mean[at], log_sd[at], order)
    jets[0, 5] = 1
    return [jets[0], jets[1:3], jets[[[3, 4], [4, 5]]] if order == 2 else None]


class NormalLaw:
    """A response is measured as lying between the two censoring points."""

    def __init__(self, censor: Array, links: Sequence[Values]) -> None:
        self.censor = censor
        self.mean, self.log_sd, _ = np.broadcast_arrays(*links, censor)
        self.sd = np.exp(self.log_sd)

    def _bounds(self) -> tuple[Array, Array]:
        """The censoring points, in SDs from the mean."""
        edge = special.logit(self.censor)
        low, high = (np.clip((y - self.mean) / self.sd, -REACH, REACH) for y in (edge, -edge))
        return low, high

    def measure(self, x: Array) -> Array:
        return np.clip(x, self.censor, 1 - self.censor)

    def moments(self) -> tuple[Array, Array]:
        low, high = self._bounds()
        centre = self.measure(logistic(self.mean))
        masses = [special.ndtr(low), special.ndtr(-high)]
        distances = [self.censor - centre, 1 - self.censor - centre]
        first, second = (
            masses[0] * distances[0] ** k + masses[1] * distances[1] ** k for k in (1, 2)
        )
        half = (high - low) / 2
        for node, weight in zip(NODES, WEIGHTS, strict=True):
            z = low + half * (1 + node)
            distance = logistic(self.mean + self.sd * z) - centre
            part = weight * half * np.exp(-0.5 * z * z - LOG_ROOT_TWO_PI) * distance
            first, second = first + part, second + part * distance
        return centre + first, np.maximum(second - first**2, 0)

    def information(self) -> Array:
        """The integral of the squared score between the ends, and then each end's own."""
        low, high = self._bounds()
        inside = special.ndtr(high) - special.ndtr(low)
        of_mean, across, of_sd = inside, 0 * inside, 2 * inside
        for u, side in ((low, 1), (-high, -1)):
            height, excess = np.exp(-0.5 * u * u - LOG_ROOT_TWO_PI), mills_excess(u)
            of_mean = of_mean + height * excess
            across = across + side * height * (1 + u * excess)
            of_sd = of_sd + height * u * (1 + u * excess)
        return np.array([[of_mean / self.sd**2, across / self.sd], [across / self.sd, of_sd]])

    def below(self, x: Values) -> Array:
        return np.asarray(special.ndtr((special.logit(x) - self.mean) / self.sd), float)

    def density(self, x: Values) -> Array:
        return np.exp(log_likelihood(x, np.float64(0), self.mean, self.log_sd, 0)[0])

    def quantile(self, probability: Values) -> Array:
        return logistic(self.mean + self.sd * special.ndtri(probability))

    def draw(self, rng: np.random.Generator) -> Array:
        return logistic(rng.normal(self.mean, self.sd))


class NormalItems:
    contexts = (None,)

    def __init__(self, censor: Array) -> None:
        self.censor = censor  # (n_items, 1)

    def take(self, items: Values) -> NormalItems:
        return NormalItems(self.censor[items])

    def statistics(self, x: Values, series: Series | None) -> tuple[list[Values], Array]:
        inside, low, high = zones(x, self.censor)
        share = np.where(inside, x, 0.5)
        y, log_slope = special.logit(share), -np.log(share * (1 - share)) * inside
        return [y, y * y, inside, low, high, log_slope], np.empty((0, len(x)))

    def exposure(self, statistics: Sequence[Values]) -> list[Values]:
        return [statistics[2] + statistics[3] + statistics[4]]

    def coefficients(
        self, links: Sequence[Values], intercepts: Array, needed: Values
    ) -> JetCoefficients:
        return JetCoefficients(partial(_coefficients, self.censor, links, needed))

    def law(self, links: Sequence[Values], intercepts: Array, previous: Values) -> NormalLaw:
        return NormalLaw(self.censor, links)


@dataclass(frozen=True)
class Normal:
    support: type[Support] = Interval
    categories: None = None
    series: bool = False
    steps: None = None

    def items(self, supports: Sequence[Support]) -> NormalItems:
        return NormalItems(np.array([[support.censor] for support in supports]))

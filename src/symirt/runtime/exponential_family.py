"""Maximum-entropy laws on 0-1 and on the counts: p(x) ∝ base(x)·exp(Σ link·f(x)).

All that fitting needs is a law's `Moments` over a range of answers. The derivatives of a log mass
by the links are the means of the statistics f, and its second derivatives their covariances.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from .family import Series
from .jets import JetCoefficients
from .special import logistic
from .supports import Counts, Interval, Support, zones
from .types import Array, Values

# A sum is accepted once every other term of it gives the same to this. Halving a step of the
# tanh-sinh rule about squares its error (Takahasi & Mori 1974).
AGREEMENT = 1e-7
STEPS = [2.0**-k for k in range(4, 10)]  # of that rule, tried in turn; beyond them a result is NaN
REACH = 4.0  # of its variable, where a node lies 1e-37 from its end
LENGTHS = [4**k for k in range(3, 8)]  # of a sum over the counts, likewise
LAST_TERM = 1e-18  # of such a sum, relative to the whole
NEWTON_STEPS = 5  # of a quantile, from the nearest node
NARROWEST = np.finfo(float).eps ** 4  # stands for an interval of no width, which has no nodes
ROUNDING = 1e-12  # by which the sum of all probabilities may fall short of 1


def log_factorial(x: Values) -> Values:
    return special.gammaln(x + 1)


class Moments(NamedTuple):
    log_mass: Array
    means: Array
    """Of x and then of each f, on the first axis."""
    covariances: Array


class Nodes(NamedTuple):
    """A law, as a sum over some answers, which are on the first axis."""

    values: list[Array]
    """x, and then each f."""
    p: Array
    log_mass: Array

    def moments(self) -> Moments:
        means = [(self.p * value).sum(axis=0) for value in self.values]
        centred = [value - mean for value, mean in zip(self.values, means, strict=True)]
        products = [
            [np.einsum("n...,n...,n...->...", self.p, a, b) for a in centred] for b in centred
        ]
        return Moments(self.log_mass, np.array(means), np.array(products))


@dataclass(frozen=True)
class Exponential:
    statistics: Callable[[Values, Values], list[Values]]
    """log base, and then each f, from x and 1 − x."""
    partition: Callable[..., Any] | None = None
    """`Moments` from the links, where they have a closed form."""
    on_counts: bool = False
    categories: None = None
    series: bool = False
    steps: None = None

    @property
    def support(self) -> type[Support]:
        return Counts if self.on_counts else Interval

    def items(self, supports: Sequence[Support]) -> ExponentialItems:
        return ExponentialItems(self, np.array([[support.censor] for support in supports]))

    def exponent(self, links: Sequence[Values], x: Values, rest: Values) -> Array:
        log_base, *f = self.statistics(x, rest)
        return sum((link * each for link, each in zip(links, f, strict=True)), log_base)

    def nodes(self, links: Sequence[Values], width: Values = 1.0, is_high: Values = False) -> Nodes:
        """Those of the whole law, or of the part of 0-1 within `width` of one end."""
        like = np.broadcast(*links, width, is_high)
        rules = _sums(like.ndim) if self.on_counts else _quadratures(like.ndim, width, is_high)
        for x, rest, log_weights in rules:
            terms = self.exponent(links, x, rest) + log_weights
            top = terms.max(axis=0)
            p = np.exp(terms - top)
            total = p.sum(axis=0)
            p /= total
            if self.on_counts:
                is_unsettled = p[-1] > LAST_TERM
            else:
                is_coarse = abs(2 * p[::2].sum(axis=0) - 1) > AGREEMENT
                is_unsettled = is_coarse | (p[0] + p[-1] > AGREEMENT**2)
            if not is_unsettled.any():
                break
        unknown = np.where(is_unsettled, np.nan, 0.0)
        values = [x, *self.statistics(x, rest)[1:]]
        return Nodes(values, p + unknown, top + np.log(total) + unknown)

    def whole(self, links: Sequence[Values]) -> Moments:
        links = np.broadcast_arrays(*(np.asarray(link, float) for link in links))
        if self.partition is None:
            return self.nodes(links).moments()
        return Moments(*map(np.array, self.partition(*links)))

    def moments(self, *links: Values) -> list[Values]:
        """For generated code: the mean of x, and then the covariances of x and each f."""
        _, means, covariances = self.whole(links)
        return [means[0], *covariances[np.tril_indices(len(means))]]

    def log_likelihood(self, x: Values, censor: Values, *links: Values) -> list[Values]:
        """For generated code: the value, its gradient by the links, and its lower Hessian."""
        x, censor, *weights = np.broadcast_arrays(
            *(np.asarray(v, float) for v in (x, censor, *links))
        )
        whole, is_high = self.whole(weights), x >= 1 - censor
        value = np.array(self.exponent(weights, x, 1 - x))
        own = np.array(self.statistics(x, 1 - x)[1:])
        hessian = -whole.covariances[1:, 1:]
        is_end = (censor > 0) & (is_high | (x <= censor))
        if is_end.any():
            at_ends = [weight[is_end] for weight in weights]
            end = self.nodes(at_ends, censor[is_end], is_high[is_end]).moments()
            value[is_end], own[:, is_end] = end.log_mass, end.means[1:]
            hessian[:, :, is_end] += end.covariances[1:, 1:]
        lower = hessian[np.tril_indices(len(own))]
        return [value - whole.log_mass, *(own - whole.means[1:]), *lower]


def _quadratures(dimensions: int, width: Values, is_high: Values) -> Iterator[tuple[Array, ...]]:
    """x, 1 − x and log weights, by the tanh-sinh rule, which minds no pole at an end."""
    for step in STEPS:
        t = np.arange(-REACH, REACH + step, step).reshape(-1, *[1] * dimensions)
        near, far = logistic(np.pi * np.sinh(t)), logistic(-np.pi * np.sinh(t))
        own, other = width * near, 1 - width + width * far
        log_weights = np.log(step * np.pi * np.cosh(t) * near * far * width)
        yield np.where(is_high, other, own), np.where(is_high, own, other), log_weights


def _sums(dimensions: int) -> Iterator[tuple[Array, ...]]:
    for length in LENGTHS:
        x = np.arange(length, dtype=float).reshape(-1, *[1] * dimensions)
        yield x, 1 - x, np.zeros_like(x)


def _coefficients(
    family: Exponential, censor: Array, links: Sequence[Values], order: int
) -> list[Array]:
    """Of being inside, being at the low and the high end, log base, and each f."""
    links, size = np.broadcast_arrays(*links, censor)[:-1], len(links)
    value = np.zeros((4 + size, *links[0].shape))
    first, second = np.zeros((size, *value.shape)), np.zeros((size, size, *value.shape))
    value[3], value[4:], first[range(size), range(4, 4 + size)] = 1, links, 1
    parts = [(slice(3), -1, family.whole(links)), *_ends(family, censor, links)]
    for rows, sign, (log_mass, means, covariances) in parts:
        value[rows] += sign * log_mass
        first[:, rows] += sign * means[1:, None]
        second[:, :, rows] += sign * covariances[1:, 1:, None]
    return [value, first, second]


def _ends(
    family: Exponential, censor: Array, links: Sequence[Values]
) -> list[tuple[slice, int, Moments]]:
    """With each end's row of coefficients. One that is not censored gets a negligible width."""
    width, sides = np.maximum(censor, NARROWEST), range(2 * bool(censor.any()))
    return [(slice(1 + k, 2 + k), 1, family.nodes(links, width, bool(k)).moments()) for k in sides]


class _Law:
    def __init__(self, family: Exponential, censor: Array, links: Sequence[Values]) -> None:
        self.family, self.censor, self.links = family, censor, links

    @cached_property
    def _whole(self) -> Moments:
        return self.family.whole(self.links)

    @cached_property
    def _ends(self) -> list[tuple[Array, Moments]]:
        """Each censored end's probability, and its own moments."""
        ends = (end for *_, end in _ends(self.family, self.censor, self.links))
        return [(np.exp(end.log_mass - self._whole.log_mass), end) for end in ends]

    def measure(self, x: Array) -> Array:
        return np.clip(x, self.censor, 1 - self.censor) if self.censor.any() else x

    def moments(self) -> tuple[Array, Array]:
        """Those of x, with each end's answers moved to its censoring point."""
        mean, square = self._whole.means[0], self._whole.covariances[0, 0]
        shift = np.zeros_like(mean)
        for (p, end), point in zip(self._ends, (self.censor, 1 - self.censor), strict=False):
            shift = shift + p * (point - end.means[0])
            lost = end.covariances[0, 0] + (end.means[0] - mean) ** 2
            square = square + p * ((point - mean) ** 2 - lost)
        return mean + shift, np.maximum(square - shift**2, 0)

    def information(self) -> Array:
        lost = sum(p * end.covariances for p, end in self._ends)
        return (self._whole.covariances - lost)[1:, 1:]

    def density(self, x: Values) -> Array:
        x = np.asarray(x, float)
        return np.exp(self.family.exponent(self.links, x, 1 - x) - self._whole.log_mass)

    def quantile(self, probability: Values) -> Array:
        raise NotImplementedError

    def draw(self, rng: np.random.Generator) -> Array:
        return self.quantile(1 - rng.random(self._whole.log_mass.shape))


class IntervalLaw(_Law):
    def below(self, x: Values) -> Array:
        width = np.clip(x, NARROWEST, 1)
        return np.exp(self.family.nodes(self.links, width).log_mass - self._whole.log_mass)

    def quantile(self, probability: Values) -> Array:
        """By Newton's method, between the nodes on either side of the nearest one."""
        (x, *_), p, _ = self.family.nodes(self.links)
        x, passed = x.ravel(), sum(below < probability for below in p.cumsum(axis=0))
        low, found, high = (x[np.clip(passed + k, 0, len(x) - 1)] for k in (-1, 0, 1))
        for _ in range(NEWTON_STEPS):
            step = np.nan_to_num((self.below(found) - probability) / self.density(found))
            found = np.clip(found - step, low, high)
        return found


class CountLaw(_Law):
    def density(self, x: Values) -> Array:
        return super().density(np.rint(x))

    def below(self, x: Values) -> Array:
        counts = range(math.floor(min(np.nanmax(x), LENGTHS[-1])) + 1)
        return sum((self.density(k) * (k <= x) for k in counts), 0 * self._whole.log_mass * x)

    def quantile(self, probability: Values) -> Array:
        """It is NaN beyond the longest sum."""
        left = probability * (1 - ROUNDING) + 0 * self._whole.log_mass
        found = np.zeros_like(left)
        for k in range(LENGTHS[-1]):
            left -= self.density(k)
            found += left > 0
            if not (left > 0).any():
                break
        return np.where(left <= 0, found, np.nan)


class ExponentialItems:
    contexts = (None,)

    def __init__(self, family: Exponential, censor: Array) -> None:
        self.family, self.censor = family, censor  # (n_items, 1)

    def take(self, items: Values) -> ExponentialItems:
        return ExponentialItems(self.family, self.censor[items])

    def statistics(self, x: Values, series: Series | None) -> tuple[list[Values], Array]:
        nowhere = np.zeros(x.shape, bool)
        places = (x >= 0, nowhere, nowhere) if self.family.on_counts else zones(x, self.censor)
        x = np.where(places[0], x, 0.5)
        values = (value * places[0] for value in self.family.statistics(x, 1 - x))
        return [*places, *(value.astype(float) for value in values)], np.empty((0, len(x)))

    def exposure(self, statistics: Sequence[Values]) -> list[Values]:
        return [statistics[0] + statistics[1] + statistics[2]]

    def coefficients(
        self, links: Sequence[Values], intercepts: Array, needed: Values
    ) -> JetCoefficients:
        return JetCoefficients(partial(_coefficients, self.family, self.censor, links))

    def law(self, links: Sequence[Values], intercepts: Array, previous: Values) -> Any:
        return (CountLaw if self.family.on_counts else IntervalLaw)(self.family, self.censor, links)

"""What a fit expects along one trait, on the model's scale. Arrays end in item × position."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from symirt.estimation.estimate import Estimate
from symirt.runtime.types import Array
from symirt.specification.laws import JoinedLaw
from symirt.specification.scales import to_natural

from .information import information_by_context
from .slopes import standard_errors

ANSWERS = 199  # at which a density is evaluated
NEAREST = 0.005  # to an end of the scale, where a density may be infinite
EDGE = 1e-9  # of the scale; nearer to an end, rounding would show in the log odds
DOUBLINGS = 30  # of a chain's length, after which it has forgotten its first answer


@dataclass(frozen=True)
class Curves:
    """Any other trait is held at its mean. A diary is taken in its long run."""

    estimate: Estimate
    items: NDArray[np.intp]
    trait: int
    positions: Array

    @cached_property
    def traits(self) -> Array:
        means = self.estimate.moments.mean
        traits = np.repeat(means[:, None], len(self.positions), axis=1)
        traits[self.trait] = self.positions
        return traits

    @property
    def is_of_change(self) -> bool:
        """Whether the trait governs how far answers move, since no item can absorb its level."""
        specification = self.estimate.specification
        return specification.is_diary and not specification.traits[self.trait].shifts

    def _uncensored(self, rows: slice) -> JoinedLaw:
        return self.estimate.law(self.traits, items=self.items[rows], censored=False)

    def band(self, row: int, level: float) -> Array:
        """The two ends of the central range that holds this share of one slider's answers."""
        tails = np.array([[1 - level], [1 + level]]) / 2
        return self._uncensored(slice(row, row + 1)).quantile(tails)

    def densities(self, row: int) -> tuple[Array, Array]:
        """Answers between one slider's censoring points, and their density at each position."""
        margin = max(self.estimate.layout.items[self.items[row]].censor, NEAREST)
        answers = np.linspace(margin, 1 - margin, ANSWERS) * self.estimate.tops[self.items[row]]
        return answers, self._uncensored(slice(row, row + 1)).density(answers[:, None])

    @cached_property
    def _laws(self) -> list[JoinedLaw]:
        contexts = self.estimate.specification.contexts
        return [self.estimate.law(self.traits, previous, items=self.items) for previous in contexts]

    @cached_property
    def conditional(self) -> Array:
        """Previous category × category. Outside a diary the first axis has one entry."""
        categories = range(max(item.categories for item in self.estimate.layout.items))
        return np.array([[law.density(k) for k in categories] for law in self._laws])

    @cached_property
    def context_shares(self) -> Array:
        """How often each previous category comes up: the chain's stationary law."""
        if not self.estimate.specification.is_diary:
            return np.ones((1, len(self.items), len(self.positions)))
        chain = np.moveaxis(self.conditional, (0, 1), (2, 3))
        for _ in range(DOUBLINGS):
            chain = chain @ chain
            chain /= chain.sum(axis=-1, keepdims=True)
        return np.moveaxis(chain.mean(axis=2), -1, 0)

    @cached_property
    def probabilities(self) -> Array:
        """Of each category."""
        return np.einsum("pjq,pkjq->kjq", self.context_shares, self.conditional)

    @cached_property
    def answer(self) -> Array:
        """The expected answer."""
        if not self.estimate.specification.is_diary:
            return self._uncensored(slice(None)).moments()[0]
        return np.tensordot(np.arange(len(self.probabilities)), self.probabilities, 1)

    @cached_property
    def change(self) -> Array:
        """In a diary, the expected distance from the previous answer."""
        return (self.context_shares * [law.moments()[0] for law in self._laws]).sum(axis=0)

    @property
    def curve(self) -> Array:
        """What the trait governs: the expected change, or else the expected answer."""
        return self.change if self.is_of_change else self.answer

    def confidence_band(self, level: float) -> Array:
        """(2, n_items, n_positions): at each position an interval for `curve`, by the delta method.

        It is symmetric in the log odds of the curve's share of the scale, and so stays inside it.
        With no top, that is the log of the curve: the odds are curve/(1 − curve/top).
        """
        supports = [self.estimate.layout.items[item].support for item in self.items]
        inverse_tops = np.array([[each.is_bounded / each.top] for each in supports])

        def log_odds(estimate: Estimate) -> Array:
            curve = replace(self, estimate=estimate).curve
            return np.log(np.maximum(curve, EDGE) / np.maximum(1 - curve * inverse_tops, EDGE))

        margin = ndtri((1 + level) / 2) * standard_errors(self.estimate, log_odds, self.items)
        return 1 / (np.exp(np.array([margin, -margin]) - log_odds(self.estimate)) + inverse_tops)

    @cached_property
    def information(self) -> Array:
        """In one answer, with any other trait known."""
        given = information_by_context(self.estimate, self.traits)
        own = given[:, self.trait, self.trait, self.items]
        return (self.context_shares * own).sum(axis=0)

    def processes(self, row: int) -> dict[str, Array]:
        """Of one item: the solutions of its model's differential equations."""
        item_set, position = self.estimate.specification.find(self.items[row])
        model = item_set.model
        natural = to_natural(model, item_set.table(self.estimate.point)[:, [position]])
        own = item_set.traits[: sum(not trait.is_adjustment for trait in model.traits)]
        arguments = *self.traits[own], *natural[: len(model.parameters)]
        return {name: process(*arguments) for name, process in model.processes.items()}

    def halfway(self) -> Array:
        """Where each expected answer crosses the middle of its scale; ±∞ if off the positions."""
        excess = self.answer - self.estimate.tops[self.items, None] / 2
        return np.array([_crossing(self.positions, row) for row in excess])


def _crossing(positions: Array, values: Array) -> float:
    steps = np.flatnonzero((values[:-1] < 0) != (values[1:] < 0))
    if not len(steps):
        return np.inf if abs(values[-1]) < abs(values[0]) else -np.inf
    at = steps[0]
    share = values[at] / (values[at] - values[at + 1])
    return float(positions[at] + share * (positions[at + 1] - positions[at]))

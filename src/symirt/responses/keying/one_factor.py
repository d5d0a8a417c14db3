"""A one-factor model of the answers that were given, for designs in which most were not.

    answer_ij = mean_j ± loading θ_i + error_ij,   θ ~ N(0, 1),   error_j ~ N(0, noise_j)

An adaptive test gives hard items to those who answered well, so the raw correlations among its
items say nothing of their keying. A likelihood stays valid, since the choice of items depends only
on answers that are in the data (Rubin 1976, Biometrika 63). Such data says little about each
loading, and free ones take wrong signs by chance, so all have one size and differ only in sign.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import betaln

from symirt.responses.keying.adaptive import z_by_design
from symirt.responses.keying.answers import NO_VARIANCE, ones_for
from symirt.runtime.types import Array

_POWER_STEPS = 30
_FIRST_LOADING = 0.5
_MOST_STEPS = 200
_FIRST_STEPS = 3
"""Enough for a first look at the items as they are given."""
_SMALL_GAIN = 0.02
"""In the log likelihood, for one step. Only the signs of the loadings are wanted."""
_LEAST_LOADING = 0.35
"""That of a weak item. Without it, EM can shrink the factor away before the means have spread."""
_CLEAR_Z = 2.0
PLAIN_Z = 5.0
"""Where every item rises with the rest so plainly, no other signs are tried."""
_LEAST_NOISE = 0.2
"""As a share of an item's variance. It keeps a rarely answered item from becoming the factor."""


@dataclass(frozen=True)
class OneFactor:
    answers: csr_array
    """(n_items, n_persons), with mean 0 and variance 1 in each item. Zeros are stored."""
    answered: csr_array
    """1 for each stored answer."""
    means: Array
    loadings: Array
    noise: Array

    @classmethod
    def fitted(cls, answers: csr_array, signs: Array, most_steps: int = _MOST_STEPS) -> OneFactor:
        """By EM (Rubin and Thayer 1982, Psychometrika 47), from loadings with the given signs."""
        noise = np.full(len(signs), 1 - _FIRST_LOADING**2)
        model = cls(answers, ones_for(answers), 0 * signs, _FIRST_LOADING * signs, noise)
        for _ in range(most_steps):
            before, model = model, model._improved()
            if model.gain - before.gain < _SMALL_GAIN:
                break
        return model

    @cached_property
    def counts(self) -> Array:
        return np.diff(self.answers.indptr).astype(np.float64)

    @cached_property
    def _posterior(self) -> tuple[Array, Array]:
        """Each person's posterior precision, and their posterior mean times it."""
        weights = self.loadings / self.noise
        precision = 1 + (weights * self.loadings) @ self.answered
        return precision, weights @ self.answers - (weights * self.means) @ self.answered

    @cached_property
    def gain(self) -> float:
        """The log likelihood, less that of independent items."""
        precision, weighted = self._posterior
        by_item = self.counts * (np.log(self.noise) + (1 + self.means**2) / self.noise - 1)
        return float((weighted**2 / precision - np.log(precision)).sum() - by_item.sum()) / 2

    def _improved(self) -> OneFactor:
        """Each item's regression on θ, over the posteriors of those who answered it."""
        precision, weighted = self._posterior
        theta, counts = weighted / precision, np.maximum(self.counts, 1)
        level = self.answered @ theta / counts
        variance = self.answered @ (theta**2 + 1 / precision) / counts - level**2
        covariance = self.answers @ theta / counts
        signs = np.sign(self.loadings)
        loadings = signs * max(counts @ (signs * covariance) / (counts @ variance), _LEAST_LOADING)
        noise = np.maximum(1 - 2 * loadings * covariance + loadings**2 * variance, _LEAST_NOISE)
        return OneFactor(self.answers, self.answered, -loadings * level, loadings, noise)

    @cached_property
    def z(self) -> Array:
        """For each item, the score test of a loading of 0.

        It is √count times the item's correlation with θ as a person's other answers estimate it.
        """
        precision, weighted = self._posterior
        item = np.repeat(np.arange(len(self.counts)), np.diff(self.answers.indptr))
        person, answers = self.answers.indices, self.answers.data
        weights = (self.loadings / self.noise)[item]
        rest = weighted[person] - weights * (answers - self.means[item])
        rest /= precision[person] - weights * self.loadings[item]
        counts = np.maximum(self.counts, 1)
        level, square, product = (
            np.bincount(item, values, len(counts)) / counts
            for values in (rest, rest**2, rest * answers)
        )
        return product * np.sqrt(self.counts / np.maximum(square - level**2, NO_VARIANCE))

    @cached_property
    def evidence(self) -> float:
        """The log posterior of the signs, up to a constant.

        Half of the prior is on no reversed item, and the rest is even over their number.
        """
        count = np.count_nonzero(self.loadings < 0)
        others = len(self.loadings) - count
        return self.gain + (float(betaln(count + 1, others + 1)) if count and others else 0.0)


def likeliest_signs(answers: csr_array) -> OneFactor:
    """Reached by changing signs from three starts: as given, by correlations and by the design."""
    rising = np.ones(answers.shape[0])
    tried: dict[bytes, OneFactor] = {}

    def fitted(is_reversed: NDArray[np.bool_]) -> OneFactor:
        if (key := is_reversed.tobytes()) not in tried:
            tried[key] = OneFactor.fitted(answers, np.where(is_reversed, -1.0, 1.0))
        return tried[key]

    def resigned(model: OneFactor) -> OneFactor:
        """With the signs of its items' z, for as long as that raises the evidence."""
        z = model.z
        best = max(fitted(z < -_CLEAR_Z), fitted(z < 0), key=lambda other: other.evidence)
        return resigned(best) if best.evidence > model.evidence else model

    as_given = OneFactor.fitted(answers, rising, _FIRST_STEPS)
    if (as_given.z > PLAIN_Z).all():
        return as_given
    starts = [rising, _first_component(answers), z_by_design(answers)]
    return max((resigned(fitted(signs < 0)) for signs in starts), key=lambda model: model.evidence)


def _first_component(answers: csr_array) -> Array:
    """By power iteration, which needs no matrix of items × items. A start needs only its signs."""
    counts = np.maximum(np.diff(answers.indptr), 1)
    component = np.cos(np.arange(len(counts)))
    for _ in range(_POWER_STEPS):
        component = answers @ (component @ answers) / counts
        component /= np.abs(component).max() or 1
    return component * np.sign(component.sum())

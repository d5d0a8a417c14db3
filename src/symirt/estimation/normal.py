"""The traits' normal distribution, on working values: means, log SDs, atanh of a correlation."""

import math

import numpy as np

from symirt.runtime.types import Array


def size(traits: int) -> int:
    return 3 * traits - 1


def moments(values: Array) -> tuple[Array, Array, float]:
    """The means, the SDs and the correlation."""
    traits = len(values) // 2
    correlation = math.tanh(values[-1]) if traits == 2 else 0.0
    return values[:traits], np.exp(values[traits : 2 * traits]), correlation


def draw(values: Array, persons: int, rng: np.random.Generator) -> Array:
    mean, sd, correlation = moments(values)
    standard = rng.standard_normal((len(mean), persons))
    standard[1:] = correlation * standard[0] + math.sqrt(1 - correlation**2) * standard[1:]
    return mean[:, None] + sd[:, None] * standard


class Normal:
    """The log density at some nodes (trait × node), and its derivatives by the working values."""

    def __init__(self, values: Array, nodes: Array) -> None:
        self.traits = len(nodes)
        mean, self.sd, self.correlation = moments(values)
        self.standard = (nodes - mean[:, None]) / self.sd[:, None]
        constant = (
            -sum(values[self.traits : 2 * self.traits]) - self.traits * math.log(math.tau) / 2
        )
        if self.traits == 1:
            self.precision, self.pull = np.ones((1, 1)), self.standard
        else:
            even, odd = np.cosh(2 * values[-1]), np.sinh(2 * values[-1])
            self.precision = np.array([[even + 1, -odd], [-odd, even + 1]]) / 2
            self.turn = np.array([[odd, -even], [-even, odd]])  # the precision's derivative
            self.bend = 2 * np.array([[even, -odd], [-odd, even]])
            self.pull = self.precision @ self.standard
            constant += np.log(np.cosh(values[-1]))
        self.value = constant - 0.5 * (self.standard * self.pull).sum(axis=0)

    def slopes(self) -> Array:
        rows = [self.pull / self.sd[:, None], self.pull * self.standard - 1]
        if self.traits == 2:
            rows.append((self.correlation - 0.5 * self._form(self.turn))[None])
        return np.concatenate(rows)

    def curvature(self, weights: Array) -> Array:
        """Σ weight · second derivatives."""
        traits, each = self.traits, np.arange(self.traits)
        moves = np.zeros((2 * traits, *self.standard.shape))  # of the standard scores, by value
        moves[each, each], moves[traits + each, each] = -1 / self.sd[:, None], -self.standard
        hessian = np.zeros((size(traits), size(traits)))
        pulled = (self.precision @ moves * weights).reshape(2 * traits, -1)
        hessian[: 2 * traits, : 2 * traits] = -pulled @ moves.reshape(2 * traits, -1).T
        by_mean = self.pull @ weights / self.sd
        hessian[each, traits + each] -= by_mean
        hessian[traits + each, each] -= by_mean
        hessian[traits + each, traits + each] -= (self.pull * self.standard) @ weights
        if traits == 2:
            edge = -(moves * (self.turn @ self.standard)).sum(axis=1) @ weights
            hessian[-1, :-1] = hessian[:-1, -1] = edge
            hessian[-1, -1] = (1 - self.correlation**2 - 0.5 * self._form(self.bend)) @ weights
        return hessian

    def _form(self, matrix: Array) -> Array:
        return (self.standard * (matrix @ self.standard)).sum(axis=0)

"""The persons' traits: normal, with means and log SDs that are linear in a design.

For person i and trait a,

    mean_a(i) = Σ_k b_ak · zₖ(i),      log SD_a(i) = Σ_k s_ak · wₖ(i),

and two traits have one correlation ρ for everyone. The first term of z and of w is 1, and any
others average 0 over the persons, so b_a0 and s_a0 describe the persons as a whole. The working
values are b (trait by trait), s (likewise), and atanh ρ.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.runtime.model import Trait
from symirt.runtime.types import Array

from . import scales
from .parameters import Label


class Design(NamedTuple):
    """A stratum is the persons who have the same terms, and so the same distribution."""

    for_means: Array
    """z, (n_mean_terms, n_strata)."""
    for_sds: Array
    """w, (n_sd_terms, n_strata)."""
    stratum_of: NDArray[np.intp] | None
    """Each person's. None if there is one stratum."""


ONE_STRATUM = Design(np.ones((1, 1)), np.ones((1, 1)), None)


class Moments(NamedTuple):
    mean: Array
    sd: Array
    correlation: float


class PopulationValues(NamedTuple):
    """Views into a point, or into anything laid out like one."""

    means: NDArray
    """b, (n_traits, n_mean_terms)."""
    log_sds: NDArray
    """s, (n_traits, n_sd_terms)."""
    fisher_z: NDArray
    """atanh ρ, (n_traits − 1,)."""


@dataclass(frozen=True, kw_only=True)
class Population:
    traits: tuple[Trait, ...]
    mean_terms: tuple[str, ...] = ()
    """The names of the terms of z after the first."""
    sd_terms: tuple[str, ...] = ()
    """The same for w."""

    @cached_property
    def size(self) -> int:
        """The number of its working values, which end a point."""
        return len(self.traits) * (3 + len(self.mean_terms) + len(self.sd_terms)) - 1

    def split(self, vector: NDArray) -> PopulationValues:
        traits, rest = len(self.traits), vector.shape[1:]
        own = vector[len(vector) - self.size :]
        first_sd = traits * (1 + len(self.mean_terms))
        end_sd = first_sd + traits * (1 + len(self.sd_terms))
        return PopulationValues(
            own[:first_sd].reshape(traits, -1, *rest),
            own[first_sd:end_sd].reshape(traits, -1, *rest),
            own[end_sd:],
        )

    @cached_property
    def labels(self) -> list[Label]:
        labels = []
        for moment, words, terms in (
            ("mean", "mean", self.mean_terms),
            ("sd", "SD", self.sd_terms),
        ):
            for name in (trait.name for trait in self.traits):
                labels.append(Label(f"{name}_{moment}", f"the {words} of {name}"))
                labels += [
                    Label(f"{name}_{moment}[{term}]", f"the effect of {term} on {name}'s {words}")
                    for term in terms
                ]
        return labels + [Label("correlation", "the correlation of the traits")] * (
            len(self.traits) - 1
        )

    @cached_property
    def scales(self) -> list[scales.Scale]:
        """The working scale of each value."""
        traits = len(self.traits)
        return [
            *[scales.IDENTITY] * traits * (1 + len(self.mean_terms)),
            *[scales.LOG] * traits * (1 + len(self.sd_terms)),
            *[scales.FISHER_Z] * (traits - 1),
        ]

    def moments(self, point: Array) -> Moments:
        """Of the persons as a whole, (n_traits,). The SDs are those within a stratum."""
        means, log_sds, fisher_z = self.split(point)
        return Moments(means[:, 0], np.exp(log_sds[:, 0]), math.tanh(fisher_z.sum()))

    def moments_by_stratum(self, point: Array, design: Design) -> Moments:
        """(n_traits, n_strata)."""
        means, log_sds, fisher_z = self.split(point)
        sds = np.exp(log_sds @ design.for_sds)
        return Moments(means @ design.for_means, sds, math.tanh(fisher_z.sum()))

    def draw(
        self, point: Array, persons: int, rng: np.random.Generator, design: Design = ONE_STRATUM
    ) -> Array:
        """Traits, (n_traits, n_persons)."""
        mean, sd, correlation = self.moments_by_stratum(point, design)
        if design.stratum_of is not None:
            mean, sd = mean[:, design.stratum_of], sd[:, design.stratum_of]
        standard = rng.standard_normal((len(mean), persons))
        standard[1:] = correlation * standard[0] + math.sqrt(1 - correlation**2) * standard[1:]
        return mean + sd * standard

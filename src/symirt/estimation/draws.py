"""The posterior that MCMC explores, and the way from its draws to parameters and persons."""

from dataclasses import replace
from typing import Any

import numpy as np

from symirt.errors import InputError
from symirt.runtime.types import Array

from .estimate import Estimate, reported
from .grid import GridLimit
from .joint import Joint
from .marginal import Marginal, at_point, integrate, trait_grid
from .sample import Sample
from .scales import slopes_of

# SDs for scalars with no prior of their own, whose posteriors might be improper. Those of slopes
# are narrower, since the likelihood levels off as a slope grows.
VAGUE, VAGUE_SLOPE = 10.0, 2.0
COARSE = 1.3  # spacing in posterior SDs, which errs by at most 2e-5 a person
DRIFT = 0.4  # of a log SD, within which the grid made at the estimate still holds
FARTHEST = 15.0  # of a log SD; the sampler tries wilder points while it looks for a step size
SAMPLES = ("chain", "draw")


class Posterior:
    """In whitened coordinates it is nearly a standard normal.

    Intercepts, and the traits' means, SDs and correlation, have flat priors.
    """

    def __init__(self, estimate: Estimate, sample: Sample) -> None:
        if estimate.faults:
            raise InputError(
                f"a fit that has not converged cannot be sampled: {estimate.faults[0]}"
            )
        slopes = slopes_of(estimate.model)
        vague = {
            p.label: (0.0, VAGUE_SLOPE if p.label in slopes or p.domain != "real" else VAGUE)
            for p in estimate.model.parameters
        }
        self.estimate, self.size = estimate, len(estimate.space.free)
        self.space = replace(estimate.space, priors=vague | estimate.space.priors)
        self.root = np.zeros((len(estimate.point), self.size))
        self.root[self.space.free] = self._factor = np.linalg.cholesky(estimate.covariance)
        self.grid = at_point(self.space, sample, estimate.point).grid.scaled(COARSE, 1.1)
        traits = len(estimate.model.traits)
        self._log_sds = slice(len(estimate.point) - 2 * traits + 1, None if traits == 1 else -1)
        self._sd_slope = self.root[self._log_sds].sum(axis=0)

    def _at(self, white: Array, kind: type[Joint] = Marginal) -> Any:
        """A `Marginal`; or, if that is all that is asked for and the grid holds, a `Joint`."""
        shift = self.root @ white
        point, moves = self.estimate.point + shift, abs(shift)
        if moves.max() < DRIFT or moves[self._log_sds].max() + moves.max() / 5 < DRIFT:
            return kind(self.space, self.grid, point)
        grid, hopeless = self.grid, self.estimate.log_posterior - 50 - self.size
        if shift[self._log_sds].min() < -2 * DRIFT:
            # So narrow a normal may fall between the nodes.
            grid = trait_grid(self.space, grid.sample, point)
        return integrate(self.space, grid, point, hopeless)

    @np.errstate(all="ignore")
    def log_density(self, white: Array) -> tuple[float, Array]:
        nowhere = -np.inf, np.zeros(self.size)
        if not abs(self.root[self._log_sds] @ white).max() < FARTHEST:
            return nowhere
        try:
            marginal = self._at(white)
        except GridLimit:
            return nowhere
        # Flat priors on the SDs and the correlation, carried onto their working scales.
        value = marginal.value + self._sd_slope @ white
        gradient = marginal.gradient() @ self._factor + self._sd_slope
        if len(self.estimate.model.traits) == 2:
            value -= 2 * np.log(np.cosh(marginal.point[-1]))
            gradient -= 2 * np.tanh(marginal.point[-1]) * self.root[-1]
        return (value, gradient) if np.isfinite(value + gradient.sum()) else nowhere

    def is_nearly_normal(self, rng: np.random.Generator) -> bool:
        """Whether its gradient is close to a standard normal's, at points typical of one."""
        points = rng.standard_normal((16, self.size))
        misses = [self.log_density(point)[1] + point for point in points]
        return bool(np.sqrt(np.mean(np.square(misses))) < 0.1)

    def parameters(self, white: Array) -> tuple[dict[str, Any], dict[str, Any]]:
        """Variables, as (dimensions, values), and coordinates. `white` is chain × draw × size."""
        model, points = self.estimate.model, self.estimate.point + white @ self.root.T
        count, scalars = len(self.estimate.trait), len(model.parameters)
        working = points[..., :-count].reshape(*white.shape[:2], -1, self.space.items)
        natural = reported(model, np.moveaxis(working, 2, 0))
        variables: dict[str, Any] = {
            parameter.label: ((*SAMPLES, "item"), values)
            for parameter, values in zip(model.parameters, natural, strict=False)
        }
        coordinates: dict[str, Any] = {"item": self.estimate.names}
        if model.intercepts:
            intercepts = np.moveaxis(natural[scalars:], 0, -1)
            variables["beta"] = (
                (*SAMPLES, "item", "category"),
                np.where(np.isinf(intercepts), np.nan, intercepts),
            )
            coordinates["category"] = np.arange(intercepts.shape[-1])
        names = [f"{trait.name}_{moment}" for moment in ("mean", "sd") for trait in model.traits]
        for at, name in enumerate([*names, "correlation"][:count], -count):
            if self.space.is_free[at]:
                onto = np.exp if name.endswith("_sd") else np.tanh if at == -1 else np.asarray
                variables[name] = SAMPLES, onto(points[..., at])
        return variables, coordinates

    def traits(self, white: Array, rng: np.random.Generator) -> dict[str, Any]:
        """For each draw, every person's traits from their posterior on the grid."""
        sample = self.grid.sample
        drawn = np.full((len(sample.model.traits), *white.shape[:2], len(sample.unit_of)), np.nan)
        for index in np.ndindex(white.shape[:2]):
            draw_persons(self._at(white[index], Joint), drawn[(slice(None), *index)], rng)
        names = (trait.name for trait in sample.model.traits)
        return {name: ((*SAMPLES, "person"), v) for name, v in zip(names, drawn, strict=True)}


def draw_persons(joint: Joint, out: Array, rng: np.random.Generator) -> None:
    """A node, then a place within its cell, drawn in a little to keep the posterior's variance."""
    sample, traits = joint.sample, len(out)
    column = np.empty(sample.units + 1, np.intp)
    for block, box in zip(joint.grid.blocks, joint.grid.boxes, strict=True):
        column.fill(-1)
        column[block.units] = np.arange(len(block.units))
        persons = np.flatnonzero(column[sample.unit_of] >= 0)
        weights = joint.posteriors(box, block.statistics(sample))[0]
        weights = weights.T[column[sample.unit_of[persons]]].T
        powers, spacing = joint.grid.powers[: 2 * traits, box.places], box.spacing[:, None]
        mean, square = (powers @ weights).reshape(2, traits, -1)
        # Each person's weights sum to 1, so one running total serves them all.
        each = np.arange(len(persons))
        found = weights.T.cumsum().searchsorted(each + rng.random(len(each)))
        node = (found - each * len(weights)).clip(0, len(weights) - 1)
        spread = powers[:traits, node] - mean + spacing * (rng.random(mean.shape) - 0.5)
        out[:, persons] = mean + spread / np.sqrt(1 + spacing**2 / (12 * abs(square - mean**2)))

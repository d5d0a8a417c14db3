"""The posterior that MCMC explores, and the way from its draws to parameters and persons."""

from dataclasses import replace
from typing import Any

import numpy as np

from symirt.analysis.inference import effects_of
from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.likelihood import threads
from symirt.likelihood.draws import draw_traits
from symirt.likelihood.grid import GridLimit, cells_for
from symirt.likelihood.integration import integrate, on_planned_grid, prior_grid
from symirt.likelihood.joint import Joint
from symirt.likelihood.marginal import Marginal
from symirt.likelihood.statistics import Sample
from symirt.priors import VAGUE_SLOPE, vague_sd
from symirt.progress import progress_bar
from symirt.runtime.types import Array
from symirt.specification.scales import to_reported
from symirt.specification.specification import Specification
from symirt.specification.vectors import lowest_entry, parts_of, vectors_of, with_entries

# The grid's spacing and extent, relative to a fit's. It errs by at most 2e-5 a person.
COARSE = 1.3, 1.1
# The grid made at the estimate holds while the log SDs' moves, plus a share of any other value's,
# stay under DRIFT.
DRIFT, OTHERS_SHARE = 0.4, 0.2
FARTHEST = 15.0  # of a log SD; the sampler tries wilder points while it looks for a step size
HOPELESS = 50  # a fall in log posterior, beyond 1 a parameter, that is not worth a better grid
NEARLY_NORMAL = 0.1  # the root mean square by which the gradient may miss a standard normal's
TRIAL_POINTS = 16  # at which that is measured
HEAVY = 150_000  # cells in an evaluation, above which it spends its time outside the interpreter
SAMPLES = ("chain", "draw")

type Variables = dict[str, tuple[tuple[str, ...], Array]]
"""Dimensions and values, by name."""


class Posterior:
    """In whitened coordinates, free = estimate + L·white with L·Lᵀ the covariance, it is nearly a
    standard normal.

    Intercepts, and the traits' means, SDs and correlation, have flat priors.
    """

    @np.errstate(all="ignore")
    def __init__(self, estimate: Estimate, sample: Sample) -> None:
        if estimate.faults:
            raise InputError(
                f"a fit that has not converged cannot be sampled: {estimate.faults[0]}"
            )
        if estimate.n_clusters:
            raise InputError(
                "a posterior takes persons as independent and unweighted, so a fit with weights, "
                "clusters or waves cannot be sampled; use its standard errors or plausible values"
            )
        self.estimate, self.specification = estimate, _with_vague_priors(estimate.specification)
        parameters = self.specification.parameters
        self.size = len(parameters)
        self._factor = np.asarray(np.linalg.cholesky(estimate.covariance), float)
        self._moves = parameters.move(self._factor)
        """(n_values, size): from whitened coordinates to a change of the point."""
        at_estimate = on_planned_grid(self.specification, sample, estimate.point)
        self.grid = at_estimate.grid.scaled(*COARSE)
        positions = self.specification.population.split(np.arange(len(estimate.point)))
        self._log_sds, self._fisher_z = positions.log_sds[:, 0], positions.fisher_z
        self._sd_slope = self._moves[self._log_sds].sum(axis=0)

    @property
    def is_heavy(self) -> bool:
        """Whether its evaluations gain from threads."""
        nodes = self.grid.nodes[0]
        of_units = sum(nodes[b.nodes].size * len(b.units.indices) for b in self.grid.blocks)
        return of_units + cells_for(self.grid.sample, len(nodes)) > HEAVY

    def _at(self, white: Array, kind: type[Joint] = Marginal) -> Any:
        """A `Marginal`; or, if that is all that is asked for and the grid holds, a `Joint`."""
        shift = self._moves @ white
        point, moves = self.estimate.point + shift, abs(shift)
        drift = min(moves.max(), moves[self._log_sds].max() + OTHERS_SHARE * moves.max())
        if drift < DRIFT:
            return kind(self.specification, self.grid, point)
        grid, hopeless = self.grid, self.estimate.log_posterior - HOPELESS - self.size
        if shift[self._log_sds].min() < -2 * DRIFT:
            # So narrow a normal may fall between the nodes.
            grid = prior_grid(self.specification, grid.sample, point)
        return integrate(self.specification, grid, point, hopeless)

    @np.errstate(all="ignore")
    def log_density(self, white: Array) -> tuple[float, Array]:
        nowhere = -np.inf, np.zeros(self.size)
        if not abs(self._moves[self._log_sds] @ white).max() < FARTHEST:
            return nowhere
        try:
            marginal = self._at(white)
        except GridLimit:
            return nowhere
        # Flat priors on the SDs and the correlation, carried onto their working scales.
        value = marginal.value + self._sd_slope @ white
        gradient = marginal.gradient() @ self._factor + self._sd_slope
        for position in self._fisher_z:
            value -= 2 * np.log(np.cosh(marginal.point[position]))
            gradient -= 2 * np.tanh(marginal.point[position]) * self._moves[position]
        return (value, gradient) if np.isfinite(value + gradient.sum()) else nowhere

    def is_nearly_normal(self, rng: np.random.Generator) -> bool:
        """Whether its gradient is close to a standard normal's, at points typical of one."""
        points = rng.standard_normal((TRIAL_POINTS, self.size))
        misses = [self.log_density(point)[1] + point for point in points]
        return bool(np.sqrt(np.mean(np.square(misses))) < NEARLY_NORMAL)

    def parameters(self, white: Array) -> tuple[Variables, dict[str, Any]]:
        """Variables and their coordinates. `white` is (n_chains, n_draws, size)."""
        points = np.moveaxis(self.estimate.point + white @ self._moves.T, 2, 0)
        variables = _of_items(self.specification, points)
        coordinates: dict[str, Any] = {"item": self.estimate.names}
        for dimensions, values in variables.values():
            if "category" in dimensions:
                coordinates["category"] = np.arange(values.shape[-1])
        population, parameters = self.specification.population, self.specification.parameters
        for at, label in enumerate(population.labels, -population.size):
            if not parameters.is_fixed[at]:
                variables[label.name] = SAMPLES, population.scales[at].to_natural(points[at])
        if effects := list(effects_of(self.estimate)):
            free = parameters.free_values(self.estimate.point) + white @ self._factor.T
            values = np.concatenate([free[..., e.free] @ e.matrix.T for e in effects], axis=2)
            variables["item_effect"] = (*SAMPLES, "effect"), values
            coordinates["effect"] = [parameters.labels[at].name for e in effects for at in e.free]
        return variables, coordinates

    def traits(self, white: Array, rng: np.random.Generator) -> Variables:
        """For each draw, every person's traits from their posterior on the grid."""
        names = [trait.name for trait in self.specification.traits]
        points = white.reshape(-1, self.size)
        drawn = np.empty((len(names), len(points), len(self.grid.sample.unit_of)))
        seeds = rng.integers(2**63, size=len(points))

        def draw(at: int) -> Array:
            return draw_traits(self._at(points[at], Joint), np.random.default_rng(seeds[at]))

        with progress_bar("Persons' draws", len(points)) as show:
            results = threads.each(
                draw, range(len(points)), is_heavy=self.is_heavy, result_size=drawn[:, 0].size
            )
            for at, traits in enumerate(results):
                drawn[:, at] = traits
                show(at + 1)
        drawn = drawn.reshape(len(names), *white.shape[:2], -1)
        return {name: ((*SAMPLES, "person"), v) for name, v in zip(names, drawn, strict=True)}


def _with_vague_priors(specification: Specification) -> Specification:
    parameters = specification.parameters
    vague = np.zeros(len(parameters.offset))
    for item_set in specification.item_sets:
        for row, parameter in zip(item_set.table(vague), item_set.model.parameters, strict=False):
            row[:] = vague_sd(parameter.label, parameter.domain, item_set.model.traits) ** -2
        for rows in parts_of(item_set.model, item_set.table(vague))[1:]:
            rows[:] = VAGUE_SLOPE**-2
    own = parameters.prior_precision
    precision = np.where(own > 0, own, vague[parameters.first_values])
    return replace(specification, parameters=replace(parameters, prior_precision=precision))


def _of_items(specification: Specification, points: Array) -> Variables:
    """`points` is (n_values, n_chains, n_draws). An item is NaN in a parameter that it lacks."""
    shape = (*points.shape[1:], specification.n_items)
    n_categories = max(item.categories for s in specification.item_sets for item in s.items)
    variables: Variables = {}
    for item_set in specification.item_sets:
        model = item_set.model
        natural = to_reported(model, item_set.table(points)).transpose(0, 2, 3, 1)
        natural = with_entries(model, natural)
        for parameter, values in zip(model.parameters, natural, strict=False):
            blank = (*SAMPLES, "item"), np.full(shape, np.nan)
            variables.setdefault(parameter.label, blank)[1][..., item_set.positions] = values
        for vector, rows in zip(vectors_of(model), parts_of(model, natural), strict=True):
            name = vector.label
            if any(p.label == name for each in specification.models for p in each.parameters):
                name += "_by_category"
            empty = (*SAMPLES, "item", "category"), np.full((*shape, n_categories), np.nan)
            table = variables.setdefault(name, empty)[1]
            for category, values in [*enumerate(rows)][lowest_entry(model) :]:
                table[..., item_set.positions, category] = np.where(
                    np.isinf(values), np.nan, values
                )
    return variables

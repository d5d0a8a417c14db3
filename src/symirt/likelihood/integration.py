"""Choosing a grid, and improving it until it holds the posteriors that it shows."""

from dataclasses import replace

import numpy as np

from symirt.runtime.types import Array
from symirt.specification.specification import Specification

from .boxes import BoxGrid
from .grid import Grid, GridLimit
from .marginal import Marginal
from .rows import RowGrid
from .statistics import Sample

AGREEMENT = 0.002  # between the log likelihoods on a grid and on a finer one
AGREEMENT_BY_UNIT = 1e-5  # the same for each unit, which matters when a few persons are scored
MOST_REFINEMENTS = 6
FEW_UNITS = 200  # below which a pass costs the interpreter's time, whatever its nodes
MANY_UNITS = 10_000  # from which single precision saves time worth having
MOST_GRIDS = 40  # tried at one point

# Multiples of a grid's spacing and of its extent. The error falls as exp(−1/spacing²).
FINER = 0.7, 1.1
FINER_AND_WIDER = {1: (0.6, 1.4), 2: (0.75, 1.1)}  # by the number of traits

# The most nodes of a trial point, at a coarseness of 1: see `trial_limit`.
TRIAL_NODES_ON_A_LINE = 1000  # with one trait, times √n_items
TRIAL_NODES_ON_A_PLANE, TRIAL_NODES_BY_ITEM = 12_000, 200  # with two, and for each item besides

# In SDs of the population:
PRIOR_REACH = 6.0  # of the first grid, which is laid over the persons' prior distribution
PRIOR_STEP = 0.25  # its spacing with one trait; with two it is doubled
HIDDEN_MODES = 5.0  # how far out a mode that has not been seen is looked for
WIDEST_STEP = 0.5  # however wide the posteriors, since an item's curve may be steeper than they
UNRESOLVED = 0.25  # of the spacing; a posterior that seems narrower is only known to be narrow


def prior_grid(
    specification: Specification, sample: Sample, point: Array, dtype: type = np.float64
) -> Grid:
    """A grid for the population, when nothing is known of the posteriors."""
    mean, sd, _ = specification.population.moments_by_stratum(point, sample.design)
    low, high = _range(mean, sd, PRIOR_REACH)
    return BoxGrid.uniform(sample, low, high, PRIOR_STEP * len(mean) * sd.min(axis=1), dtype)


def _range(mean: Array, sd: Array, reach: float) -> Array:
    """(2, n_traits): the lowest and highest value within so many SDs of any stratum's mean."""
    return np.array([(mean - reach * sd).min(axis=1), (mean + reach * sd).max(axis=1)])


def planned_grid(marginal: Marginal, coarseness: float) -> Grid:
    """A new grid, made for the posteriors that this one showed."""
    seen, population = marginal.posteriors, marginal.population
    narrowest = np.empty_like(seen.sd)
    for block in marginal.grid.blocks:
        narrowest[:, block.units.indices] = UNRESOLVED * block.spacing.min(axis=1, keepdims=True)
    widest = WIDEST_STEP * population.sd.min(axis=1, keepdims=True)
    needs = replace(
        seen,
        sd=np.maximum(seen.sd, narrowest),
        conditional_sd=np.minimum(np.maximum(seen.conditional_sd, narrowest), widest),
    )
    if len(seen.sd) == 2 and not marginal.sample.is_unimodal:
        return RowGrid.planned(marginal.sample, needs, coarseness)
    cover = _range(population.mean, population.sd, HIDDEN_MODES)
    return BoxGrid.planned(marginal.sample, needs, cover, coarseness)


def finer(grid: Grid) -> Grid:
    """To check a grid against. Where modes could hide outside it, this one is wider too."""
    if grid.sample.is_unimodal:
        return grid.scaled(*FINER)
    return grid.scaled(*FINER_AND_WIDER[len(grid.nodes)])


def integrate(
    specification: Specification,
    grid: Grid,
    point: Array,
    hopeless: float = -np.inf,
    *,
    most_nodes: float = np.inf,
) -> Marginal:
    """Widen and refine the grid until it holds, unless the value is below the number `hopeless`."""
    for _ in range(MOST_GRIDS):
        marginal = Marginal(specification, grid, point)
        if not marginal.value > hopeless:
            return marginal
        wider = grid.widened(marginal.posteriors)
        if wider is None and grid.resolves(marginal.posteriors):
            return marginal
        grid = wider or planned_grid(marginal, grid.coarseness)
        if grid.nodes.shape[1] > most_nodes:
            break
    raise GridLimit("the posteriors are too narrow, for their range, to be integrated")


def trial_limit(specification: Specification, grid: Grid) -> float:
    """The most nodes that a trial point may need, where a start can run away towards a spike.

    Posteriors narrow as 1/√n_items in each trait. These limits are several times what real
    questionnaires need.
    """
    if grid.sample.is_unimodal:
        return np.inf
    if len(specification.traits) == 1:
        return TRIAL_NODES_ON_A_LINE * np.sqrt(specification.n_items) / grid.coarseness
    on_a_plane = TRIAL_NODES_ON_A_PLANE + TRIAL_NODES_BY_ITEM * specification.n_items
    return on_a_plane / grid.coarseness**2


def on_prior_grid(specification: Specification, sample: Sample, point: Array) -> Marginal:
    """A first look at the posteriors. Its value is rough."""
    # Linear links keep the coefficients small, so that single precision serves for a first look.
    is_linear = all(
        model.linear and model.family.support.is_discrete for model in specification.models
    )
    dtype = np.float32 if is_linear and sample.n_units > MANY_UNITS else np.float64
    return Marginal(specification, prior_grid(specification, sample, point, dtype), point)


def on_grid_that_holds(rough: Marginal) -> Marginal:
    """From a first look. With few units, a new grid would save less than its planning costs."""
    grid, seen = rough.grid, rough.posteriors
    is_small = rough.sample.n_units < FEW_UNITS and rough.sample.is_unimodal
    if is_small and grid.resolves(seen) and grid.widened(seen) is None:
        return rough
    return integrate(rough.specification, planned_grid(rough, 1.0), rough.point)


def on_planned_grid(
    specification: Specification, sample: Sample, point: Array, coarseness: float = 1.0
) -> Marginal:
    rough = on_prior_grid(specification, sample, point)
    if rough.value == -np.inf:
        return rough
    return integrate(specification, planned_grid(rough, coarseness), point)


def on_verified_grid(specification: Specification, sample: Sample, point: Array) -> Marginal:
    """On a grid that a coarser one agrees with."""
    marginal = on_planned_grid(specification, sample, point)
    for _ in range(MOST_REFINEMENTS):
        coarser, marginal = marginal, integrate(specification, finer(marginal.grid), point)
        if abs(marginal.value - coarser.value) < min(AGREEMENT, AGREEMENT_BY_UNIT * sample.n_units):
            break
    return marginal

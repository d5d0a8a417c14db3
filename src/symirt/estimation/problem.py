"""Responses and settings, made ready for fitting."""

import math
from dataclasses import dataclass

import numpy as np

from symirt.likelihood.integration import on_planned_grid
from symirt.likelihood.marginal import Marginal
from symirt.likelihood.statistics import Sample, summarise
from symirt.responses import Responses
from symirt.runtime.types import Array
from symirt.specification.building import specify
from symirt.specification.identification import require_enough_data, require_enough_items
from symirt.specification.item_sets import group_items, traits_of
from symirt.specification.linking import require_linked_groups
from symirt.specification.population import Population
from symirt.specification.settings import Settings
from symirt.specification.specification import Specification


@dataclass(frozen=True, kw_only=True)
class Problem:
    """What is to be maximised, and over what."""

    responses: Responses
    settings: Settings
    sample: Sample
    specification: Specification
    default_point: Array
    """It has every fixed value in place, and the free ones where nothing is known of them."""

    @property
    def n_persons(self) -> int:
        """Those with something to fit, each counted once however many waves they have."""
        if "wave" not in self.responses.layout.options:
            return self.sample.n_persons
        return self.responses.persons[self.sample.unit_of >= 0].get_level_values(0).nunique()

    def at(self, point: Array, coarseness: float = 1.0) -> Marginal:
        """On a grid planned for the posteriors there, which takes a few passes."""
        return on_planned_grid(self.specification, self.sample, point, coarseness)

    def carried_from(self, other: Specification, point: Array) -> Array:
        """A point of another specification, with default values for whatever it lacks."""
        return self.specification.carried_from(other, point, self.default_point)


def set_up(responses: Responses, settings: Settings) -> Problem:
    item_sets = group_items(responses.layout.items, settings.models)
    traits = traits_of([item_set.model for item_set in item_sets])
    population = Population(traits=traits, predictors=responses.layout.predictors)
    sample = summarise(item_sets, responses)
    totals = [statistics.totals for statistics in sample.by_set]
    specification, default_point = specify(item_sets, population, settings, totals)
    require_enough_data(
        specification,
        _n_patterns(specification, sample),
        float(sample.answers_by_unit @ sample.weights),
    )
    require_enough_items(specification)
    require_linked_groups(specification, responses)
    return Problem(
        responses=responses,
        settings=settings,
        sample=sample,
        specification=specification,
        default_point=default_point,
    )


def _n_patterns(specification: Specification, sample: Sample) -> float:
    """The number of different ways to answer the test, counted in each stratum."""
    if specification.is_diary or not all(len(part.totals) for part in sample.by_set):
        return math.inf
    used = np.concatenate([(part.totals > 0).sum(axis=0) for part in sample.by_set])
    return (math.prod(np.maximum(used, 1).tolist()) - 1) * sample.design.for_means.shape[1] + 1

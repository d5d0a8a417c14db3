"""Whether one fit restricts another, so that their likelihood ratio is χ² (Wilks 1938)."""

import numpy as np

from symirt.estimation.estimate import Estimate
from symirt.responses import Layout
from symirt.runtime.types import Array
from symirt.specification.specification import Specification


def obstacle_to_chi2(null: Estimate, other: Estimate) -> str:
    """Why twice the log likelihood ratio need not be χ², if there is a reason."""
    if bool(null.specification.adjustment) != bool(other.specification.adjustment):
        return "adjusted differently"
    if null.settings.flat or other.settings.flat:
        return "an SD is at 0"
    if not (counterparts := _counterparts(null, other)):
        return "not nested, given what is split"
    pairs = [(null.settings.models[a], other.settings.models[b]) for b, a in counterparts.items()]
    different = [(small, large) for small, large in pairs if small.digest != large.digest]
    if any(large.digest not in small.nested_in for small, large in different):
        return "not proved nested"
    if not all(small.nested_in[large.digest] for small, large in different):
        return "nested on a boundary"
    fewer, more = null.specification.parameters, other.specification.parameters
    if fewer.has_priors or more.has_priors:
        return "fitted under priors"
    if _reversed(null) != _reversed(other):
        return "keyed differently"
    if not _is_restricted(other):
        holds = _allows_unit_of(other, null) and _allows_population_of(other, null)
    else:
        holds = not different and _contains(other, null)
    return "" if holds and len(more) > len(fewer) else "not nested, given what is fixed"


def _counterparts(null: Estimate, other: Estimate) -> dict[str, str]:
    """For each item of the other fit, the null's that it is or is a part of; or nothing."""
    own = set(null.names)
    found = {name: name if name in own else other.layout.source_of(name) for name in other.names}
    return found if set(found.values()) == own else {}


def carried_to_parts(null: Estimate, point: Array, other: Specification, layout: Layout) -> Array:
    """A point of the null fit, as one of a specification that may split more of its items."""
    known = dict(zip((label.name for label in null.specification.value_labels), point, strict=True))
    own = set(null.names)
    names = [
        f"{row.label}[{name if name in own else layout.source_of(name)}]"
        for item_set in other.item_sets
        for row in item_set.rows
        for name in item_set.names
    ]
    names += [label.name for label in other.population.labels]
    return np.array([known.get(name, 0.0) for name in names])


def _reversed(estimate: Estimate) -> set[str]:
    return {estimate.layout.source_of(i.name) for i in estimate.layout.items if i.reversed}


def _is_restricted(estimate: Estimate) -> bool:
    """Whether any item's values are anchored or tied."""
    return estimate.settings.fixed is not None or estimate.specification.parameters.has_ties


def _allows_unit_of(other: Estimate, null: Estimate) -> bool:
    """A fixed SD of the first trait restricts a model whose items cannot absorb it."""

    def is_estimated(estimate: Estimate) -> bool:
        specification = estimate.specification
        return not specification.population.split(specification.parameters.is_fixed).log_sds[0, 0]

    if is_estimated(other) or all(m.traits[0].scales for m in other.specification.models):
        return True
    return not is_estimated(null) and null.moments.sd[0] == other.moments.sd[0]


def _allows_population_of(other: Estimate, null: Estimate) -> bool:
    small, large = null.specification.population, other.specification.population
    return set(small.mean_terms) <= set(large.mean_terms) and set(small.sd_terms) <= set(
        large.sd_terms
    )


def _contains(other: Estimate, null: Estimate) -> bool:
    """Whether every point of the null fit keeps the other's anchors and ties.

    Each fit's points form a flat set, so if a random point of one lies in the other, all do.
    """
    fewer, more = null.specification.parameters, other.specification.parameters
    random = null.point + fewer.move(np.random.default_rng(0).normal(size=len(fewer)))
    point = carried_to_parts(null, random, other.specification, other.layout)
    is_possible = np.isfinite(more.offset)  # a category that nobody chose restricts nothing
    with np.errstate(invalid="ignore"):
        keeps = np.allclose(more.nearest(point)[is_possible], point[is_possible])
    return keeps and _allows_population_of(other, null)

"""What must be held fixed, and how much data there must be, for the rest to be estimable."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.runtime.model import Model, Trait
from symirt.runtime.types import Array

from .item_sets import ItemSet, slopes_of
from .population import Population
from .settings import Settings
from .specification import Specification

MOST_VALUES = 12_000  # tied and fixed ones included; the Hessian by these then takes 1.1 GB
MOST_PARAMETERS = 6000  # the Hessian then takes about 300 MB, and a step many seconds


def reference_intercepts(
    model: Model, is_used: NDArray[np.bool_], anchors: Array
) -> NDArray[np.bool_]:
    """The intercepts to hold at 0. All three arrays are (n_categories, n_items).

    Adding one number to all of an item's intercepts changes no probability, so its lowest used one
    is held, unless anchors already settle that number. Where a scalar parameter absorbs a linear
    trend in them too, so is the highest.
    """
    assert model.intercepts is not None
    constraint, each = model.intercepts.constraint, np.arange(is_used.shape[1])
    is_reference = np.zeros_like(is_used)
    is_reference[is_used.argmax(axis=0), each] = True
    if constraint == "ends":
        is_reference[len(is_used) - 1 - is_used[::-1].argmax(axis=0), each] = True
    is_anchor = np.isfinite(anchors)
    is_settled = is_anchor.any(axis=0) if constraint == "sum" else is_anchor[0]
    return is_reference & ~is_settled


class _Absorbs(NamedTuple):
    """Whether an item set's free parameters can stand in for a change of one trait."""

    shift: bool
    unit: bool
    """In the response curve, which is reason enough to give the trait an SD of 1 by default."""
    unit_exactly: bool
    """In the whole law, so that the SD is not identified."""


def _absorbs(
    item_set: ItemSet, trait: Trait, is_anchor: NDArray[np.bool_], settings: Settings
) -> _Absorbs:
    """The generator has found which parameters can undo θ → θ + c (`trait.shifts`), and which
    θ → c·θ (`trait.scales`). They can only if they are free to. `is_anchor` is (n_rows, n_items).
    """
    model, is_anchor = item_set.model, is_anchor.copy()
    is_anchor[len(model.parameters) :][:1] = False  # the lowest intercept is 0 on any scale
    locations = int(is_anchor[item_set.rows_for(trait.shifts)].sum())
    either = is_anchor[item_set.rows_for(trait.shifts + trait.scales)].sum()
    # One anchored location is spent on the origin. Any further anchor that scales sets the unit.
    sets_unit = is_anchor[item_set.rows_for(trait.scales)].any() and either > min(locations, 1)
    sets_unit |= locations > 1 and not trait.scales
    # Under a shift each item's intercepts move by its own slope, which shared ones cannot do.
    vector = model.intercepts
    is_held_back = (
        vector is not None
        and vector.label in trait.shifts
        and vector.label in settings.shared
        and not slopes_of(model) <= set(settings.shared)
    )
    return _Absorbs(
        shift=bool(trait.shifts and not locations and not is_held_back),
        unit=bool(trait.has_slope and not sets_unit),
        unit_exactly=bool(trait.scales and not sets_unit),
    )


def identify_population(
    item_sets: Sequence[ItemSet],
    population: Population,
    is_anchor: NDArray[np.bool_],
    settings: Settings,
) -> Array:
    """The population's fixed working values, with NaN for those to estimate.

    A trait's mean is 0 if every item set can absorb a shift of it, and its SD is 1 if every set
    can absorb a change of its unit. Otherwise the data identify them.
    """
    fixed = np.full(population.size, np.nan)
    means, log_sds, fisher_z = population.split(fixed)
    for index, name in enumerate(trait.name for trait in population.traits):
        found = [
            _absorbs(item_set, trait, item_set.table(is_anchor), settings)
            for item_set in item_sets
            for trait in item_set.model.traits
            if trait.name == name
        ]
        if all(each.shift for each in found):
            means[index, 0] = 0
        if index == 0 and settings.trait_sd is not None:
            is_identified = not all(each.unit_exactly for each in found)
            log_sds[0, 0] = _chosen_log_sd(settings.trait_sd, is_identified, item_sets[0].model)
        elif all(each.unit for each in found):
            log_sds[index, 0] = 0
        if population.traits[index].is_adjustment:
            log_sds[index, 1:] = 0  # an adjustment has one SD, since a group's might well be 0
        if name in settings.flat:
            log_sds[index] = 0
            log_sds[index, 0] = math.log(settings.flat[name])
    if settings.flat or any(trait.independent for trait in population.traits):
        fisher_z[:] = 0
    return fixed


def _chosen_log_sd(sd: float | Literal["estimate"], is_identified: bool, model: Model) -> float:
    if sd == "estimate":
        if not is_identified:
            raise InputError(
                f"the trait's SD is not identified in {model.name}, where "
                f"{', '.join(model.traits[0].scales)} can stand in for it; give "
                f"{keyword('trait_sd')} a number, or anchor items with {keyword('fixed')}"
            )
        return math.nan
    if isinstance(sd, str) or not 0 < sd < math.inf:
        raise InputError(
            f'{keyword("trait_sd")} must be a positive number or "estimate", not {sd!r}'
        )
    return math.log(sd)


def require_enough_items(specification: Specification) -> None:
    """One item shows no association, and two fix only the product of their slopes."""
    parameters, item_sets = specification.parameters, specification.item_sets
    if specification.is_diary or all(s.table(parameters.is_fixed).all() for s in item_sets):
        return

    def has_own_slopes(item_set: ItemSet) -> bool:
        model, trait = item_set.model, item_set.model.traits[0]
        slopes = set(trait.scales or (p.label for p in model.parameters)) - set(trait.shifts)
        scalars = slice(len(model.parameters))
        is_free = item_set.table(parameters.is_untied)[scalars][item_set.rows_for(slopes)[scalars]]
        return bool(trait.has_slope and is_free.any(axis=0).all())

    has_slopes = any(map(has_own_slopes, item_sets))
    needed = 3 if has_slopes else 2
    if specification.n_items < needed:
        raise InputError(
            f"{specification.name} needs at least {needed} items to identify "
            f"{'their slopes' if has_slopes else 'the trait'}, and here it has "
            f"{specification.n_items}; add items" + ", or choose a model with no slope" * has_slopes
        )


def require_enough_data(specification: Specification, n_patterns: float, n_answers: float) -> None:
    """`n_patterns` is how many different ways there are to answer the test."""
    name, count = specification.name, len(specification.parameters)
    if count > MOST_PARAMETERS:
        raise InputError(
            f"{name} would have {count:,} parameters here, and the limit is "
            f"{MOST_PARAMETERS:,}; fit fewer items or categories at a time"
        )
    if (n_values := len(specification.parameters.offset)) > MOST_VALUES:
        raise InputError(
            f"{name} would have {n_values:,} values here, counting those that are shared or fixed, "
            f"and the limit is {MOST_VALUES:,}; fit fewer items or categories at a time"
        )
    if not count:
        raise InputError(
            f"{keyword('fixed')} leaves nothing to estimate; use from_items for known parameters"
        )
    if count >= n_patterns:
        raise InputError(
            f"{name} has {count} parameters here, but these {specification.n_items} items can "
            f"identify only {n_patterns - 1:.0f}; add items or choose a simpler model"
        )
    if count >= n_answers:
        raise InputError(
            f"{name} has {count} parameters here, and there are only {n_answers:.0f} answers to "
            "estimate them from; add people or choose a simpler model"
        )

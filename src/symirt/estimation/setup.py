"""From a model, its data and the analyst's options to the space that a fit searches."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.runtime.model import Model, Trait
from symirt.runtime.types import Array

from . import normal
from .sample import Sample
from .scales import slopes_of, to_working
from .space import Priors, Space

MOST_PARAMETERS = 6000


@dataclass(frozen=True)
class Settings:
    priors: Priors = field(default_factory=dict)
    trait_sd: float | str | None = None
    """Of the first trait: a number, "estimate", or None for the model's default."""
    fixed: Array | None = None
    """Natural values, parameter × item, with NaN for those to estimate."""
    start: Array | None = None
    """Laid out like `fixed`."""
    search: bool | str = True
    high: int | None = None
    """The item that must rise with the trait."""
    simpler: Model | None = None
    """The model that `Model.starts_from` names."""


def prepare(sample: Sample, settings: Settings) -> tuple[Space, Array]:
    """The space, and a point in it with every fixed value in place and the free ones plain."""
    model, scalars = sample.model, len(sample.model.parameters)
    intercepts = len(sample.totals) if model.intercepts else 0
    fixed = np.full((scalars + intercepts, len(sample.edges)), np.nan)
    if settings.fixed is not None:
        fixed = to_working(model, settings.fixed)
    is_free = np.isnan(fixed)
    plain = np.empty_like(fixed)
    plain[:scalars] = _plain(model, settings.priors)[:, None]
    if intercepts:
        plain[scalars:], is_free[scalars:] = _intercepts(sample, fixed[scalars:])
    trait, trait_is_free = _traits(model, ~np.isnan(fixed), settings.trait_sd)
    point = np.concatenate([np.where(np.isnan(fixed), plain, fixed).ravel(), trait])
    is_free = np.concatenate([is_free.ravel(), trait_is_free])
    space = Space(model, len(sample.edges), is_free, settings.priors)
    _require_enough_data(sample, len(space.free))
    _require_enough_items(space)
    return space, point


def _plain(model: Model, priors: Priors) -> Array:
    """A prior's mean; else 1 for a slope, a small proportion, and 0 for the rest."""
    values, slopes = [], slopes_of(model)
    for parameter in model.parameters:
        label = parameter.label
        default = {"real": float(label in slopes), "proportion": -2.0}.get(parameter.domain, 0.0)
        values.append(priors[label][0] if label in priors else default)
    return np.array(values)


def _intercepts(sample: Sample, fixed: Array) -> tuple[Array, NDArray[np.bool_]]:
    """A category that nobody chose is −∞. The lowest used one is 0, unless others are anchored."""
    used, each = sample.totals > 0, np.arange(len(sample.edges))
    lowest = used.argmax(axis=0)
    used[lowest, each] = True
    logs = np.log(np.maximum(sample.totals, 1))
    is_free = used & np.isnan(fixed)
    is_anchored = np.isfinite(fixed).any(axis=0) & (
        sample.model.family.series | np.isfinite(fixed[0])
    )
    is_free[lowest, each] &= is_anchored
    if (used & (fixed == -np.inf) & (sample.totals > 0)).any():
        raise InputError("fixed= gives probability 0 to a category that someone chose")
    return np.where(used, logs - logs[lowest, each], -np.inf), is_free


def _traits(model: Model, anchored: Array, trait_sd: float | str | None) -> tuple[Array, Array]:
    """A moment is estimated if the item parameters cannot stand in for it, or are anchored."""
    labels = [parameter.label for parameter in model.parameters]
    labels += ["", *["beta"] * len(anchored)]  # the lowest intercept is no anchor
    traits = len(model.traits)
    values, is_free = np.zeros(normal.size(traits)), np.ones(normal.size(traits), bool)
    for index, trait in enumerate(model.traits):
        shifts, either = (
            anchored[[label in names for label in labels[: len(anchored)]]].sum()
            for names in (trait.shifts, trait.shifts + trait.scales)
        )
        scales = anchored[[label in trait.scales for label in labels[: len(anchored)]]].any()
        is_free[index] = not trait.shifts or shifts > 0
        has_unit = bool(scales and either > min(shifts, 1))
        is_free[traits + index] = (
            not trait.has_slope or has_unit or (shifts > 1 and not trait.scales)
        )
        if index == 0 and trait_sd is not None:
            values[traits], is_free[traits] = _chosen_sd(model, trait, trait_sd, has_unit)
    return values, is_free


def _chosen_sd(model: Model, trait: Trait, sd: float | str, has_unit: bool) -> tuple[float, bool]:
    if sd == "estimate":
        if trait.scales and not has_unit:
            raise InputError(
                f"the trait's SD is not identified in {model.name}, where "
                f"{', '.join(trait.scales)} can stand in for it; give trait_sd= a number, "
                "or anchor items with fixed="
            )
        return 0.0, True
    if isinstance(sd, str) or not 0 < sd < math.inf:
        raise InputError(f'trait_sd= must be a positive number or "estimate", not {sd!r}')
    return math.log(sd), False


def _require_enough_items(space: Space) -> None:
    """One association fixes only the product of two slopes, and one item has no association."""
    model, trait = space.model, space.model.traits[0]
    is_free = space.split(space.is_free)[0]
    if model.family.series or not is_free.any():
        return
    slopes = set(trait.scales or (p.label for p in model.parameters)) - set(trait.shifts)
    is_slope = [parameter.label in slopes for parameter in model.parameters]
    has_slopes = trait.has_slope and is_free[: len(is_slope)][is_slope].any(axis=0).all()
    needed = 3 if has_slopes else 2
    if space.items < needed:
        raise InputError(
            f"{model.name} needs at least {needed} items to identify "
            f"{'their slopes' if has_slopes else 'the trait'}, and here it has {space.items}; add "
            f"items{', or choose a model with no slope' if has_slopes else ''}"
        )


def _require_enough_data(sample: Sample, parameters: int) -> None:
    model = sample.model
    if parameters > MOST_PARAMETERS:
        raise InputError(
            f"{model.name} would have {parameters:,} parameters here, and the limit is "
            f"{MOST_PARAMETERS:,}; fit fewer items or categories at a time"
        )
    if not parameters:
        raise InputError("fixed= leaves nothing to estimate; use from_items for known parameters")
    if model.family.kind == "rating" and not model.family.series:
        patterns = math.prod(np.maximum((sample.totals > 0).sum(axis=0), 1).tolist())
        if parameters >= patterns:
            raise InputError(
                f"{model.name} has {parameters} parameters here, but these {len(sample.edges)} "
                f"items can identify only {patterns - 1}; add items or choose a simpler model"
            )
    answers = sum(
        part.sum(axis=0) @ sample.weights for part in sample.items.exposure(sample.statistics)
    )
    if parameters >= answers:
        raise InputError(
            f"{model.name} has {parameters} parameters here, and there are only {answers:.0f} "
            "answers to estimate them from; add people or choose a simpler model"
        )

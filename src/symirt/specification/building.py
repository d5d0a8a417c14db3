"""From item sets, a population and the analyst's settings to a `Specification`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.runtime.model import Model, Parameter
from symirt.runtime.types import Array

from .identification import identify_population, reference_intercepts
from .item_sets import ItemSet, slopes_of
from .parameters import Label, Parameters
from .population import Population
from .scales import to_working
from .settings import Priors, Settings
from .specification import Specification, value_labels
from .ties import Tie, ties_of
from .vectors import is_idle, parts_of

SMALL_PROPORTION = -2.0  # as a logit, 0.12: where a proportion with no prior starts


def specify(
    item_sets: tuple[ItemSet, ...],
    population: Population,
    settings: Settings,
    category_totals: Sequence[Array],
) -> tuple[Specification, Array]:
    """The specification, and a default point in it, from which starting values are found.

    `category_totals` has, for each set, how often each category was chosen: (n_categories,
    n_items).
    """
    labels, ties = value_labels(item_sets, population), ties_of(item_sets, settings)
    fixed, totals, default = np.full(len(labels), np.nan), *np.zeros((2, len(labels)))
    for item_set, chosen in zip(item_sets, category_totals, strict=True):
        model = item_set.model
        item_set.table(fixed)[...] = to_working(model, item_set.given(settings.fixed))
        if model.intercepts:
            item_set.table(totals)[len(model.parameters) :] = chosen
    for tie in ties:
        fixed[tie.values] = _anchor_of(tie, fixed[tie.values])
        totals[tie.values] = totals[tie.values].sum()
    fixed[-population.size :] = identify_population(
        item_sets, population, ~np.isnan(fixed), settings
    )
    for item_set in item_sets:
        scalars = len(item_set.model.parameters)
        priors = settings.priors.get(item_set.model.name, {})
        item_set.table(default)[:scalars] = _default_scalars(item_set, priors)[:, None]
        if item_set.model.intercepts:
            tables = (parts_of(item_set.model, item_set.table(v)) for v in (totals, fixed, default))
            intercepts, *others = zip(*tables, strict=True)
            _settle_intercepts(item_set, *intercepts)
            for vector, (_, *own) in zip(item_set.model.vectors, others, strict=True):
                _settle_vector(item_set.model, vector, intercepts[1], *own)
    mean, precision = _value_priors(item_sets, settings, len(labels))
    precision[-population.size :] = population.prior_precision
    parameters = _parameters(labels, fixed, ties, mean, precision)
    return Specification(item_sets, population, parameters), parameters.nearest(default)


def _value_priors(
    item_sets: Sequence[ItemSet], settings: Settings, n_values: int
) -> tuple[Array, Array]:
    """The prior mean and precision that each working value has where it is free and untied."""
    mean, precision = np.zeros((2, n_values))
    for item_set in item_sets:
        priors = settings.priors.get(item_set.model.name, {})
        for at, parameter in enumerate(item_set.model.parameters):
            if parameter.label in priors:
                centre, sd = priors[parameter.label]
                item_set.table(mean)[at], item_set.table(precision)[at] = centre, sd**-2
    return mean, precision


def _anchor_of(tie: Tie, anchors: Array) -> float:
    """To anchor a shared value for one item is to anchor it for all."""
    given = anchors[~np.isnan(anchors)]
    if len(given) and (len(tie.labels) > 1 or not np.allclose(given, given[0])):
        raise InputError(
            f"{keyword('fixed')} gives single items values of their own, which cannot hold "
            f"together with {tie.labels[-1].words}; leave out one or the other"
        )
    return given[0] if len(given) else np.nan


def _default_scalars(item_set: ItemSet, priors: Priors) -> Array:
    """A prior's mean; else 1 for a slope or a positive parameter, and 0 for a location."""
    values, slopes = [], slopes_of(item_set.model)
    for parameter in item_set.model.parameters:
        if parameter.label in priors:
            values.append(priors[parameter.label][0])
        elif parameter.domain == "proportion":
            values.append(SMALL_PROPORTION)
        else:
            values.append(float(parameter.domain == "real" and parameter.label in slopes))
    return np.array(values)


def _settle_intercepts(item_set: ItemSet, totals: Array, fixed: Array, default: Array) -> None:
    """Fill in `fixed` and `default`, which are (n_categories, n_items).

    A category that nobody chose has probability 0, so its intercept is −∞. The others start at
    the log of their frequency, relative to the lowest used category.
    """
    is_used, each = totals > 0, np.arange(totals.shape[1])
    if (is_used & (fixed == -np.inf)).any():
        raise InputError(f"{keyword('fixed')} gives probability 0 to a category that someone chose")
    lowest = is_used.argmax(axis=0)
    is_used[lowest, each] = True  # of an item with no answers
    is_reference = reference_intercepts(item_set.model, is_used, fixed)
    fixed[np.isnan(fixed) & is_reference] = 0
    fixed[np.isnan(fixed) & ~is_used] = -np.inf
    logs = np.log(np.maximum(totals, 1))
    default[...] = logs - logs[lowest, each]


def _settle_vector(
    model: Model, vector: Parameter, intercepts: Array, fixed: Array, default: Array
) -> None:
    """The same for a further vector, given the fixed intercepts. Slopes start as if all steps
    between categories had a slope of 1."""
    is_unused = is_idle(model, np.nan_to_num(intercepts, neginf=-np.inf))
    above_lowest = np.arange(len(fixed))[:, None] - is_unused.argmin(axis=0)
    if vector.label in slopes_of(model):
        default[...] = above_lowest if vector.constraint else 1
    is_reference = (above_lowest == 0) & np.isnan(fixed).all(axis=0) & bool(vector.constraint)
    fixed[np.isnan(fixed) & (is_unused | is_reference)] = 0


def _parameters(
    labels: list[Label], fixed: Array, ties: list[Tie], mean: Array, precision: Array
) -> Parameters:
    """The untied values come first, a column each, and then the columns of each tie.

    A tie has its values' prior once, on its first column: the shared value, or the items' mean.
    """
    is_untied = np.isnan(fixed)
    ties = [tie for tie in ties if is_untied[tie.values[0]]]
    for tie in ties:
        is_untied[tie.values] = False
    untied = np.flatnonzero(is_untied)
    rows: list[NDArray] = [untied]
    weights, lengths = [np.ones(len(untied))], [1] * len(untied)
    free_labels, prior_of, has_prior = [labels[at] for at in untied], [*untied], [*weights[0]]
    for tie in ties:
        for position, (label, column) in enumerate(zip(tie.labels, tie.basis.T, strict=True)):
            rows.append(tie.values)
            weights.append(column)
            lengths.append(len(column))
            free_labels.append(label)
            prior_of.append(tie.values[0])
            has_prior.append(position == 0)
    entries = np.concatenate(weights), np.concatenate(rows), np.cumsum([0, *lengths])
    return Parameters(
        labels=tuple(free_labels),
        offset=np.where(np.isnan(fixed), 0, fixed),
        design=sparse.csc_array(entries, shape=(len(fixed), len(lengths))),
        prior_mean=mean[prior_of] * has_prior,
        prior_precision=precision[prior_of] * has_prior,
    )

"""The two ways to a `Fit`: from data, and from known item parameters."""

import math
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from symirt.analysis.study import Study
from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.estimation.fitting import estimate
from symirt.estimation.scales import to_working
from symirt.estimation.setup import Settings
from symirt.estimation.space import Space
from symirt.progress import Progress, quiet
from symirt.reading.names import by_item, select
from symirt.responses import Demands, Item, Layout, find, read
from symirt.responses.categories import Ends
from symirt.responses.options import Options, parse_censor, parse_gap, parse_scale
from symirt.runtime.model import Model

from . import registry
from .options import highest_categories, item_frame, item_values, priors_for
from .results import Fit


def _demands(model: Model) -> Demands:
    return Demands(model.family.kind, model.family.categories, model.family.series, model.rising)


def fit(
    table: Any,
    model: Any,
    *,
    priors: Any = None,
    trait_sd: float | str | None = None,
    fixed: Any = None,
    start: Any = None,
    search: bool | str = True,
    high: str | None = None,
    progress: Progress = quiet,
    **reading: Any,
) -> Fit:
    """Fit an item response model by marginal maximum likelihood.

    Parameters
    ----------
    table
        A DataFrame, an array or a path, with a row per person or, in a diary, per occasion.
    model
        A name such as "baum" or "2pl", a definition, a generated module, or the path of either.
    priors
        False for none, or changes to the model's own: `{"delta": (0, 2), "tau": None}`.
        The name "*" stands for every parameter.
    trait_sd
        A number, or "estimate". By default it is 1 in a model with a slope, and else estimated.
    fixed
        Parameters to anchor: a table or file with rows like those of `fit.items`,
        `{item: {parameter: value}}`, or `{parameter: value}` for every item.
    start
        Starting values, laid out like `fixed`. They replace the global search.
    search
        False for one local fit from the default start. "highest" takes the highest optimum even
        if its trait is a style of answering, which is otherwise set aside.
    high
        An item that should rise with the trait.
    progress
        Called with a short message now and then.
    **reading
        How to read the table: `items`, `exclude`, `scale`, `reverse`, `censor`, `missing`,
        `group`, `person`, `time`, `within`, `max_gap`, `duplicates`, `item`, `response`, `sheet`,
        `decimal` and `encoding`. See docs/data.md.

    Raises
    ------
    InputError
        If the data or the options cannot be used. A fit that fails to converge is returned, with
        `converged` false and the cause in its summary.

    Examples
    --------
    >>> known = from_items("rasch", {"delta": [-1.0, 0.0, 0.5, 1.0]})
    >>> fit(known.simulate(2000, rng=1), "rasch").converged
    True
    """
    if search not in (True, False, "highest"):
        raise InputError(f'search= must be True, False or "highest", not {search!r}')
    resolved = registry.resolve(model)
    stale = registry.staleness(resolved)
    for message in stale:
        warnings.warn(message, stacklevel=2)
    responses = read(table, _demands(resolved), high=high, **reading)
    names, items = responses.names, responses.layout.items
    columns = responses.layout.options.get("columns", ())
    settings = Settings(
        priors_for(resolved, priors),
        trait_sd,
        None if fixed is None else item_values(resolved, fixed, items, "fixed", columns),
        None if start is None else item_values(resolved, start, items, "start", columns),
        search,
        None if high is None else names.index(find(high, names, "high", "fitted item")),
        registry.simpler(resolved),
    )
    result, scores = estimate(resolved, responses, settings, progress)
    return Fit(Study(replace(result, warnings=(*stale, *result.warnings)), responses, scores))


def from_items(
    model: Any,
    items: Any,
    *,
    scale: Any = None,
    censor: float = 0.005,
    reverse: Any = None,
    trait_mean: Any = 0.0,
    trait_sd: Any = 1.0,
    correlation: float = 0.0,
    **reading: Any,
) -> Fit:
    """A model with known parameters, to score or simulate with.

    Parameters
    ----------
    items
        A table or file like `fit.items`, or a dict like `fit.parameters`. An empty category
        parameter means a category of probability 0; an absent `beta_0` is 0. The columns
        `lowest`, `highest` and `reversed` of items.csv stand in for `scale` and `reverse`.
    scale
        The lowest and highest answer. By default sliders run 0-1 and ratings count from 0.
    trait_mean, trait_sd, correlation
        The persons' distribution. With two traits the first two may be pairs.
    **reading
        For a diary: `person`, `time`, `within` and `max_gap`.
    """
    resolved = registry.resolve(model)
    frame = item_frame(items, None, "items")
    if frame.empty:
        raise InputError("items holds no item parameters")
    if resolved.intercepts and "beta_0" not in frame.columns:
        frame = frame.assign(beta_0=0.0)
    names = [str(name) for name in frame.index]
    if reverse is None and "reversed" in frame.columns:
        reverse = list(frame.index[frame["reversed"] == 1])
    if scale is None and {"lowest", "highest"} <= set(frame.columns):
        scale = dict(zip(names, frame[["lowest", "highest"]].to_numpy(), strict=True))
    flipped = select(reverse, names, "reverse", "item")
    ends = by_item(scale, names, "scale", parse_scale)
    margin = parse_censor(censor) * (resolved.family.kind == "slider")
    layout_items = [
        Item(name, *_ends(resolved, name, top, ends.get(name)), name in flipped, margin)
        for name, top in zip(names, highest_categories(frame), strict=True)
    ]
    natural, scalars = item_values(resolved, frame, layout_items, "items"), len(resolved.parameters)
    for row, column in np.argwhere(np.isnan(natural[:scalars])):
        raise InputError(f"items gives no {resolved.parameters[row].label} for {names[column]}")
    natural[np.isnan(natural)] = -np.inf
    trait = _trait(len(resolved.traits), trait_mean, trait_sd, correlation)
    point = np.concatenate([to_working(resolved, natural).ravel(), trait])
    space = Space(resolved, len(names), np.zeros(len(point), bool), {})
    options = Options(max_gap=parse_gap(reading.pop("max_gap", None)), **reading)
    layout = Layout(_demands(resolved), tuple(layout_items), options.saved())
    return Fit(Study(Estimate(space, layout, point, np.empty((0, 0)))))


def _ends(model: Model, name: str, top: int, scale: Ends | None) -> Ends:
    """`top` is the item's highest category that has a parameter."""
    if model.family.kind == "slider":
        return scale or (0.0, 1.0)
    if not (top := (model.family.categories or top + 1) - 1):
        raise InputError(f"items gives no beta_1 for {name}")
    low, high = scale or (0.0, float(top))
    if high - low < top or (model.family.categories and high - low != top):
        raise InputError(f"{name} has {top + 1} categories, which does not fit scale=")
    return low, high


def _trait(traits: int, mean: Any, sd: Any, correlation: float) -> Any:
    if not {np.size(mean), np.size(sd)} <= {1, traits}:
        raise InputError(f"trait_mean= and trait_sd= take a value for each of the {traits} traits")
    mean, sd = (np.broadcast_to(np.asarray(value, float), traits) for value in (mean, sd))
    if not (np.isfinite([mean, sd]).all() and (sd > 0).all() and abs(correlation) < 1):
        raise InputError("trait_sd= must be positive, and correlation= between −1 and 1")
    return np.concatenate([mean, np.log(sd), [math.atanh(correlation)] * (traits - 1)])

"""MCMC draws as intervals: a panel per parameter, and a row per item or person."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from symirt.errors import InputError
from symirt.reading.names import select
from symirt.report.lettering import number, shortened, symbol, title
from symirt.runtime.types import Array

from .precision_plots import intervals
from .scene import Scene
from .sheet import Paper, Sheet, entitle, lines_for, name_rows

SHARES = (0.025, 0.25, 0.5, 0.75, 0.975)
MOST_PERSONS = 500  # evenly spaced in rank


@dataclass(frozen=True)
class Panel:
    heading: str
    names: list[str]
    marks: Array
    """Share × row."""
    noun: str = "item"


def posteriors(paper: Paper, scene: Scene, trace: Any, parameters: Any) -> Sheet:
    panels = _panels(scene, _variables(scene, trace, parameters))
    columns = len(panels) if len(panels) <= 4 else 3 if len(panels) in (5, 6, 9) else 4
    rows = max(lines_for(len(panel.names)) for panel in panels)
    sheet = paper.rows(max(rows, 4), len(panels), columns)
    for place, (ax, panel) in enumerate(zip(sheet.axes, panels, strict=True)):
        key = intervals(ax, list(range(len(panel.names))), panel.marks)
        name_rows(ax, panel.names, panel.noun)
        entitle(ax, panel.heading)
        if sheet.figure and place % columns and panel.names == panels[place - 1].names:
            ax.tick_params(labelleft=False)
    sheet.legend(key)
    return sheet


def _variables(scene: Scene, trace: Any, parameters: Any) -> dict[str, Any]:
    """By default all but the persons."""
    if "posterior" not in getattr(trace, "children", ()):
        raise InputError("posteriors takes the draws that fit.sample() returns")
    variables = {str(name): values for name, values in trace["posterior"].data_vars.items()}
    drawn = {name for v in variables.values() if "item" in v.dims for name in v["item"].values}
    if drawn != set(scene.study.estimate.names):
        raise InputError("these draws are of other items; pass this fit's own fit.sample()")
    if parameters is None:
        return {name: v for name, v in variables.items() if "person" not in v.dims}
    if not (chosen := select(parameters, list(variables), "parameters", "parameter")):
        raise InputError("parameters= chooses no parameter; leave it out to plot them all")
    return {name: variables[name] for name in chosen}


def _panels(scene: Scene, variables: dict[str, Any]) -> list[Panel]:
    panels, scalars = [], {}
    for name, variable in variables.items():
        values = variable.transpose("chain", "draw", ...)
        if "item" in values.dims:
            panels += _item_panels(scene, name, values.sel(item=[i.name for i in scene.items]))
        elif "person" in values.dims:
            panels.append(_person_panel(name, values))
        elif "effect" in values.dims:
            panels.append(Panel("Item effects", list(values["effect"].values), _marks(values)))
        else:
            scalars[" ".join(map(symbol, name.split("_"))).replace(" sd", " SD")] = _marks(values)
    if scalars:
        panels.append(Panel("Trait distribution", list(scalars), np.array([*scalars.values()]).T))
    return panels


def _marks(values: Any) -> Array:
    return np.quantile(values.to_numpy(), SHARES, axis=(0, 1))


def _item_panels(scene: Scene, name: str, values: Any) -> list[Panel]:
    names = [title(item) for item in scene.items]
    if "category" not in values.dims:
        return [Panel(symbol(name), names, _marks(values))]
    panels, first = [], scene.items[0]
    has_one_coding = all(item.low == first.low and not item.reversed for item in scene.items)
    for k in values["category"].values:
        marks = _marks(values.sel(category=k))
        if np.nan_to_num(marks).any():  # the reference category is 0 in every draw
            which = f"answer {number(first.low + k)}" if has_one_coding else f"category {k}"
            panels.append(Panel(f"{symbol(name)}, {which}", names, marks))
    return panels


def _person_panel(name: str, values: Any) -> Panel:
    marks = _marks(values)
    order = np.argsort(marks[2])[: np.isfinite(marks[2]).sum()]
    order = order[np.linspace(0, len(order) - 1, min(len(order), MOST_PERSONS)).round().astype(int)]
    names = [shortened(person) for person in values["person"].values[order]]
    return Panel(f"{symbol(name)}, persons in order", names, marks[:, order], "person")

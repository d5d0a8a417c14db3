"""Probabilities of categories: as curves along the trait, and as transition matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from symirt.errors import InputError
from symirt.reading.names import as_list
from symirt.report.lettering import answer, number
from symirt.responses import Item
from symirt.runtime.types import Array

from .item_plots import unit_scale
from .observed import Observed
from .scene import Scene
from .sheet import INK, Paper, Sheet, mark, name_panel, ordered_colours

MATRICES = (-1.5, 0, 1.5)  # SDs from the trait's mean
MOST_WRITTEN = 7  # categories, beyond which a matrix has no room for numbers
MOST_KEYED = 12  # categories in a legend


def categories(paper: Paper, scene: Scene, previous: Any) -> Sheet:
    panels = _panels(scene, previous)
    together = len(panels) // len(scene.items) if len(panels) % len(scene.items) == 0 else 1
    sheet = paper.grid(
        len(panels), together if together <= MOST_WRITTEN else 1, title_lines=1 + scene.is_diary
    )
    colours = ordered_colours(np.concatenate([scene.codes(item) for item in scene.items]))
    for ax, (row, context) in zip(sheet.axes, panels, strict=True):
        item = scene.items[row]
        codes = scene.codes(item)
        for code, chances in zip(codes, scene.curves.conditional[context, :, row], strict=False):
            ax.plot(scene.curves.positions, chances, c=colours[code], lw=1.3, label=number(code))
        unit_scale(ax, scene)
        name_panel(ax, item, f"after {item.word(codes[context])}" if scene.is_diary else "")
    sheet.label(scene.axis_name, "Probability")
    keyed = list(colours.items())[:: 1 + (len(colours) - 1) // MOST_KEYED]
    heading = [(Line2D([], [], ls=""), "Answer:")]
    lines = [(Line2D([], [], c=colour), answer(scene.items, code)) for code, colour in keyed]
    sheet.legend([*heading, *lines])
    return sheet


def _panels(scene: Scene, previous: Any) -> list[tuple[int, int]]:
    """Each panel's item and previous category, in the order of the user's codes."""
    if not scene.is_diary:
        if previous is not None:
            raise InputError("previous= is for diaries; this model has no previous answer")
        return [(row, 0) for row in range(len(scene.items))]
    panels = []
    for row, item in enumerate(scene.items):
        codes = list(scene.codes(item))
        for code in as_list(previous) or sorted(codes):
            if code not in codes:
                raise InputError(
                    f"previous= has {code!r}, but {item.name} is coded "
                    f"{item.low:g} to {item.high:g}"
                )
            panels.append((row, codes.index(code)))
    return panels


def transitions(paper: Paper, scene: Scene, observed: Observed | None, at: Any) -> Sheet:
    places = scene.places(at, MATRICES)
    modelled = scene.at(places).conditional
    headings = [f"{scene.symbol} = {number(place, '.2f')}" for place in places]
    headings += ["observed"] * bool(observed)
    sheet = paper.grid(len(scene.items) * len(headings), len(headings), aspect=0.8, title_lines=2)
    axes = iter(sheet.axes)
    for row, item in enumerate(scene.items):
        matrices = list(np.moveaxis(modelled[:, :, row], -1, 0))
        matrices += [observed.moves(scene.indices[row])] if observed else []
        codes = scene.codes(item)
        order = np.argsort(codes)
        for matrix, heading in zip(matrices, headings, strict=True):
            ax = next(axes)
            _matrix(ax, matrix[np.ix_(order, order)], codes[order], scene.items)
            name_panel(ax, item, heading)
    sheet.widen_for_words()
    sheet.label("Answer", "Previous answer")
    return sheet


def _matrix(ax: Axes, chances: Array, codes: Array, items: Sequence[Item]) -> None:
    half = (codes[1] - codes[0]) / 2
    low, high = codes[0] - half, codes[-1] + half
    edges = np.append(codes - half, high)
    ax.pcolormesh(
        edges, edges, chances, cmap="Blues", vmin=0, vmax=min(MOST_WRITTEN / len(codes), 1)
    )
    ax.set(xlim=(low, high), ylim=(high, low), frame_on=False)
    ax.tick_params(length=0)
    ticks = codes[:: 1 + (len(codes) - 1) // MOST_WRITTEN]
    mark(ax.xaxis, ticks, [number(code) for code in ticks])
    mark(ax.yaxis, ticks, [answer(items, code, 18) for code in ticks])
    if len(codes) > MOST_WRITTEN:
        return
    size = min(0.42 * 72 * ax.bbox.width / ax.figure.dpi / len(codes), 9)
    for before, after in np.argwhere(np.isfinite(chances)):
        chance = chances[before, after]
        text, colour = f"{chance:.2f}".replace("1.00", "1"), "white" if chance > 0.6 else INK
        place = codes[after], codes[before]
        ax.text(*place, text.removeprefix("0"), ha="center", va="center", size=size, color=colour)

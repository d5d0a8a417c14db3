"""A panel per item, along the trait: its curve, its response densities, its two processes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from symirt.report.lettering import answer, title
from symirt.responses import Item
from symirt.runtime.types import Array

from .observed import Observed
from .scene import Scene
from .sheet import (
    BLUE,
    DISTINCT,
    GREY,
    INK,
    ORANGE,
    Key,
    Paper,
    Sheet,
    band,
    legend,
    mark,
    name_panel,
    shade,
)

MOST_POINTS = 600  # in a panel
CONFIDENCE = 0.95
BAND_STRIDE = 2  # the confidence band is computed at every second position
RIDGES = (-2, -1, 0, 1, 2)  # SDs from the trait's mean


def curves(paper: Paper, scene: Scene, observed: Observed | None, level: float) -> Sheet:
    sheet = paper.grid(1 if paper.is_one_axes else len(scene.items))
    if len(sheet.axes) < len(scene.items):
        return _overlaid(sheet, scene)
    positions, is_of_change = scene.curves.positions, scene.curves.is_of_change
    is_estimated = scene.study.estimate.covariance.size > 0
    coarse = scene.at(positions[::BAND_STRIDE])
    intervals = coarse.confidence_band(CONFIDENCE) if is_estimated else None
    key: list[tuple[Any, str]] = []
    for row, (ax, item) in enumerate(zip(sheet.axes, scene.items, strict=True)):
        decoded = in_codes(scene, item)
        key += [(ax.plot(positions, _expected(scene, row), color=BLUE, lw=1.0)[0], "Model")]
        if not item.support.is_discrete:
            key += _answers(ax, scene, row, observed, level)
        elif observed:
            key += _means(ax, scene, row, observed, level)
        if intervals is not None:
            ends = decoded(intervals[:, row])
            dark = band(ax, coarse.positions, ends, fc=(BLUE, 0.45), lw=0, zorder=1.5)
            key += [(dark, f"{CONFIDENCE:.0%} confidence band")]
        if observed:
            places, means = observed.smoothed(scene.indices[row], scene.trait, is_of_change)
            key += [(ax.plot(places, decoded(means), color=ORANGE, lw=1.1)[0], "Smoothed mean")]
    once_each = {label: (artist, label) for artist, label in key}
    return _dressed(sheet, scene, list(once_each.values()), is_of_change)


def in_codes(scene: Scene, item: Item) -> Callable[[Array], Array]:
    """A distance between answers takes the codes' unit, but not their origin or direction."""
    if scene.curves.is_of_change:
        return lambda steps: steps * item.support.unit
    return item.decoded


def _expected(scene: Scene, row: int) -> Array:
    return in_codes(scene, scene.items[row])(scene.curves.curve[row])


def _answers(ax: Axes, scene: Scene, row: int, observed: Observed | None, level: float) -> Key:
    decoded = in_codes(scene, scene.items[row])
    ends = decoded(scene.curves.band(row, level))
    pale = band(ax, scene.curves.positions, ends, fc=(BLUE, 0.16), ec=(BLUE, 0.6), lw=0.4)
    key: Key = [(pale, f"{100 * level:g}% predictive band")]
    if not observed:
        return key
    places, answers = observed.points(scene.indices[row], scene.trait, MOST_POINTS)
    (dots,) = ax.plot(places, decoded(answers), "o", ms=1.7, mew=0, c=INK, alpha=0.35, zorder=0.9)
    return [*key, (dots, "Answers")]


def _means(ax: Axes, scene: Scene, row: int, observed: Observed, level: float) -> Key:
    bins = observed.bins(scene.indices[row], scene.trait, scene.curves.is_of_change, level)
    decoded = in_codes(scene, scene.items[row])
    pale = band(ax, bins.position, decoded(np.array([bins.low, bins.high])), fc=(BLUE, 0.16), lw=0)
    (dots,) = ax.plot(bins.position, decoded(bins.mean), "o", ms=2.8, mew=0, color=INK)
    return [(dots, "Observed means"), (pale, f"{100 * level:g}% predictive band")]


def _overlaid(sheet: Sheet, scene: Scene) -> Sheet:
    (ax,), key = sheet.axes, []
    styles = cycle([(c, dashes) for dashes in ("-", "--", ":", "-.") for c in DISTINCT])
    for row, (item, (colour, dashes)) in enumerate(zip(scene.items, styles, strict=False)):
        (line,) = ax.plot(scene.curves.positions, _expected(scene, row), c=colour, ls=dashes)
        key.append((line, title(item)))
    ax.set_xlim(scene.span)
    sheet.label(
        scene.axis_name, "Expected change" if scene.curves.is_of_change else "Expected answer"
    )
    if len(key) <= 4 * len(DISTINCT):
        legend(ax, key, ncols=1 + (len(key) - 1) // 12)
    return sheet


def densities(paper: Paper, scene: Scene, at: Any) -> Sheet:
    places, sheet = scene.places(at, RIDGES), paper.grid(len(scene.items))
    gap = min(np.diff(np.unique(places)), default=scene.moments[1])
    span = scene.given_span or (places.min() - gap / 3, places.max() + gap)
    scene, width, ridges = replace(scene, given_span=span), 0.85 * gap, scene.at(places)
    for row, (ax, item) in enumerate(zip(sheet.axes, scene.items, strict=True)):
        if not item.support.is_discrete:
            answers, heights = ridges.densities(row)
            heights = heights / heights.max(axis=0).clip(np.finfo(float).tiny)
            shape = _ridges(ax, places, item.decoded(answers), width * heights)
        else:
            heights = ridges.probabilities[: item.categories, row]
            shape = _bars(ax, places, scene.codes(item), width * heights / heights.max())
        mean = item.decoded(scene.curves.answer[row])
        (line,) = ax.plot(scene.curves.positions, mean, color=INK, lw=0.9)
    name = "Probability" if item.support.is_discrete else "Density, scaled to its peak"
    return _dressed(sheet, scene, [(shape, name), (line, "Expected answer")], is_of_change=False)


def _ridges(ax: Axes, places: Array, answers: Array, heights: Array) -> Any:
    y, style = np.r_[answers[0], answers, answers[-1]], {"fc": (BLUE, 0.35), "ec": BLUE, "lw": 0.5}
    pairs = zip(places, heights.T, strict=True)
    shapes = [shade(ax, np.r_[at, at + ridge, at], y, **style) for at, ridge in pairs]
    return shapes[0]


def _bars(ax: Axes, places: Array, codes: Array, heights: Array) -> Any:
    edges = (codes[:, None] + np.sign(codes[-1] - codes[0]) * np.array([-2, -2, 2, 2]) / 6).ravel()
    steps = (heights[:, None] * np.array([0, 1, 1, 0])[:, None]).reshape(len(edges), -1)
    return _ridges(ax, places, edges, steps)


def processes(paper: Paper, scene: Scene) -> Sheet:
    sheet = paper.grid(len(scene.items))
    for row, (ax, item) in enumerate(zip(sheet.axes, scene.items, strict=True)):
        styles = cycle([(BLUE, "-"), (ORANGE, "--"), (GREY, ":")])
        processes = scene.curves.processes(row).items()
        key = [
            (ax.plot(scene.curves.positions, values, c=colour, ls=dashes, lw=1.4)[0], name)
            for (name, values), (colour, dashes) in zip(processes, styles, strict=False)
        ]
        unit_scale(ax, scene)
        name_panel(ax, item)
    sheet.label(scene.axis_name, "Level")
    sheet.legend([(line, f"Process {name}") for line, name in key])
    return sheet


def unit_scale(ax: Axes, scene: Scene) -> None:
    """Dress a panel whose values run from 0 to 1."""
    ax.set(xlim=scene.span, ylim=(-0.03, 1.03))
    mark(ax.yaxis, [0, 0.5, 1], ["0", "0.5", "1"])


def _dressed(sheet: Sheet, scene: Scene, key: Key, is_of_change: bool) -> Sheet:
    highest = max(ax.dataLim.ymax for ax in sheet.axes)
    for ax, item in zip(sheet.axes, scene.items, strict=True):
        ax.set_xlim(scene.span)
        if is_of_change:
            ax.set_ylim(0, 1.1 * highest if highest > 0 else 1)
        else:
            show_scale(ax, item, scene.items)
        name_panel(ax, item)
    sheet.widen_for_words()
    sheet.label(scene.axis_name, "Absolute change" if is_of_change else "Answer")
    sheet.legend(key)
    return sheet


def show_scale(ax: Axes, item: Item, beside: Sequence[Item]) -> None:
    """Panels share their tick labels, so words show only if the items `beside` it share them."""
    has_bars = bool(ax.patches) and item.support.is_discrete
    is_coded = 0 < item.categories <= 7 and (has_bars or item.categories > 2)
    ticks = np.linspace(item.low, item.high, item.categories if is_coded else 3)
    mark(ax.yaxis, ticks, [answer(beside, tick, 18) for tick in ticks])
    margin = 0.4 if has_bars else 0.04 * (item.high - item.low)
    ax.set_ylim(item.low - margin, item.high + margin)

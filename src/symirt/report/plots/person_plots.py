"""Where the persons are, beside the items."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from symirt.report.lettering import answer, title
from symirt.runtime.types import Array

from .scene import Scene
from .sheet import (
    BLUE,
    GREY,
    INK,
    MOST_NAMED_ROWS,
    Key,
    Paper,
    Sheet,
    lines_for,
    name_rows,
    ordered_colours,
)

CELLS = 300  # along the trait, for a smoothed distribution


def person_item_map(paper: Paper, scene: Scene) -> Sheet:
    places, meaning, is_shown = _locations(scene)
    order = np.argsort([_centre(marks, scene) for marks in places], kind="stable")
    sheet = paper.rows(lines_for(len(order)) + 9)
    (ax,) = sheet.axes
    height = 8 * len(order) / lines_for(len(order))
    is_faint = ~is_shown & (scene.span[0] <= places[:, 0]) & (places[:, 0] <= scene.span[1])
    marked = np.where(is_faint[:, None], np.nan, places)
    key = [*_persons(ax, scene, height), *_items(ax, scene, marked, order, meaning)]
    if len(rows := np.flatnonzero(is_faint[order])):
        (faint,) = ax.plot(places[order[rows], 0], rows, "x", c=GREY, ms=4)
        key.append((faint, "The model's turn, which the data does not show"))
    name_rows(ax, [title(scene.items[row]) for row in order], "item")
    ax.set_ylim(len(order) - 0.3, -height - 1.3)
    ax.set_xlim(np.add(scene.span, 0.02 * np.ptp(scene.span) * np.array([-1, 1])))
    sheet.label(scene.symbol)
    sheet.legend(key)
    return sheet


def _locations(scene: Scene) -> tuple[Array, str, np.ndarray]:
    """Item × mark, what a mark means, and for each item whether the data shows it."""
    table, specification = scene.study.items.iloc[scene.indices], scene.study.estimate.specification
    thresholds = table.filter(regex=r"^threshold_\d+$").to_numpy()
    every = np.ones(len(table), bool)
    if thresholds.size and len(specification.models) == 1 and not specification.is_unfolding:
        return thresholds, "Threshold", every
    if not all(model.unfolding for model in specification.models):
        return scene.curves.halfway()[:, None], "Expected answer at mid-scale", every
    highest = scene.curves.answer.argmax(axis=1)
    peaks = np.r_[-np.inf, scene.curves.positions[1:-1], np.inf][highest]
    if "peak" in table:
        peaks = np.where(table["peak"].isna(), peaks, table["peak"])
    meaning = "Peak of the curve" + ", or trough if reversed" * bool(table["has_trough"].any())
    return peaks[:, None], meaning, (table["has_peak"] | table["has_trough"]).to_numpy()


def _centre(marks: Array, scene: Scene) -> float:
    known = marks[~np.isnan(marks)]
    return float(known.clip(*scene.span).mean()) if len(known) else np.inf


def _persons(ax: Axes, scene: Scene, height: float) -> Key:
    (mean, sd), positions, key = scene.moments, scene.curves.positions, []
    density = np.exp(-0.5 * ((positions - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))
    bins = int(np.clip(2 * np.sqrt(len(scene.scores)), 20, 50))
    counts, edges = np.histogram(scene.scores, bins, scene.span)
    shares = counts / max(len(scene.scores), 1) / np.diff(edges)
    unit = height / max(shares.max(), density.max())
    if len(scene.scores):
        bars = ax.stairs(-1 - unit * shares, edges, baseline=-1, fill=True, fc=(BLUE, 0.35))
        key.append((bars, "Persons' scores"))
    (line,) = ax.plot(positions, -1 - unit * density, color=INK, lw=0.9)
    ax.axhline(-1, color=INK, lw=0.6)
    return [*key, (line, "Trait distribution")]


def _items(ax: Axes, scene: Scene, places: Array, order: np.ndarray, meaning: str) -> Key:
    rows, marks = np.nonzero(~np.isnan(places[order]))
    values, (low, high) = places[order][rows, marks], scene.span
    key: list[tuple[Line2D, str]] = []
    lower = np.zeros(len(values))
    if places.shape[1] > 1:
        codes = [scene.codes(scene.items[row]) for row in order]
        lower = np.array([codes[r][k : k + 2].min() for r, k in zip(rows, marks, strict=True)])
    if len(order) <= MOST_NAMED_ROWS:
        ax.hlines(range(len(order)), low, high, color=GREY, lw=0.4, alpha=0.5)
    size = 5 if len(order) <= MOST_NAMED_ROWS else 2
    for code, colour in ordered_colours(lower).items():
        sides = {"o": (low <= values) & (values <= high), "<": values < low, ">": values > high}
        for marker, is_there in sides.items():
            chosen = is_there & (lower == code)
            ax.plot(values[chosen].clip(low, high), rows[chosen], marker, c=colour, ms=size, mew=0)
        step = f"{answer(scene.items, code)} | {answer(scene.items, code + 1)}"
        key.append((ax.lines[-3], step if places.shape[1] > 1 else meaning))
    if ((values < low) | (values > high)).any():
        key.append((Line2D([], [], marker=">", ls="", c=GREY, ms=5), "Beyond the axis"))
    return key


def smoothed(scores: Array, edges: Array) -> Array:
    """A kernel density with its peak at 1, by Silverman's rule. Binning first keeps it quick."""
    counts = np.histogram(scores, edges)[0].astype(float)
    bandwidth = 0.9 * scores.std() * len(scores) ** -0.2 / (edges[1] - edges[0])
    apart = np.subtract.outer(np.arange(len(counts)), np.arange(len(counts)))
    heights = np.exp(-0.5 * (apart / np.clip(bandwidth, 1, CELLS)) ** 2) @ counts
    return heights / (heights.max() or 1)

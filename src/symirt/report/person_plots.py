"""Where the persons are: beside the items, and by group."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy.ndimage import gaussian_filter1d

from symirt.runtime.types import Array

from .lettering import answer, shortened, title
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
    places, meaning = _locations(scene)
    order = np.argsort([_centre(marks, scene) for marks in places], kind="stable")
    sheet = paper.rows(lines_for(len(order)) + 9)
    (ax,) = sheet.axes
    height = 8 * len(order) / lines_for(len(order))
    key = [*_persons(ax, scene, height), *_items(ax, scene, places, order, meaning)]
    name_rows(ax, [title(scene.items[row]) for row in order], "item")
    ax.set_ylim(len(order) - 0.3, -height - 1.3)
    ax.set_xlim(np.add(scene.span, 0.02 * np.ptp(scene.span) * np.array([-1, 1])))
    sheet.label(scene.symbol)
    sheet.legend(key)
    return sheet


def _locations(scene: Scene) -> tuple[Array, str]:
    """Item × mark, and what a mark means. They are those of the item table, where it has any."""
    table, specification = scene.study.items.iloc[scene.indices], scene.study.estimate.specification
    thresholds = table.filter(regex=r"^threshold_\d+$").to_numpy()
    if thresholds.size and len(specification.models) == 1:
        return thresholds, "Threshold"
    if not all(model.unfolding for model in specification.models):
        return scene.curves.halfway()[:, None], "Expected answer at mid-scale"
    highest = scene.curves.answer.argmax(axis=1)
    peaks = scene.curves.positions[highest]
    if "peak" in table:
        peaks = np.where(table["peak"].isna(), peaks, table["peak"])
    # Where the data shows no turn, all that is known is the side towards which the curve rises.
    side = np.where(peaks < scene.moments[0], -np.inf, np.inf)
    meaning = "Peak of the curve" + ", or trough if reversed" * bool(table["has_trough"].any())
    return np.where(table["has_peak"] | table["has_trough"], peaks, side)[:, None], meaning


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
        beyond = "No turn shown; highest this way" if "Peak" in meaning else "Beyond the axis"
        key.append((Line2D([], [], marker=">", ls="", c=GREY, ms=5), beyond))
    return key


def groups(paper: Paper, scene: Scene, table: pd.DataFrame, labels: pd.Series) -> Sheet:
    prefix = f"{scene.study.traits[scene.trait]}_" if scene.trait else ""
    if len(table) > MOST_NAMED_ROWS:
        table = table.sort_values(f"{prefix}median")
    sheet = paper.rows(max(lines_for(len(table)), min(3 * len(table), 45), 8))
    (ax,) = sheet.axes
    scores, member = scene.study.eap[scene.trait], table.index.get_indexer(pd.Index(labels))
    is_placed = np.isfinite(scores) & (member >= 0)
    edges = np.linspace(*scene.span, CELLS + 1)
    key = []
    if len(table) <= MOST_NAMED_ROWS:
        for row in range(len(table)):
            heights = row - 0.8 * _smoothed(scores[is_placed & (member == row)], edges)
            shape = ax.fill_between((edges[1:] + edges[:-1]) / 2, row, heights, fc=(BLUE, 0.3))
        key.append((shape, "Persons' scores, smoothed"))
    median, low, high = (table[prefix + name].to_numpy() for name in ("median", "low", "high"))
    size = min(1.0, 40 / len(table))
    bars = ax.hlines(range(len(table)), low, high, color=INK, lw=1.6 * size)
    (dots,) = ax.plot(median, range(len(table)), "o", mfc="white", mec=INK, ms=5 * size)
    name_rows(ax, [f"{shortened(name)} (n = {n:,})" for name, n in table["size"].items()], "group")
    ax.set(xlim=scene.span, ylim=(len(table) - 0.7, -0.95))
    sheet.label(scene.symbol)
    sheet.legend([*key, (dots, "Median"), (bars, "Its 95% interval")])
    return sheet


def _smoothed(scores: Array, edges: Array) -> Array:
    """A kernel density with its peak at 1, by Silverman's rule. Binning first keeps it quick."""
    counts = np.histogram(scores, edges)[0].astype(float)
    bandwidth = 0.9 * scores.std() * len(scores) ** -0.2 / (edges[1] - edges[0])
    heights = gaussian_filter1d(counts, np.clip(bandwidth, 1, CELLS), mode="constant")
    return heights / (heights.max() or 1)

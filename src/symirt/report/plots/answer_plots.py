"""The answers themselves beside the model: their distribution, a person's series, their pairs."""

import numpy as np
from matplotlib.axes import Axes

from symirt.errors import InputError
from symirt.report.lettering import number, title
from symirt.responses import answer_pairs

from .item_plots import show_scale
from .observed import Observed
from .scene import Scene
from .sheet import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    Paper,
    Sheet,
    lines_for,
    mark,
    name_panel,
    name_rows,
    shade,
)

MOST_SCALED = 9  # panels that each have a scale of shares; more are drawn to one height
BAR = 0.8  # of the room that each has
SERIES_LEVEL = 0.9
STRONG = 0.5  # the correlation that gets the darkest colour


def answers(paper: Paper, scene: Scene, observed: Observed) -> Sheet:
    sheet = paper.grid(len(scene.items))
    for ax, item, index in zip(sheet.axes, scene.items, scene.indices, strict=True):
        values, seen, predicted = observed.distribution(index)
        if len(scene.items) > MOST_SCALED:
            seen, predicted = np.array([seen, predicted]) / max(seen.max(), predicted.max())
            mark(ax.yaxis, [], [])
        codes = item.decoded(values)
        half = (codes[1] - codes[0]) / 2
        edges = (codes[:, None] + BAR * half * np.array([-1, -1, 1, 1])).ravel()
        bars = shade(ax, edges, np.outer(seen, [0, 1, 1, 0]).ravel(), fc=(GREY, 0.7), lw=0)
        (line,) = ax.plot(codes, predicted, ".-", color=BLUE, lw=0.9, ms=6 - 3 * (len(codes) > 9))
        ax.set_xlim(codes.min() - abs(half), codes.max() + abs(half))
        ticks = np.sort(codes)[:: 1 if len(codes) <= 7 else (len(codes) - 1) // 2]
        mark(ax.xaxis, ticks, [number(round(tick, 2)) for tick in ticks])
        name_panel(ax, item)
        ax.set_ylim(0, 1.08 * max(seen.max(), predicted.max()))
    sheet.label("Answer", "Share")
    sheet.legend([(bars, "Observed"), (line, "Predicted")])
    return sheet


def series(paper: Paper, scene: Scene, person: object) -> Sheet:
    study, responses = scene.study, scene.study.responses
    if person not in responses.persons:
        raise InputError(
            f"there is no person {person!r}; they are labelled as in fit.persons, such as "
            f"{responses.persons.tolist()[0]!r}"
        )
    assert responses.owner is not None
    chosen = np.arange(len(responses.persons))[responses.persons.get_loc(person)]
    rows = np.flatnonzero(np.isin(responses.owner, chosen))
    given, (paired, before) = responses.values[:, rows], answer_pairs(responses)
    assert before is not None
    traits = np.nan_to_num(study.eap[:, responses.owner[rows]])
    law = study.estimate.law(traits, before[:, rows])
    ends = [law.quantile((1 + side * SERIES_LEVEL) / 2) for side in (-1, 1)]
    occasions = np.arange(1, len(rows) + 1)
    sheet = paper.rows(4, len(scene.items))
    for ax, item, index in zip(sheet.axes, scene.items, scene.indices, strict=True):
        codes, is_paired = item.decoded(given[index]), paired[index, rows] >= 0
        low, high = (item.decoded(end[index]) for end in ends)
        margin = 0.15 * item.support.unit
        lowest, highest = np.minimum(low, high) - margin, np.maximum(low, high) + margin
        band = ax.bar(
            occasions[is_paired],
            (highest - lowest)[is_paired],
            1,
            lowest[is_paired],
            fc=(BLUE, 0.2),
        )
        steps = _transitions(ax, occasions, codes, is_paired)
        (dots,) = ax.plot(occasions, codes, "o", ms=2.8, mew=0, color=INK)
        ax.set_xlim(0, len(rows) + 1)
        show_scale(ax, item, scene.items)
        name_panel(ax, item)
    sheet.label("Occasion", "Answer")
    band_name = f"{SERIES_LEVEL:.0%} range, given the answer before"
    sheet.legend([(dots, "Answers"), (steps, "Transitions"), (band, band_name)])
    return sheet


def _transitions(
    ax: Axes, occasions: np.ndarray, codes: np.ndarray, is_paired: np.ndarray
) -> object:
    """A line from each paired answer back to the last one that was given."""
    answered = np.flatnonzero(~np.isnan(codes))
    ends = np.array([answered[:-1], answered[1:]]).T[is_paired[answered[1:]]]
    x, y = (
        np.c_[values[ends], np.full(len(ends), np.nan)].ravel() for values in (occasions, codes)
    )
    return ax.plot(x, y, color=ORANGE, lw=0.8)[0]


def dependence(paper: Paper, scene: Scene) -> Sheet:
    checks, items = scene.study.checks, scene.items
    rank = {name: at for at, names in enumerate(checks.clusters) for name in names}
    order = np.argsort([rank.get(item.name, len(rank)) for item in items], kind="stable")
    excess = checks.dependence.excess[np.ix_(scene.indices[order], scene.indices[order])]
    np.fill_diagonal(excess, np.nan)
    sheet = paper.rows(max(lines_for(len(items)), 24))
    (ax,), names = sheet.axes, [title(items[row]) for row in order]
    image = ax.imshow(
        excess, cmap="RdBu_r", vmin=-STRONG, vmax=STRONG, aspect="auto", interpolation="nearest"
    )
    name_rows(ax, names, "item")
    ax.set_xticks([])
    ax.set_xlabel("The same items, from left to right", fontsize="small")
    scale = ax.figure.colorbar(image, ax=ax, shrink=0.6, extend="both")
    scale.set_label("Excess correlation of the residuals", fontsize="small")
    scale.ax.tick_params(labelsize="small")
    return sheet

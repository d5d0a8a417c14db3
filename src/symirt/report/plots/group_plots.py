"""Comparing people: the groups' distributions, the coefficients, and items' curves by group."""

from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from symirt.analysis.regression import overall_sds
from symirt.report.lettering import shortened
from symirt.responses.covariates.predictors import level_name
from symirt.runtime.types import Array, Values

from .item_plots import in_codes, show_scale
from .observed import Observed
from .person_plots import CELLS, smoothed
from .scene import Scene
from .sheet import (
    BLUE,
    DISTINCT,
    GREY,
    INK,
    MOST_NAMED_ROWS,
    Paper,
    Sheet,
    lines_for,
    name_panel,
    name_rows,
)

HEIGHT = 0.8  # of a group's distribution, in rows
MOST_BINS = 8  # of a group's answers to an item
ANSWERS_EACH = 20  # in a bin, at the least


def groups(paper: Paper, scene: Scene, table: pd.DataFrame) -> Sheet:
    study, estimate = scene.study, scene.study.grouped
    prefix = f"{study.traits[scene.trait]}_" if scene.trait else ""
    mean, low, high = (table[prefix + name].to_numpy() for name in ("mean", "low", "high"))
    sheet = paper.rows(max(lines_for(len(table)), min(3 * len(table), 45), 8))
    (ax,), key, rows = sheet.axes, [], np.arange(len(table))
    if len(table) > MOST_NAMED_ROWS:
        rows = mean.argsort().argsort()
    else:
        edges = np.linspace(*scene.span, CELLS + 1)
        places, sds = (edges[1:] + edges[:-1]) / 2, overall_sds(estimate, scene.trait)
        for row in rows:
            heights = np.exp(-0.5 * ((places - mean[row]) / sds[row]) ** 2)
            shape = ax.fill_between(places, row, row - HEIGHT * heights, fc=(BLUE, 0.3))
        key.append((shape, "The trait, by the model"))
        if study.data and estimate.layout.predictors:
            member = estimate.layout.predictors.group_of(study.data.background, study.eap.shape[1])
            for row in rows:
                scores = study.eap[scene.trait, member == row]
                heights = smoothed(scores[np.isfinite(scores)], edges)
                outline = ax.fill_between(places, row, row - HEIGHT * heights, fc="none", ec=GREY)
            key.append((outline, "Scores, smoothed"))
    dots, bars = _intervals(ax, rows, mean, low, high)
    names = [f"{shortened(level_name(name))} (n = {n:,})" for name, n in table["size"].items()]
    name_rows(ax, names, "group")
    ax.set(xlim=scene.span, ylim=(len(table) - 0.7, -0.95))
    sheet.label(scene.symbol)
    sheet.legend([*key, (dots, "Mean"), (bars, "Its 95% interval")])
    return sheet


def _intervals(ax: Axes, rows: Values, centre: Array, low: Array, high: Array) -> tuple[Any, Any]:
    size = min(1.0, 40 / len(rows))
    bars = ax.hlines(rows, low, high, color=INK, lw=1.6 * size)
    return ax.plot(centre, rows, "o", mfc="white", mec=INK, ms=5 * size)[0], bars


def coefficients(paper: Paper, scene: Scene, table: pd.DataFrame) -> Sheet:
    """A number's effect is drawn for one SD of it, so that its units do not hide it."""
    predictors = scene.study.estimate.layout.predictors
    assert predictors
    columns = predictors.columns
    own = table.iloc[scene.trait * len(columns) :][: len(columns)]
    values = own[["estimate", "low", "high"]].to_numpy().T * [column.spread for column in columns]
    sheet = paper.rows(max(lines_for(len(columns)) * 3 // 2, 4))
    (ax,) = sheet.axes
    dots, bars = _intervals(ax, np.arange(len(columns)), *values)
    ax.axvline(0, color=GREY, lw=0.8, zorder=0)
    names = [
        shortened(column.name, 48) + f", per {column.spread:.3g}" * (None in column.levels)
        for column in columns
    ]
    name_rows(ax, names, "coefficient")
    sheet.label(f"Effect on {scene.symbol}")
    sheet.legend([(dots, "Estimate"), (bars, "Its 95% interval")])
    return sheet


def curves_by_group(paper: Paper, scene: Scene, observed: Observed, table: pd.DataFrame) -> Sheet:
    """`scene` is of the purified fit, and `table` has the tests of the items to draw."""
    layout, responses = scene.study.estimate.layout, observed.responses
    assert layout.predictors
    member = layout.predictors.group_of(responses.background, len(responses.persons))
    member = member if responses.owner is None else member[responses.owner]
    named = [group for group in layout.predictors.groups if group.label is not None]
    styles = list(zip(named, cycle([(c, m) for m in "os^D" for c in DISTINCT]), strict=False))
    sheet, key = paper.grid(len(table), title_lines=2), dict[str, Any]()
    for ax, (source, test) in zip(sheet.axes, table.iterrows(), strict=True):
        for row in (r for r, i in enumerate(scene.items) if layout.source_of(i.name) == source):
            item, curve = scene.items[row], scene.curves.curve[row]
            decoded = in_codes(scene, item)
            is_part = item.name != source
            own = layout.options["split"][item.name][1] if is_part else range(len(named))
            colour = styles[own[0]][1][0] if is_part and own[0] < len(named) else INK
            (line,) = ax.plot(scene.curves.positions, decoded(curve), color=colour, lw=0.9)
            key |= {} if is_part else {"All groups": line}
            for at in (at for at in own if at < len(named)):
                group, (colour, marker) = styles[at]
                places, means = _binned(scene, observed, row, member == at)
                (dots,) = ax.plot(places, decoded(means), marker, color=colour, ms=3, mew=0)
                key[shortened(group.name)] = dots
        ax.set_xlim(scene.span)
        if not scene.curves.is_of_change:
            show_scale(ax, item, scene.items)
        verdict = f"gap {test['effect']:.2g}" + ", flagged" * test["flagged"]
        name_panel(ax, replace(item, name=str(source)), verdict if test["df"] else "not tested")
    sheet.widen_for_words()
    sheet.label(scene.axis_name, "Absolute change" if scene.curves.is_of_change else "Answer")
    sheet.legend([(artist, label) for label, artist in key.items()])
    return sheet


def _binned(
    scene: Scene, observed: Observed, row: int, is_member: NDArray[np.bool_]
) -> tuple[Array, Array]:
    """Mean positions and answers, of equal runs of one group along the trait."""
    (answers, before), item = observed.pairs, scene.indices[row]
    rows = np.flatnonzero((answers[item] >= 0) & is_member)
    given = answers[item, rows].astype(float)
    if before is not None and scene.curves.is_of_change:
        given = abs(given - before[item, rows])
    places = observed.traits[scene.trait, rows]
    count = np.clip(len(rows) // ANSWERS_EACH, 1, MOST_BINS)
    runs = places.argsort().argsort() * count // max(len(rows), 1)
    return np.bincount(runs, places) / np.bincount(runs), np.bincount(runs, given) / np.bincount(
        runs
    )

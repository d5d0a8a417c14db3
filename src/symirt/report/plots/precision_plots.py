"""All items at once: how much each tells about the trait, and how far its answers stray."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import ScalarFormatter

from symirt.report.lettering import title
from symirt.responses.arranging.diary import count_transitions

from .scene import Scene
from .sheet import BLUE, DISTINCT, GREY, INK, Key, Paper, Sheet, lines_for, name_rows

NAMED = 6  # the most informative items, where there are too many to tell apart
STEEP = 15  # the test information's top over its median, beyond which the axis is logarithmic
MOST_OUTLIERS = 40  # of an item, on each side
MOST_PERSONS = 1000  # beside the standard error
LINEAR = 4  # the size of residual beyond which the axis is logarithmic


def information(paper: Paper, scene: Scene) -> Sheet:
    sheet = paper.rows(14, 1) if paper.is_one_axes else paper.rows(14, 2, 2)
    key = _item_lines(sheet.axes[0], scene)
    total = scene.curves.information.sum(axis=0)
    (line,) = sheet.axes[-1].plot(scene.curves.positions, total, color=INK, lw=1.8)
    names = ["Item information", "Test information"] if len(sheet.axes) > 1 else ["Information"]
    for ax, name in zip(sheet.axes, names, strict=True):
        ax.set_xlim(scene.span)
        _information_scale(ax, total)
        ax.set_xlabel(scene.axis_name, fontsize="small")
        ax.set_ylabel(name + " per transition" * scene.is_diary, fontsize="small")
    sheet.legend([*key, (line, "Sum of the items")])
    return sheet


def standard_error(paper: Paper, scene: Scene) -> Sheet:
    sheet, study, positions = paper.rows(14), scene.study, scene.curves.positions
    (ax,), total, sd = sheet.axes, scene.curves.information, scene.moments[1]
    name = "Standard error" + " from one transition of each item" * scene.is_diary
    if scene.is_diary and study.data:
        counts = count_transitions(study.responses)[0][scene.indices] / study.estimate.n_persons
        total, name = total * counts[:, None], "Standard error, for a series of average length"
    alone, posterior = (1 / np.sqrt(total.sum(axis=0) + prior) for prior in (0, sd**-2))
    key: list[tuple[object, str]] = [
        (ax.plot(positions, alone, color=BLUE, ls="--", lw=1.2)[0], "From the answers alone"),
        (ax.plot(positions, posterior, color=BLUE, lw=1.6)[0], "With the population"),
    ]
    top = min(alone.max(), 2 * posterior.max(), 4 * np.median(posterior))
    if study.data and len(scene.items) == len(study.estimate.names):
        trait = study.traits[scene.trait]
        persons = study.persons[[trait, f"{trait}_se"]].dropna()
        scores, errors = persons.sample(min(len(persons), MOST_PERSONS), random_state=0).T.values
        (dots,) = ax.plot(scores, errors, "o", ms=2.2, mew=0, color=INK, alpha=0.4, zorder=1)
        key, top = [*key, (dots, "Persons")], max(top, errors.max())
    ax.set(xlim=scene.span, ylim=(0, 1.05 * top if top > 0 else 1))
    sheet.label(scene.axis_name, name)
    sheet.legend(key)
    return sheet


def _information_scale(ax: Axes, total: np.ndarray) -> None:
    """A beta item's information can soar at the edge, and would flatten all the rest."""
    if not np.nanmax(total) > STEEP * np.nanmedian(total) > 0:
        ax.set_ylim(0, None)
        return
    top = ax.dataLim.ymax
    bottom = max(ax.dataLim.ymin, min(np.nanmedian(total) / 1000, top / 100))
    ax.set(yscale="log", ylim=(bottom / 1.3, top * 1.3))
    ax.yaxis.set_major_formatter("{x:g}")


def _item_lines(ax: Axes, scene: Scene) -> Key:
    positions, values = scene.curves.positions, scene.curves.information
    mean, sd = scene.moments
    order = np.argsort(-values @ np.exp(-0.5 * ((positions - mean) / sd) ** 2))
    named = np.sort(order if len(order) <= len(DISTINCT) else order[:NAMED])
    key = [
        (ax.plot(positions, values[row], c=colour, lw=1.3)[0], title(scene.items[row]))
        for row, colour in zip(named, DISTINCT, strict=False)
    ]
    if len(others := order[len(named) :]):
        lines = ax.plot(positions, values[others].T, color=GREY, lw=0.5, alpha=0.7, zorder=1)
        key.append((lines[0], f"{len(others):,} other items"))
    return key


def residuals(paper: Paper, scene: Scene) -> Sheet:
    found = scene.study.thinned.residuals
    values = [found.of_item(item)[1].standardized for item in scene.indices]
    sheet = paper.rows(max(lines_for(len(values)), 8))
    (ax,) = sheet.axes
    ordered = {row: np.sort(v[np.isfinite(v)]) for row, v in enumerate(values)}
    ordered = {row: v for row, v in ordered.items() if len(v)}
    rows = list(ordered)
    shares = [0.025, 0.25, 0.5, 0.75, 0.975]
    marks = np.reshape([np.quantile(v, shares) for v in ordered.values()], (-1, len(shares)))
    ax.axvspan(-1.96, 1.96, color=GREY, alpha=0.15, lw=0)
    ax.axvline(0, color=GREY, lw=0.6)
    key = intervals(ax, rows, marks.T)
    strays = [
        (value, row)
        for (row, v), (low, *_, high) in zip(ordered.items(), marks, strict=True)
        for value in (*_some(v[v < low]), *_some(v[v > high][::-1]))
    ]
    (dots,) = ax.plot(*np.reshape(strays, (-1, 2)).T, "o", ms=2, mew=0, color=INK, alpha=0.45)
    _residual_scale(ax, max((abs(v).max() for v in ordered.values()), default=0))
    name_rows(ax, [title(item) for item in scene.items], "item")
    sheet.label("Standardized residual" + " of the absolute change" * scene.is_diary)
    sheet.legend([*key, (dots, "Outliers"), (ax.patches[-1], "±1.96")])
    return sheet


def _some(outliers: np.ndarray) -> np.ndarray:
    """Evenly spaced in rank, from the most extreme."""
    return outliers[:: 1 + len(outliers) // MOST_OUTLIERS]


def _residual_scale(ax: Axes, largest: float) -> None:
    if largest > 2 * LINEAR:
        ax.set_xscale("symlog", base=2, linthresh=LINEAR, linscale=2)
        ticks = 2.0 ** np.arange(1, np.log2(largest), 1 + np.log2(largest) // 7)
        ax.set_xticks([*-ticks[::-1], 0, *ticks])
        ax.xaxis.set_major_formatter(ScalarFormatter())
    reach = 1.05 * max(largest, 2.5)
    ax.set_xlim(-reach, reach)


def intervals(ax: Axes, rows: list[int], marks: np.ndarray) -> Key:
    """A row each, from the 2.5, 25, 50, 75 and 97.5% points."""
    weight = min(1.0, 1.6 * lines_for(len(rows)) / len(rows)) if rows else 1
    wide = ax.hlines(rows, marks[0], marks[4], color=BLUE, lw=0.9 * weight)
    narrow = ax.hlines(rows, marks[1], marks[3], color=BLUE, lw=3.2 * weight)
    (medians,) = ax.plot(marks[2], rows, "|", ms=max(6 * weight, 1), color=INK, mew=1)
    return [(medians, "Median"), (narrow, "Middle 50%"), (wide, "Middle 95%")]

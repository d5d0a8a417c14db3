"""The axes that a plot draws on, the user's own or those of a new figure, and their dress."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.patches import Polygon
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator

from symirt.errors import InputError
from symirt.reading.words import counted
from symirt.report.lettering import number
from symirt.responses import Item

from .fonts import plain, title_within

BLUE, ORANGE, INK, GREY = "#0072b2", "#d55e00", "#222222", "#9a9a9a"
DISTINCT = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#777733")
WIDTH = 7.0  # inches, the text width of a journal's page
MOST_NAMED_ROWS = 80
UNNAMED_LINES = 25
NUMBER_LETTERS, LETTER_WIDTH = 4, 0.066  # of a tick label; the width is in inches
type Key = Sequence[tuple[Any, str]]


@dataclass(frozen=True)
class Sheet:
    axes: list[Axes]
    figure: Figure | None = None
    """Set if the figure is ours to lay out."""
    columns: int = 1

    def label(self, x: str, y: str | None = None) -> None:
        """In a grid of ours, only the outer panels repeat what all have in common."""
        has_one_x = len({ax.get_xlim() for ax in self.axes}) == 1
        has_one_y = len({ax.get_ylim() for ax in self.axes}) == 1
        # Ticks are most of the time that a panel takes, so an axis that only repeats is not drawn.
        for place, ax in enumerate(self.axes):
            if not self.figure or place >= len(self.axes) - self.columns:
                ax.set_xlabel(x, fontsize="small")
            elif has_one_x:
                ax.xaxis.set_visible(False)
            if not self.figure or place % self.columns == 0:
                ax.set_ylabel(y or ax.get_ylabel(), fontsize="small")
            elif has_one_y:
                ax.yaxis.set_visible(False)
        if self.figure and not self.figure.get_constrained_layout():
            self.figure.subplots_adjust(
                wspace=None if has_one_y else 0.3, hspace=None if has_one_x else 0.55
            )

    def widen_for_words(self) -> None:
        """The left margin of a grid has room for a short number, and its ticks may be words."""
        letters = max((len(t.get_text()) for t in self.axes[0].get_yticklabels()), default=0)
        if self.figure and letters > NUMBER_LETTERS:
            inches = (letters - NUMBER_LETTERS) * LETTER_WIDTH * _font_scale()
            left = self.figure.subplotpars.left + inches / self.figure.get_figwidth()
            self.figure.subplots_adjust(left=left)

    def legend(self, key: Key) -> None:
        """Above a figure of ours, or else inside the first axes."""
        if not self.figure:
            legend(self.axes[0], key)
            return
        for lines in range(1, len(key) + 1):
            columns = math.ceil(len(key) / lines)
            made = legend(self.figure, key, loc="outside upper center", ncols=columns)
            if columns == 1 or made.get_window_extent().width < 0.98 * self.figure.bbox.width:
                return
            made.remove()

    def result(self) -> Any:
        return self.axes[0] if len(self.axes) == 1 else np.array(self.axes, object)


@dataclass(frozen=True)
class Paper:
    """Where a plot goes: on `ax`, or if that is None on a new figure."""

    ax: Any
    new_figure: Callable[..., Figure]
    """It may give a figure that has served before, whose axes are then emptied and used again."""

    @property
    def is_one_axes(self) -> bool:
        return self.ax is not None and np.size(self.ax) == 1

    def grid(
        self, panels: int, together: int = 1, aspect: float = 0.72, title_lines: int = 1
    ) -> Sheet:
        """Small multiples. Runs of `together` panels stay on one row.

        The margins are fixed, since a layout engine would take longer than all the drawing.
        """
        if self.ax is not None:
            return self._given(panels)
        columns = _columns(panels, together)
        rows, em = math.ceil(panels / columns), _font_scale()
        left, right, bottom, top, across, down = em * np.array([0.6, 0.12, 0.45, 0.58, 0.15, 0.33])
        top, down = np.add((top, down), em * 0.14 * (title_lines - 1))
        total = em * (WIDTH * 0.65 if columns == 1 else max(WIDTH, 1.2 * columns + 0.6))
        width = (total - left - right - across * (columns - 1)) / columns
        height = top + bottom + rows * width * aspect + (rows - 1) * down
        figure = self.new_figure(figsize=(total, height), layout="none")
        margins = left / total, bottom / height, 1 - right / total, 1 - top / height
        figure.subplots_adjust(*margins, across / width, down / (width * aspect))
        return _filled(figure, panels, columns)

    def rows(self, count: int, panels: int = 1, columns: int = 1) -> Sheet:
        """Panels tall enough for `count` lines of text each."""
        if self.ax is not None:
            return self._given(panels)
        height = math.ceil(panels / columns) * (0.7 + 0.155 * count) + 0.4
        size = _font_scale() * np.array([WIDTH, height])
        return _filled(self.new_figure(figsize=size, layout="constrained"), panels, columns)

    def _given(self, panels: int) -> Sheet:
        axes = list(np.ravel(self.ax))
        if not all(isinstance(ax, Axes) for ax in axes):
            raise InputError("ax= takes matplotlib axes: one, or an array of them")
        if len(axes) < panels:
            raise InputError(
                f"this plot has {panels} panels, but ax= gives {len(axes)}; "
                "pass more axes, choose less to draw (with items=, say), or leave ax= out"
            )
        return Sheet(axes[:panels])


def _font_scale() -> float:
    return float(matplotlib.rcParams["font.size"]) / 10


def _columns(panels: int, together: int) -> int:
    if together > 1:
        return together * (2 if together <= 4 and panels > 8 * together else 1)
    return min(round(math.sqrt(panels) + 0.49), 5) if panels > 3 else panels


def _filled(figure: Figure, panels: int, columns: int) -> Sheet:
    grid = figure.add_gridspec(math.ceil(panels / columns), columns)
    used = _emptied(figure)
    axes = [*used[:panels], *(figure.add_subplot(grid[at]) for at in range(len(used), panels))]
    for place, ax in enumerate(axes):
        ax.set_visible(True)
        ax.set_subplotspec(grid[place])
        ax.spines["top"].set_visible(False)
        ax.spines["right"].set_visible(False)
        ax.tick_params(labelsize="small" if columns < 4 else "x-small", length=2.5, pad=2)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(8 if columns < 3 else 5, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(_tick)
    return Sheet(axes, figure, columns)


def _emptied(figure: Figure) -> list[Axes]:
    """The figure's axes, hidden and bare of what a grid's plots put there. `Axes.clear` would take
    as long as making new ones."""
    figure.legends.clear()
    for ax in figure.axes:
        for artist in (*ax.lines, *ax.collections, *ax.patches, *ax.texts):
            artist.remove()
        ax.relim()
        ax.set_visible(False)
        ax.set_frame_on(True)
        ax.set_autoscale_on(True)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_visible(True)
            axis.set_inverted(False)
            axis.set_label_text("")
    return figure.axes


def _tick(value: float, place: float) -> str:
    return number(round(value, 10))


def mark(axis: Axis, ticks: Sequence[float] | np.ndarray, labels: Sequence[str]) -> None:
    """As `set_ticks`, which would make every tick at once, though its axis may never be drawn."""
    axis.set_major_locator(FixedLocator(list(ticks)))
    axis.set_major_formatter(FixedFormatter(labels))


def shade(ax: Axes, x: np.ndarray, y: np.ndarray, **style: Any) -> Any:
    """As `fill`, but without its slow search for the limits, which the caller sets."""
    return ax.add_artist(Polygon(np.column_stack([x, y]), **style))


def band(ax: Axes, x: np.ndarray, ends: np.ndarray, **style: Any) -> Any:
    """As `fill_between` for `ends` (2, len(x)), which takes several times as long."""
    outline = np.column_stack([np.r_[x, x[::-1]], np.r_[ends[0], ends[1][::-1]]])
    outline = outline[np.isfinite(outline).all(axis=1)]
    ax.update_datalim(outline)
    return ax.add_collection(PolyCollection([outline], **style), autolim=False)


def entitle(ax: Axes, text: str) -> None:
    ax.set_title(text, fontsize="small", y=1.0, pad=3, **plain(text))


def name_panel(ax: Axes, item: Item, second_line: str = "") -> None:
    """With as much of the item's name as there is room for."""
    name = title_within(item, 1.06 * 72 * ax.bbox.width / ax.figure.dpi)
    entitle(ax, f"{name}\n{second_line}" if second_line else name)


def lines_for(rows: int) -> int:
    """The height that so many rows get, in lines of text."""
    return rows if rows <= MOST_NAMED_ROWS else UNNAMED_LINES


def name_rows(ax: Axes, names: Sequence[str], noun: str) -> None:
    """Row k lies at y = k, counted from the top. Too many rows go unnamed."""
    shown = names if len(names) <= MOST_NAMED_ROWS else []
    ax.set_ylabel("" if shown else counted(len(names), noun), fontsize="small")
    ax.set_yticks(range(len(shown)), shown, **plain("".join(shown)))
    ax.set_ylim(len(names) - 0.4, -0.6)


def legend(owner: Axes | Figure, key: Key, **options: Any) -> Legend:
    # The texts go in afterwards, since matplotlib drops a label that starts with an underscore.
    style: dict[str, Any] = {"frameon": False, "fontsize": "small", "handlelength": 1.4}
    style |= {"columnspacing": 1.3, "handletextpad": 0.5}
    handles = [handle for handle, _ in key]
    made = owner.legend(handles, [" "] * len(key), **style, **options)
    for text, (_, label) in zip(made.get_texts(), key, strict=True):
        text.set(text=label, **plain(label))
    return made


def ordered_colours(values: Any) -> dict[float, Any]:
    """A colour for each distinct value, from dark to light."""
    distinct = np.unique(values)
    shades = matplotlib.colormaps["viridis"](np.linspace(0, 0.88, len(distinct)))
    return dict(zip(distinct, shades, strict=True))

"""The figures of a report, as PNG images with captions. It needs neither pyplot nor a display."""

import base64
import gc
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from symirt.analysis.study import Study
from symirt.progress import Progress
from symirt.responses import Item

from .findings import has_dif, has_pairs
from .lettering import symbol
from .plots import Plots
from .plots.category_plots import MOST_WRITTEN

DPI = 160
# The user's own style might ask for LaTeX, or white text. Hinting is slow, and does not show.
STYLE: Any = ["default", {"text.hinting": "no_hinting"}]
PNG_COMPRESSION = 3  # of 9; more takes longer, and saves little
MOST_ITEMS = 40  # with a panel each
MOST_DETAILED = 12  # for the plots that add detail to the curves
FEWEST_MAPPED = 6  # items, for a map of their pairs; the table holds all pairs of fewer
FEW_ANSWERS = 5  # of a long scale in a diary, with a panel each
MOST_DIARY_ITEMS = 6  # with a row of panels each

SLIDER_CURVES = (
    "The blue line is the expected answer. About nine answers in ten should lie in the pale band, "
    "all along the trait."
)
RATING_CURVES = (
    "The blue line is what the model expects. Each dot is the mean of a tenth of the answers, "
    "and about nine dots in ten should lie in the pale band."
)
ADJUSTED = " It is drawn for a person of average precision, so a few more may lie outside."
DRAWS = (
    " The dark band is the line's 95% confidence interval. The orange line is the answers' "
    "smoothed mean, and should follow it. Each person stands at a random draw from their posterior."
)
CAPTIONS = {
    "groups": "Each group's distribution by the model, and its mean. Scores are shrunk towards "
    "that mean, so they are narrower.",
    "coefficients": "What each group or covariate adds to the trait, with the others held.",
    "dif": "Each dot is a mean answer of one group. Where an item works alike for all, the groups' "
    "dots follow one line. The gap is their mean distance, in points of the scale.",
    "person_item_map": "Where the persons lie on the trait, and where the items do.",
    "information": "The higher the information, the more precise a score at that place.",
    "answers": "How often each answer was given, and how often the model expects it. "
    "A bar far above its dot is a heap.",
    "dependence": "Red pairs go together more than the trait explains, and blue pairs less. "
    "Blocks along the diagonal are further dimensions.",
    "standard_error": "How precise a score is at each place. Each dot is a person.",
    "residuals": "How far answers stray from what the model expects, in standard deviations.",
    "densities": "How the answers are spread at five places on the trait, drawn sideways.",
    "categories": "The probability of each answer.",
    "transitions": "Given the previous answer in the row, the probability of each next answer.",
    "processes": "The solutions of the model's differential equations, on its own 0-1 scale.",
}

type Names = set[str] | None


@dataclass(frozen=True)
class Picture:
    heading: str
    caption: str
    png: str
    """In base 64."""


@dataclass(frozen=True)
class Plan:
    heading: str
    caption: str
    draw: Callable[[], Any]


def pictures(study: Study, ranked: list[str], progress: Progress) -> list[Picture]:
    """Where there is no room for every item, the first of `ranked` are shown."""
    made = []
    with matplotlib.style.context(STYLE), _collector_paused():
        for plan in _plans(study, ranked):
            progress(f"Drawing: {plan.heading}")
            made.append(Picture(plan.heading, plan.caption, _png(np.ravel(plan.draw())[0].figure)))
            gc.collect(0)  # the figure that is done with
    return made


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A figure's many objects set off searches of the whole heap, a sixth of the drawing's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _plans(study: Study, ranked: list[str]) -> Iterator[Plan]:
    specification, plots = study.estimate.specification, Plots(study, _Figures())
    items = study.estimate.layout.items

    def plan(
        name: str, heading: str, most: int = 0, trait: str = "", of: Names = None, **options: Any
    ) -> Plan:
        """`of` has the items that the plot is for, if not all."""
        suited = ranked if of is None else [item for item in ranked if item in of]
        caption = CAPTIONS.get(name) or _curves_caption(study)
        shown = set(suited[: most or None])
        if len(shown) < len(items):
            options["items"] = [item for item in study.estimate.names if item in shown]
        if len(shown) < len(suited):
            which = f"{most} of the {len(suited):,} items"
            which += ", those that fit worst" if study.data else ""
            caption += f" Shown: {which}. fit.plot.{name}(items=…) draws any others."
        if trait and len(study.own_traits) > 1:
            heading, options["trait"] = f"{heading}: {symbol(trait)}", trait
        return Plan(heading, caption, partial(getattr(plots, name), **options))

    yield from (plan("curves", "Item curves", MOST_ITEMS, trait) for trait in study.own_traits)
    if study.data:
        # An item with a parameter for each category matches its shares, and so shows little.
        most = MOST_DETAILED if all(item.categories for item in items) else MOST_ITEMS
        yield plan("answers", "Answers, observed and predicted", most)
    if has_pairs(study) and len(items) >= FEWEST_MAPPED:
        yield plan("dependence", "Pairs of items")
    if study.groups is not None and not study.groups.empty:
        yield from (plan("groups", "Persons by group", trait=trait) for trait in study.own_traits)
    if study.regression is not None:
        yield from (plan("coefficients", "Coefficients", trait=trait) for trait in study.own_traits)
    if has_dif(study):
        worst = list(study.dif.table.sort_values(["flagged", "effect"], ascending=False).index)
        caption = CAPTIONS["dif"] + f" Shown: the {MOST_DETAILED} that differ most." * (
            len(worst) > MOST_DETAILED
        )
        yield Plan("Item curves by group", caption, partial(plots.dif, worst[:MOST_DETAILED]))
    if any(trait.shifts for trait in specification.own_traits):
        yield plan("person_item_map", "Persons and items")
    yield from (plan("information", "Information", trait=trait) for trait in study.own_traits)
    yield from (plan("standard_error", "Standard error", trait=trait) for trait in study.own_traits)
    if study.data:
        yield plan("residuals", "Residuals", MOST_ITEMS)
    if specification.is_diary:
        yield plan("transitions", "Transition matrices", MOST_DIARY_ITEMS)
        heading = "Category curves, by previous answer"
        yield plan("categories", heading, MOST_DIARY_ITEMS, previous=_some_answers(items))
    elif max(item.categories for item in items) > 2:
        ratings = {item.name for item in items if item.categories}
        yield plan("categories", "Category curves", MOST_ITEMS, of=ratings)
    if sliders := {item.name for item in items if not item.support.is_discrete}:
        yield plan("densities", "Response densities", MOST_DETAILED, of=sliders)
    if dynamic := {name for s in specification.item_sets if s.model.processes for name in s.names}:
        yield plan("processes", "Processes", MOST_DETAILED, of=dynamic)


def _some_answers(items: Sequence[Item]) -> list[float] | None:
    """Of a long scale, a few codes that every item has; otherwise None, for all."""
    shared = sorted(set.intersection(*(set(i.decoded(np.arange(i.categories))) for i in items)))
    if len(shared) <= MOST_WRITTEN:
        return None
    return [shared[at] for at in np.linspace(0, len(shared) - 1, FEW_ANSWERS).round().astype(int)]


def _curves_caption(study: Study) -> str:
    if not study.data:
        return "The line is what the model expects."
    items = study.estimate.layout.items
    captions = {RATING_CURVES if item.support.is_discrete else SLIDER_CURVES for item in items}
    is_adjusted = SLIDER_CURVES in captions and study.estimate.specification.adjustment
    return " ".join(sorted(captions)) + ADJUSTED * bool(is_adjusted) + DRAWS


class _Figures:
    """One figure serves for all the grids of panels in turn, since axes are slow to make."""

    def __init__(self) -> None:
        self._for_grids = _new_figure(layout="none")

    def __call__(self, figsize: tuple[float, float], layout: str) -> Figure:
        if layout != "none":
            return _new_figure(figsize=figsize, layout=layout)
        self._for_grids.set_size_inches(figsize)
        return self._for_grids


def _new_figure(**options: Any) -> Figure:
    """With its canvas from the start, so that a text that was measured is not measured again."""
    return FigureCanvasAgg(Figure(dpi=DPI, **options)).figure


def _png(figure: Figure) -> str:
    """`savefig` would draw the figure twice, and write it in full colour, which takes three times
    the time and the space of a palette."""
    assert isinstance(figure.canvas, FigureCanvasAgg)
    figure.canvas.draw()
    image = Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).convert("RGB")
    image, buffer = image.quantize(method=Image.Quantize.FASTOCTREE), io.BytesIO()
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[np.asarray(image)[0, 0]] = 255  # the paper, which was averaged with near whites
    image.putpalette(palette.ravel().tolist())
    image.save(buffer, "png", compress_level=PNG_COMPRESSION)
    return base64.b64encode(buffer.getvalue()).decode()

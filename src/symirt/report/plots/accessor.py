"""`fit.plot`: checks what was asked for, and hands it to the function that draws it."""

from collections.abc import Callable
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from symirt.analysis.study import Study
from symirt.errors import InputError
from symirt.reading.names import select

from . import (
    answer_plots,
    category_plots,
    group_plots,
    item_plots,
    person_plots,
    posterior_plots,
    precision_plots,
)
from .observed import Observed
from .scene import Scene
from .sheet import Paper


def _pyplot_figure(**options: Any) -> Figure:
    """Through pyplot, so that a notebook or `plt.show()` displays it."""
    from matplotlib import pyplot

    return pyplot.figure(**options)


class Plots:
    """The plots of a fit. Each returns its axes: one, or a flat array of its panels.

    Most take these arguments:

    items
        Names, ranges or patterns, as in `symirt.fit`. By default all.
    ax
        Axes to draw on, one for each panel. By default a new figure is made.
    trait
        With two traits, the one to plot along (by default the last). The other is at its mean.
    span
        The lowest and highest value of the trait to show.
    """

    def __init__(self, study: Study, new_figure: Callable[..., Figure] = _pyplot_figure) -> None:
        self._study, self._new_figure = study, new_figure
        self._specification = study.estimate.specification

    @cached_property
    def _observed(self) -> Observed | None:
        return Observed(self._study.thinned) if self._study.data else None

    @np.errstate(all="ignore")
    def _draw(self, plot: Callable[..., Any], ax: Any, *arguments: Any) -> Any:
        return plot(Paper(ax, self._new_figure), *arguments).result()

    def _refusal(self, lack: str, instead: str) -> InputError:
        return InputError(f"{self._specification.name} {lack}; try fit.plot.{instead}()")

    def curves(
        self,
        items: Any = None,
        *,
        ax: Any = None,
        trait: str | None = None,
        span: Any = None,
        level: float = 0.9,
    ) -> Any:
        """Each item's expected answer over the data, with a predictive band of this `level`.

        The band is for single answers to a slider, and for means of ratings. Persons stand at a
        draw from their posterior. A darker band is the curve's 95% confidence interval, and an
        orange line the smoothed mean of the answers. On a single `ax`, several items' curves are
        overlaid, bare.
        """
        if not (isinstance(level, Real) and 0 < level < 1):
            raise InputError(f"level= must lie between 0 and 1, such as 0.9, not {level!r}")
        scene = Scene.of(self._study, items, trait, span)
        return self._draw(item_plots.curves, ax, scene, self._observed, level)

    def answers(self, items: Any = None, *, ax: Any = None) -> Any:
        """Each item's observed distribution of answers, beside the one that the model predicts."""
        observed = self._observed or Observed(self._study.thinned)  # which refuses without data
        return self._draw(answer_plots.answers, ax, Scene.of(self._study, items), observed)

    def dependence(self, items: Any = None, *, ax: Any = None) -> Any:
        """The `excess` of `fit.dependent_pairs()` as a heat map, with each cluster together."""
        return self._draw(answer_plots.dependence, ax, Scene.of(self._study, items))

    def series(self, person: Any, items: Any = None, *, ax: Any = None) -> Any:
        """One person's diary, over the range in which the model expects each next answer."""
        if not self._specification.is_diary:
            raise self._refusal("is not a diary model, so it has no series", "answers")
        return self._draw(answer_plots.series, ax, Scene.of(self._study, items), person)

    def densities(
        self,
        items: Any = None,
        *,
        ax: Any = None,
        trait: str | None = None,
        span: Any = None,
        at: Any = None,
    ) -> Any:
        """The distribution of each item's answer, drawn sideways `at` some values of the trait."""
        return self._draw(item_plots.densities, ax, Scene.of(self._study, items, trait, span), at)

    def processes(self, items: Any = None, *, ax: Any = None, span: Any = None) -> Any:
        """The processes of the model's differential equations, on its own 0-1 scale."""
        scene = Scene.of(self._study, items, None, span)
        scene = scene.only(lambda at: bool(self._specification.find(at)[0].model.processes))
        if not scene.items:
            raise self._refusal("does not come from differential equations", "curves")
        return self._draw(item_plots.processes, ax, scene)

    def categories(
        self,
        items: Any = None,
        *,
        ax: Any = None,
        trait: str | None = None,
        span: Any = None,
        previous: Any = None,
    ) -> Any:
        """Each category's probability. A diary has a panel for each `previous` answer."""
        scene = Scene.of(self._study, items, trait, span)
        scene = scene.only(lambda at: self._study.estimate.layout.items[at].categories > 0)
        if not scene.items:
            raise self._refusal("is for continuous answers, which have no categories", "densities")
        return self._draw(category_plots.categories, ax, scene, previous)

    def transitions(
        self, items: Any = None, *, ax: Any = None, trait: str | None = None, at: Any = None
    ) -> Any:
        """Transition matrices `at` values of the trait; by default three, and the observed one."""
        if not self._specification.is_diary:
            raise self._refusal("is not a diary model, so it has no transitions", "curves")
        scene, observed = (
            Scene.of(self._study, items, trait),
            self._observed if at is None else None,
        )
        return self._draw(category_plots.transitions, ax, scene, observed, at)

    def information(
        self, items: Any = None, *, ax: Any = None, trait: str | None = None, span: Any = None
    ) -> Any:
        """The items' Fisher information, and its sum: in two panels, or together on one `ax`."""
        scene = Scene.of(self._study, items, trait, span)
        return self._draw(precision_plots.information, ax, scene)

    def standard_error(
        self, items: Any = None, *, ax: Any = None, trait: str | None = None, span: Any = None
    ) -> Any:
        """That of a score along the trait, from the items' information, over the persons' own."""
        scene = Scene.of(self._study, items, trait, span)
        return self._draw(precision_plots.standard_error, ax, scene)

    def person_item_map(self, items: Any = None, *, ax: Any = None, span: Any = None) -> Any:
        """The persons' distribution, above the items' thresholds, peaks or midpoints."""
        located = [trait.name for trait in self._specification.traits if trait.shifts]
        if not located:
            raise self._refusal("gives items no location on its trait", "information")
        scene = Scene.of(self._study, items, located[0], span)
        return self._draw(person_plots.person_item_map, ax, scene)

    def residuals(self, items: Any = None, *, ax: Any = None) -> Any:
        """The spread of each item's standardized residuals."""
        return self._draw(precision_plots.residuals, ax, Scene.of(self._study, items))

    def posteriors(
        self, trace: Any, items: Any = None, *, ax: Any = None, parameters: Any = None
    ) -> Any:
        """Medians and intervals from `fit.sample()`. A trait in `parameters` shows the persons."""
        scene = Scene.of(self._study, items)
        return self._draw(posterior_plots.posteriors, ax, scene, trace, parameters)

    def groups(self, *, ax: Any = None, trait: str | None = None, span: Any = None) -> Any:
        """Each group's distribution and scores, and its mean with a 95% interval."""
        table = self._study.groups
        if table is None or table.empty:
            raise InputError("this fit has no groups; name their column with fit(..., group=)")
        return self._draw(group_plots.groups, ax, Scene.of(self._study, None, trait, span), table)

    def coefficients(self, *, ax: Any = None, trait: str | None = None) -> Any:
        """The effects of groups and covariates, with 95% intervals; a number's for one SD of it."""
        table = self._study.regression
        if table is None:
            raise InputError("this fit has no coefficients; use fit(..., covariates=) or group=")
        return self._draw(group_plots.coefficients, ax, Scene.of(self._study, None, trait), table)

    def dif(
        self, items: Any = None, *, ax: Any = None, trait: str | None = None, span: Any = None
    ) -> Any:
        """Each group's mean answers along the trait, on the scale of the purified anchors.

        An item that was freed from the anchors has a curve for each group.
        """
        table, estimate, responses = self._study.dif
        if items is not None:
            table = table.loc[select(items, list(table.index), "items", "fitted item")]
        purified = self._study if estimate is self._study.estimate else Study(estimate, responses)
        parts = [name for name in estimate.names if estimate.layout.source_of(name) in table.index]
        scene = Scene.of(purified, parts, trait, span)
        return self._draw(group_plots.curves_by_group, ax, scene, Observed(purified), table)

"""Person scores: the posterior mean (EAP), its mode (MAP), and Warm's weighted likelihood (WLE)."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from symirt.errors import InputError
from symirt.estimation import threads
from symirt.estimation.estimate import Estimate
from symirt.estimation.fitting import Scores, scores_of
from symirt.estimation.links import Links
from symirt.estimation.marginal import Marginal, settled
from symirt.estimation.modes import two_best_modes
from symirt.estimation.normal import Normal
from symirt.estimation.sample import summarise
from symirt.responses import Responses
from symirt.runtime.types import Array

from .information import contexts, item_information
from .maximise import maximise

METHODS = ("eap", "map", "wle")
RIVAL = np.log(10)  # a second mode at least a tenth as high makes a person's location ambiguous
CELLS = 100_000  # item × unit, at a time
Units = NDArray[np.intp]


def posterior(estimate: Estimate, responses: Responses) -> Marginal | None:
    """None if nobody has anything to score."""
    sample = summarise(estimate.model, responses)
    # The intercepts say nothing of the trait, and a new person may use a category that had none.
    sample = replace(sample, totals=0 * sample.totals)
    return settled(estimate.space, sample, estimate.point) if sample.units else None


def person_table(estimate: Estimate, scores: Scores, persons: pd.Index) -> pd.DataFrame:
    names = [trait.name + suffix for trait in estimate.model.traits for suffix in ("", "_se")]
    values = np.stack([scores.mean, scores.sd], axis=1).reshape(len(names), -1)
    return pd.DataFrame(values.T, persons, names)


@threads.engine()
def score(estimate: Estimate, responses: Responses, method: str) -> pd.DataFrame:
    method = str(method).lower()
    if method not in METHODS:
        raise InputError(f"method= must be one of {', '.join(METHODS)}, not {method!r}")
    model, marginal = estimate.model, posterior(estimate, responses)
    nothing = np.full((len(model.traits), len(responses.persons)), np.nan)
    scores, marks = Scores(nothing, nothing), {"ambiguous": nothing[0], "is_map": nothing[0]}
    if marginal:
        scores, marks = _scores(estimate, marginal, method)
    table = person_table(estimate, scores, responses.persons)
    for name, is_shown in (("ambiguous", model.unfolding), ("is_map", method == "wle")):
        if is_shown:
            table[name] = marks[name] == 1
    return table


def _scores(estimate: Estimate, marginal: Marginal, method: str) -> tuple[Scores, dict[str, Array]]:
    by_person, marks = marginal.sample.by_person, {}
    start, scale = marginal.moments[0], marginal.moments[2]
    if not estimate.model.linear:
        start, _, gap = _peaks(marginal)
        marks["ambiguous"] = by_person(gap < RIVAL)
    if method == "eap":
        return scores_of(marginal), marks
    objectives = _Objectives(estimate, marginal)
    mode, curvature, _ = maximise(objectives.log_posterior, start, scale)
    errors = _errors(curvature)
    if method == "wle":
        start, is_inside = mode, np.ones(marginal.sample.units, bool)
        if not estimate.model.linear:
            wide = Marginal(marginal.space, marginal.grid.scaled(1.0, 2.0), marginal.point)
            start, is_inside, _ = _peaks(wide, objectives.weight_on(wide))
        weighted, _, is_found = maximise(objectives.weighted, start, scale)
        units = np.flatnonzero(is_found & is_inside)
        mode[:, units] = weighted[:, units]
        errors[:, units] = _errors(objectives.information(weighted[:, units], units))
        marks["is_map"] = by_person(~(is_found & is_inside))
    return Scores(by_person(mode), by_person(errors)), marks


def _errors(information: Array) -> Array:
    """From unit × trait × trait to trait × unit."""
    return np.sqrt(np.einsum("naa->an", np.linalg.pinv(np.nan_to_num(information))))


def _peaks(
    marginal: Marginal, extra: Callable[[Units], Array] | None = None
) -> tuple[Array, NDArray[np.bool_], Array]:
    """Each unit's best node, whether it is off the grid's edge, and its lead over a second peak."""
    nodes, sample = marginal.grid.nodes, marginal.sample
    best, gap = np.empty(sample.units, np.intp), np.full(sample.units, np.inf)
    for block, box in zip(marginal.grid.blocks, marginal.grid.boxes, strict=True):
        joint = marginal.log_joint(box, block.statistics(sample))
        joint = np.nan_to_num(joint + extra(block.units), nan=-np.inf) if extra else joint
        best[block.units], _, lead = two_best_modes(joint)
        if len(nodes) == 1:
            gap[block.units] = lead
    places = nodes[:, best]
    is_inside = (places > nodes.min(axis=1)[:, None]) & (places < nodes.max(axis=1)[:, None])
    return places, is_inside.all(axis=0), gap


class _Objectives:
    """Functions of each unit's own position (trait × unit)."""

    def __init__(self, estimate: Estimate, marginal: Marginal) -> None:
        self.estimate, self.sample = estimate, marginal.sample
        self.exposure = self.sample.items.exposure(self.sample.statistics)

    def log_posterior(self, traits: Array, units: Units) -> Array:
        prior = Normal(self.estimate.trait, traits).value
        return self._in_parts(self._log_likelihood, traits, units) + prior

    def weighted(self, traits: Array, units: Units) -> Array:
        weight = _half_log_determinant(self.information(traits, units))
        return self._in_parts(self._log_likelihood, traits, units) + weight

    def information(self, traits: Array, units: Units) -> Array:
        """Unit × trait × trait."""
        return self._in_parts(self._information, traits, units)

    def weight_on(self, marginal: Marginal) -> Callable[[Units], Array]:
        """What turns the log posterior on a grid (node × unit) into the weighted likelihood."""
        nodes, previous = marginal.grid.nodes, contexts(self.estimate)
        tables = [item_information(self.estimate, nodes, before) for before in previous]

        def weight(units: Units) -> Array:
            pairs = zip(tables, self.exposure, strict=True)
            total = sum(table.swapaxes(2, 3) @ counts[:, units] for table, counts in pairs)
            determinant = _half_log_determinant(np.transpose(total, (2, 3, 0, 1)))
            return determinant - marginal.normal.value[:, None]

        return weight

    def _log_likelihood(self, traits: Array, units: Units) -> Array:
        estimate = self.estimate
        links = Links(estimate.model, estimate.space.split(estimate.point)[0], traits)
        statistics = np.array([s[:, units] for s in self.sample.statistics], float)
        table = self.sample.items.table(
            links.values, links.natural[links.scalars :], statistics != 0
        )
        return np.einsum("cjn,cjn->n", statistics, table.value)

    def _information(self, traits: Array, units: Units) -> Array:
        pairs = zip(contexts(self.estimate), self.exposure, strict=True)
        return sum(  # type: ignore[return-value]
            np.einsum(
                "abjn,jn->nab", item_information(self.estimate, traits, before), counts[:, units]
            )
            for before, counts in pairs
        )

    def _in_parts(
        self, function: Callable[[Array, Units], Array], traits: Array, units: Units
    ) -> Array:
        size = max(CELLS // len(self.estimate.edges), 1)
        runs = [slice(start, start + size) for start in range(0, max(len(units), 1), size)]
        parts = threads.each(lambda run: function(traits[:, run], units[run]), runs, True, size)
        return np.concatenate(list(parts))


def _half_log_determinant(matrices: Array) -> Array:
    """NaN where the information is singular but for rounding."""
    determinant, diagonal = (
        np.linalg.det(matrices),
        np.einsum("...aa->...a", matrices).prod(axis=-1),
    )
    return 0.5 * np.log(np.where(determinant > 1e-9 * diagonal, determinant, np.nan))

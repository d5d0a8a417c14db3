"""What a reader should know before trusting a fit, in plain words, and what to do about it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from symirt.analysis import shapes
from symirt.analysis.checking.checks import LEVEL
from symirt.analysis.study import Study
from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import counted, listed

from .lettering import number, symbol

LOW_RELIABILITY = 0.7
CLOSE_RMSEA = 0.05  # the usual limit of a close fit
MOST_LISTED = 12
MOST_PAIRS = 3
MOST_COMPARED_GROUPS = 8  # beyond which items are compared between groups only on request
MOST_CLUSTERED_ITEMS = 500  # beyond which pairs of items are judged only on request


class Finding(NamedTuple):
    title: str
    text: str
    advice: str = ""

    def __str__(self) -> str:
        return " ".join(part for part in self if part)


def findings(study: Study, reliability: pd.DataFrame | None) -> list[Finding]:
    """The most serious first. Without `reliability` there is no data to check."""
    estimate = study.estimate
    faults = [
        Finding(
            "Not converged.",
            " ".join(f"{fault[:1].upper()}{fault[1:]}." for fault in estimate.faults),
            "Do not report these estimates. Drop the items that are named, or fit a simpler model.",
        )
    ] * bool(estimate.faults)
    warnings = [Finding("", warning) for warning in estimate.warnings]
    if reliability is None:
        return [*faults, *warnings]
    further, pairs, flat = list(dimensions(study)), _dependent_pairs(study), _flat(study)
    if further:  # They would cause both, so no item should be dropped for either yet.
        advice = "Further dimensions can cause this. Check again within each cluster."
        pairs, flat = ((each._replace(advice=advice) for each in found) for found in (pairs, flat))
    return [
        *faults,
        *(further or _poor_fit(study)),
        *warnings,
        *_misfit(study),
        *_differing(study),
        *pairs,
        *_unreliable(reliability),
        *flat,
        *_against_the_trait(study),
        *_ambiguous(study.persons),
        *disordered(study),
    ]


def has_pairs(study: Study) -> bool:
    """Whether pairs of items are judged without being asked for."""
    return bool(study.data) and 1 < len(study.estimate.names) <= MOST_CLUSTERED_ITEMS


def has_dif(study: Study) -> bool:
    """Whether items are compared between groups without being asked for."""
    predictors = study.estimate.layout.predictors
    if not (study.data and predictors and 1 < len(predictors.groups) <= MOST_COMPARED_GROUPS):
        return False
    try:
        return bool(study.dif.table["df"].any())
    except InputError:  # it has not converged, or is too large
        return False


def comparisons(study: Study) -> dict[str, pd.DataFrame]:
    """Those of the tables that compare people which this fit has."""
    tables = {"groups": study.groups, "regression": study.regression}
    tables |= {"term_tests": study.term_tests, "dif": study.dif.table if has_dif(study) else None}
    return {name: table for name, table in tables.items() if table is not None and len(table)}


def _differing(study: Study) -> Iterator[Finding]:
    if not has_dif(study):
        return
    table = study.dif.table.drop(study.estimate.layout.split)
    flagged = table[table["flagged"]].sort_values("effect", ascending=False)
    if len(flagged):
        yield Finding(
            f"The groups differ in how they answer {counted(len(flagged), 'item')}.",
            f"At the same level of the trait, their answers to {flagged.index[0]} differ most, by "
            f"{flagged['effect'].iloc[0]:.2g} points. All: {listed(flagged.index, MOST_LISTED)}.",
            f"Free them with {keyword('split')}, and see whether the groups' means move."
            if 2 * len(flagged) < len(table)
            else "With so many, the groups may not be comparable on these items at all.",
        )


def dimensions(study: Study) -> Iterator[Finding]:
    if study.estimate.faults or not has_pairs(study) or study.estimate.specification.is_diary:
        return
    if clusters := study.checks.clusters:
        each = (f"({at}) {listed(names, 2 * MOST_LISTED)}" for at, names in enumerate(clusters, 1))
        yield Finding(
            "The items measure more than one dimension.",
            f"Their residuals form {len(clusters)} clusters: {'; '.join(each)}.",
            f"One score blends these, and its reliability does not show that. If they differ in "
            f"meaning, fit each cluster by itself, with {keyword('items')}.",
        )


def _poor_fit(study: Study) -> Iterator[Finding]:
    fit = study.checks.model_fit if has_pairs(study) else None
    if fit is not None and fit["p"] < LEVEL and fit["rmsea_low"] > CLOSE_RMSEA:
        yield Finding(
            "The model misses how the items go together.",
            f"RMSEA is {fit['rmsea']:.3f}, where a close fit is under {CLOSE_RMSEA}, and the "
            f"correlations are off by {fit['srmsr']:.2f} (SRMSR).",
            "Start with the items and the pairs that fit worst, or compare a freer model.",
        )


def _misfit(study: Study) -> Iterator[Finding]:
    table = study.checks.item_fit
    flagged = table[table["misfit"]].sort_values("rmsd", ascending=False)
    if flagged.empty:
        return
    by_shape = flagged.groupby("how", sort=False).groups.items()
    kinds = [f"{str(how).capitalize()}: {listed(names, MOST_LISTED)}." for how, names in by_shape]
    advice = "Look at their curves. Report them, or refit without them and see whether scores move."
    if flagged["how"].isin(["too flat", "too steep"]).any():
        advice += " If the model gives all items one slope, try one that gives each its own."
    yield Finding(
        f"The model's curve misses {len(flagged):,} of {counted(len(table), 'item')}.",
        f"The worst, {flagged.index[0]}, is off by {flagged['rmsd'].iloc[0]:.0%} of its scale. "
        + " ".join(kinds),
        advice,
    )


def _dependent_pairs(study: Study) -> Iterator[Finding]:
    if not has_pairs(study) or (flagged := study.checks.pairs.query("flagged")).empty:
        return
    they = "their changes" if study.estimate.specification.is_diary else "they"
    shown = flagged[["excess", "observed", "implied"]][:MOST_PAIRS]
    worst = "; ".join(
        f"{' and '.join(names)}, {excess} ({they} correlate {observed} where the model "
        f"implies {implied})"
        for names, excess, observed, implied in shown.map(number, form=".2f").itertuples()
    )
    pairs, text = counted(len(flagged), "pair"), f"The largest residual correlations are: {worst}."
    if study.estimate.specification.is_diary:
        yield Finding(
            f"In {pairs}, the items change at the same moments.",
            text,
            "That is usual in a diary. To sharpen the scores, add occasions rather than items.",
        )
    else:
        yield Finding(
            f"In {pairs}, the trait does not explain how the items go together.",
            text,
            "Items that overlap count twice, so scores look more precise than they are. Where two "
            f"ask the same, leave one out with {keyword('exclude')}, and check again.",
        )


def _unreliable(reliability: pd.DataFrame) -> Iterator[Finding]:
    for trait, value in reliability["latent"].items():
        if value < LOW_RELIABILITY:
            yield Finding(
                f"Scores on {symbol(str(trait))} are imprecise.",
                f"Their latent reliability is {value:.2f}.",
                "Be wary of comparing one person with another. Compare groups within the model, "
                f"with {keyword('group')}.",
            )


def _flat(study: Study) -> Iterator[Finding]:
    if study.estimate.specification.is_diary:
        return
    if names := _named(study, shapes.is_flat(study.estimate)):
        yield Finding(
            "Some items say next to nothing about the trait.",
            f"Over the persons' range their curves move by less than {shapes.FLAT:.0%} of the "
            f"scale: {names}.",
            "Check their wording and coding. Unless they are meant for extreme persons, drop them.",
        )


def _falling(study: Study) -> str:
    specification = study.estimate.specification
    if specification.is_unfolding or specification.is_diary:
        return ""
    return _named(study, (shapes.directions(study.estimate) < 0) & ~shapes.is_flat(study.estimate))


def _named(study: Study, is_chosen: np.ndarray) -> str:
    return listed(np.array(study.estimate.names, object)[is_chosen], MOST_LISTED)


def _against_the_trait(study: Study) -> Iterator[Finding]:
    if names := _falling(study):
        yield Finding(
            "Some items run against the trait.",
            f"They fall as it rises, as they are keyed: {names}.",
            "The model allows for that. If they are not worded in reverse, check their coding.",
        )


def of_summing(study: Study) -> str:
    """Why a sum of the answers as they are keyed would mislead, if it would."""
    if names := _falling(study):
        return (
            f"In the sum score, items that run against the trait cancel the others: {names}. "
            f"Name them in {keyword('reverse')} and fit again."
        )
    return ""


def _ambiguous(persons: pd.DataFrame) -> Iterator[Finding]:
    if count := int(np.count_nonzero(persons.get("ambiguous", False))):
        yield Finding(
            f"The place of {counted(count, 'person')} is ambiguous.",
            "Their answers suit two separate places on the trait, and their scores may lie between "
            "the two. They are marked in persons.csv.",
            f"Scoring them with {keyword('method', 'map')} gives the likelier place.",
        )


def disordered(study: Study) -> Iterator[Finding]:
    items = {item.name: item for item in study.estimate.layout.items}
    if found := shapes.disordered(study.items, study.estimate):
        each = (f"{name} ({listed(map(items[name].word, codes))})" for name, codes in found.items())
        yield Finding(
            f"Thresholds are disordered in {counted(len(found), 'item')}.",
            f"These answers are nowhere the likeliest: {listed(each, MOST_LISTED)}.",
            "That does not harm the scores. A later version could offer fewer answers.",
        )

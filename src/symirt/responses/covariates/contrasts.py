"""Learning `Predictors` from the fitted persons: levels, references, and which columns to keep.

A factor is coded by indicators. Within a term it omits its reference level if the term without
it is in the model too (Chambers & Hastie 1992, section 2.4.1).
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.names import lookup
from symirt.reading.words import counted, listed
from symirt.responses.covariates.background import Background
from symirt.responses.covariates.formula import Term, Variable, frozen
from symirt.responses.covariates.predictors import (
    NO_GROUP,
    Column,
    Group,
    Predictor,
    Predictors,
    labels_of,
    level_name,
    numbers_of,
    strata_of,
)
from symirt.responses.remarks import Remarks
from symirt.runtime.types import Array

OWN_SD = 30  # persons in a group, from which it has an SD of its own
FEW = 5  # persons, below which a level's answers may all be at one end, and its effect infinite
MOST_COLUMNS = 1000
COLLINEAR = 1e-6  # the share of a column's variance that must be its own, and not earlier ones'
CONSTANT = 1e-10  # a column's SD over its size, below which it is only rounding


def learn(
    terms: list[Term], background: Background, weights: Array, remarks: Remarks
) -> Predictors:
    """`background` and `weights` are those of the persons who have answers."""
    n_persons, labels = len(weights), _group_labels(background)
    predictors, named_terms = _predictors(terms, background, labels)
    by_person = {name: p.values(background, n_persons) for name, p in predictors.items()}
    for name, values in by_person.items():
        if count := int(np.isnan(values).sum()):
            raise InputError(
                f"In {keyword('covariates')}, {name} has no finite value for "
                f"{counted(count, 'person')}. Mend the formula, or remove those rows."
            )
    stratum_of, member = strata_of(list(by_person.values()))
    by_name = {name: values[member] for name, values in by_person.items()}
    shares = np.bincount(stratum_of, weights) / weights.sum()

    group = ":".join(background.group_names)
    group_of = by_person[group].astype(int) if labels else np.zeros(0, int)
    sizes = np.bincount(group_of)
    references = _references(terms, predictors, background, by_person)
    candidates = list(_candidates(named_terms, predictors, references))
    matrix = np.array([column.values(by_name) for column in candidates]).reshape(-1, len(member))
    centres, magnitudes = matrix @ shares, np.maximum(matrix.max(axis=1), -matrix.min(axis=1))
    is_rare = (matrix != 0) @ np.bincount(stratum_of) < FEW
    matrix -= centres[:, None]
    covariance = (matrix * shares) @ matrix.T
    sds = np.sqrt(covariance.diagonal())
    kept = _independent(covariance, sds > CONSTANT * magnitudes)
    _account_for_dropped(candidates, kept, named_terms, group, remarks)
    spreads = np.where([None in column.levels for column in candidates], sds, 1)
    columns = [
        candidates[at]._replace(centre=centres[at], spread=spreads[at], is_rare=bool(is_rare[at]))
        for at in kept
    ]

    groups, has_own_sd = [], (sizes >= OWN_SD) & ((sizes >= OWN_SD).sum() > 1)
    for at, label in enumerate(labels):
        is_in = by_name[group] == at
        share = shares[is_in].sum()
        average = matrix[np.ix_(kept, is_in)] @ shares[is_in] / (share * spreads[kept])
        groups.append(Group(label, int(sizes[at]), share, bool(has_own_sd[at]), average.tolist()))
    _describe_small(groups, columns, remarks)
    return Predictors(
        predictors=list(predictors.values()),
        columns=columns,
        covariance=(covariance[np.ix_(kept, kept)] / np.outer(*[spreads[kept]] * 2)).tolist(),
        group_names=list(background.group_names),
        groups=groups,
    )


def _group_labels(background: Background) -> list[Any]:
    """As JSON values, the reference first, and last None if anyone has no group."""
    if background.groups is None:
        return []
    frame = pd.DataFrame({name: background.columns[name].array for name in background.group_names})
    cells = frame.dropna().drop_duplicates().sort_values(list(background.group_names))
    labels = [[_plain(label) for label in cell] for cell in cells.itertuples(index=False)]
    labels = [cell if len(cell) > 1 else cell[0] for cell in labels]
    return labels + [None] * bool(background.groups.isna().any())


def _plain(label: Any) -> Any:
    value = label.item() if isinstance(label, np.number | np.bool_) else label
    is_plain = isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else level_name(label)


def _name_of(variable: Variable, background: Background) -> str:
    """The group's column is one predictor, however the formula spells it."""
    names, expression = background.group_names, variable.expression
    is_group = len(names) == 1 and isinstance(expression, str) and lookup(expression, names)
    return names[0] if is_group else variable.name


def _predictors(
    terms: list[Term], background: Background, labels: list[Any]
) -> tuple[dict[str, Predictor], list[list[str]]]:
    """The predictors by name, and the terms as lists of those names."""
    predictors, group = {}, ":".join(background.group_names)
    if labels:
        levels = ["" if label is None else level_name(label) for label in labels]
        predictors[group] = Predictor(group, None, levels)
    for variable in (variable for term in terms for variable in term):
        if (name := _name_of(variable, background)) not in predictors:
            expression = frozen(variable.expression, lambda name: numbers_of(background, name))
            values = labels_of(expression, background)
            found = None
            if values is not None and (variable.is_factor or values.dtype == "category"):
                found = [level_name(label) for label in pd.factorize(values, sort=True)[1]]
                if 2 * len(found) > len(values) > 2 * FEW:
                    raise InputError(
                        f"In {keyword('covariates')}, {name} would be a factor with {len(found):,} "
                        f"levels for {len(values):,} persons. Turn dates into numbers, and leave "
                        "out ids and free text."
                    )
            predictors[name] = Predictor(name, expression, found)
    named = [list(dict.fromkeys(_name_of(v, background) for v in term)) for term in terms]
    if len(labels) < 2 or [group] in named:
        return predictors, named

    # With several columns, the cells take only what the formula's terms in them leave.
    def is_of_groups(term: list[str]) -> bool:
        expressions = (predictors[name].expression for name in term)
        return all(isinstance(e, str) and lookup(e, background.group_names) for e in expressions)

    first = [term for term in named if is_of_groups(term)]
    return predictors, [*first, [group], *(term for term in named if term not in first)]


def _references(
    terms: list[Term],
    predictors: dict[str, Predictor],
    background: Background,
    by_person: dict[str, Array],
) -> dict[str, int]:
    """The position of each factor's reference: the one asked for, or the first that is not rare."""
    references = dict.fromkeys(predictors, 0)
    for name, predictor in predictors.items():
        if predictor.levels:
            is_common = np.bincount(by_person[name].astype(int)) >= FEW
            references[name] = int((is_common & list(map(bool, predictor.levels))).argmax())
    for variable in (variable for term in terms for variable in term if variable.reference):
        name = _name_of(variable, background)
        levels = predictors[name].levels or []
        if variable.reference not in levels:
            raise InputError(
                f"In {keyword('covariates')}, {name} has no level {variable.reference!r}. Its "
                f"levels are {listed(levels)}."
            )
        references[name] = levels.index(variable.reference)
    return references


def _candidates(
    terms: list[list[str]], predictors: dict[str, Predictor], references: dict[str, int]
) -> Iterator[Column]:
    margins, count = [set(), *map(set, terms)], 0
    for term in terms:
        choices: list[list[Any]] = []
        for name in term:
            levels = predictors[name].levels
            omitted = references[name] if set(term) - {name} in margins else None
            others = [at for at in range(len(levels or ())) if at != omitted]
            choices.append([None] if levels is None else others)
        count += math.prod(map(len, choices))
        if count > MOST_COLUMNS:
            raise InputError(
                f"With {':'.join(term)}, {keyword('group')} and {keyword('covariates')} would "
                f"have {count:,} effects, and the limit is {MOST_COLUMNS:,}. For schools or "
                f"sites that are not compared one by one, use {keyword('cluster')}."
            )
        for chosen in product(*choices):
            parts = [
                name if at is None else f"{name}[{(predictors[name].levels or [])[at] or NO_GROUP}]"
                for name, at in zip(term, chosen, strict=True)
            ]
            yield Column(":".join(parts), term, list(chosen))


def _independent(covariance: Array, varies: Array) -> list[int]:
    """The columns that do not follow from those before them, by a Cholesky factorisation."""
    factor, kept = np.zeros_like(covariance), list[int]()
    for at in np.flatnonzero(varies):
        residual = covariance[at] - factor[: len(kept), at] @ factor[: len(kept)]
        if residual[at] > COLLINEAR * covariance[at, at]:
            factor[len(kept)] = residual / np.sqrt(residual[at])
            kept.append(int(at))
    return kept


def _account_for_dropped(
    candidates: list[Column], kept: list[int], terms: list[list[str]], group: str, remarks: Remarks
) -> None:
    """Refuse a term that adds nothing, and name the columns that another term loses."""
    for term in terms:
        if term == [group]:
            continue
        if not any(candidates[at].term == term for at in kept):
            before = [":".join(each) for each in terms[: terms.index(term)]]
            cause = f", or follows from {listed(before)}" if before else ""
            raise InputError(
                f"In {keyword('covariates')}, {':'.join(term)} is constant{cause}, so it has no "
                "effect of its own to estimate. Leave it out."
            )
    is_lost = [at not in kept and each.term != [group] for at, each in enumerate(candidates)]
    if lost := [each.name for each, gone in zip(candidates, is_lost, strict=True) if gone]:
        remarks.warnings.append(
            f"Left out of the regression, as empty or following from earlier columns: "
            f"{listed(lost, 10)}."
        )


def _describe_small(groups: list[Group], columns: list[Column], remarks: Remarks) -> None:
    sharing = [group.name for group in groups if not group.has_own_sd]
    if len(sharing) == len(groups) > 1:
        remarks.notes.append(f"The groups share one SD, since no two have {OWN_SD} persons each.")
    elif 0 < len(sharing) < len(groups):
        remarks.notes.append(
            f"With under {OWN_SD} persons, these groups share the common SD: {listed(sharing, 10)}."
        )
    if rare := [column.name for column in columns if column.is_rare]:
        remarks.notes.append(
            f"With under {FEW} persons, these effects have a weak prior that keeps them finite: "
            f"{listed(rare, 10)}."
        )

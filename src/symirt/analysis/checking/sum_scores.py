"""What the model says of the sum of the answers: its table of scores, and the S-X² test."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from symirt.analysis.shapes import has_order
from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.responses.covariates.background import Design
from symirt.runtime.types import Array

from .complete import CompleteRows
from .lattice import SECOND_STEP, Lattice

STEP = 0.05  # between nodes, in SDs: it resolves sums with a reliability of up to 0.998
HIGHEST_SUM = 1000  # counted from 0. Time grows with its square
LEAST_EXPECTED = 1.0  # persons in a cell of S-X², as in Orlando & Thissen (2000)


def _tabulated(estimate: Estimate, design: Design) -> tuple[Lattice, list[Array]]:
    """A lattice, and each item's probabilities on it, (n_categories, n_nodes)."""
    items = estimate.layout.items
    if estimate.specification.is_diary:
        raise InputError("a diary has no one sum score for each person")
    if not all(item.categories for item in items):
        raise InputError("it needs answers in a fixed number of categories")
    if estimate.tops.sum() > HIGHEST_SUM:
        raise InputError(f"the sum scores span more than {HIGHEST_SUM:,} points")
    has_one_trait = len(estimate.specification.traits) == 1
    lattice = Lattice.of(estimate, design, STEP if has_one_trait else SECOND_STEP)
    with np.errstate(all="ignore"):
        law = estimate.law(lattice.nodes)
        chances = np.nan_to_num([law.density(k) for k in range(int(estimate.tops.max()) + 1)])
    return lattice, [chances[: item.categories, at] for at, item in enumerate(items)]


def _added(sums: Array, items: list[Array]) -> Array:
    """Lord & Wingersky's (1984) recursion: from P(sum | θ), (n_sums, n_nodes), with more items."""
    for chances in items:
        longer = np.zeros((len(sums) + len(chances) - 1, sums.shape[1]))
        for category, chance in enumerate(chances):
            longer[category : category + len(sums)] += chance * sums
        sums = longer
    return sums


def _without_each(sums: Array, items: list[Array]) -> Iterator[Array]:
    """The recursion with each item left out in turn. Halving takes n·log n steps, and not n²."""
    if len(items) == 1:
        yield sums
        return
    first, second = items[: len(items) // 2], items[len(items) // 2 :]
    yield from _without_each(_added(sums, second), first)
    yield from _without_each(_added(sums, first), second)


@np.errstate(all="ignore")
def score_table(estimate: Estimate) -> pd.DataFrame:
    """The posterior mean and SD of each trait given the sum alone, and each sum's percentile."""
    if estimate.specification.is_unfolding:
        raise InputError("under an unfolding model a low sum can mean either end of the trait")
    if not has_order(estimate).all():
        raise InputError("answers that have no order cannot be added up")
    # Like any new person whose group and covariates are not known, they stand for anyone.
    population = estimate.specification.population
    terms = (np.eye(1 + len(own), 1) for own in (population.mean_terms, population.sd_terms))
    lattice, items = _tabulated(estimate, Design(next(terms), next(terms), None, np.array([True])))
    joint = _added(lattice.weights[None], items)
    share, columns = joint.sum(axis=1), dict[str, Array]()
    for trait, nodes in zip(estimate.specification.traits, lattice.nodes, strict=True):
        mean = joint @ nodes / share
        variance = (joint * (nodes - mean[:, None]) ** 2).sum(axis=1) / share
        columns |= {trait.name: mean, f"{trait.name}_se": np.sqrt(variance)}
    lowest = sum(item.low for item in estimate.layout.items)
    sums = np.arange(len(joint)) + (int(lowest) if lowest == int(lowest) else lowest)
    percentile = 100 * (share.cumsum() - share / 2)
    return pd.DataFrame(columns | {"percentile": percentile}, pd.Index(sums, name="sum_score"))


@np.errstate(all="ignore")
def s_x2(rows: CompleteRows) -> Array:
    """The statistic, its degrees of freedom and p, (3, n_items).

    Among persons with one sum s, the share who give answer k to an item should be

        ∫ P(k | θ) · P(the others sum to s − k | θ) dF(θ)  /  ∫ P(sum is s | θ) dF(θ).

    S-X² is Pearson's χ² of those shares (Orlando & Thissen 2000; Kang & Chen 2008).
    """
    estimate, answers = rows.estimate, rows.values
    lattice, items = _tabulated(estimate, rows.lattice.design)
    totals, results = answers.sum(axis=0, dtype=np.intp), []
    rests = _without_each(lattice.weights[None], items)
    for own, chances, rest, fitted in zip(answers, items, rests, _n_own(estimate), strict=True):
        joint = np.zeros((len(rest) + len(chances) - 1, len(chances)))
        for category, column in enumerate(chances @ rest.T):
            joint[category : category + len(rest), category] = column
        cells = totals * len(chances) + own.astype(np.intp)
        observed = np.bincount(cells, minlength=joint.size).reshape(joint.shape)
        expected = joint * (observed.sum(axis=1) / joint.sum(axis=1))[:, None]
        chi2, free_cells = _pearson(observed, np.nan_to_num(expected))
        df = free_cells - fitted
        results.append((chi2, df, chdtrc(df, chi2)) if df > 0 else (np.nan,) * 3)
    return np.transpose(results)


def _n_own(estimate: Estimate) -> np.ndarray:
    """How many free parameters each item has to itself."""
    specification = estimate.specification
    is_untied = specification.parameters.is_untied
    return specification.by_item([s.table(is_untied).sum(axis=0) for s in specification.item_sets])


def _pearson(observed: np.ndarray, expected: Array) -> tuple[float, int]:
    """χ² and its free cells, for tables of sum × category.

    The lowest and highest sums leave no choice. Of the others, a sum is joined to the next until
    two of its cells are large enough, and then small cells are joined to their neighbours.
    """
    has_choice = np.count_nonzero(expected, axis=1) > 1
    rows: list[Array] = []
    pending = np.zeros((2, observed.shape[1]))
    for row in np.stack([observed, expected], axis=1)[has_choice]:
        pending = pending + row
        if len(_runs(pending[1].tolist())) > 1:
            rows.append(pending)
            pending = np.zeros_like(pending)
    if rows:
        rows[-1] = rows[-1] + pending
    chi2, free_cells = 0.0, 0
    for row in rows:
        seen, due = np.add.reduceat(row, _runs(row[1].tolist()), axis=1)
        chi2 += float(((seen - due) ** 2 / due).sum())
        free_cells += len(due) - 1
    return chi2, free_cells


def _runs(expected: list[float]) -> list[int]:
    """Where runs of cells start that each expect enough persons. The last takes any remainder."""
    starts, total = [0], 0.0
    for cell, count in enumerate(expected, 1):
        total += count
        if total >= LEAST_EXPECTED:
            starts.append(cell)
            total = 0.0
    return starts[:-1]

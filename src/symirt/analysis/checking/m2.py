"""The limited-information test of the whole model.

Let e be the observed less the implied means of some statistics of a person's answers, Σ their
implied covariance, and Δ the derivatives of the implied means by the free parameters. Then

    M2 = N · eᵀ [Σ⁻¹ − Σ⁻¹Δ (ΔᵀΣ⁻¹Δ)⁻¹ ΔᵀΣ⁻¹] e

is χ², on as many degrees of freedom as there are more statistics than parameters. The statistics
are each item's categories, and the product of each two items' answers. For binary items that is the
M2 of Maydeu-Olivares & Joe (2006), and for ratings the C2 of Cai & Monroe (2014).
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.special import chdtrc, chndtr, chndtrinc

from symirt.analysis.slopes import STEP, slopes_by_row
from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.runtime.types import Array

from .complete import CompleteRows
from .lattice import Lattice

MOST_STATISTICS = 5600  # 100 items of 6 categories; their covariance then takes 250 MB
INTERVAL = 0.9  # of the RMSEA, by convention
NEGLIGIBLE = 1e-12  # a node's weight, or a category's probability


class M2(NamedTuple):
    m2: float = np.nan
    df: float = np.nan
    p: float = np.nan
    rmsea: float = np.nan
    rmsea_low: float = np.nan
    rmsea_high: float = np.nan


class Statistics:
    """The products y_j·y_k for j < k ≤ n_items, and then the indicators of categories.

    y is an answer less its implied mean. A last y of 1 makes the answers themselves products too.
    An item's answer and the indicators of its inner categories span those of all its categories.
    """

    def __init__(self, lattice: Lattice) -> None:
        self.estimate, self.lattice = lattice.estimate, lattice
        self.is_kept = lattice.weights > NEGLIGIBLE
        self.nodes, self.weights = lattice.nodes[:, self.is_kept], lattice.weights[self.is_kept]
        self.mean, self.variance = (part[0][:, self.is_kept] for part in lattice.moments)
        self.centre = self.mean @ self.weights
        self.y = np.vstack([self.mean - self.centre[:, None], np.ones(len(self.weights))])
        """(n_items + 1, n_nodes): the expected y."""

        self.first, self.second = np.triu_indices(len(self.y), 1)
        self.product_of = np.zeros((len(self.y), len(self.y)), np.intp)
        self.product_of[self.first, self.second] = np.arange(len(self.first))
        self.product_of += self.product_of.T

        chances = self._chances(self.estimate)
        is_used = chances @ self.weights > NEGLIGIBLE
        rank = is_used.cumsum(axis=0)
        self.category, self.item = np.nonzero(is_used & (rank > 1) & (rank < rank[-1]))
        self.chances = chances[self.category, self.item]
        self.size = len(self.first) + len(self.item)

    def _chances(self, estimate: Estimate) -> Array:
        """(n_categories, n_items, n_nodes)."""
        law, most = estimate.law(self.nodes), max(i.categories for i in estimate.layout.items)
        return np.nan_to_num([law.density(k) for k in range(most)])

    def observed(self, rows: CompleteRows) -> Array:
        mean, covariance = rows.moments
        y = np.append(mean - self.centre, 1)
        products = np.pad(covariance, (0, 1)) + np.outer(y, y)
        indicators = zip(self.item, self.category, strict=True)
        shares = [np.mean(rows.values[item] == category) for item, category in indicators]
        return np.append(products[self.first, self.second], shares)

    def implied(self) -> tuple[Array, Array]:
        """The statistics' means, and Σ: Cov(E(s | θ)) + E Cov(s | θ).

        Given θ the answers are independent, so only statistics that share an item covary.
        """
        given = self._given_traits()
        means = given @ self.weights
        scaled = (given - means[:, None]) * np.sqrt(self.weights)
        covariance = scaled @ scaled.T
        for item, variance in enumerate(self.variance):
            products, partners, inner = self._of_item(item)
            chances, indicators = self.chances[inner], len(self.first) + inner
            with_answer = chances * (self.category[inner, None] - self.mean[item])
            crossed = partners * self.weights @ with_answer.T
            own = np.diag(chances @ self.weights) - chances * self.weights @ chances.T
            block = [[partners * (variance * self.weights) @ partners.T, crossed], [crossed.T, own]]
            places = np.append(products, indicators)
            covariance[np.ix_(places, places)] += np.block(block)
        # Var(y_j·y_k | θ) has the product of the two variances besides.
        first, second = np.triu_indices(len(self.variance), 1)
        both = (self.variance * self.weights @ self.variance.T)[first, second]
        covariance[self.product_of[first, second], self.product_of[first, second]] += both
        return means, covariance

    def _given_traits(self) -> Array:
        """E(s | θ), (n_statistics, n_nodes)."""
        return np.concatenate([self.y[self.first] * self.y[self.second], self.chances])

    def _of_item(self, item: int) -> tuple[np.ndarray, Array, np.ndarray]:
        """Its products, the expected other factor of each, and its inner categories."""
        others = np.delete(np.arange(len(self.y)), item)
        return self.product_of[item, others], self.y[others], np.flatnonzero(self.item == item)

    def jacobian(self) -> Array:
        """Δ, (n_statistics, n_free), less the parameters that move none of the statistics."""
        estimate, specification = self.estimate, self.estimate.specification
        by_value = np.zeros((len(estimate.point), self.size))
        of_chances = slopes_by_row(estimate, self._chances)
        of_means = np.einsum("k,rkjq->rjq", np.arange(of_chances.shape[1]), of_chances)
        for item_set in specification.item_sets:
            table = item_set.table(by_value)
            for own, item in enumerate(item_set.positions):
                products, partners, inner = self._of_item(item)
                table[:, own, products] = of_means[: len(table), item] * self.weights @ partners.T
                slopes = of_chances[: len(table), self.category[inner], item]
                table[:, own, len(self.first) + inner] = slopes @ self.weights
        # Groups and covariates show in these margins only through the traits' overall moments.
        means, log_sds, fisher_z = specification.population.split(np.arange(len(estimate.point)))
        given = self._given_traits()
        for value in np.r_[means[:, 0], log_sds[:, 0], fisher_z]:
            move = STEP * (np.arange(len(estimate.point)) == value)
            up, down = (self.lattice.weights_at(estimate.point + side * move) for side in (1, -1))
            by_value[value] = given @ (up - down)[self.is_kept] / (2 * STEP)
        jacobian = specification.parameters.contract(by_value).T
        return jacobian[:, jacobian.any(axis=0)]


@np.errstate(all="ignore")
def m2(rows: CompleteRows) -> M2:
    """An `InputError` says why there is no test."""
    items, n_persons = rows.estimate.layout.items, len(rows)
    if not all(item.categories for item in items):
        raise InputError("it needs answers in a fixed number of categories")
    n_pairs = len(items) * (len(items) - 1) // 2
    if n_pairs + sum(item.categories - 1 for item in items) > MOST_STATISTICS:
        raise InputError(f"the items have more than {MOST_STATISTICS:,} categories and pairs")
    statistics = Statistics(rows.lattice)
    jacobian = statistics.jacobian()
    df = statistics.size - jacobian.shape[1]
    if df < 1:
        raise InputError("so few items leave it no degrees of freedom")
    means, covariance = statistics.implied()
    try:
        root = linalg.cholesky(covariance, lower=True, overwrite_a=True)
    except linalg.LinAlgError:
        raise InputError("the model leaves some answers no room to vary") from None
    columns = np.column_stack([jacobian, statistics.observed(rows) - means])
    # The last entry of R is the length of what the other columns leave of the last.
    whitened = linalg.solve_triangular(root, columns, lower=True)
    left = np.asarray(np.linalg.qr(whitened, mode="r"))[-1, -1]
    return _with_rmsea(float(n_persons * left**2), df, n_persons)


def _with_rmsea(value: float, df: int, n_persons: int) -> M2:
    """The interval's ends are the noncentralities that put the value at the two tails."""
    ends = [
        chndtrinc(value, df, share) if chndtr(value, df, 0) > share else 0.0
        for share in ((1 + INTERVAL) / 2, (1 - INTERVAL) / 2)
    ]
    rmseas = np.sqrt(np.array([max(value - df, 0), *ends]) / (df * (n_persons - 1)))
    return M2(value, df, float(chdtrc(df, value)), *rmseas.tolist())


def name_of_m2(estimate: Estimate) -> str:
    return "M2" if max(item.categories for item in estimate.layout.items) <= 2 else "C2"

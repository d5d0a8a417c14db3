"""log P(X ≤ x) for X ~ Beta(m, n) and x < ½, with derivatives by log m and log n.

SciPy has no shape derivatives. Two methods cover all shapes at a bounded cost: a power series
while n·x is small, and otherwise Gauss-Legendre quadrature of the tail that lies away from the
mean. Both keep the relative accuracy of a result near zero. The series is

    P(X ≤ x) = x^m / (m·B(m, n)) · (1 + Σₖ m/(m + k) · (1 − n)ₖ·x^k/k!),

which comes from integrating the binomial series of (1 − x)^(n − 1) term by term.
"""

import numpy as np

from .gamma import SHIFT, digamma_remainder, gamma_differences, trigamma_remainder
from .special import log1mexp, logistic, odds
from .types import JET_LENGTHS, Array, Jet, Values

SERIES_LIMIT = 3.5  # of n·x; the series alternates, and loses e^(2·n·x)
SMALL_M = 0.25  # below it, log P is so near zero that it needs exact differences of log Γ
TAIL_DROP = 36.0  # the quadrature stops where the log density has fallen this far
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(32)
NODES, WEIGHTS = (_NODES[:, None] + 1) / 2, _WEIGHTS / 2
AT_A_TIME = 1024  # quadratures at a time, to stay in the cache
TERMS_AT_A_TIME = 8  # of the series, after which the points that have converged drop out
LAST_TERM = 1e-16  # of the series, whose sum is about 1
# Past this log shape the integral's form no longer changes, and its size is lost beside m·log x.
SHARPEST = 300.0
NEWTON_STEPS = 3  # towards the end of the quadrature, which need not be exact


def log_cdf(x: Array, log_m: Values, log_n: Values, normaliser: Jet, relative: bool) -> Jet:
    """Take flat arrays of one length. `normaliser` is `log_beta`, and sets the order.

    Without `relative`, a result near zero is only accurate to about 1e-14, which saves time.
    """
    if not x.size:
        return normaliser
    order = len(normaliser) // 3
    a, b = np.asarray(log_m), np.asarray(log_n)
    by_series = b + np.log(x) <= np.log(SERIES_LIMIT)
    m_part = np.exp(log_m) * np.log(x)
    n_part = np.exp(log_n) * (np.log1p(-x) * ~by_series)
    power = (m_part + n_part, m_part, n_part, m_part, 0, n_part)
    jet = [term - part for term, part in zip(power, normaliser, strict=False)]

    points = np.flatnonzero(by_series)
    small = points[a[points] < np.log(SMALL_M)] if relative else points[:0]
    if points.size:
        _add(jet, points, [-a[points], -1.0])
        if small.size:
            _put(jet, small, _leading_term(x[small], a[small], b[small]))
        _add(jet, points, _series(x[points], a[points], b[points], order))

    points = np.flatnonzero(~by_series)
    upper = a - b < np.log(x / (1 - x))
    for start in range(0, points.size, AT_A_TIME):
        some = points[start : start + AT_A_TIME]
        _add(jet, some, _tail_integral(x[some], a[some], b[some], upper[some], order))
    points = points[upper[points]]
    if points.size:
        _put(jet, points, _complement([entry[points] for entry in jet]))
    return jet


def _add(jet: Jet, points: Values, terms: Jet) -> None:
    for entry, term in zip(jet, terms, strict=False):
        entry[points] = entry[points] + term


def _put(jet: Jet, points: Values, terms: Jet) -> None:
    for entry, term in zip(jet, terms, strict=False):
        entry[points] = term


def _leading_term(x: Array, log_m: Array, log_n: Array) -> Jet:
    """log(x^m / (m·B(m, n))) for small m, with every term of the order of m or m/n."""
    m, n = np.exp(log_m), np.exp(log_n)
    mean, rest = logistic(log_m - log_n), logistic(log_n - log_m)
    log_gamma, digamma, trigamma = gamma_differences(1 + n, m)
    at_one = gamma_differences(np.ones_like(m), m)[0]
    above = 1 + np.stack([m + n, m])
    of_total, of_m = np.log(above + SHIFT) - digamma_remainder(above)
    by_m = m * (np.log(x) + of_total - of_m)
    of_total, of_m = (trigamma_remainder(above) + above) / above**2
    return [
        m * np.log(x) + log_gamma - at_one - np.logaddexp(0, log_m - log_n),
        by_m - mean,
        n * digamma + mean,
        by_m + m * m * (of_total - of_m) - mean * rest,
        m * n * of_total + mean * rest,
        n * digamma + n * n * trigamma - mean * rest,
    ]


def _series(x: Array, log_m: Array, log_n: Array, order: int) -> Jet:
    """log(1 + Σ m/(m + k) · (1 − n)ₖ·x^k/k!)."""
    start = [np.ones_like(x), np.zeros_like(x), np.zeros_like(x)][: order + 1]
    total = _terms(x, np.exp(-log_m), np.exp(log_n), start, 1)
    scaled = total / (1 + total[0])
    jet = [np.log1p(total[0]), *scaled[1:3]]
    if order == 2:
        a, b = scaled[1:3]
        jet += [scaled[3] - a * a, scaled[4] - a * b, scaled[5] - b * b]
    return jet


def _terms(x: Array, inverse_m: Array, n: Array, factor: Jet, first: int) -> Array:
    """Sum from term `first` on. `factor` is (1 − n)ₖ·x^k/k! so far, with derivatives by log n."""
    order = len(factor) - 1
    total = np.zeros((JET_LENGTHS[order], x.size))
    nx = n * x
    for k in range(first, first + TERMS_AT_A_TIME):
        scaled_nx = nx / k
        ratio = x - scaled_nx
        if order == 2:
            factor[2] = factor[2] * ratio - scaled_nx * (2 * factor[1] + factor[0])
        if order >= 1:
            factor[1] = factor[1] * ratio - scaled_nx * factor[0]
        factor[0] = factor[0] * ratio
        share = 1 / (1 + k * inverse_m)
        term = share * factor[0]
        total[0] += term
        if order >= 1:
            rest = 1 - share
            by_m, by_n = term * rest, share * factor[1]
            total[1] += by_m
            total[2] += by_n
        if order == 2:
            total[3] += by_m * (rest - share)
            total[4] += by_n * rest
            total[5] += share * factor[2]
    going = np.flatnonzero(sum(map(abs, factor)) * (x + scaled_nx) > LAST_TERM)
    if going.size:
        further = [entry[going] for entry in factor]
        total[:, going] += _terms(
            x[going], inverse_m[going], n[going], further, first + TERMS_AT_A_TIME
        )
    return total


def _tail_integral(x: Array, log_m: Array, log_n: Array, upper: Values, order: int) -> Jet:
    """log ∫ f(u)/f(logit x) du over one tail, f being the density of u = logit X."""
    excess = np.maximum(np.maximum(log_m, log_n) - SHARPEST, 0)
    m, n = np.exp(log_m - excess), np.exp(log_n - excess)
    reach = _reach(x, m, n, np.where(upper, 1.0, -1.0))
    step = NODES * reach
    log_rest = -np.log1p(x * np.expm1(step))
    by_m, by_n = m * (step + log_rest), n * log_rest
    density = np.exp(by_m + by_n)
    area = WEIGHTS @ density
    jet = [np.log(area * abs(reach))]
    if order >= 1:
        with_m, with_n = density * by_m, density * by_n
        a, b = WEIGHTS @ with_m / area, WEIGHTS @ with_n / area
        jet += [a, b]
    if order == 2:
        jet += [
            WEIGHTS @ (with_m * by_m) / area + a * (1 - a),
            WEIGHTS @ (with_m * by_n) / area - a * b,
            WEIGHTS @ (with_n * by_n) / area + b * (1 - b),
        ]
    return jet


def _reach(x: Array, m: Array, n: Array, direction: Array) -> Array:
    """The step in logit x over which the log density, which is concave, falls by TAIL_DROP."""
    total = m + n
    slope, curvature = abs(m - total * x), total * x * (1 - x)
    step = direction * 2 * TAIL_DROP / (slope + np.sqrt(slope**2 + 2 * TAIL_DROP * curvature))
    for _ in range(NEWTON_STEPS):
        growth = x * np.expm1(step)
        drop = m * step - total * np.log1p(growth)
        step = step - (drop + TAIL_DROP) / (m - total * (x + growth) / (1 + growth))
    return step


def _complement(jet: Jet) -> Jet:
    """log(1 − e^f)."""
    ratio = odds(jet[0])
    result = [log1mexp(jet[0]), *(-ratio * entry for entry in jet[1:])]
    for at, (i, j) in enumerate(((1, 1), (1, 2), (2, 2))[: max(len(jet) - 3, 0)], 3):
        result[at] = result[at] + result[i] * (1 + ratio) * jet[j]
    return result

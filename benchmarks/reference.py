"""The raw definitions in mpmath, at whatever precision each point needs. Uses nothing of symirt."""

from functools import cache, partial
from types import SimpleNamespace

import numpy as np
from mpmath import mp

from benchmarks.definitions import MODELS, Formulas, beta_terms

STEP = mp.ldexp(1, -70)
BASE_BITS = 230  # Second differences lose 140 of them.
UNDERFLOW_BITS = 1100  # Anything smaller is zero in float64.
SPECIAL_BITS = 450


def absolutely(function, *arguments):
    """A gamma function with only the bits its absolute error needs: all of them would crawl."""
    with mp.workprec(min(mp.prec, SPECIAL_BITS + max(mp.mag(arguments[-1]), 0))):
        return function(*arguments)


def derivative(function, name, point):
    return (function(point | {name: point[name] + STEP}) - function(point)) / STEP


PRECISE = SimpleNamespace(
    exp=mp.exp,
    log=mp.log,
    ndtr=mp.ncdf,
    loggamma=partial(absolutely, mp.loggamma),
    polygamma=partial(absolutely, mp.psi),
    equal=lambda x, k: int(x == k),
    derivative=derivative,
)


def continued_fraction(x, m, n):
    """The denominator 1 + d₁/(1 + d₂/(1 + ...)) of DLMF 8.17.22, by Lentz's method."""
    value, above, below = mp.one, mp.one, mp.zero
    for k in range(100_000):
        before = value
        odd = -(m + k) * (m + n + k) * x / ((m + 2 * k) * (m + 2 * k + 1))
        even = (k + 1) * (n - k - 1) * x / ((m + 2 * k + 1) * (m + 2 * k + 2))
        for d in (odd, even):
            above, below = 1 + d / above, 1 / (1 + d * below)
            value *= above * below
        if abs(value / before - 1) < 1024 * mp.eps:
            return value
    raise ArithmeticError(f"No convergence at x = {x}, m = {m}, n = {n}")


def log_cdf(x, m, n):
    """log P(X ≤ x), from the other tail where that one is the smaller."""
    if x * (m + n + 2) > m + 1:
        log_rest = log_cdf(1 - x, n, m)
        return mp.log1p(-mp.exp(log_rest)) if log_rest > -10 * mp.prec else mp.zero
    with mp.workprec(min(mp.prec, SPECIAL_BITS)):
        log_fraction = mp.log(continued_fraction(x, m, n))
    return sum(beta_terms(PRECISE, x, m, n)) + mp.log(x * (1 - x) / m) - log_fraction


def censored_terms(point, m, n):
    """The terms of a beta log-likelihood: one at a censored end, otherwise three."""
    x, censor = point["x"], point.get("censor", 0)
    if x <= censor:
        return [log_cdf(censor, m, n)]
    if x >= 1 - float(censor):
        return [log_cdf(censor, n, m)]
    return beta_terms(PRECISE, x, m, n)


def remembered(function):
    """Differences return to the same points many times."""
    cached = cache(lambda items: function(dict(items)))
    return lambda point: cached(tuple(point.items()))


class Reference(Formulas):
    """Adds censored ends, and spares repeated work. Use an instance at one precision only."""

    def __init__(self, model):
        super().__init__(model, PRECISE)
        self.law = remembered(self.law)
        self.log_likelihood = remembered(self.log_likelihood)

    def terms(self, point):
        if self.model.family == "beta":
            return censored_terms(point, *self.law(point))
        return [super().log_likelihood(point)]

    def log_likelihood(self, point):
        return sum(self.terms(point))

    def gradient(self, point):
        if self.model.family != "beta":
            return super().gradient(point)
        outer, logs, inner = self.through_shapes(point)
        jacobian = np.array(self.first_derivatives(inner, point))
        return jacobian @ self.first_derivatives(outer, logs)

    def hessian(self, point):
        if self.model.family != "beta":
            return super().hessian(point)
        outer, logs, inner = self.through_shapes(point)
        jacobian = np.array(self.first_derivatives(inner, point))
        bend = np.array(self.second_derivatives(inner, point)) @ self.first_derivatives(outer, logs)
        return jacobian @ self.second_derivatives(outer, logs) @ jacobian.T + bend

    def through_shapes(self, point):
        """The log-likelihood as outer(inner), so that the costly part has only two variables."""
        inner = remembered(lambda at: np.array([mp.log(shape) for shape in self.law(at)]))
        outer = remembered(lambda at: sum(censored_terms(point, *map(mp.exp, at.values()))))
        return outer, dict(zip(("log_m", "log_n"), inner(point), strict=True)), inner


def working_bits(model, point):
    """Enough bits for the smallest shape or probability to register beside the largest."""
    bits = BASE_BITS
    point = point | {"guess": mp.zero}  # Or it would hide how small the rising part is.
    # Whether a tiny probability is itself found by subtraction.
    is_curve = model.family == "binary" and not isinstance(model.at(PRECISE, point), list)
    subtracts = is_curve or model is MODELS["graded"]
    while True:
        with mp.workprec(bits):
            law = model.law(PRECISE, point)
        sizes = [0, *(mp.mag(value) if value > 0 else -bits for value in law)]
        span = max(sizes) - min(sizes)
        if not subtracts:
            return BASE_BITS + max(sizes) + min(span, UNDERFLOW_BITS)
        if span < bits - 20:
            return BASE_BITS + 2 * span  # The subtraction loses it once, a derivative again.
        bits *= 2


def evaluate(model, function, point):
    """A function's true value at a point of floats, rounded to float64: ±inf if it does not fit.

    Besides the generated functions, ``"terms"`` gives the terms that sum to the log-likelihood.
    """
    point = {name: mp.mpf(float(value)) for name, value in point.items()}
    with mp.workprec(working_bits(MODELS[model], point)):
        value = getattr(Reference(MODELS[model]), function)(point)
    with np.errstate(over="ignore"):
        return np.array(value, object).astype(float)

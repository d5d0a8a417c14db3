"""Every model's raw definition, typed independently of symirt and with no numerical care.

A formula takes its elementary functions from a namespace ``f``, so one text serves mpmath, SymPy,
NumPy and JAX. A *point* maps argument names to values, with ``beta_0``, ``beta_1``, ... for a
vector ``beta``.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations_with_replacement, pairwise

import numpy as np
from scipy import special

CATEGORIES = 5
OF_RESPONSE = ("log_likelihood", "gradient", "hessian")


def baum_free(f, theta, delta, lambda_, tau, alpha, beta, gamma, v):
    z = theta - delta
    w = f.exp(-v * z + tau)
    return w * f.exp(alpha * z + lambda_), w * (1 + f.exp(beta * z)) ** (gamma / beta)


def baum(f, theta, delta, lambda_, tau, alpha, beta, gamma):
    v = (alpha + beta) / 2 * (gamma + 2) / 4
    return baum_free(f, theta, delta, lambda_, tau, alpha, beta, gamma, v)


def bum(f, theta, delta, lambda_, tau):
    return f.exp(lambda_), f.exp(tau) * (f.exp(theta - delta) + f.exp(delta - theta))


def brm(f, theta, delta, tau):
    return f.exp((theta - delta + tau) / 2), f.exp((tau - theta + delta) / 2)


def crm(f, theta, delta, alpha, sigma):
    return alpha * (theta - delta), sigma


def richards(f, theta, delta, alpha, beta, guess):
    return 1 - (1 - guess) / (1 + f.exp(alpha * (theta - delta))) ** (beta / alpha)


def rlpe(f, theta, delta, alpha, beta):
    return richards(f, theta, delta, alpha, beta, 0)


def three_pl(f, theta, delta, alpha, guess):
    return richards(f, theta, delta, alpha, alpha, guess)


def two_pl(f, theta, delta, alpha):
    return three_pl(f, theta, delta, alpha, 0)


def rasch(f, theta, delta):
    return two_pl(f, theta, delta, 1)


def ogive(f, theta, delta, alpha):
    """Both probabilities, since no precision resolves 1 − Φ far out."""
    normal_cdf = getattr(f, "ndtr", special.ndtr)
    return [normal_cdf(alpha * (delta - theta)), normal_cdf(alpha * (theta - delta))]


def pcm(x, theta):
    return theta * x


def gpcm(x, theta, alpha):
    return alpha * theta * x


def rating_scale(x, theta, delta):
    return x * (theta - delta)


def variability(x, eta, previous):
    return eta * abs(x - previous)


def level_variability(x, theta, eta, previous):
    return theta * x + eta * abs(x - previous)


def graded(f, theta, alpha, beta):
    curves = [1, *(1 / (1 + f.exp(-alpha * theta - entry)) for entry in beta), 0]
    return [above - further for above, further in pairwise(curves)]


def sequential(f, theta, alpha, beta):
    weights, reached = [], 1
    for entry in beta:
        odds = f.exp(alpha * theta + entry)
        weights.append(reached / (1 + odds))
        reached = reached * odds / (1 + odds)
    return [*weights, reached]


def nominal(f, theta, alpha, beta):
    return [f.exp(slope * theta + entry) for slope, entry in zip(alpha, beta, strict=True)]


def ggum(f, theta, delta, alpha, beta):
    z, top = alpha * (theta - delta), 2 * len(beta) - 1
    return [f.exp(x * z + entry) + f.exp((top - x) * z + entry) for x, entry in enumerate(beta)]


@dataclass(frozen=True)
class Model:
    """A family, and the formula of its shapes, its P(X = 1), or its exponent less beta_x."""

    family: str
    formula: Callable
    vectors: tuple[str, ...] = ()
    lowest: int = 0
    """The category of a vector's first entry."""

    @cached_property
    def scalars(self):
        names = list(inspect.signature(self.formula).parameters)[1:]
        return [name for name in names if name not in self.vectors]

    @property
    def traits(self):
        return [name for name in self.scalars if name in ("theta", "eta")]

    @property
    def serial(self):
        return "previous" in self.scalars

    @property
    def item_scalars(self):
        return [name for name in self.scalars if name not in (*self.traits, "previous")]

    @property
    def functions(self):
        own = "shapes" if self.family == "beta" else "probabilities"
        shared = ["icc", "variance", "icc_gradient", "information", *OF_RESPONSE]
        return [*shared, own, *["transition_matrix"] * self.serial]

    def at(self, first, point):
        return self.formula(first, *(point[name] for name in self.scalars))

    def weights(self, f, point):
        return [f.exp(self.at(k, point) + beta) for k, beta in enumerate(intercepts(point))]

    def law(self, f, point):
        """The two shapes of a beta model, or else the probability of each category."""
        if self.family == "beta":
            return list(self.at(f, point))
        if self.family == "binary":
            y = self.at(f, point)
            return y if isinstance(y, list) else [1 - y, y]
        weights = self.weights(f, point)
        total = sum(weights)
        return [weight / total for weight in weights]

    def icc(self, f, point):
        law = self.law(f, point)
        if self.family == "beta":
            return law[0] / sum(law)
        return sum(k * p for k, p in enumerate(law))


class LogitNormal(Model):
    """The formula gives the mean and SD of the logit. Its curve here is the median."""

    def law(self, f, point):
        return list(self.at(f, point))

    def icc(self, f, point):
        return 1 / (1 + f.exp(-self.law(f, point)[0]))


class Tabulated(Model):
    """The formula takes each vector as a list, and gives every category's weight."""

    def weights(self, f, point):
        scalars = (point[name] for name in self.scalars)
        return self.formula(f, *scalars, *(entries(point, name) for name in self.vectors))


MODELS = {
    formula.__name__: Model(family, formula, ("beta",) * (family == "categorical"))
    for family, formulas in {
        "beta": [brm, bum, baum, baum_free],
        "binary": [richards, rlpe, three_pl, two_pl, rasch, ogive],
        "categorical": [pcm, gpcm, rating_scale, variability, level_variability],
    }.items()
    for formula in formulas
} | {
    "graded": Tabulated("categorical", graded, ("beta",), lowest=1),
    "sequential": Tabulated("categorical", sequential, ("beta",), lowest=1),
    "nominal": Tabulated("categorical", nominal, ("alpha", "beta")),
    "ggum": Tabulated("categorical", ggum, ("beta",)),
}
# The mean of a logit-normal law has no formula, so tests take it from scipy's quadrature.
SIMULATED = MODELS | {"crm": LogitNormal("normal", crm)}
FITTED = [name for name in MODELS if name != "rating_scale"]  # the engine has no ties


def entries(point, vector):
    return [value for name, value in point.items() if name.startswith(f"{vector}_")]


def intercepts(point):
    return entries(point, "beta")


def spread(values, vector="beta", lowest=0):
    """The entries of a point for a vector, categories on its last axis."""
    return {f"{vector}_{k + lowest}": values[..., k] for k in range(values.shape[-1])}


def random_entries(model, shape, rng, reach):
    """A valid vector for each point of this shape."""
    values = rng.uniform(-reach, reach, (*shape, CATEGORIES - MODELS[model].lowest))
    return -np.sort(values) if model == "graded" else values


def beta_terms(f, x, m, n):
    """The three terms of the log density."""
    log_beta = f.loggamma(m) + f.loggamma(n) - f.loggamma(m + n)
    return [(m - 1) * f.log(x), (n - 1) * f.log(1 - x), -log_beta]


class Formulas:
    """Each function of a model at a point, as a scalar or nested lists.

    ``f`` has ``exp``, ``log``, ``loggamma``, ``polygamma``, ``equal`` and
    ``derivative(function, name, point)``.
    """

    def __init__(self, model, f):
        self.model, self.f = model, f

    def variables(self, point):
        return [name for name in point if name not in ("x", "previous", "censor")]

    def first_derivatives(self, function, point):
        return [self.f.derivative(function, name, point) for name in self.variables(point)]

    def second_derivatives(self, function, point):
        names, entries = self.variables(point), {}
        for a, b in combinations_with_replacement(names, 2):
            slope = partial(self.f.derivative, function, a)
            entries[a, b] = entries[b, a] = self.f.derivative(slope, b, point)
        return [[entries[a, b] for b in names] for a in names]

    def law(self, point):
        return self.model.law(self.f, point)

    shapes = probabilities = law

    def transition_matrix(self, point):
        return [self.law(point | {"previous": k}) for k in range(len(intercepts(point)))]

    def icc(self, point):
        return self.model.icc(self.f, point)

    def variance(self, point):
        if self.model.family == "beta":
            m, n = self.law(point)
            return m * n / ((m + n) ** 2 * (m + n + 1))
        mean = self.icc(point)
        return sum((k - mean) ** 2 * p for k, p in enumerate(self.law(point)))

    def icc_gradient(self, point):
        return self.first_derivatives(self.icc, point)

    def information(self, point):
        f, law = self.f, self.law(point)
        slopes = [
            [f.derivative(lambda at, k=k: self.law(at)[k], trait, point) for k in range(len(law))]
            for trait in self.model.traits
        ]
        if self.model.family == "beta":
            (m, n), [(dm, dn)], trigamma = law, slopes, partial(f.polygamma, 1)
            return dm**2 * trigamma(m) + dn**2 * trigamma(n) - (dm + dn) ** 2 * trigamma(m + n)
        slopes = np.array(slopes, object)
        return np.squeeze(slopes / np.array(law, object) @ slopes.T).tolist()

    def log_likelihood(self, point):
        f, x = self.f, point["x"]
        if self.model.family == "beta":
            return sum(beta_terms(f, x, *self.law(point)))
        if self.model.family == "binary":
            no, yes = self.law(point)
            return x * f.log(yes) + (1 - x) * f.log(no)
        if isinstance(self.model, Tabulated):
            return sum(f.equal(x, k) * f.log(p) for k, p in enumerate(self.law(point)))
        beta_x = sum(f.equal(x, k) * beta for k, beta in enumerate(intercepts(point)))
        return self.model.at(x, point) + beta_x - f.log(sum(self.model.weights(f, point)))

    def gradient(self, point):
        return self.first_derivatives(self.log_likelihood, point)

    def hessian(self, point):
        return self.second_derivatives(self.log_likelihood, point)

"""The last check before writing: generated code against the raw definition, in mpmath."""

import random
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

import mpmath as mp
import numpy as np
import sympy as sp

from symirt.errors import DerivationError
from symirt.symbolic import Model, intercept
from symirt.symbolic.symbols import Expr, category, domain, highest, previous

TOLERANCE = 1e-10
RANGES = {"real": (-2, 2), "positive": (0.3, 2), "nonnegative": (0.3, 2), "proportion": (0.05, 0.4)}
Point = Sequence[Any] | np.ndarray


class Definition:
    """A model's functions of one point: the traits, the parameters, then any intercepts."""

    def __init__(self, model: Model, size: int, before: int) -> None:
        self.model, self.size = model, size
        self.intercepts = [sp.Dummy() for _ in range(size * model.has_intercepts)]
        law = list(model.expressions.values())
        if model.family == "binary":
            law = [1 - law[0], law[0]]
        elif model.family == "rating":
            own = {intercept(k): symbol for k, symbol in enumerate(self.intercepts)}
            exponent = law[0].subs({previous: before, highest: size - 1})
            weights = [sp.exp(exponent.subs(category, k).xreplace(own)) for k in range(size)]
            law = [weight / sum(weights) for weight in weights]
        variables = [*model.traits, *model.parameters, *self.intercepts]
        self.law = sp.lambdify([variables], law, "mpmath", dummify=True, cse=True)

    def log_likelihood(self, x: Any, point: Point) -> Any:
        if self.model.family != "beta":
            return mp.log(self.law(point)[x])
        m, n = self.law(point)
        return (m - 1) * mp.log(x) + (n - 1) * mp.log(1 - mp.mpf(x)) - mp.log(mp.beta(m, n))

    def moment(self, power: int, point: Point) -> Any:
        if self.model.family != "beta":
            return mp.fsum(k**power * p for k, p in enumerate(self.law(point)))
        m, n = self.law(point)
        return mp.beta(m + power, n) / mp.beta(m, n)

    def information(self, point: Point) -> Any:
        """The curvature of the Kullback-Leibler divergence from the law at the point."""
        law, traits = self.law(point), len(self.model.traits)

        def divergence(moved: Point) -> Any:
            other = self.law([*moved, *point[traits:]])
            if self.model.family != "beta":
                return -mp.fsum(p * mp.log(q) for p, q in zip(law, other, strict=True))
            mean_logs = (mp.digamma(shape) - mp.digamma(sum(law)) for shape in law)
            return mp.log(mp.beta(*other)) - mp.fdot(other, mean_logs)

        return _slopes(lambda moved: _slopes(divergence, moved), point[:traits])

    def expected(self, x: Any, point: Point) -> dict[str, Any]:
        def gradient(at: Point) -> Any:
            return _slopes(lambda moved: self.log_likelihood(x, moved), at)

        return {
            "shapes" if self.model.family == "beta" else "probabilities": self.law(point),
            "icc": self.moment(1, point),
            "variance": self.moment(2, point) - self.moment(1, point) ** 2,
            "icc_gradient": _slopes(lambda moved: self.moment(1, moved), point),
            "information": self.information(point),
            "log_likelihood": self.log_likelihood(x, point),
            "gradient": gradient(point),
            "hessian": _slopes(gradient, point),
        }


def _slopes(function: Callable[[Point], Any], point: Point) -> Any:
    step = mp.mpf(10) ** -15
    moves = np.eye(len(point), dtype=int) * step
    ends = [[np.array(function(point + sign * move)) for sign in (1, -1)] for move in moves]
    return np.array([(up - down) / (2 * step) for up, down in ends])


@mp.workdps(60)
def largest_disagreement(model: Model, module: ModuleType, points: int = 2) -> float:
    """The worst relative error over the model's functions, at seeded random points.

    Raises `DerivationError` if it is over the tolerance, or the probabilities do not sum to 1.
    """
    rng = random.Random(0)
    size, scalars = model.categories or 4, len(model.traits) + len(model.parameters)
    worst = 0.0
    for before in range(points):
        definition = Definition(model, size, before % size)
        symbols: list[Expr] = [*model.traits, *model.parameters, *definition.intercepts]
        point = [rng.uniform(*RANGES[domain(symbol)]) for symbol in symbols]
        x = rng.uniform(0.05, 0.95) if model.family == "beta" else rng.randrange(size)
        arguments: list[Any] = point[:scalars] + [point[scalars:]] * model.has_intercepts
        if model.series:
            arguments.insert(len(model.traits), before % size)
        for name, exact in definition.expected(x, np.array([mp.mpf(v) for v in point])).items():
            given = [x] * (name in ("log_likelihood", "gradient", "hessian")) + arguments
            got, wanted = np.ravel(getattr(module, name)(*given)), np.ravel(exact).astype(float)
            error = abs(got - wanted).max() / max(abs(wanted).max(), 1e-3)
            if name == "probabilities":
                error = max(error, abs(got.sum() - 1))
            if not error <= TOLERANCE:
                raise DerivationError(
                    f"{model.name}: the generated {name}{tuple(given)} gives {got}, "
                    f"but the definition gives {wanted}"
                )
            worst = max(worst, error)
    return worst

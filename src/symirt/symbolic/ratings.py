"""A rating's law, given by its probabilities, its cumulative probabilities or its steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import sympy as sp

from symirt.errors import DerivationError

from .maxent import MaxEnt
from .supports import categories
from .symbols import Expr, category, exact, highest, indicator, intercept, previous, vectors_in
from .typeset import LAWS, displayed, latex


def Probabilities(weights: Expr | Sequence[Expr]) -> MaxEnt:
    """The law that is proportional to these weights.

    A list has one weight for each category. One formula in `category` serves any number of
    categories, and is multiplied by `exp(intercept(category))`.
    """
    if isinstance(weights, Sequence):
        logs = {indicator(k): sp.log(exact(weight)) for k, weight in enumerate(weights)}
        return MaxEnt(categories(len(weights)), logs)
    base = exact(weights)
    if base.has(intercept):
        base = sp.powsimp(base / sp.exp(intercept(category)), combine="exp")
    if base.has(intercept):
        raise DerivationError("a weight may hold `intercept` only as exp(intercept(category))")
    return MaxEnt(categories(), {}, counts=True, base=base)


@dataclass(frozen=True)
class StepLaw:
    """A law with one binary curve for each step from a category to the next."""

    curve: Expr
    """In `category`, which runs from 1, and in vectors' entries for it."""

    family: ClassVar[str]

    def __post_init__(self) -> None:
        object.__setattr__(self, "curve", exact(self.curve))
        name, vectors = type(self).__name__, vectors_in(self.curve)
        if self.curve.has(previous):
            raise DerivationError(f"{name} cannot use `previous`; a diary's law is a MaxEnt")
        if intercept not in vectors and len(vectors) != 1:
            raise DerivationError(
                f"{name} needs a parameter for each step: use intercept(category), or one vector"
            )

    def _repr_latex_(self) -> str:
        return displayed([LAWS[self.family].format(p=latex(self.curve))])

    def curves(self, count: int) -> list[Expr]:
        """Those of an item with so many categories."""
        return [self.curve.subs({category: k, highest: count - 1}) for k in range(1, count)]

    def probabilities(self, count: int) -> list[Expr]:
        """Of each of so many categories."""
        raise NotImplementedError


class Cumulative(StepLaw):
    """P(X ≥ x) is the curve. Its one vector is kept in order, so that no curves cross."""

    family = "cumulative"

    def __post_init__(self) -> None:
        super().__post_init__()
        first, *others = vectors_in(self.curve)
        if others or self.curve.xreplace({first(category): sp.Dummy()}).has(category):
            raise DerivationError(
                "Cumulative curves could cross unless they differ only in one vector's entries; "
                "remove the others, or use Sequential"
            )
        if first != intercept and not first.is_ordered:
            raise DerivationError(f"make {first} with ordered(), so that no curves cross")

    def probabilities(self, count: int) -> list[Expr]:
        curves = [sp.S.One, *self.curves(count), sp.S.Zero]
        return [curves[k] - curves[k + 1] for k in range(count)]


class Sequential(StepLaw):
    """P(X ≥ x given X ≥ x − 1) is the curve: a person takes steps until one fails."""

    family = "sequential"

    def probabilities(self, count: int) -> list[Expr]:
        curves = [*self.curves(count), sp.S.Zero]
        return [sp.Mul(*curves[:k]) * (1 - curves[k]) for k in range(count)]

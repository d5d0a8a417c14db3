"""What every family's functions share: the chain rule from its links to a model's variables."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import sympy as sp

from symirt.symbolic import Model
from symirt.symbolic.symbols import Expr

from .differentiate import Steps
from .stabilise import Links, logit

response, censor, intercepts = (sp.Dummy(name, real=True) for name in ("x", "censor", "beta"))


def runtime(name: str, *arguments: Expr) -> Expr:
    """A call that is printed as it stands."""
    return sp.Function(name)(*arguments)


class Family(ABC):
    """The chain rule from a family's links to a model's traits and parameters."""

    def __init__(self, model: Model, links: Links) -> None:
        self.model, self.links, self.steps = model, links, Steps(links)
        self.variables = (*model.traits, *model.parameters)

    @abstractmethod
    def icc(self) -> Expr: ...

    @abstractmethod
    def variance(self) -> Expr: ...

    @abstractmethod
    def log_likelihood(self) -> Expr: ...

    @abstractmethod
    def _information(self, one: Expr, other: Expr) -> Expr: ...

    @abstractmethod
    def _score(self, order: int) -> dict[Expr, Expr]:
        """The log likelihood's derivatives by the links, differentiable again if order is 2."""

    def icc_gradient(self) -> list[Expr]:
        return self._entries({logit: self.icc().diff(logit)})

    def information(self) -> Any:
        traits = self.model.traits
        matrix = [[self._information(one, other) for other in traits] for one in traits]
        return matrix if len(traits) > 1 else matrix[0][0]

    def gradient(self) -> list[Expr]:
        return self._entries(self._score(1))

    def hessian(self) -> Any:
        score = self._score(2)
        first = [self.steps.chain(score, variable) for variable in self.variables]
        lower = [
            [
                self.steps.entry(f"by_{other.name}_{one.name}", self.steps.derivative(entry, other))
                for other in self.variables[: row + 1]
            ]
            for row, (one, entry) in enumerate(zip(self.variables, first, strict=True))
        ]
        return sp.Function("symmetric")(_tuples(lower))

    def link_values(self) -> list[Expr]:
        return list(self.links.links)

    def link_slopes(self) -> list[list[Expr]]:
        return [self._slopes(link, self.variables) for link in self.links.links]

    def link_curvatures(self) -> dict[tuple[int, int, int], Expr]:
        parameters = self.model.parameters
        entries = {
            (index, row, column): entry
            for index, link in enumerate(self.links.links)
            for row, slope in enumerate(self._slopes(link, parameters))
            for column, entry in enumerate(self._slopes(slope, parameters[: row + 1]))
        }
        return {key: entry for key, entry in entries.items() if entry != 0}

    def _entries(self, rule: dict[Expr, Expr]) -> list[Expr]:
        return [self.steps.entry(f"by_{v.name}", self.steps.chain(rule, v)) for v in self.variables]

    def _slopes(self, expression: Expr, variables: Sequence[Expr]) -> list[Expr]:
        return [self.steps.derivative(expression, variable) for variable in variables]


def _tuples(rows: Sequence[Sequence[Expr]]) -> Expr:
    return sp.Tuple(*(sp.Tuple(*row) for row in rows))

"""The table of functions that a model gets, and the stages that turn each into lines of code."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from symirt.symbolic import Model
from symirt.symbolic.symbols import Expr, category, domain, highest, previous

from .binary import Binary, Logistic, stable_curve
from .differentiate import Steps
from .family import Family, censor, intercepts, response
from .printer import Printer, argument_names
from .ratings import Rating
from .share import share
from .sliders import Beta
from .stabilise import Links, pointwise

FAMILIES: dict[str, type[Family]] = {
    "beta": Beta,
    "logistic": Logistic,
    "binary": Binary,
    "rating": Rating,
}
ORDER = "the traits and parameters"
# A model gets each of these that its family defines.
PUBLIC = {
    "icc": "The expected response.",
    "variance": "The variance of the response.",
    "icc_gradient": f"The derivatives of `icc` by {ORDER}, on a new last axis.",
    "information": "Fisher information on the trait, uncensored; for two traits, a 2 x 2 matrix.",
    "log_likelihood": "The log density, or the log probability, of the response x.",
    "gradient": f"The derivatives of `log_likelihood` by {ORDER}, on a new last axis.",
    "hessian": "The second derivatives of `log_likelihood`, on two new last axes.",
    "shapes": "The shapes (m, n) of the beta law.",
    "probabilities": "The probability of each category, on a new last axis.",
    "transition_matrix": "P(response given the previous one), with a row for each previous one.",
}
EXTRAS = {
    "process": (stable_curve, "The process `%s` behind the curve."),
    "item": (pointwise, "The item's `%s`."),
}
OF_RESPONSE = ("log_likelihood", "gradient", "hessian")
FOR_ENGINE = ("link_values", "link_slopes", "link_curvatures")


@dataclass(frozen=True)
class Function:
    name: str
    arguments: list[str]
    domains: dict[str, str] | None
    """The arguments that are not just any real number; None if it is not made elementwise."""
    doc: str
    lines: list[str]
    operations: int


class Functions:
    def __init__(self, model: Model, links: Links) -> None:
        self.model, self.links = model, links
        self.names = {
            **argument_names(model),
            response: "x",
            censor: "censor",
            intercepts: "beta",
            previous: "previous",
        }
        rating = "category" if model.has_intercepts else f"categories({model.categories})"
        self.domains = {
            **{parameter: domain(parameter) for parameter in model.parameters},
            response: {"beta": "unit", "binary": "binary", "rating": rating}[model.family],
            censor: "censor",
            intercepts: "intercepts",
            previous: rating,
        }

    def public(self) -> list[Function]:
        family = FAMILIES[self.links.kind]
        names = [name for name in PUBLIC if hasattr(family, name)]
        names = [name for name in names if name != "transition_matrix" or self.model.series]
        return [self._of_family(name, name, self._arguments(name), PUBLIC[name]) for name in names]

    def for_engine(self, prefix: str) -> list[Function]:
        variables = [*self.model.traits, *self.model.parameters]
        functions = [
            self._of_family(f"{prefix}_{name}", name, variables, None) for name in FOR_ENGINE
        ]
        if self.links.statistics:
            names = {category: "category", previous: "previous", highest: "highest"}
            result = list(self.links.statistics)
            functions.append(
                self._make(f"{prefix}_statistics", names, Steps(self.links), result, None)
            )
        return functions

    def extras(self, prefix: str, expressions: Any, variables: list[Expr]) -> list[Function]:
        names = {variable: self.names[variable] for variable in variables}
        rewrite, doc = EXTRAS[prefix]
        return [
            self._make(f"{prefix}_{key}", names, Steps(self.links), rewrite(value), doc % key)
            for key, value in expressions.items()
        ]

    def _arguments(self, name: str) -> list[Expr]:
        model = self.model
        return [
            *[response] * (name in OF_RESPONSE),
            *model.traits,
            *[previous] * (model.series and name != "transition_matrix"),
            *model.parameters,
            *[intercepts] * model.has_intercepts,
            *[censor] * (name in OF_RESPONSE and model.family == "beta"),
        ]

    def _of_family(self, name: str, method: str, symbols: list[Expr], doc: str | None) -> Function:
        family = FAMILIES[self.links.kind](self.model, self.links)
        result = getattr(family, method)()
        return self._make(name, {s: self.names[s] for s in symbols}, family.steps, result, doc)

    def _make(
        self, name: str, arguments: dict[Expr, str], steps: Steps, result: Any, doc: str | None
    ) -> Function:
        body = share(steps, result)
        lines = Printer(arguments, self.model.parameters).lines(body)
        domains = {text: self.domains.get(symbol, "real") for symbol, text in arguments.items()}
        checked = {text: kind for text, kind in domains.items() if kind != "real"}
        operations = sum(map(sp.count_ops, body.expressions))
        names = list(arguments.values())
        return Function(name, names, checked if doc else None, doc or "", lines, operations)

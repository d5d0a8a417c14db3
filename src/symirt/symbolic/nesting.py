"""One model as a special case of another, which a likelihood-ratio test needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .prover import is_positive
from .symbols import Expr, category, domain, eta, off_the_edges, previous, theta

if TYPE_CHECKING:
    from .models import Model


@dataclass(frozen=True)
class Nesting:
    """The claim that `parent`, with this substitution, is another model."""

    parent: Model
    substitution: Mapping[Expr, Expr]

    @property
    def is_restriction(self) -> bool:
        """A parameter is one number for each item, so it cannot depend on a trait or an answer."""
        return not any(
            value.has(theta, eta, previous) or (symbol.is_Symbol and value.has(category))
            for symbol, value in self.substitution.items()
        )

    @property
    def interior(self) -> bool:
        """Whether the χ² test holds: no value is on an edge, and every parameter still matters."""
        inside = all(
            symbol not in self.parent.traits and _is_inside(symbol, off_the_edges(value))
            for symbol, value in self.substitution.items()
        )
        return inside and all(map(self._matters, self.parent.parameters))

    def _matters(self, parameter: Expr) -> bool:
        slopes = (e.diff(parameter) for e in self.parent.expressions.values())
        return any(slope.subs(self.substitution, simultaneous=True) != 0 for slope in slopes)


def _is_inside(parameter: Expr, value: Expr) -> bool:
    if domain(parameter) == "real":
        return True
    return is_positive(value) and (domain(parameter) != "proportion" or is_positive(1 - value))

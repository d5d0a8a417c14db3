"""What the families on 0-1 share: an answer near an end may count as that whole end."""

import random
from collections.abc import Mapping
from typing import ClassVar

import sympy as sp

from symirt.symbolic.symbols import Expr

from .base import Family

censor = sp.Dummy("censor", real=True)


class Slider(Family):
    options: ClassVar[Mapping[Expr, float]] = {censor: 0.0}

    def response_domain(self) -> Expr:
        return sp.Symbol("unit")

    def notes(self) -> list[str]:
        return [
            "Responses are on 0-1. With `censor`, an x within that distance of an end counts as "
            "that whole end."
        ]

    def trial_responses(self, rng: random.Random) -> list[float]:
        return [rng.uniform(0.05, 0.95)]

"""The answers that an item can take, in the user's codes and on the model's scale."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from .types import Values

BINS = 21


@dataclass(frozen=True)
class Support:
    """The user's answers from `low` to `high` are, to the model, values from 0 to `top`."""

    low: float
    high: float
    censor: float = 0.0
    """An answer within this share of the scale from an end counts as that whole end."""

    is_discrete: ClassVar[bool]
    """Whether its answers are a few categories."""
    is_bounded: ClassVar[bool] = True
    """Whether no answer can exceed `high`."""

    @property
    def top(self) -> float:
        raise NotImplementedError

    @property
    def unit(self) -> float:
        """What a difference of 1 between values is, in the user's codes."""
        return (self.high - self.low) / self.top

    @property
    def categories(self) -> int:
        """0 where answers are not in categories."""
        return 0

    @property
    def step(self) -> float:
        """What a difference of 1 between values is, in a model's formula."""
        return 1.0

    def uncensored(self) -> Self:
        return replace(self, censor=0.0)

    @staticmethod
    def stored(values: Values) -> Values:
        """Values in the form that families take. Those that are not ≥ 0 are missing."""
        return values


class Interval(Support):
    """A slider. Its values are shares of the scale, and NaN where missing."""

    is_discrete = False

    @property
    def top(self) -> float:
        return 1.0


def zones(x: Values, censor: Values) -> tuple[Values, Values, Values]:
    """Whether a slider's value is inside, at the low end or at the high end. NaN is nowhere."""
    return (x > censor) & (x < 1 - censor), x <= censor, x >= 1 - censor


class Counts(Support):
    """Whole numbers from 0, and NaN where missing. They may exceed `high`, where plots end."""

    is_discrete = False
    is_bounded = False

    @property
    def top(self) -> float:
        return self.high


class Ordinal(Support):
    """A rating. Its values count categories from 0, in one byte, and are −1 where missing."""

    is_discrete = True

    @property
    def top(self) -> float:
        return self.categories - 1.0

    @property
    def unit(self) -> float:
        return 1.0

    @property
    def categories(self) -> int:
        return round(self.high - self.low) + 1

    @staticmethod
    def stored(values: Values) -> Values:
        return values if values.dtype == np.int8 else np.fmax(values, -1).astype(np.int8)


class Binned(Ordinal):
    """A slider taken at `BINS` even points. In a formula they are shares of the scale."""

    @property
    def categories(self) -> int:
        return BINS

    @property
    def unit(self) -> float:
        return (self.high - self.low) / self.top

    @property
    def step(self) -> float:
        return 1 / self.top

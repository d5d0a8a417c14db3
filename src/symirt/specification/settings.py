"""What the analyst asks for. Items go by name, so their order is of no account."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from symirt.runtime.model import Model

type Priors = Mapping[str, tuple[float, float]]
"""A normal's mean and SD on the working scale, by parameter."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    models: Mapping[str, Model]
    """By item."""
    priors: Mapping[str, Priors] = field(default_factory=dict)
    """By the model's name."""
    simpler: Mapping[str, Model] = field(default_factory=dict)
    """By the model's name: the model that its `starts_from` names."""
    trait_sd: float | Literal["estimate"] | None = None
    """Of the first trait. None leaves it to the model."""
    fixed: pd.DataFrame | None = None
    """Natural values, item × parameter, with NaN for those to estimate."""
    start: pd.DataFrame | None = None
    """Laid out like `fixed`."""
    shared: tuple[str, ...] = ()
    """The parameters that have one value for all items."""
    explain: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """By parameter: the features (item × feature) that its working value is linear in."""
    adjust: bool | Literal["auto"] = False
    """Whether to add the models' adjustment. Once a fit has decided, `models` shows how."""
    flat: Mapping[str, float] = field(default_factory=dict)
    """The traits on which nobody differs, each with the negligible SD that stands for 0."""
    search: bool | Literal["highest"] = True
    high: str | None = None
    """The item that must rise with the trait."""

"""The types of the public functions' arguments, and a helpful answer to a mistyped one."""

import difflib
import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from types import ModuleType
from typing import TYPE_CHECKING

import pandas as pd
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from symirt.symbolic import Model as Definition

type FilePath = str | os.PathLike[str]
type Data = pd.DataFrame | NDArray | FilePath
type ModelLike = FilePath | ModuleType | Definition
"""A name, a definition, a generated module, or the path of either."""
type Names = str | Sequence[str]
"""Names, ranges such as "q1:q9" and patterns such as "q*", in a list or separated by commas."""
type Ends = tuple[float, float]
type Codes = float | str | Sequence[float | str]
type Words = Sequence[str | float] | Mapping[str, float] | Mapping[float, str]
"""Answers from the lowest to the highest, or a dict that pairs answers with codes."""
type Key = Mapping[str, Codes] | Sequence[str | float] | pd.Series | FilePath
type Gap = float | str | timedelta
type ItemValues = pd.DataFrame | FilePath | Mapping[str, Mapping[str, float] | ArrayLike]
"""A table or file with a row per item, a dict by item of dicts, or a dict by parameter."""


def suggesting_options[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    options = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        for name in keywords:
            if name not in options:
                close = difflib.get_close_matches(name, options, 1)
                hint = f"Did you mean {close[0]}=?" if close else f"It has {', '.join(options)}."
                raise TypeError(f"{function.__name__}() has no option {name}=. {hint}")
        return function(*arguments, **keywords)

    return checked

"""Any input as named columns, which can say where a cell came from."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading import cells
from symirt.reading.names import fold, tidy
from symirt.reading.words import CHOOSE, shown

type Cells = NDArray[Any] | ExtensionArray
"""A column without pandas' index, which costs more to build than a small column does to check."""

type Code = float | str
"""A cell's value, as an option names it."""

MOST_COLUMNS = 20_000

_ADVICE = (
    f"If it means no answer, declare it with {keyword('missing')}; if the column is not an item, "
    f"{CHOOSE}."
)


@dataclass
class Table:
    columns: dict[str, Cells]
    index: pd.Index
    repeated: set[str] = field(default_factory=set)
    """Names that several columns share, which is a fault only if they are used."""
    faults: dict[str, str] = field(default_factory=dict)
    """For each column that could not be read, the refusal that its use meets."""
    value_labels: dict[str, dict[float, str]] = field(default_factory=dict)
    """By column, the words that an SPSS or Stata file gives to its codes."""
    from_file: bool = False
    decimal: str | None = None
    notes: list[str] = field(default_factory=list)
    origin: Callable[[str | None, int], str] | None = None
    """Where the table was made from another, what `row` says."""
    _labels: dict[str, tuple[NDArray[np.intp], pd.Index]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, frame: pd.DataFrame, **details: Any) -> Table:
        check_columns(frame.shape[1])
        if len(frame) == 0:
            raise InputError("The table has no rows of data.")
        named = [(_name(label), cells_of(column)) for label, column in frame.items()]
        repeated = {name for name, n in Counter(name for name, _ in named).items() if n > 1}
        return cls(dict(named), frame.index, repeated, **details)

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def column(self, name: str) -> pd.Series:
        """Its rows are numbered from 0."""
        found = self._checked(name)
        return pd.Series(found, dtype=found.dtype, name=name, copy=False)

    def is_numeric(self, name: str) -> bool:
        """Whether the column is stored as numbers, so that no cell needs parsing."""
        return self._checked(name).dtype.kind in "biuf"

    def _checked(self, name: str) -> Cells:
        if name in self.repeated:
            raise InputError(f"Several columns are named {name!r}. Give each its own name.")
        if name in self.faults:
            raise InputError(self.faults[name])
        return self.columns[name]

    def row(self, position: int, name: str | None = None) -> str:
        if self.origin:
            return self.origin(name, position)
        if self.from_file:
            return f"data row {position + 1}"
        return f"row {shown(self.index[position])}"

    def cell(self, name: str, wrong: NDArray[np.bool_]) -> str:
        """The start of a refusal: the first of the `wrong` cells, and its place."""
        position = int(wrong.argmax())
        value = shown(self.column(name).iloc[position])
        return f"{name!r} has {value} in {self.row(position, name)}"

    def labels(self, name: str) -> tuple[NDArray[np.intp], pd.Index]:
        """For a column of ids or groups: each row's position among its labels or −1, and those."""
        if name not in self._labels:
            codes, found = cells.labels(self.column(name), self.from_file)
            self._labels[name] = codes, found.rename(name)
        return self._labels[name]

    def numbers(
        self,
        name: str,
        missing: Sequence[Code] = (),
        dtype: type = np.float64,
        advice: str = _ADVICE,
    ) -> NDArray[Any]:
        """A column's answers, NaN where missing: its own array, or else a copy of type `dtype`."""
        column = self._checked(name)
        values: NDArray[Any]
        if column.dtype.kind not in "biuf":
            values = self._parse(name, {fold(c) for c in missing if isinstance(c, str)}, advice)
        elif isinstance(column, np.ndarray | pd.arrays.SparseArray):
            values = np.asarray(column)
            if not missing:
                return values
        else:
            values = self.column(name).astype("Float64").to_numpy(np.float64, na_value=np.nan)
        with np.errstate(over="ignore"):
            for code in missing:
                if not isinstance(code, str):
                    values = np.where(values == code, np.nan, values)
            return values.astype(dtype, copy=False)

    def _parse(self, name: str, missing: set[str], advice: str) -> NDArray[np.float64]:
        codes, found = cells.distinct(self.column(name))
        written = found.tolist()
        if self.decimal is None and (cell := cells.ambiguous(written)) is not None:
            raise InputError(
                f"{self.cell(name, codes == written.index(cell))}, where the comma may mark "
                f"decimals or thousands. Say which with {keyword('decimal', ',')} or "
                f"{keyword('decimal', '.')}."
            )
        read = [
            math.nan if missing and fold(cell) in missing else cells.number(cell, self.decimal)
            for cell in written
        ]
        if None in read:
            raise InputError(
                f"{self.cell(name, codes == read.index(None))}, which is not a number. {advice}"
            )
        return np.array([*read, math.nan])[codes]


def cells_of(column: pd.Series) -> Cells:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def check_columns(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns; the limit is {MOST_COLUMNS:,}. "
            "Persons go in rows and items in columns."
        )


def _name(label: object) -> str:
    return tidy(" ".join(map(str, label)) if isinstance(label, tuple) else label)


def as_table(data: Any, names: Callable[[int], Sequence[str]], decimal: str | None) -> Table:
    """Data held in Python. `names` names an array's columns, given their number."""
    if type(data) is np.ndarray and data.ndim == 2 and data.dtype.kind in "biuf" and len(data):
        check_columns(data.shape[1])
        columns = dict(zip(names(data.shape[1]), data.T, strict=True))
        return Table(columns, pd.RangeIndex(len(data)))
    return Table.of(_as_frame(data, names), decimal=decimal)


def _as_frame(data: Any, names: Callable[[int], Sequence[str]]) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame().T
    if hasattr(data, "to_pandas"):
        return data.to_pandas()
    try:
        if isinstance(data, Mapping):
            one_row = not any(map(pd.api.types.is_list_like, data.values()))
            return pd.DataFrame([data] if one_row else dict(data))
        frame = pd.DataFrame(_rows(data), copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            "The data must be a DataFrame, a path, or an array with a row per person and a "
            f"column per item. This {type(data).__name__} is not: {error}"
        ) from error
    if isinstance(frame.columns, pd.RangeIndex):
        check_columns(frame.shape[1])
        frame.columns = pd.Index(names(frame.shape[1]), dtype=object)
    return frame


def _rows(data: Any) -> Any:
    if len(data) and not pd.api.types.is_list_like(next(iter(data))):
        return data if getattr(getattr(data, "dtype", None), "names", None) else [list(data)]
    unnamed = isinstance(data, list | tuple) and not any(isinstance(r, Mapping) for r in data)
    if unnamed and len({len(row) for row in data}) > 1:
        raise ValueError("its rows differ in length.")
    return data


def default_names(count: int) -> list[str]:
    return [f"item{number}" for number in range(1, count + 1)]

"""The answers of a table that is nearly all gaps, as a list."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

SPARSE_SHARE = 0.1  # of the items that a person answers, below which a list is quicker than a table
FEWEST_CELLS = 1_000_000  # in a table; a smaller one is quick as it is
PROBED_ROWS = 1000


@dataclass(frozen=True, eq=False)
class AnswerList:
    """Item by item, and for each item in the order of the rows."""

    values: NDArray[Any]
    rows: NDArray[np.int32]
    """Both are (n_answers,)."""
    starts: NDArray[np.intp]
    """(n_items + 1,): where each item's answers begin, and where the last one's end."""
    n_rows: int

    @classmethod
    def of(cls, table: NDArray[Any]) -> AnswerList:
        """From a table (n_items, n_rows), in which whatever is not ≥ 0 is missing."""
        rows = [np.flatnonzero(answers >= 0).astype(np.int32) for answers in table]
        values = [answers[given] for answers, given in zip(table, rows, strict=True)]
        starts = np.cumsum([0, *map(len, rows)])
        return cls(np.concatenate(values), np.concatenate(rows), starts, table.shape[1])

    @cached_property
    def items(self) -> NDArray[np.int32]:
        """(n_answers,)."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def span(self, item: int) -> slice:
        return slice(self.starts[item], self.starts[item + 1])

    def spans(self) -> Iterator[tuple[int, slice]]:
        """Each item that has answers, and their place in the list."""
        for item, (start, stop) in enumerate(pairwise(self.starts)):
            if stop > start:
                yield item, slice(start, stop)


def is_sparse(table: NDArray[Any]) -> bool:
    """By the root mean square of the persons' shares, as the information costs their squares."""
    if table.size < FEWEST_CELLS:
        return False
    probe = table[:, :: 1 + table.shape[1] // PROBED_ROWS]
    return bool(np.mean((probe >= 0).mean(axis=0) ** 2) < SPARSE_SHARE**2)

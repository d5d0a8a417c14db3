"""The largest tables that are read."""

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.responses.types import Demands

ITEMS = 2_000
CELLS = 500_000_000
CATEGORIES = 101
DIARY_CATEGORIES = 21


def check_size(items: int, rows: int) -> None:
    if items > ITEMS:
        raise InputError(
            f"There are {items:,} items; the limit is {ITEMS:,}. Choose fewer with "
            f"{keyword('items')}, and check that persons and items have not changed places."
        )
    if items * rows > CELLS:
        raise InputError(
            f"{rows:,} rows by {items:,} items is past the limit of {CELLS:,} cells. "
            "Fit a sample of the persons, then score the rest in parts."
        )


def most_categories(demands: Demands) -> int:
    return DIARY_CATEGORIES if demands.series else CATEGORIES

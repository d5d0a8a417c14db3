"""Tables of item parameters as users give them, checked and put in the engine's form.

`fixed=`, `start=` and `from_items` all take such a table. Read the modules in this order:

frames
    A file, a DataFrame or a dict becomes a frame with a row per item.
columns
    Each column is found to be a parameter, a part of the item's coding, or neither.
thresholds
    Thresholds become the parameters that they stand for.
values
    The rows are matched with the fitted items, and the values are checked against the model.
"""

from .columns import highest_categories, label_of, with_parameters
from .frames import CODING, is_by_item, item_frame, numbers_of, read_item_file
from .values import item_values

__all__ = [
    "CODING",
    "highest_categories",
    "is_by_item",
    "item_frame",
    "item_values",
    "label_of",
    "numbers_of",
    "read_item_file",
    "with_parameters",
]

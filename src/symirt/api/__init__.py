"""What users call."""

from .fitting import fit, from_items
from .results import Fit, compare, load

__all__ = ["Fit", "compare", "fit", "from_items", "load"]

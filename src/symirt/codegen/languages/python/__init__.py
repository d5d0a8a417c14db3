"""Python, on NumPy. The primitives and calls that it prints are written in `symirt.runtime`."""

from .formatting import formatted
from .render import render_model

__all__ = ["formatted", "render_model"]

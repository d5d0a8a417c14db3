"""Base R: one file, whose functions work on vectors with an entry for each point."""

from .render import render

__all__ = ["render"]

"""Stan: a file of functions for one response, and a program that fits the model with them."""

from .render import render

__all__ = ["render"]

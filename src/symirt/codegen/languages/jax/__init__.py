"""JAX: one module. Its formulas are for one point, and `vmap` carries them over arrays."""

from .render import render

__all__ = ["render"]

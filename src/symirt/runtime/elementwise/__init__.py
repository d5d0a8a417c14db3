"""Ufunc manners for generated functions: broadcasting, and NaN outside the domains.

`decorators` wraps a formula. A call first tries the short route of `few_points`. Whatever that
declines goes to `blocks`, which handles any size, invalid arguments and overflow.
"""

from .decorators import elementwise, over_categories, symmetric

__all__ = ["elementwise", "over_categories", "symmetric"]

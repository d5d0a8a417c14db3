"""The plots of a fit.

`accessor` has the methods of `fit.plot`. Each makes a `scene`, which says what is to be drawn, and
hands it to a function in one of the `*_plots` files. That draws on a `sheet` of axes, and takes
any data from `observed`.
"""

from .accessor import Plots

__all__ = ["Plots"]

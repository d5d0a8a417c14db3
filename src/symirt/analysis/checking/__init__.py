"""Does the model fit? Measures that compare a fit with its data, and need no refits.

`checks` holds them together. `lattice` has the model's expectations, which they all start from.
"""

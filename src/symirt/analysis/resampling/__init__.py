"""Data simulated from a fit, and refits to it.

`simulation` draws the answers, and `parallel` runs the replications. `simulated_fit` tests the
items with them. `design` refuses a study that cannot be simulated.
"""

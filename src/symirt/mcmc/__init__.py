"""Draws from the posterior of the parameters and the persons."""

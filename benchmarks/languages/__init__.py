"""The code for R, Stan and JAX, run by the real tools."""

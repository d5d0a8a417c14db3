"""What generated code calls. It needs only NumPy and SciPy, so that it can be copied out."""

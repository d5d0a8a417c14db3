"""Accuracy, speed and recovery studies. Run one with ``python -m benchmarks.NAME --help``."""

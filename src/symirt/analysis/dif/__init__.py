"""Differential item functioning: whether an item's parameters differ between groups.

`score_tests` tests every whole item without a refit, and `wald_tests` every item that is split.
`purification` splits the items that differ, so that the others are judged against sound anchors.
"""

from .purification import SMALLEST_EFFECT, Dif, dif

__all__ = ["SMALLEST_EFFECT", "Dif", "dif"]

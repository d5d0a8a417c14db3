"""The automatic claim that a curve lies strictly between 0 and 1."""

import pytest
import sympy as sp

from symirt.codegen.checks import model_claims
from symirt.symbolic import binary_model, exp, logistic, positive, real, sqrt, theta
from symirt.symbolic.claims import decide

(delta, g), alpha = real("delta g"), positive("alpha")
z = alpha * (theta - delta)


def bounds(curve):
    model = binary_model("mine", curve, sorted(curve.free_symbols - {theta}, key=str))
    return decide(next(c for c in model_claims(model) if c.id == "mine.bounds")).verdict


@pytest.mark.parametrize(
    "curve",
    [(1 + z / sqrt(2 + z**2)) / 2, logistic(sp.asinh(z)), logistic((exp(g * z) - 1) / g)],
    ids=["t(2)", "asinh", "Box-Cox"],
)
def test_ordinary_curves_are_proved(curve):
    assert bounds(curve) == "proved"


@pytest.mark.parametrize(
    "curve", [0.5 + z / sqrt(2 + z**2), 0.5 + sp.asinh(z) / 2, (exp(g * z) - 1) / g], ids=str
)
def test_their_unbounded_neighbours_are_refuted(curve):
    assert bounds(curve) == "refuted"

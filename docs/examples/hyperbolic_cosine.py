"""Andrich and Luo's (1993) unfolding model: one disagrees from below or from above."""

from sympy import cosh

from symirt.symbolic import Equal, binary_model, claim, exp, real, theta

delta, unit = real("delta unit")
z = theta - delta

# The weights of a Rasch model with three categories, of which only the middle one agrees.
below, agree, above = 1, exp(unit + z), exp(2 * z)
hyperbolic_cosine = binary_model(
    "hyperbolic_cosine",
    curve=agree / (below + agree + above),
    parameters=[delta, unit],
    priors={delta: (0, 3), unit: (0, 3)},
)


@claim("Andrich & Luo (1993)")
def printed_form():
    """P(agree) = e^unit / (e^unit + 2·cosh z)."""
    return Equal(hyperbolic_cosine.curve(), exp(unit) / (exp(unit) + 2 * cosh(z)))

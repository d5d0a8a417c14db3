"""The normal ogive (Lord 1952): a curve that grows at the rate of a normal density."""

from symirt.symbolic import (
    Eq,
    Equal,
    Facts,
    Rational,
    System,
    binary_model,
    claim,
    normal_cdf,
    normal_pdf,
    rate,
)

from .causal_chain import delta, x, z
from .causal_chain import signed_alpha as alpha

growth = System(Eq(rate(x), alpha * normal_pdf(alpha * z)))

ogive = binary_model(
    "ogive",
    curve=growth.solve({x(delta): Rational(1, 2)})[x],
    parameters=[delta, alpha],
    description="The two-parameter normal ogive (Lord 1952). Its slope may be negative.",
)


@claim("Lord (1952)")
def ogive_form() -> Facts:
    """x′ = α·φ(αz), through ½ at δ, gives P(X = 1) = Φ(αz)."""
    return Equal(ogive.expressions["p"], normal_cdf(alpha * z))

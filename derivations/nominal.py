"""The nominal response model (Bock 1972): maximum entropy with an indicator for each category.

Each indicator has the weight αₓθ, so the statistic of θ is the chosen category's slope.
"""

from symirt.symbolic import (
    Equal,
    Facts,
    MaxEnt,
    categories,
    claim,
    exp,
    indicator,
    intercept,
    rating_model,
    theta,
    vector,
)
from symirt.symbolic import category as x

from .ratings import alpha as common_slope
from .ratings import gpcm

alpha = vector("alpha")

law = MaxEnt(categories(), {alpha(x): theta}, counts=True)
nominal = rating_model(
    "nominal", law, description="The nominal response model (Bock 1972), for unordered categories."
)


@claim("Bock (1972)")
def nominal_form() -> Facts:
    """p ∝ exp(αₓθ + βₓ), and its information is the variance of αₓ."""
    weight = exp(alpha(x) * theta + intercept(x))
    return [
        Equal(law.probability(x), weight / categories().total(weight)),
        Equal(law.information(theta), law.variance(alpha(x))),
    ]


@claim("symirt")
def indicators() -> Facts:
    """It is the law of greatest entropy whose statistics are the categories' indicators, with the
    weights αₖθ, for each of 2 to 5 categories.
    """
    facts = []
    for count in range(2, 6):
        weights = {indicator(k): alpha(k) * theta for k in range(count)}
        laws = (MaxEnt(categories(count), each, counts=True) for each in (weights, law.weights))
        facts.append(Equal(*(each.probability(count - 1) for each in laws)))
    return facts


@claim("Thissen & Steinberg (1986)")
def equal_steps() -> Facts:
    """Slopes αₓ = α·x give the generalized partial credit model."""
    return Equal(law.exponent.subs(alpha(x), common_slope * x), gpcm.expressions["exponent"])

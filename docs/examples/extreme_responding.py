"""Ratings with two traits: θ for the level of the answers, η for a taste for the scale's ends."""

from symirt.symbolic import Equal, Facts, MaxEnt, categories, claim, log, rating_model
from symirt.symbolic import category as x, eta, highest, theta

extremity = (x - highest / 2) ** 2
law = MaxEnt(categories(), {x: theta, extremity: eta}, counts=True)

extreme_responding = rating_model(
    "extreme_responding", law, description="A partial credit model with extreme responding."
)


@claim
def sufficiency() -> Facts:
    """The score for η is an answer's extremity less its mean, so total extremity is sufficient."""
    return Equal(log(law.probability(x)).diff(eta), extremity - law.mean(extremity))

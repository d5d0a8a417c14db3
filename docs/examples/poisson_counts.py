"""Rasch's (1960) model for counts: maximum entropy for their mean, relative to 1/x!."""

from symirt.symbolic import COUNTS, Equal, MaxEnt, claim, count_model, exp, factorial, real, theta

x, delta = COUNTS.variable, real("delta")

law = MaxEnt(COUNTS, {x: theta - delta}, base=1 / factorial(x))
poisson_counts = count_model("poisson_counts", law, [delta])


@claim("Rasch (1960)")
def poisson():
    """The count is Poisson, with the rate e^(θ − δ)."""
    rate = exp(theta - delta)
    return [
        Equal(law.probability(x), exp(-rate) * rate**x / factorial(x)),
        Equal(law.mean(x), rate),
    ]

"""Müller's (1987) continuous rating scale: maximum entropy on 0-1 for x and x(1 − x)."""

from symirt.symbolic import UNIT_INTERVAL, Equal, MaxEnt, claim, real, slider_model, theta

x = UNIT_INTERVAL.variable
delta, dispersion = real("delta dispersion")

# A high dispersion parameter draws answers to the middle, and a negative one to both ends.
law = MaxEnt(UNIT_INTERVAL, {x: theta - delta, x * (1 - x): dispersion})
continuous_rating = slider_model("continuous_rating", law, [delta, dispersion], shared=[dispersion])


@claim("Müller (1987)")
def sufficiency():
    """The trait enters only as the weight of x, so the sum of the answers is sufficient."""
    return Equal(law.exponent.diff(theta), x)

"""A binary item whose curve follows Gompertz's law of growth: it rises fast and settles slowly."""

from symirt.symbolic import Eq, System, process, rate
from symirt.symbolic import Equal, Facts, binary_model, claim, exp, log, positive, real, theta

x = process("x")
delta, alpha = real("delta"), positive("alpha")

growth = System(Eq(rate(x), -alpha * x(theta) * log(x(theta))))
curve = growth.solve({x(delta): exp(-1)})[x]

gompertz = binary_model("gompertz", curve, [delta, alpha], description="A Gompertz item.")


@claim
def closed_form() -> Facts:
    """The curve is exp(−exp(−α(θ − δ))), with its inflection at δ."""
    return [
        Equal(curve, exp(-exp(-alpha * (theta - delta)))),
        Equal(curve.diff(theta, 2).subs(theta, delta), 0),
    ]

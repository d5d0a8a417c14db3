"""The generalized graded unfolding model (Roberts, Donoghue & Laughlin 2000).

A person may disagree from below or from above. So behind an item's K + 1 categories lie twice as
many, which follow a generalized partial credit model, and the answer x hides both x and M − x,
with M = 2K + 1. Those two have the same intercept.
"""

from symirt.symbolic import (
    Equal,
    Expr,
    Facts,
    Probabilities,
    claim,
    exp,
    highest,
    intercept,
    positive,
    rating_model,
    real,
    theta,
    vector,
)
from symirt.symbolic import category as x

from .ratings import alpha as signed_alpha
from .ratings import gpcm

delta, alpha = real("delta"), positive("alpha")
z, top = theta - delta, 2 * highest + 1


def hidden(y: Expr) -> Expr:
    """A hidden category's weight without its intercept. Counting from the middle keeps the law."""
    exponent = gpcm.expressions["exponent"] - intercept(x)
    return exp(exponent.subs({signed_alpha: alpha, theta: z, x: y - top / 2}, simultaneous=True))


law = Probabilities(hidden(x) + hidden(top - x))
ggum = rating_model(
    "ggum",
    law,
    [delta, alpha],
    description="The generalized graded unfolding model (Roberts, Donoghue & Laughlin 2000).",
    # An item that only rises or falls over the persons would otherwise run off along the trait.
    priors={delta: (0, 3), alpha: (0, 1)},
    summaries={"tau": (intercept(x - 1) - intercept(x)) / alpha, "peak": delta},
)


@claim("Roberts, Donoghue & Laughlin (2000)")
def ggum_form() -> Facts:
    """With βₓ = −α(τ₁ + … + τₓ), p ∝ w(x) + w(M − x), where w(y) = exp(α(y·z − τ₁ − … − τ_y)) and
    τₖ = −τ_(M+1−k), for each of 2 to 4 categories.
    """
    tau, facts = vector("tau"), []
    for last in range(1, 4):
        own = [tau(k) for k in range(1, last + 1)]
        taus = [*own, 0, *(-each for each in reversed(own))]
        w = [exp(alpha * (y * z - sum(taus[:y]))) for y in range(2 * last + 2)]
        for k in range(last + 1):
            ours = exp(law.exponent).subs(intercept(x), -alpha * sum(own[:k]))
            common = exp(alpha * z * top / 2)
            facts.append(Equal((common * ours).subs({x: k, highest: last}), w[k] + w[-1 - k]))
    return facts


@claim("Roberts, Donoghue & Laughlin (2000)")
def symmetric() -> Facts:
    """Every category's weight is the same at δ + z as at δ − z."""
    weight = exp(law.exponent).subs(highest, positive("K"))
    return Equal(weight.subs(theta, 2 * delta - theta), weight)

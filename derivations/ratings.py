"""The partial credit model: maximum entropy given the score and the category counts.

From Hosoya (2012); the model is Masters' (1982). The lowest category is 0.
"""

from symirt.symbolic import (
    Equal,
    Facts,
    MaxEnt,
    categories,
    claim,
    erratum,
    exp,
    intercept,
    log,
    rating_model,
    real,
    theta,
)
from symirt.symbolic import category as x

from .causal_chain import delta, rasch
from .jaynes import HOSOYA

alpha = real("alpha")
total = categories().total

gpcm_law = MaxEnt(categories(), {x: alpha * theta}, counts=True)
gpcm = rating_model(
    "gpcm", gpcm_law, [alpha], description="The generalized partial credit model (Muraki 1992)."
)

law = MaxEnt(categories(), {x: theta}, counts=True)
pcm = rating_model("pcm", law, description="The partial credit model (Masters 1982).").nested_in(
    gpcm, {alpha: 1}
)

rating_scale = pcm.restrict(
    "rating_scale",
    {intercept(x): intercept(x) - x * delta},
    description="The rating scale model (Andrich 1978).",
    shared=[intercept],
)

weight = exp(theta * x + intercept(x))


@claim(f"{HOSOYA}, equations 7 and 8")
def pcm_form() -> Facts:
    """Constraints on the score and the category counts give p ∝ exp(θx + βₓ)."""
    return Equal(law.probability(x), weight / total(weight))


@claim("symirt")
def gpcm_form() -> Facts:
    """A score weighted by α gives p ∝ exp(αθx + βₓ), with information α²·Var x."""
    scaled = exp(alpha * theta * x + intercept(x))
    return [
        Equal(gpcm_law.probability(x), scaled / total(scaled)),
        Equal(gpcm_law.information(theta), alpha**2 * gpcm_law.variance(x)),
    ]


@claim("Andrich (1978)")
def rating_scale_form() -> Facts:
    """Giving each item one location δ, and all items the same β, makes p ∝ exp(x(θ − δ) + βₓ)."""
    tied, printed = (
        exp(rating_scale.expressions["exponent"]),
        exp(x * (theta - delta) + intercept(x)),
    )
    return Equal(tied / total(tied), printed / total(printed))


@claim("symirt")
def rating_scale_ends() -> Facts:
    """Adding c·x to βₓ and c to δ changes nothing, so β may be made 0 at both ends."""
    exponent, c = rating_scale.expressions["exponent"], real("c")
    return Equal(exponent.subs({intercept(x): intercept(x) + c * x, delta: delta + c}), exponent)


@claim(f"{HOSOYA}, equations 9 and 10")
def mean() -> Facts:
    """∂ log Z/∂θ is the mean."""
    return Equal(log(law.partition).diff(theta), law.mean(x))


def _equation_11(sign: int) -> Equal:
    first = total(x**2 * weight) / total(exp(theta * x + sign * intercept(x)))
    return Equal(
        log(law.partition).diff(theta, 2), first - (total(x * weight) / total(weight)) ** 2
    )


@claim(f"{HOSOYA}, equations 11 and 12, corrected")
def variance() -> Facts:
    """∂² log Z/∂θ², with +β in every denominator, is the variance and the information."""
    return [
        _equation_11(+1),
        Equal(log(law.partition).diff(theta, 2), law.variance(x)),
        Equal(law.information(theta), law.variance(x)),
    ]


@erratum(f"{HOSOYA}, equation 11", correction=variance)
def variance_as_printed() -> Facts:
    """∂² log Z/∂θ² has −β in its first denominator."""
    return _equation_11(-1)


@claim(HOSOYA)
def sufficiency() -> Facts:
    """An item's score for θ is x less a term free of x. Scores add over items, so the sum of
    the responses is sufficient for θ.
    """
    return Equal(log(law.probability(x)).diff(theta), x - law.mean(x))


@claim(HOSOYA)
def two_categories() -> Facts:
    """Two categories give the Rasch model, with δ = β₀ − β₁."""
    binary = MaxEnt(categories(2), law.weights, counts=True)
    curve = rasch.expressions["p"].subs(delta, intercept(0) - intercept(1))
    return Equal(binary.probability(1), curve)

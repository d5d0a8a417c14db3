"""The continuous response model (Samejima 1973): maximum entropy in logit x and its square.

On the line, those two statistics give a normal law. Back on 0-1 that is the law of greatest
entropy relative to 1/(x(1 − x)).
"""

from symirt.symbolic import (
    LOGIT_LINE,
    UNIT_INTERVAL,
    Equal,
    Facts,
    MaxEnt,
    claim,
    exp,
    log,
    logistic,
    normal_pdf,
    positive,
    slider_model,
    theta,
)

from .causal_chain import delta, z
from .causal_chain import signed_alpha as alpha

SAMEJIMA = "Samejima (1973)"

x, y, sigma = UNIT_INTERVAL.variable, LOGIT_LINE.variable, positive("sigma")

law = MaxEnt(LOGIT_LINE, {y: alpha * z / sigma**2, y**2: -1 / (2 * sigma**2)})
crm = slider_model(
    "crm",
    law,
    [delta, alpha, sigma],
    description="The continuous response model (Samejima 1973). Its slope may be negative.",
)


@claim(SAMEJIMA)
def crm_form() -> Facts:
    """logit X is normal, with mean αz and variance σ²: a one-factor model of the logits."""
    return [
        Equal(law.probability(y), normal_pdf((y - alpha * z) / sigma) / sigma),
        Equal(law.mean(y), crm.expressions["mean"]),
        Equal(law.variance(y), crm.expressions["sd"] ** 2),
    ]


@claim(SAMEJIMA)
def information() -> Facts:
    """The information is α²/σ², whatever the trait."""
    return [
        Equal(each, alpha**2 / sigma**2) for each in (law.information(theta), crm.information())
    ]


@claim("symirt")
def on_the_unit_interval() -> Facts:
    """On 0-1 it is the law with the statistics logit x and its square, relative to 1/(x(1 − x))."""
    logit = log(x) - log(1 - x)
    weights = {f.subs(y, logit): weight for f, weight in law.weights.items()}
    relative = MaxEnt(UNIT_INTERVAL, weights, base=1 / (x * (1 - x)))
    return Equal(exp(relative.exponent - law.exponent.subs(y, logit)), logit.diff(x))


@claim("symirt")
def precision_keeps_the_median() -> Facts:
    """The second trait divides σ² by e^precision, and leaves the median at logistic(αz)."""
    assert crm.adjusted is not None
    mean, sd = crm.adjusted.expressions.values()
    return [
        Equal(sd**2, sigma**2 / exp(crm.adjusted.second_trait)),
        Equal(logistic(mean), logistic(alpha * z)),
    ]

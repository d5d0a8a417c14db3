"""Ratings as a ladder of two-parameter logistic curves, one for each step between categories.

The graded response model (Samejima 1969) takes their differences, and the sequential model (Tutz
1990) their products. Each curve is written with an intercept βₓ = −α·threshold, so that the curves
stay in order when the slope is negative.
"""

from symirt.symbolic import (
    Cumulative,
    Equal,
    Expr,
    Facts,
    Positive,
    Sequential,
    claim,
    exp,
    intercept,
    logistic,
    logit,
    positive,
    rating_model,
    real,
    theta,
)
from symirt.symbolic import category as x

from .causal_chain import delta, two_pl
from .causal_chain import signed_alpha as alpha

CATEGORY_COUNTS = range(2, 6)
threshold = -intercept(x) / alpha
curve = logistic(logit(two_pl.expressions["p"]).subs(delta, threshold).expand())

cumulative = Cumulative(curve)
graded = rating_model(
    "graded",
    cumulative,
    [alpha],
    description="The graded response model (Samejima 1969).",
    summaries={"threshold": threshold},
)

steps = Sequential(curve)
sequential = rating_model(
    "sequential",
    steps,
    [alpha],
    description="The sequential model (Tutz 1990).",
    summaries={"threshold": threshold},
)


def _printed(k: int) -> Expr:
    return logistic(alpha * (theta - threshold.subs(x, k)))


@claim("Samejima (1969)")
def graded_form() -> Facts:
    """The categories from k up have the probability logistic(α(θ − thresholdₖ)), for each of 2 to
    5 categories.
    """
    return [
        Equal(sum(cumulative.probabilities(count)[k:]), _printed(k))
        for count in CATEGORY_COUNTS
        for k in (1, count - 1)
    ]


@claim("symirt")
def graded_categories() -> Facts:
    """Two curves whose log odds differ by g > 0 enclose the positive probability
    pₖ·(1 − pₖ₊₁)·(1 − e^−g), which is the form that code computes.
    """
    u, gap = real("u"), positive("g")
    between = logistic(u) - logistic(u - gap)
    return [Equal(between, logistic(u) * logistic(gap - u) * (1 - exp(-gap))), Positive(between)]


@claim("Tutz (1990)")
def sequential_form() -> Facts:
    """Of those who reach category k − 1, the share logistic(α(θ − thresholdₖ)) go on, and the
    probabilities sum to 1, for each of 2 to 5 categories.
    """
    laws = [steps.probabilities(count) for count in CATEGORY_COUNTS]
    last_steps = [Equal(p[-1] / (p[-2] + p[-1]), _printed(len(p) - 1)) for p in laws]
    return [*last_steps, *(Equal(sum(p), 1) for p in laws)]


@claim("symirt")
def two_categories() -> Facts:
    """With two categories, both models are the two-parameter logistic."""
    binary = two_pl.expressions["p"].subs(delta, threshold.subs(x, 1))
    return [Equal(law.probabilities(2)[1], binary) for law in (cumulative, steps)]

"""The beta law, for responses on 0-1. It is a maximum-entropy law, which joins the two papers."""

from sympy import beta as beta_function
from sympy import polygamma

from symirt.symbolic import (
    UNIT_INTERVAL,
    Equal,
    Facts,
    MaxEnt,
    Positive,
    beta_model,
    claim,
    exp,
    log,
    positive,
    real,
    theta,
)

m, n = positive("m n")
x = UNIT_INTERVAL.variable
law = MaxEnt(UNIT_INTERVAL, {log(x): m - 1, log(1 - x): n - 1})

mean = m / (m + n)
variance = mean * (1 - mean) / (m + n + 1)
m_slope, n_slope = real("m' n'")
information = (
    m_slope**2 * polygamma(1, m)
    + n_slope**2 * polygamma(1, n)
    - (m_slope + n_slope) ** 2 * polygamma(1, m + n)
)


@claim("symirt")
def maximum_entropy() -> Facts:
    """Beta(m, n) is the maximum-entropy law on 0-1 for the statistics log x and log(1 − x)."""
    odds = positive("o")  # x = o/(1 + o) runs over the whole open interval
    inside = odds / (1 + odds)
    density = inside ** (m - 1) * (1 - inside) ** (n - 1) / beta_function(m, n)
    return Equal(law.probability(inside), density)


@claim("Noel (2023), the beta distribution")
def moments() -> Facts:
    """The mean is μ = m/(m + n); the variance mn/((m + n)²(m + n + 1)) = μ(1 − μ)/(m + n + 1)."""
    return [
        Equal(law.mean(x), mean),
        Equal(law.variance(x), variance),
        Equal(variance, m * n / ((m + n) ** 2 * (m + n + 1))),
    ]


@claim("symirt")
def precision() -> Facts:
    """Multiplying both shapes by e^η leaves the mean as it is, and multiplies m + n by e^η. So a
    person's precision η changes only how closely their answers follow the curves.
    """
    sharpened = beta_model("any", m * exp(theta), n, [m, n]).adjusted
    assert sharpened is not None
    first, second = (shape.subs(theta, 0) for shape in sharpened.expressions.values())
    return [
        Equal(mean.subs({m: first, n: second}, simultaneous=True), mean),
        Equal(first + second, (m + n) * exp(sharpened.second_trait)),
    ]


@claim("Noel (2023), the beta distribution")
def mode() -> Facts:
    """Where m, n > 1 the log density is concave, and level at (m − 1)/(m + n − 2)."""
    a, b, odds = positive("a b o")
    above_one = {m: 1 + a, n: 1 + b}
    slope = law.exponent.diff(x)
    return [
        Equal(slope.subs(x, (m - 1) / (m + n - 2)).subs(above_one), 0),
        Positive(-slope.diff(x).subs(x, odds / (1 + odds)).subs(above_one)),
    ]


@claim("symirt")
def fisher_information() -> Facts:
    """I(θ) = m′²ψ₁(m) + n′²ψ₁(n) − (m′ + n′)²ψ₁(m + n)."""
    step = real("t")
    moving = {log(x): m + m_slope * step - 1, log(1 - x): n + n_slope * step - 1}
    return Equal(MaxEnt(UNIT_INTERVAL, moving).information(step).subs(step, 0), information)

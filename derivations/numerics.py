"""The identities that let generated code avoid cancellation.

Each model also gets a claim that its rewritten links equal its definition.
"""

from sympy import binomial, factorial, loggamma, polygamma, rf

from symirt.symbolic import Equal, Expr, Facts, Rational, claim, exp, log, positive, real
from symirt.symbolic import primitives as stable
from symirt.symbolic.primitives import defined

from .beta_law import information, m, m_slope, n, n_slope, variance

u, a, b = real("u a b")
logs = {a: log(m), b: log(n)}
SHIFT = 8  # the runtime adds this to a gamma function's argument, to reach Stirling's series


@claim("symirt")
def derivative_rules() -> Facts:
    """Each primitive's derivative rule is the derivative of its definition."""
    calls = [(f(*(a, b)[: f.arity]), by) for f in stable.PRIMITIVES for by in (a, b)[: f.arity]]
    return [Equal(defined(call).diff(by), defined(call.diff(by))) for call, by in calls]


@claim("symirt")
def complement() -> Facts:
    """The stable form of log1mexp(u) is log(1 − eᵘ), for u < 0."""
    below_zero = -positive("s")
    return Equal(exp(defined(stable.log1mexp(below_zero))), 1 - exp(below_zero))


@claim("symirt")
def softplus_forms() -> Facts:
    """softplus(u) = u + softplus(−u) = u/2 + log(2·cosh(u/2)); e^(−softplus(u)) is
    logistic(−u); and 1 − a·logistic(u) = 1 − a + a·logistic(−u).
    """
    softplus = defined(stable.softplus(u))
    return [
        Equal(softplus, defined(u + stable.softplus(-u))),
        Equal(softplus.subs(u, 2 * u), defined(u + stable.log_two_cosh(u))),
        Equal(exp(-softplus), defined(stable.logistic(-u))),
        Equal(defined(1 - a * stable.logistic(u)), defined(1 - a + a * stable.logistic(-u))),
    ]


@claim("symirt")
def beta_variance() -> Facts:
    """The beta variance, written in the logarithms of the shapes."""
    return Equal(defined(stable.beta_variance(a, b, a - b)).subs(logs), variance)


@claim("symirt")
def beta_information() -> Facts:
    """With r(s) = s²ψ₁(s) − s, a = (log m)′ and b = (log n)′, the information is
    μn(a − b)² + a²r(m) + b²r(n) − (μa + (1 − μ)b)²r(m + n).
    """
    slopes = (m_slope / m, n_slope / n, m_slope / m - n_slope / n)
    form = stable.beta_information(a, b, a - b, slopes, slopes)
    return Equal(defined(form).subs(logs), information)


@claim("symirt")
def log_beta() -> Facts:
    """With every argument s shifted to y = s + 8, Stirling's leading terms of log B(m, n) come to
    7.5·(log(m + n + 8) − g − h) − mg − nh − 8, where g = log(1 + n/(m + 8)) and h is its mirror.
    """

    def leading(s: Expr) -> Expr:
        return (s + SHIFT - Rational(1, 2)) * log(s + SHIFT) - (s + SHIFT)

    g, h = log(1 + n / (m + SHIFT)), log(1 + m / (n + SHIFT))
    form = (SHIFT - Rational(1, 2)) * (log(m + n + SHIFT) - g - h) - m * g - n * h - SHIFT
    return Equal(leading(m) + leading(n) - leading(m + n), form)


@claim("symirt")
def log_beta_derivatives() -> Facts:
    """The derivatives of log B(m, n) by log m and log n, in the digamma and trigamma remainders."""

    def digamma_remainder(s: Expr) -> Expr:
        return log(s + SHIFT) - polygamma(0, s)

    exact = loggamma(exp(a)) + loggamma(exp(b)) - loggamma(exp(a) + exp(b))
    r, mean, rest = stable.trigamma_remainder, m / (m + n), n / (m + n)
    by_a = m * (digamma_remainder(m + n) - digamma_remainder(m) - log(1 + n / (m + SHIFT)))
    forms = [
        (exact.diff(a), by_a),
        (exact.diff(a, 2), by_a + m * rest + r(m) - mean**2 * r(m + n)),
        (exact.diff(a, b), -m * rest - mean * rest * r(m + n)),
    ]
    return [Equal(left.subs(logs), defined(right)) for left, right in forms]


@claim("symirt")
def incomplete_beta_series() -> Facts:
    """Each of the first eight terms of the series for ∫ x^(m−1)(1 − x)^(n−1) dx integrates the
    matching term of the binomial series.
    """
    x = positive("x")
    return [
        Equal(
            (x ** (m + k) / (m + k) * rf(1 - n, k) / factorial(k)).diff(x),
            x ** (m - 1) * binomial(n - 1, k).expand(func=True) * (-x) ** k,
        )
        for k in range(8)
    ]


@claim("symirt")
def incomplete_beta_integrand() -> Facts:
    """A step s in logit x changes log(1 − x) by d = −log(1 + x(e^s − 1)), and log x by s + d."""
    step = real("s")
    x, moved = defined(stable.logistic(u)), defined(stable.logistic(u + step))
    change = -log(1 + x * (exp(step) - 1))
    return [Equal(log((1 - moved) / (1 - x)), change), Equal(log(moved / x), step + change)]

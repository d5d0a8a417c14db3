"""The stable functions that generated code is written in, each with its derivative rule.

Each has a twin of the same name in the runtime. derivations/numerics.py proves the rules.
A definition uses log1p and expm1 wherever it would otherwise cancel, since mpmath evaluates it.
"""

from collections.abc import Callable
from typing import Any

import sympy as sp

from . import symbols
from .symbols import Expr


class Primitive(sp.Function):
    """One that takes two arguments is symmetric in them, so `slope` is by the first."""

    definition: Callable[..., Expr]
    slope: Callable[..., Expr]
    arity: int

    def fdiff(self, argindex: int = 1) -> Expr:
        return type(self).slope(*(self.args if argindex == 1 else self.args[::-1]))


def _primitive(
    name: str, definition: Callable[..., Expr], slope: Callable[..., Expr], **facts: bool
) -> Any:
    members = {"definition": definition, "slope": slope, "is_real": True, **facts}
    return type(name, (Primitive,), members | {"arity": definition.__code__.co_argcount})


logistic: Any = _primitive(
    "logistic", symbols.logistic, lambda u: logistic_slope(u), is_positive=True
)
logistic_slope: Any = _primitive(
    "logistic_slope",
    lambda u: 1 / (sp.exp(u) + 2 + sp.exp(-u)),
    lambda u: -logistic_slope(u) * tanh(u / 2),
    is_positive=True,
)
softplus = _primitive("softplus", lambda u: log1p(sp.exp(u)), logistic, is_positive=True)
tanh: Any = _primitive(
    "tanh", lambda u: 2 * symbols.logistic(2 * u) - 1, lambda u: 4 * logistic_slope(2 * u)
)
log_two_cosh = _primitive(
    "log_two_cosh", lambda u: sp.log(sp.exp(u) + sp.exp(-u)), tanh, is_positive=True
)
log1p: Any = _primitive("log1p", lambda u: sp.log(1 + u), lambda u: 1 / (1 + u))
expm1 = _primitive("expm1", lambda u: sp.exp(u) - 1, sp.exp)
odds: Any = _primitive("odds", lambda u: -sp.exp(u) / expm1(u), lambda u: odds(u) * (1 + odds(u)))
log1mexp = _primitive("log1mexp", lambda u: -log1p(odds(u)), lambda u: -odds(u))
logistic_entropy = _primitive(
    "logistic_entropy",
    lambda u: sp.log(1 + sp.exp(u)) - u * symbols.logistic(u),
    lambda u: -u * logistic_slope(u),
)
trigamma_remainder: Any = _primitive(
    "trigamma_remainder",
    lambda s: s**2 * sp.polygamma(1, s) - s,
    lambda s: 2 * trigamma_remainder(s) / s + 1 + s**2 * sp.polygamma(2, s),
)
log_add_exp = _primitive(
    "log_add_exp", lambda a, b: sp.log(sp.exp(a) + sp.exp(b)), lambda a, b: logistic(a - b)
)
asinh = _primitive(
    "asinh", lambda u: sp.log(u + sp.sqrt(u**2 + 1)), lambda u: 1 / sp.sqrt(u**2 + 1)
)

# For probabilities whose logarithm is itself too near 0 for any floating point.
log_softplus = _primitive(
    "log_softplus", lambda u: sp.log(softplus(u)), lambda u: log_softplus_slope(u)
)
log_softplus_slope: Any = _primitive(
    "log_softplus_slope",
    lambda u: logistic(u) / softplus(u),
    lambda u: log_softplus_slope(u) * (logistic(-u) - log_softplus_slope(u)),
)
log_gumbel_cdf = _primitive(
    "log_gumbel_cdf", lambda u: log1mexp(-sp.exp(u)), lambda u: log_gumbel_slope(u)
)
log_gumbel_slope: Any = _primitive(
    "log_gumbel_slope",
    lambda u: sp.exp(u) / expm1(sp.exp(u)),
    lambda u: log_gumbel_slope(u) * (1 - log_gumbel_slope(u) - sp.exp(u)),
)

# (eᵘ − 1)/u and its derivatives, which are ∫₀¹ tⁿ·e^(ut) dt, and so are smooth at 0.
exprel = _primitive("exprel", lambda u: expm1(u) / u, lambda u: exprel_slope(u), is_positive=True)
exprel_slope: Any = _primitive(
    "exprel_slope", lambda u: (sp.exp(u) - exprel(u)) / u, lambda u: exprel_bend(u)
)
exprel_bend: Any = _primitive(
    "exprel_bend",
    lambda u: (sp.exp(u) - 2 * exprel_slope(u)) / u,
    lambda u: (sp.exp(u) - 3 * exprel_bend(u)) / u,
)

log_normal_cdf = _primitive(
    "log_normal_cdf", lambda u: sp.log(symbols.normal_cdf(u)), lambda u: inverse_mills(u)
)
inverse_mills: Any = _primitive(
    "inverse_mills",
    lambda u: symbols.normal_pdf(u) * sp.exp(-log_normal_cdf(u)),
    lambda u: -inverse_mills(u) * mills_excess(u),
    is_positive=True,
)
mills_excess: Any = _primitive(
    "mills_excess",
    lambda u: u + inverse_mills(u),
    lambda u: 1 - inverse_mills(u) * mills_excess(u),
    is_positive=True,
)

PRIMITIVES = (
    logistic,
    logistic_slope,
    softplus,
    tanh,
    log_two_cosh,
    log1p,
    expm1,
    odds,
    log1mexp,
    logistic_entropy,
    trigamma_remainder,
    log_add_exp,
    asinh,
    log_softplus,
    log_softplus_slope,
    log_gumbel_cdf,
    log_gumbel_slope,
    exprel,
    exprel_slope,
    exprel_bend,
    log_normal_cdf,
    inverse_mills,
    mills_excess,
)


def defined(expression: Expr, keep: tuple[type, ...] = ()) -> Expr:
    """The expression with every primitive written out, but for those to `keep`."""
    return sp.sympify(expression).replace(
        lambda e: isinstance(e, Primitive) and not isinstance(e, keep),
        lambda e: defined(type(e).definition(*e.args), keep),
    )


def for_proof(expression: Expr, keep: tuple[type, ...]) -> Expr:
    """`defined`, in the spelling that cancels, which is the one that algebra finds easiest."""
    kept = defined(expression, keep=(log1mexp, *keep))
    return kept.replace(log1mexp, lambda u: sp.log(1 - sp.exp(u)))


def beta_variance(log_m: Expr, log_n: Expr, logit: Expr) -> Expr:
    """`logit` is log m − log n, which is often known more exactly than by subtraction."""
    return logistic_slope(logit) / (sp.exp(log_m) + sp.exp(log_n) + 1)


def beta_information(log_m: Expr, log_n: Expr, logit: Expr, one: Expr, other: Expr) -> Expr:
    """`one` and `other` each hold the slopes of log m, log n and the logit along one trait.

    The claim `numerics.beta_information` gives the formula, and proves it.
    """
    m, n, mean = sp.exp(log_m), sp.exp(log_n), logistic(logit)
    (m_1, n_1, logit_1), (m_2, n_2, logit_2) = one, other
    return (
        mean * n * logit_1 * logit_2
        + m_1 * m_2 * trigamma_remainder(m)
        + n_1 * n_2 * trigamma_remainder(n)
        - (n_1 + mean * logit_1) * (n_2 + mean * logit_2) * trigamma_remainder(m + n)
    )

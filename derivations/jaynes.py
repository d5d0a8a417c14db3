"""Jaynes' maximum-entropy solution, and Rasch's 1961 form as a case of it.

From Hosoya (2012), MAXENT-Modeling: A framework for IRT-Modeling? Every claim here holds for any
number of categories and any statistics. Each constraint enters alike, so three stand for all.
"""

from sympy import Function

from symirt.symbolic import (
    Equal,
    Facts,
    MaxEnt,
    Positive,
    categories,
    claim,
    erratum,
    exp,
    log,
    positive,
    real,
    theta,
)
from symirt.symbolic import category as x

HOSOYA = "Hosoya (2012)"

multipliers = real("lambda_1 lambda_2 lambda_3")
statistics = [Function(f"f_{j}", real=True)(x) for j in (1, 2, 3)]
pairs = list(zip(statistics, multipliers, strict=True))
law = MaxEnt(categories(), {f: -multiplier for f, multiplier in pairs})
log_z = log(law.partition)


@claim(f"{HOSOYA}, equations 1 and 2")
def solution() -> Facts:
    """p(x) = exp(−Σ λⱼfⱼ(x))/Z makes the Lagrangian stationary and sums to 1; the Lagrangian is
    concave, so that is the maximum.
    """
    p, partition = positive("p Z")
    term = law.lagrangian(p, log(partition))
    printed = exp(-sum(multiplier * f for f, multiplier in pairs))
    return [
        Equal(exp(law.exponent), printed),
        Equal(term.diff(p).subs(p, printed / partition), 0),
        Equal(law.support.total(printed) / law.partition, 1),
        Positive(-term.diff(p, 2)),
    ]


@claim(f"{HOSOYA}, equation 3")
def mean() -> Facts:
    """E fₖ = −∂ log Z/∂λₖ."""
    return [Equal(law.mean(f), -log_z.diff(multiplier)) for f, multiplier in pairs]


@claim(f"{HOSOYA}, equation 4, corrected")
def variance() -> Facts:
    """Var fₖ = +∂² log Z/∂λₖ²."""
    return [Equal(law.variance(f), log_z.diff(multiplier, 2)) for f, multiplier in pairs]


@erratum(f"{HOSOYA}, equation 4", correction=variance)
def variance_as_printed() -> Facts:
    """Var fₖ = −∂² log Z/∂λₖ²."""
    return Equal(law.variance(statistics[0]), -log_z.diff(multipliers[0], 2))


@claim(f"{HOSOYA}, equations 5 and 6; Rasch (1961)")
def rasch_1961() -> Facts:
    """p ∝ exp(φₓθ + ψₓα + χₓθα + ωₓ) is Jaynes' form for the statistics φ, ψ, χ and ω, with the
    multipliers −θ, −α, −θα and −1.
    """
    alpha = real("alpha")
    phi, psi, chi, omega = (Function(name, real=True)(x) for name in ("phi", "psi", "chi", "omega"))
    built = MaxEnt(categories(), {phi: theta, psi: alpha, chi: theta * alpha, omega: 1})
    printed = exp(phi * theta + psi * alpha + chi * theta * alpha + omega)
    return Equal(built.probability(x), printed / categories().total(printed))

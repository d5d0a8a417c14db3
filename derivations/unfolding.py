"""Noel's beta models for sliders: the BAUM, and the BUM and BRM inside it.

The odds of the inhibited process x are split into the two shapes of a beta law: what x would
reach alone, and what y takes from it. A common factor w sets the variance.
"""

from symirt.symbolic import (
    Equal,
    Expr,
    Facts,
    Model,
    Positive,
    Rational,
    beta_model,
    claim,
    exp,
    log,
    note,
    positive,
    real,
    theta,
)

from .beta_law import m, mean, n, variance
from .inhibition import NOEL, alpha, beta, delta, gamma, lambda_, log_odds, peak, solution, x, y, z

tau = real("tau")
v = positive("v")
half = Rational(1, 2)

uninhibited = log_odds.subs(gamma, 0)
w = exp(-v * z + tau)
v_gamma = (alpha + beta) / 2 * (gamma + 2) / 4

baum_free = beta_model(
    "baum_free",
    m=w * exp(uninhibited),
    n=w * exp(uninhibited - log_odds),
    parameters=[delta, lambda_, tau, alpha, beta, gamma, v],
    description="The beta asymmetric unfolding model (Noel 2023), with a free variance slope v.",
    # An item beyond the range of the persons has no finite maximum-likelihood estimate.
    priors={
        delta: (0, 3),
        lambda_: (0, 10),
        tau: (0, 10),
        alpha: (0, 1),
        beta: (0, 1),
        gamma: (log(2), 1),
        v: (0, 1),
    },
    processes={"x": solution[x], "y": solution[y].subs(theta, z)},
    summaries={
        "peak": peak,
        "height": solution[x].subs(theta, peak),
        "left_slope": alpha,
        "right_slope": alpha - gamma,
    },
    starts_from="bum",
)

baum = baum_free.restrict(
    "baum", {v: v_gamma}, description="The beta asymmetric unfolding model (Noel 2023)."
)

BUM_CASE = {alpha: 1, beta: 2, gamma: 2, v: 1}
bum = baum_free.restrict(
    "bum",
    {**BUM_CASE, lambda_: lambda_ - tau},
    description="The beta unfolding model (Noel 2014).",
    starts_from=None,
)

BRM_CASE = {alpha: 1, beta: 1, gamma: 0, v: half}
brm = baum_free.restrict(
    "brm",
    {**BRM_CASE, lambda_: 0, tau: tau / 2},
    description="The beta response model (Noel and Dauvier 2007).",
    priors={},
    processes={},
    summaries={},
    starts_from=None,
)

NEAR_BUM_CASE = {alpha: 1, beta: 1, gamma: 2, v: 1}
MIRROR = {theta: -theta, delta: -delta, alpha: gamma - alpha}


def shapes(model: Model, substitution: dict | None = None) -> dict:
    """The model's m and n, after a substitution."""
    given = substitution or {}
    return {s: model.expressions[s.name].subs(given, simultaneous=True) for s in (m, n)}


def same_shapes(one: dict, other: dict) -> list[Equal]:
    return [Equal(one[s], other[s]) for s in (m, n)]


@claim(f"{NOEL}, shaping the variance")
def baum_shapes() -> Facts:
    """m = w·e^(αz+λ) and n = w·(1 + e^(βz))^(γ/β), with w = e^(−vz+τ)."""
    printed = {m: w * exp(alpha * z + lambda_), n: w * (1 + exp(beta * z)) ** (gamma / beta)}
    return same_shapes(shapes(baum_free), printed)


@claim(f"{NOEL}, shaping the variance")
def mean_is_the_process() -> Facts:
    """The mean response is the inhibited process x, whatever w is."""
    any_w = {s: shape / w * positive("w") for s, shape in shapes(baum_free).items()}
    return Equal(mean.subs(any_w), solution[x])


@claim(f"{NOEL}, a generic model; Noel and Dauvier (2007)")
def brm_case() -> Facts:
    """α = β = 1, γ = 0, v = ½ gives the BRM's shapes e^((τ ± z)/2), so its mean and variance,
    with δ − λ for its δ and 2τ + λ for its τ.
    """
    renamed = shapes(brm, {delta: delta - lambda_, tau: 2 * tau + lambda_})
    return [
        *same_shapes(shapes(brm), {m: exp((z + tau) / 2), n: exp((tau - z) / 2)}),
        *same_shapes(shapes(baum_free, BRM_CASE), renamed),
    ]


@claim(f"{NOEL}, a generic model")
def near_bum_mean() -> Facts:
    """α = β = 1, γ = 2 gives the BUM's mean, but for a + 2 in the denominator."""
    printed = exp(lambda_) / (exp(lambda_) + exp(z) + exp(-z) + 2)
    return Equal(mean.subs(shapes(baum_free, NEAR_BUM_CASE)), printed)


@claim(f"{NOEL}, constraints on the variance function")
def near_bum_variance() -> Facts:
    """With v = 1, that case has the BUM's variance as a function of the mean: μ²(1 − μ)/(m + μ),
    with m constant.
    """
    near = shapes(baum_free, NEAR_BUM_CASE)
    return [
        Equal(variance, mean**2 * (1 - mean) / (m + mean)),
        Equal(near[m], exp(lambda_ + tau)),
        Equal(shapes(bum)[m], exp(lambda_)),
        Equal(near[n], exp(tau) * (exp(z) + 2 + exp(-z))),
    ]


@note(f"{NOEL}, constraints on the variance function", correction=near_bum_variance)
def near_bum_variance_in_theta() -> Facts:
    """That case has the BUM's variance as a function of θ."""
    exact = shapes(bum, {lambda_: lambda_ + tau})
    return Equal(variance.subs(shapes(baum_free, NEAR_BUM_CASE)), variance.subs(exact))


@claim("symirt; Noel (2014)")
def exact_bum() -> Facts:
    """α = 1, β = 2, γ = 2, v = 1 gives the BUM's shapes e^λ and e^τ(e^z + e^−z), with λ + τ for
    its λ.
    """
    return [
        *same_shapes(shapes(bum), {m: exp(lambda_), n: exp(tau) * (exp(z) + exp(-z))}),
        *same_shapes(shapes(baum_free, BUM_CASE), shapes(bum, {lambda_: lambda_ + tau})),
    ]


@claim(f"{NOEL}, constraints on the variance function")
def v_gamma_interpolates() -> Facts:
    """At α = β = 1, v_γ is linear in γ, from ½ at 0 to 1 at 2. At the exact BUM it is 3/2."""
    return [
        Equal(v_gamma.subs({alpha: 1, beta: 1}), half + gamma / 4),
        Equal(v_gamma.subs(BRM_CASE), half),
        Equal(v_gamma.subs(NEAR_BUM_CASE), 1),
        Equal(v_gamma.subs(BUM_CASE), Rational(3, 2)),
    ]


def _rescaled(unit: Expr, *slopes: Expr) -> dict:
    return {theta: theta * unit, delta: delta * unit, **{s: s / unit for s in slopes}}


@claim("symirt")
def free_of_the_unit() -> Facts:
    """Rescaling θ leaves baum_free the same family."""
    rescaled = _rescaled(positive("c"), alpha, beta, gamma, v)
    return same_shapes(shapes(baum_free, rescaled), shapes(baum_free))


@claim("symirt")
def bound_to_the_unit() -> Facts:
    """Rescaling θ changes baum, as v_γ is quadratic in the slopes. It holds the BUM only on a
    rescaled trait: α = ⅓, β = γ = ⅔.
    """
    unit, shrink = positive("c s")
    third = Rational(1, 3)
    on_thirds = {
        theta: 3 * theta,
        delta: 3 * delta,
        alpha: third,
        beta: 2 * third,
        gamma: 2 * third,
    }
    stretched = v_gamma.subs({s: s * unit for s in (alpha, beta, gamma)}, simultaneous=True)
    bum_gap = (v_gamma - alpha).subs({beta: 2 * alpha, gamma: 2 * alpha})  # the BUM has v = α
    return [
        *same_shapes(shapes(baum, on_thirds), shapes(bum, {lambda_: lambda_ + tau})),
        Equal(stretched - unit * v_gamma, unit * (unit - 1) * gamma * (alpha + beta) / 8),
        Equal(bum_gap, alpha * (3 * alpha - 1) / 4),
        Positive((stretched - unit * v_gamma).subs({unit: 1 + shrink, gamma: 1})),
    ]


@note("symirt", correction=bound_to_the_unit)
def baum_free_of_the_unit() -> Facts:
    """Rescaling θ leaves baum the same family too."""
    return same_shapes(shapes(baum, _rescaled(positive("c"), alpha, beta, gamma)), shapes(baum))


@claim("symirt")
def mirror() -> Facts:
    """z → −z, α → γ − α, v → γ − v leaves m and n unchanged."""
    return same_shapes(shapes(baum_free, {**MIRROR, v: gamma - v}), shapes(baum_free))


@note("symirt", correction=mirror)
def v_gamma_mirrors() -> Facts:
    """v_γ survives the mirror, so that baum fits both directions of the trait equally."""
    return Equal(v_gamma.subs(MIRROR, simultaneous=True), gamma - v_gamma)

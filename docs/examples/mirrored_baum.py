"""A BAUM whose constraint on v fits both directions of the trait equally."""

from symirt.derivations.inhibition import alpha, beta, gamma, lambda_
from symirt.derivations.unfolding import MIRROR, baum_free, bum, same_shapes, shapes, tau, v
from symirt.symbolic import Facts, claim

mirrored_baum = baum_free.restrict(
    "mirrored_baum", {v: alpha / 2 + gamma / 4}, description="A BAUM with v = α/2 + γ/4."
)


@claim
def survives_the_mirror() -> Facts:
    """z → −z with α → γ − α leaves both shapes unchanged."""
    return same_shapes(shapes(mirrored_baum, MIRROR), shapes(mirrored_baum))


@claim
def holds_the_bum() -> Facts:
    """α = 1, β = γ = 2 gives the BUM's shapes, with λ + τ for its λ."""
    case = shapes(mirrored_baum, {alpha: 1, beta: 2, gamma: 2})
    return same_shapes(case, shapes(bum, {lambda_: lambda_ + tau}))

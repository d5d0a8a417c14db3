"""Hosoya's (2012) variability model: maximum entropy given how far each answer moves.

level_variability adds a constraint on the level, so that a person who always answers low is not
mistaken for a stable one.
"""

from symirt.symbolic import (
    Abs,
    Adjustment,
    Equal,
    Expr,
    Facts,
    MaxEnt,
    Positive,
    Rational,
    categories,
    claim,
    erratum,
    eta,
    exp,
    intercept,
    log,
    previous,
    rating_model,
    real,
    theta,
)
from symirt.symbolic import category as x

from .jaynes import HOSOYA

move = Abs(x - previous)
total = categories().total

level_law = MaxEnt(categories(), {x: theta, move: eta}, counts=True)
level_variability = rating_model(
    "level_variability",
    level_law,
    description="Hosoya's variability model with a second trait, for the level of the answers.",
)

law = MaxEnt(categories(), {move: eta}, counts=True)
variability = rating_model(
    "variability",
    law,
    description="Hosoya's (2012) model of intraindividual variability.",
    adjustment=Adjustment("level", level_variability, "how high or low the answers usually are"),
).nested_in(level_variability, {theta: 0})


@claim(f"{HOSOYA}, the variability model, corrected")
def form() -> Facts:
    """p(x given the previous answer) ∝ exp(η·abs(x − previous) + βₓ). Each row of the transition
    matrix sums to 1, and η = 0 makes the rows equal.
    """
    weight, plain = exp(eta * move + intercept(x)), exp(intercept(x))
    return [
        Equal(law.probability(x), weight / total(weight)),
        Equal(total(weight) / law.partition, 1),
        Equal(law.probability(x).subs(eta, 0), plain / total(plain)),
    ]


@claim(HOSOYA)
def sum_zero() -> Facts:
    """Adding a constant to an item's β changes nothing, so they may be made to sum to zero."""
    shifted = law.probability(x).replace(intercept, lambda k: intercept(k) + real("c"))
    return Equal(shifted, law.probability(x))


@claim(HOSOYA)
def sufficiency() -> Facts:
    """A transition's score for η is its absolute difference less a term in the previous answer
    alone. So the sum of the differences, with each item's counts of previous categories, is
    sufficient for η.
    """
    return Equal(log(law.probability(x)).diff(eta), move - law.mean(move))


@claim(f"{HOSOYA}, equation 13")
def specific_objectivity() -> Facts:
    """The difference of two persons' adjacent-category logits, over f(x + 1) − f(x), is η − η′."""
    other = real("eta'")
    adjacent = log(law.probability(x + 1) / law.probability(x))
    step = move.subs(x, x + 1) - move
    return Equal((adjacent - adjacent.subs(eta, other)) / step, eta - other)


@claim("symirt")
def level_form() -> Facts:
    """A further constraint on the level gives p ∝ exp(θx + η·abs(x − previous) + βₓ)."""
    weight = exp(theta * x + eta * move + intercept(x))
    return Equal(level_law.probability(x), weight / total(weight))


half = Rational(1, 2)
BETA = (-half, half, half, -half)
FIRST = [".134 .366 .366 .134"] * 4
SECOND = [
    ".570 .346 .077 .006",
    ".062 .756 .169 .014",
    ".014 .169 .756 .062",
    ".006 .077 .346 .570",
]


def _rounds_to(rows: list[str], stability: Expr, beta: tuple) -> list[Positive]:
    """Each exact transition probability is within half a thousandth of the figure given."""
    four = MaxEnt(categories(4), law.weights, counts=True)
    values = {eta: stability, **{intercept(k): b for k, b in enumerate(beta)}}
    return [
        Positive(
            Rational(1, 2000) - Abs(p - Rational(figure)),
            f"P({k} after {row}) is {float(p):.3f} where {figure} is printed: "
            "the rounding margin less their distance",
        )
        for row, figures in enumerate(rows)
        for k, figure in enumerate(figures.split())
        for p in [four.probability(k).subs({previous: row, **values})]
    ]


@claim(f"{HOSOYA}, the first transition matrix, corrected")
def first_matrix() -> Facts:
    """With +β, η = 0 and β = (−.5, .5, .5, −.5) give rows of .134 .366 .366 .134."""
    return _rounds_to(FIRST, 0, BETA)


@erratum(f"{HOSOYA}, the variability model", correction=first_matrix)
def sign_as_printed() -> Facts:
    """The model with −β gives the first printed matrix."""
    return _rounds_to(FIRST, 0, tuple(-b for b in BETA))


@claim(f"{HOSOYA}, the second transition matrix, corrected")
def second_matrix() -> Facts:
    """η = −1.5 and β = (−.5, .5, .5, −.5) give the rows .570 .346 .077 .006 and .062 .756 .169
    .014, then their mirror images. β = 0 gives a first row of .779 .174 .039 .009.
    """
    caption = _rounds_to([".779 .174 .039 .009"], -3 * half, (0, 0, 0, 0))
    return [*_rounds_to(SECOND, -3 * half, BETA), *caption]


@erratum(f"{HOSOYA}, the second transition matrix", correction=second_matrix)
def caption_as_printed() -> Facts:
    """η = −1.5 and β = 0 give the second printed matrix."""
    return _rounds_to(SECOND, -3 * half, (0, 0, 0, 0))

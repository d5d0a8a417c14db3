"""The causal chain: x grows along θ and, after a delay δ, drives y. P(X = 1) is y.

From Noel (2023). The generalized logistic is due to Richards (1959).
"""

from symirt.symbolic import (
    Eq,
    Equal,
    Expr,
    Facts,
    Rational,
    System,
    binary_model,
    claim,
    exp,
    log,
    logistic,
    note,
    oo,
    positive,
    process,
    proportion,
    rate,
    real,
    theta,
)

NOEL = "Noel (2023), a two-process causal chain"

x, y = process("x y")
delta, C, D = real("delta C D")
alpha, beta, A = positive("alpha beta A")
guess = proportion("guess")
signed_alpha = real("alpha")
z = theta - delta

unbounded = System(Eq(rate(x), alpha * x(theta)), Eq(rate(y), beta * x(theta - delta)))

bounded = System(
    Eq(rate(x), alpha * x(theta) * (1 - x(theta))),
    Eq(rate(y), beta * x(theta - delta) * (1 - y(theta))),
)

solution = bounded.solve({x(0): Rational(1, 2), y(-oo): guess})

richards = binary_model(
    "richards",
    curve=solution[y],
    parameters=[delta, alpha, beta, guess],
    description="The generalized logistic (Richards 1959), as Noel's (2023) causal chain.",
    # Guessing and asymmetry mimic each other, so the likelihood alone is nearly flat.
    priors={delta: (0, 3), alpha: (0, 1), beta: (0, 1), guess: (-log(4), 1)},
    processes={"x": solution[x].subs(theta, z), "y": solution[y]},
)
rlpe = richards.restrict(
    "rlpe", {guess: 0}, description="The reflected logistic positive exponent model."
)
three_pl = richards.restrict(
    "three_pl", {beta: alpha}, description="The three-parameter logistic model (Birnbaum 1968)."
)
two_pl = richards.restrict(
    "two_pl",
    {alpha: signed_alpha, beta: signed_alpha, guess: 0},
    description="The two-parameter logistic model (Birnbaum 1968). Its slope may be negative.",
    priors={},
)
rasch = richards.restrict(
    "rasch", {alpha: 1, beta: 1, guess: 0}, description="The Rasch (1960) model.", priors={}
).nested_in(two_pl, {signed_alpha: 1})


@claim(NOEL)
def unbounded_solution() -> Facts:
    """x = A·e^(αθ) and y = D + (β/α)·x(θ − δ)."""
    found = unbounded.solve({x(0): A, y(-oo): D})
    return [
        *unbounded.is_solved_by(found),
        Equal(found[x], A * exp(alpha * theta)),
        Equal(found[y], D + beta / alpha * A * exp(alpha * z)),
    ]


def _generalized_logistic(scale: Expr, constant: Expr = 0) -> Expr:
    return 1 - scale / (1 + exp(alpha * z + constant)) ** (beta / alpha)


@claim(NOEL)
def bounded_solution() -> Facts:
    """x = logistic(αθ) and y = 1 − D/(1 + e^(αz))^(β/α), with D = 1 − guess."""
    return [
        Equal(solution[x], logistic(alpha * theta)),
        Equal(richards.expressions["p"], _generalized_logistic(1 - guess)),
    ]


@claim(NOEL)
def constant() -> Facts:
    """With x = logistic(αθ + C), y needs αz + C: the printed y has C = 0, or C absorbed into δ."""
    general = _generalized_logistic(D, C)
    return [
        *bounded.is_solved_by({x: logistic(alpha * theta + C), y: general}),
        Equal(general, _generalized_logistic(D).subs(delta, delta - C / alpha)),
    ]


@note(NOEL, correction=constant)
def constant_left_out() -> Facts:
    """The printed y goes with x = logistic(αθ + C) for any C, with the same δ."""
    return bounded.is_solved_by({x: logistic(alpha * theta + C), y: _generalized_logistic(D)})


@claim(NOEL)
def rlpe_case() -> Facts:
    """D = 1 gives the reflected logistic positive exponent model, 1 − logistic(−αz)^(β/α)."""
    return Equal(rlpe.expressions["p"], 1 - logistic(-alpha * z) ** (beta / alpha))


@claim(NOEL)
def three_pl_case() -> Facts:
    """β = α gives the three-parameter logistic, guess + (1 − guess)·logistic(αz)."""
    return Equal(three_pl.expressions["p"], guess + (1 - guess) * logistic(alpha * z))


@claim(NOEL)
def two_pl_case() -> Facts:
    """β = α and D = 1 give the two-parameter logistic, logistic(αz)."""
    return Equal(two_pl.expressions["p"], logistic(signed_alpha * z))


@claim(NOEL)
def rasch_case() -> Facts:
    """β = α = 1 and D = 1 give the Rasch model, logistic(z)."""
    return Equal(rasch.expressions["p"], logistic(z))

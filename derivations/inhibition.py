"""Inhibition: two processes grow along θ, and y, after a delay δ, holds x back.

From Noel (2023), A Beta Asymmetric Unfolding Model for Continuous Bounded Responses.
"""

from symirt.symbolic import (
    Eq,
    Equal,
    Expr,
    Facts,
    Positive,
    Rational,
    System,
    claim,
    erratum,
    exp,
    log,
    logistic,
    logit,
    nonnegative,
    oo,
    positive,
    process,
    rate,
    real,
    theta,
)

NOEL = "Noel (2023)"

x, y = process("x y")
delta, lambda_, A, C = real("delta lambda A C")
alpha, beta, B, excess = positive("alpha beta B k")
gamma = nonnegative("gamma")
z = theta - delta

unbounded = System(
    Eq(rate(x), alpha * x(theta) - gamma * y(theta - delta)),
    Eq(rate(y), beta * y(theta)),
)

bounded = System(
    Eq(rate(x), (alpha * x(theta) - gamma * y(theta - delta) * x(theta)) * (1 - x(theta))),
    Eq(rate(y), beta * y(theta) * (1 - y(theta))),
)

# y is half grown at 0. λ sets the level of x, where the delayed y is half grown.
solution = bounded.solve(
    {y(0): Rational(1, 2), x(delta): logistic(lambda_ - gamma / beta * log(2))}
)
log_odds = logit(solution[x])
peak = delta + log(alpha / (gamma - alpha)) / beta


def _solves(system: System, closed_form: dict) -> Facts:
    """A closed form satisfies the system, and solving through its values at 0 finds it."""
    found = system.solve({f(0): form.subs(theta, 0) for f, form in closed_form.items()})
    return [*system.is_solved_by(closed_form), *(Equal(found[f], closed_form[f]) for f in found)]


@claim(f"{NOEL}, the unbounded system")
def unbounded_solution() -> Facts:
    """For α ≠ β, y = B·e^(βθ) and x = A·e^(αθ) + γ·y(θ − δ)/(α − β)."""
    delayed = B * exp(beta * z)
    form = A * exp(alpha * theta) + gamma * delayed / (alpha - beta)
    return _solves(unbounded, {x: form, y: B * exp(beta * theta)})


@claim(f"{NOEL}, the unbounded system")
def unbounded_equal_rates() -> Facts:
    """For α = β, x = (A − γBθ·e^(−αδ))·e^(αθ)."""
    system = System(*(equation.subs(beta, alpha) for equation in unbounded.equations))
    form = (A - gamma * B * theta * exp(-alpha * delta)) * exp(alpha * theta)
    return _solves(system, {x: form, y: B * exp(alpha * theta)})


def _printed_x(first: Expr, second: Expr = 0) -> Expr:
    growth = exp(alpha * theta + first)
    return growth / (growth + (1 + exp(beta * z + second)) ** (gamma / beta))


@claim(f"{NOEL}, solution functions")
def bounded_solution() -> Facts:
    """y = logistic(βθ) and x = e^(αz+λ) / (e^(αz+λ) + (1 + e^(βz))^(γ/β)), so C₁ = λ − αδ."""
    return [
        Equal(solution[y], logistic(beta * theta)),
        Equal(solution[x], _printed_x(lambda_ - alpha * delta)),
    ]


@claim(f"{NOEL}, solution functions, corrected")
def second_constant() -> Facts:
    """y = logistic(βθ + C₂) needs βz + C₂ inside x, so the printed x has C₂ = 0."""
    return bounded.is_solved_by({x: _printed_x(A, C), y: logistic(beta * theta + C)})


@erratum(f"{NOEL}, solution functions", correction=second_constant)
def second_constant_as_printed() -> Facts:
    """With C₂ = δ, y = logistic(βθ + C₂) and the printed x solve the bounded system."""
    printed = {x: _printed_x(lambda_ - alpha * delta), y: logistic(beta * theta + delta)}
    return bounded.is_solved_by(printed)


@claim(f"{NOEL}, boundary constraints")
def bounds() -> Facts:
    """0 < x < 1."""
    return [Positive(solution[x]), Positive(1 - solution[x])]


@claim("symirt")
def one_peak() -> Facts:
    """For γ > α, logit x is concave and is level at z = log(α/(γ − α))/β: x has one peak."""
    slope = log_odds.diff(theta)
    return [
        Equal(slope.subs(theta, peak).subs(gamma, alpha + excess), 0),
        Positive(-slope.diff(theta).subs(gamma, alpha + excess)),
    ]


@claim("symirt")
def no_peak() -> Facts:
    """For γ ≤ α, x rises throughout."""
    slope = log_odds.diff(theta)
    return [Positive(slope.subs(alpha, gamma + excess)), Positive(slope.subs(gamma, alpha))]


@claim("symirt")
def far_slopes() -> Facts:
    """logit x has slope α far left and α − γ far right."""
    slope = log_odds.diff(theta).subs(theta, C + delta)
    return [Equal(slope.limit(C, -oo), alpha), Equal(slope.limit(C, oo), alpha - gamma)]

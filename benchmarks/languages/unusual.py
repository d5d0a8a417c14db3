"""Models of a user's own, with the names, words and arithmetic that could trip another language."""

from symirt.symbolic import (
    COUNTS,
    UNIT_INTERVAL,
    Abs,
    MaxEnt,
    binary_model,
    categories,
    category,
    count_model,
    eta,
    exp,
    factorial,
    highest,
    log,
    logistic,
    positive,
    previous,
    proportion,
    rating_model,
    real,
    slider_model,
    sqrt,
    theta,
)

delta, alpha = real("delta"), positive("alpha")
z = alpha * (theta - delta)

place, slope, (lower, upper) = real("function"), positive("λ"), proportion("key upper")
taken_names = binary_model(
    "taken_names",
    lower + (upper - lower) * logistic(slope * (theta - place)),
    [place, slope, lower, upper],
    description='Ends a comment */ or a text """ and a line\nstop("ran") \\',
    priors={upper: (2.5, 1)},
    shared=[lower],
)

log_log = binary_model("log_log", 1 - exp(-exp(z / 3 - 1 + 1e-11)), [delta, alpha])
rooted = binary_model("rooted", logistic(z / sqrt(exp(1) + z**2) ** 0.25), [delta, alpha])

# A removable quotient, inside a probability whose logarithm underflows.
bend = real("bend")
bent = exp(-exp((1 - exp(bend * z / 200)) / bend))
box_cox = binary_model("box_cox", 1 - (1 - bent) ** slope, [delta, alpha, bend, slope])

# In Stan a quotient of integers is an integer, and a product of vectors needs its own sign.
statistics = {
    category / highest: z,
    (category - highest / 2) ** 2 / (1 + category): eta / 3,
    category * Abs(category - previous) / (1 + previous): 0.1,
}
quotients = rating_model("quotients", MaxEnt(categories(4), statistics), [delta, alpha])

# Maximum-entropy laws: on the counts with and without a closed form, and on 0-1.
k, x = COUNTS.variable, UNIT_INTERVAL.variable
poisson = count_model(
    "rasch_counts", MaxEnt(COUNTS, {k: z / 9}, base=1 / factorial(k)), [delta, alpha]
)
bessel = count_model(
    "bessel", MaxEnt(COUNTS, {k: z / 12}, base=1 / factorial(k) ** 2), [delta, alpha]
)
tilted = MaxEnt(UNIT_INTERVAL, {x: theta - delta, log(1 - x): alpha - 1 / 2})
tilted_slider = slider_model("tilted_slider", tilted, [delta, alpha])

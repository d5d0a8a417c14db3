"""The mathematics, a file per topic: definitions, solutions and claims."""

# For `symirt verify` and docs/derivations.md. A file that is not listed comes last.
READING_ORDER = [
    "inhibition",
    "beta_law",
    "unfolding",
    "causal_chain",
    "ogive",
    "jaynes",
    "ratings",
    "graded",
    "nominal",
    "ggum",
    "crm",
    "diaries",
    "numerics",
]

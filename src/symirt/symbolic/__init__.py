"""The words that derivations are written in, for symirt's models and for yours.

The modules, in an order in which to read them:

Expressions
    `symbols` has the traits and the parameters' domains, and `decimals` keeps numbers exact.
    `primitives` has the stable functions that generated code is written in.
Claims
    `claims` gives each a verdict. `prover` and `signs` find proofs, and `counterexamples` finds
    refutations, with the bounds from `intervals`.
Curves and laws
    `ode` solves differential equations, from `ode_candidates`. `maxent` builds a law on one of the
    `supports`, with sums from `closed_forms`. `ratings` has the laws that are given by steps.
Models
    `constructors` make the definitions in `models`, which `nesting` relates to each other.
    `formulas` and `typeset` show them as mathematics.
Files
    `loading` runs a derivation, and collects its models and claims.
"""

from sympy import Abs, Eq, factorial, oo

from .claims import Equal, Facts, Positive, check, claim, erratum, note
from .constructors import (
    beta_model,
    binary_model,
    count_model,
    rating_model,
    slider_model,
)
from .maxent import MaxEnt
from .models import Adjustment, Model
from .ode import System, process, rate
from .ratings import Cumulative, Probabilities, Sequential
from .supports import COUNTS, LOGIT_LINE, UNIT_INTERVAL, categories
from .symbols import (
    Expr,
    Rational,
    category,
    eta,
    exp,
    highest,
    indicator,
    intercept,
    log,
    logistic,
    logit,
    nonnegative,
    normal_cdf,
    normal_pdf,
    ordered,
    positive,
    previous,
    proportion,
    real,
    sqrt,
    theta,
    vector,
)

__all__ = [
    "COUNTS",
    "LOGIT_LINE",
    "UNIT_INTERVAL",
    "Abs",
    "Adjustment",
    "Cumulative",
    "Eq",
    "Equal",
    "Expr",
    "Facts",
    "MaxEnt",
    "Model",
    "Positive",
    "Probabilities",
    "Rational",
    "Sequential",
    "System",
    "beta_model",
    "binary_model",
    "categories",
    "category",
    "check",
    "claim",
    "count_model",
    "erratum",
    "eta",
    "exp",
    "factorial",
    "highest",
    "indicator",
    "intercept",
    "log",
    "logistic",
    "logit",
    "nonnegative",
    "normal_cdf",
    "normal_pdf",
    "note",
    "oo",
    "ordered",
    "positive",
    "previous",
    "process",
    "proportion",
    "rate",
    "rating_model",
    "real",
    "slider_model",
    "sqrt",
    "theta",
    "vector",
]

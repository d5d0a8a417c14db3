"""The words that derivations are written in, for symirt's models and for yours."""

from sympy import Abs, Eq, Rational, exp, log, oo, sqrt

from .claims import Equal, Facts, Positive, check, claim, erratum, note
from .maxent import UNIT_INTERVAL, MaxEnt, categories, intercept
from .models import Adjustment, Model, beta_model, binary_model, rating_model
from .ode import System, process, rate
from .symbols import (
    Expr,
    category,
    eta,
    highest,
    logistic,
    logit,
    nonnegative,
    positive,
    previous,
    proportion,
    real,
    theta,
)

__all__ = [
    "UNIT_INTERVAL",
    "Abs",
    "Adjustment",
    "Eq",
    "Equal",
    "Expr",
    "Facts",
    "MaxEnt",
    "Model",
    "Positive",
    "Rational",
    "System",
    "beta_model",
    "binary_model",
    "categories",
    "category",
    "check",
    "claim",
    "erratum",
    "eta",
    "exp",
    "highest",
    "intercept",
    "log",
    "logistic",
    "logit",
    "nonnegative",
    "note",
    "oo",
    "positive",
    "previous",
    "process",
    "proportion",
    "rate",
    "rating_model",
    "real",
    "sqrt",
    "theta",
]

"""The words that derivations are written in, for symirt's models and for yours."""

from sympy import Abs, Eq, oo

from .claims import Equal, Facts, Positive, check, claim, erratum, note
from .maxent import UNIT_INTERVAL, MaxEnt, categories, intercept
from .models import Adjustment, Model, beta_model, binary_model, rating_model
from .ode import System, process, rate
from .symbols import (
    Expr,
    Rational,
    category,
    eta,
    exp,
    highest,
    log,
    logistic,
    logit,
    nonnegative,
    positive,
    previous,
    proportion,
    real,
    sqrt,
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

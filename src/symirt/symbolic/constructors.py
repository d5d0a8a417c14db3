"""A function for each kind of answer, which makes a `Model` from a curve or a law.

The keywords that they all take are described in `Model`.
"""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from symirt.errors import DerivationError

from .closed_forms import normal_parameters
from .maxent import MaxEnt
from .models import Model
from .ratings import Cumulative, StepLaw
from .supports import COUNTS, LOGIT_LINE, UNIT_INTERVAL
from .symbols import RESPONSE, Expr, category, intercept, vectors_in


def beta_model(name: str, m: Expr, n: Expr, parameters: Sequence[Expr], **extras: Any) -> Model:
    """A slider's response is Beta(m, n) on 0-1."""
    shapes, powers = {"m": m, "n": n}, {"m": 1, "n": 1}
    return Model(name, "beta", shapes, parameters, precision_powers=powers, **extras)


def binary_model(name: str, curve: Expr, parameters: Sequence[Expr], **extras: Any) -> Model:
    """A response is 1 with probability `curve`."""
    return Model(name, "binary", {"p": curve}, parameters, categories=2, **extras)


def rating_model(
    name: str, law: MaxEnt | StepLaw, parameters: Sequence[Expr] = (), **extras: Any
) -> Model:
    """A response is one of some categories. `parameters` may leave out the vectors."""
    formula = getattr(law, "curve", getattr(law, "exponent", 0))
    if any(each.is_ordered for each in vectors_in(formula)) and not isinstance(law, Cumulative):
        raise DerivationError(
            f"{name}: only a Cumulative law keeps a vector in order; use vector()"
        )
    if isinstance(law, StepLaw):
        curve = {"p": law.curve}
        return Model(name, law.family, curve, parameters, response_symbols=RESPONSE, **extras)
    if not (isinstance(law, MaxEnt) and law.support.discrete) or law.support == COUNTS:
        raise DerivationError(
            f"{name} needs Probabilities, Cumulative, Sequential or a MaxEnt on categories()"
        )
    count = int(law.support.upper) + 1 if law.support.upper.is_Integer else None
    if count is None and not law.counts:
        raise DerivationError(f"{name} needs counts=True, or a fixed support such as categories(5)")
    if vectors_in(law.exponent) and not law.exponent.has(intercept):
        raise DerivationError(f"{name} has a vector, and so needs counts=True")
    exponent = {"exponent": law.exponent}
    return Model(name, "rating", exponent, parameters, count, response_symbols=RESPONSE, **extras)


def slider_model(name: str, law: MaxEnt, parameters: Sequence[Expr], **extras: Any) -> Model:
    """A slider's response follows a maximum-entropy law, on `UNIT_INTERVAL` or `LOGIT_LINE`.

    A beta or a normal law has its closed form. Any other is integrated numerically.
    """
    if not isinstance(law, MaxEnt) or law.support not in (UNIT_INTERVAL, LOGIT_LINE):
        raise DerivationError(f"{name} needs a MaxEnt on UNIT_INTERVAL or LOGIT_LINE")
    x, exponent = UNIT_INTERVAL.variable, law.exponent
    logs = {sp.log(x): sp.Dummy(), sp.log(1 - x): sp.Dummy()}
    if law.support == LOGIT_LINE:
        if normal := normal_parameters(exponent, law.variable):
            parts, powers = {"mean": normal[0], "sd": sp.sqrt(normal[1])}, {"sd": -sp.S.Half}
            return Model(name, "normal", parts, parameters, precision_powers=powers, **extras)
        # From the logit to the answer itself, whose Jacobian is 1/(x(1 − x)).
        exponent = exponent.subs(law.variable, sp.log(x) - sp.log(1 - x)) - sum(logs)
    # A beta law's exponent is (m − 1)·log x + (n − 1)·log(1 − x), and has x nowhere else.
    in_logs = exponent.xreplace(logs)
    m, n = (1 + in_logs.diff(symbol) for symbol in logs.values())
    if not (in_logs.has(x) or sp.Tuple(m, n).has(*logs.values())):
        return beta_model(name, m, n, parameters, **extras)
    return Model(
        name, "interval", {"exponent": exponent}, parameters, response_symbols=(x,), **extras
    )


def count_model(name: str, law: MaxEnt, parameters: Sequence[Expr], **extras: Any) -> Model:
    """A response is a count with no highest value, and follows a maximum-entropy law."""
    if not isinstance(law, MaxEnt) or law.support != COUNTS:
        raise DerivationError(f"{name} needs a MaxEnt on COUNTS")
    exponent = {"exponent": law.exponent}
    return Model(name, "counts", exponent, parameters, response_symbols=(category,), **extras)

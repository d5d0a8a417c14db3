"""What the engine needs to know of a model, found from its expressions and never from its name."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import sympy as sp
from scipy.special import expit, softmax

from symirt.errors import DerivationError
from symirt.runtime.model import Constraint, Trait
from symirt.runtime.types import Array
from symirt.symbolic import Model, intercept
from symirt.symbolic.primitives import defined
from symirt.symbolic.prover import is_zero
from symirt.symbolic.symbols import Expr, category, domain, highest, previous

from .stabilise import Links

CATEGORIES = 5  # where a model takes any number
NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Properties:
    traits: tuple[Trait, ...]
    constraint: Constraint
    linear: bool
    unimodal: bool
    sufficient: bool
    rising: bool
    unfolding: bool
    mirror: tuple[str, ...] | None


def find_properties(model: Model, links: Links) -> Properties:
    natural = _natural(model, links)
    constraint = _constraint(model, natural)
    symbols = [*model.parameters, *_intercepts(model)[: -1 if constraint == "ends" else None]]
    slopes = [sp.diff(entry, trait) for entry in natural for trait in model.traits]
    linear = model.family != "beta" and not any(slope.has(*model.traits) for slope in slopes)
    rises = _rises(model, natural)
    return Properties(
        traits=_traits(model, natural, symbols),
        constraint=constraint,
        linear=linear,
        unimodal=linear,
        sufficient=linear and not any(slope.has(*model.parameters) for slope in slopes),
        rising=bool(rises.all()),
        unfolding=not linear and bool((rises.any(axis=1) & ~rises.all(axis=1)).any()),
        mirror=_mirror(model, natural),
    )


def _natural(model: Model, links: Links) -> list[Expr]:
    """Free coordinates of one response's law: the log shapes, or log odds against category 0."""
    values = [defined(links.written_out(link)) for link in links.links]
    if model.family == "beta":
        return values
    size = model.categories or CATEGORIES
    exponent = sp.Add(*(value * f for value, f in zip(values, links.statistics, strict=True)))
    exponent = exponent.subs(highest, size - 1)
    own = [0, *_intercepts(model)] if model.has_intercepts else [0] * size
    return [
        (exponent.subs(category, k) - exponent.subs(category, 0) + own[k]).subs(previous, before)
        for before in range(size if model.series else 1)
        for k in range(1, size)
    ]


def _intercepts(model: Model) -> list[Expr]:
    size = (model.categories or CATEGORIES) * model.has_intercepts
    return [sp.Symbol(f"{intercept}[{k}]", real=True) for k in range(1, size)]


def _evaluate(model: Model, expressions: Sequence[Expr], items: int, spread: float) -> Array:
    """Expression × random item × trait value. Parameters are `spread` apart, and traits more."""
    rng = np.random.default_rng(0)
    symbols = [*model.parameters, *_intercepts(model)]
    onto: dict[str, Callable[[Array], Array]] = {"real": np.asarray, "proportion": expit}
    values = [
        onto.get(domain(s), np.exp)(rng.uniform(-spread, spread, (items, 1))) for s in symbols
    ]
    traits = [rng.uniform(-2 * spread, 2 * spread, (1, 40)) for _ in model.traits]
    function = sp.lambdify([*model.traits, *symbols], expressions, "numpy", dummify=True, cse=True)
    with np.errstate(all="ignore"):
        return np.array(
            [np.broadcast_to(v, (items, 40)) for v in function(*traits, *values)], float
        )


def _rises(model: Model, natural: list[Expr]) -> Array:
    """Whether the expected response rises with the first trait, by random item and trait value."""
    slopes = _evaluate(model, [entry.diff(model.traits[0]) for entry in natural], 200, 1.0)
    if model.family == "beta":
        return np.asarray(slopes[0] > slopes[1])
    steps = (model.categories or CATEGORIES) - 1
    shape = (-1, steps, *slopes.shape[1:])
    padded = ((0, 0), (1, 0), (0, 0), (0, 0))
    p = softmax(np.pad(_evaluate(model, natural, 200, 1.0).reshape(shape), padded), axis=1)
    x = np.arange(steps + 1)[:, None, None]
    deviation = x - (p * x).sum(axis=1, keepdims=True)
    covariance = (p * deviation * np.pad(slopes.reshape(shape), padded)).sum(axis=1)
    return np.concatenate(~(covariance < 0))


def _columns(model: Model, natural: list[Expr], variables: list[Expr], unit: Expr = 1) -> Array:
    """The law's derivatives by each variable, at one item and many trait values."""
    entries = [unit * entry.diff(variable) for variable in variables for entry in natural]
    return _evaluate(model, entries, 1, 0.8).reshape(len(variables), -1).T


def _constraint(model: Model, natural: list[Expr]) -> Constraint:
    """Shared intercepts are 0 at both ends if an item's own parameter absorbs their trend."""
    if intercept in model.shared and model.parameters:
        own = _intercepts(model)
        trend = _columns(model, natural, own) @ np.arange(1, len(own) + 1)
        columns = _columns(model, natural, list(model.parameters))
        if np.allclose(columns @ np.linalg.lstsq(columns, trend)[0], trend):
            return "ends"
    return "sum" if model.series else "first"


def _traits(model: Model, natural: list[Expr], symbols: list[Expr]) -> tuple[Trait, ...]:
    names = [symbol.name.partition("[")[0] for symbol in symbols]
    _require_identified(model, _columns(model, natural, symbols), symbols)

    def absorbing(law: list[Expr], trait: Expr, unit: Expr) -> tuple[str, ...]:
        """The parameters that can stand in for a move of the trait."""
        columns, move = _columns(model, law, symbols), _columns(model, law, [trait], unit)[:, 0]
        weights = np.linalg.lstsq(columns, move, rcond=NEGLIGIBLE)[0]
        if abs(columns @ weights - move).max() > NEGLIGIBLE * abs(move).max():
            return ()
        return tuple(dict.fromkeys(n for n, w in zip(names, weights, strict=True) if abs(w) > 1e-6))

    curve = [natural[0] - natural[1]] if model.family == "beta" else natural
    return tuple(
        Trait(
            t.name, absorbing(natural, t, 1), absorbing(natural, t, t), bool(absorbing(curve, t, t))
        )
        for t in model.traits
    )


def _require_identified(model: Model, columns: Array, symbols: list[Expr]) -> None:
    if not np.isfinite(columns).all():
        raise DerivationError(f"{model.name} is not defined for every value of its parameters")
    sizes = np.linalg.norm(columns, axis=0)
    _, singular, directions = np.linalg.svd(columns / np.where(sizes > NEGLIGIBLE, sizes, 1))
    idle = directions[singular < NEGLIGIBLE]
    if len(idle):
        names = [
            s.name for s, moved in zip(symbols, abs(idle).max(axis=0), strict=True) if moved > 1e-6
        ]
        how, which = ("", "it") if len(names) == 1 else (" together", f"{len(idle)} of them")
        raise DerivationError(
            f"{model.name} is not identified: {', '.join(names)} can change{how} without changing "
            f"any probability. Fix or remove {which}"
        )


def _mirror(model: Model, natural: list[Expr]) -> tuple[str, ...] | None:
    """The parameters whose change of sign undoes that of the first trait, proved symbolically."""
    signed = [parameter for parameter in model.parameters if domain(parameter) == "real"]
    original = _evaluate(model, natural, 1, 1.0)
    for count in range(min(len(signed), 3) + 1):
        for chosen in itertools.combinations(signed, count):
            flip = {symbol: -symbol for symbol in (model.traits[0], *chosen)}
            flipped = [entry.xreplace(flip) for entry in natural]
            if np.allclose(_evaluate(model, flipped, 1, 1.0), original) and all(
                is_zero(a - b) for a, b in zip(natural, flipped, strict=True)
            ):
                return tuple(parameter.name for parameter in chosen)
    return None

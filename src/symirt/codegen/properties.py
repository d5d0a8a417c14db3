"""What the engine may assume of a model, found from its expressions and never from its name.

Each property is proved, for any number of categories, or else takes the value that is safe to act
on: `unfolding` is then True, so that the search runs, and the others are False or empty.
"""

import itertools
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import mpmath as mp
import sympy as sp

from symirt.runtime.model import Constraint, Trait
from symirt.symbolic import Model
from symirt.symbolic.prover import is_zero
from symirt.symbolic.symbols import RESPONSE, Expr, category, domain

from .calculus import common_direction, compensation, in_rising_parts, is_above_zero
from .exact import DIGITS, exact_function
from .families import Family
from .identification import require_identified

MOST_MIRRORED = 3  # parameters that change sign together; the sets to try grow quickly
AGREEMENT = 1e-30  # at one point, within which a symmetry is worth trying to prove


@dataclass(frozen=True)
class Properties:
    """`runtime.model` says what each means."""

    traits: tuple[Trait, ...]
    constraints: dict[Expr, Constraint | None]
    """By vector."""
    linear: bool
    sufficient: bool
    unimodal: bool
    rising: bool
    unfolding: bool
    mirror: tuple[str, ...] | None


def find_properties(family: Family) -> Properties:
    model, linear = family.model, family.is_linear()
    constraints = {vector: _constraint(family, vector) for vector in model.vectors}
    require_identified(family, constraints)
    direction = common_direction([*map(in_rising_parts, family.trends())], model.traits[0])
    return Properties(
        traits=tuple(_trait(family, trait) for trait in model.traits),
        constraints=constraints,
        linear=linear,
        sufficient=family.is_sufficient(),
        unimodal=family.is_unimodal(),
        rising=direction is not None and is_above_zero(direction),
        unfolding=direction is None and not linear,
        mirror=_mirror(family),
    )


def _constraint(family: Family, vector: Expr) -> Constraint | None:
    """Shared intercepts are 0 at both ends if an item's own parameter absorbs their trend."""
    model, trend = family.model, family.trend_move()
    if vector == model.vectors[-1] and vector in model.shared and trend:
        traits = [*model.traits, category]
        if compensation(family.determinants(), trend, model.parameters, traits):
            return "ends"
    return family.constraint(vector)


def _trait(family: Family, trait: Expr) -> Trait:
    scales = _absorbing(family, family.determinants(), {trait: trait})
    return Trait(
        trait.name,
        shifts=_absorbing(family, family.determinants(), {trait: 1}),
        scales=scales,
        has_slope=bool(scales or _absorbing(family, family.curve_determinants(), {trait: trait})),
    )


def _absorbing(
    family: Family, formulas: Sequence[Expr], move: Mapping[Expr, Expr]
) -> tuple[str, ...]:
    """The names of the parameters that can stand in for a move of a trait."""
    model, moves = family.model, family.vector_moves()
    found = _compensating(model, formulas, move, moves, [])
    entries = {symbol: vector for vector, symbol in family.vectors.items() if symbol in moves}
    if found or not entries:
        return found
    # Or a whole vector is stretched and shifted, by amounts that are the same for all its entries.
    affine = {symbol: (sp.Dummy(), sp.Dummy()) for symbol in entries}
    stretched = [f.xreplace({s: a * s + b for s, (a, b) in affine.items()}) for f in formulas]
    moves = {amount: entries[symbol] for symbol, pair in affine.items() for amount in pair}
    return _compensating(model, stretched, move, moves, [category, *entries])


def _compensating(
    model: Model,
    formulas: Sequence[Expr],
    move: Mapping[Expr, Expr],
    moves: Mapping[Expr, Expr],
    varying: Sequence[Expr],
) -> tuple[str, ...]:
    """`moves` gives the vector that each further symbol changes. No velocity holds `varying`."""
    unknowns = [*model.parameters, *moves]
    velocities = compensation(formulas, move, unknowns, [*model.traits, *varying])
    shared = {*model.shared, *RESPONSE, *(s for s in moves if moves[s] in model.shared)}
    of_a_category = {category, *(s for s in moves if s.name == str(moves[s]))}
    for parameter, velocity in velocities.items():
        # A number cannot move by an amount that differs between the categories, or the items,
        # that share it.
        if parameter not in moves and velocity.free_symbols & of_a_category:
            return ()
        if parameter in shared and not velocity.free_symbols <= shared:
            return ()
    return tuple(dict.fromkeys(str(moves.get(p, p)) for p in velocities))


@mp.workdps(DIGITS)
def _mirror(family: Family) -> tuple[str, ...] | None:
    """The fewest parameters whose change of sign undoes that of the first trait."""
    model, rng, formulas = family.model, random.Random(0), family.determinants()
    symbols = sorted(sp.Tuple(*formulas).free_symbols, key=sp.default_sort_key)
    point = {symbol: mp.mpf(rng.uniform(0.2, 0.8)) for symbol in symbols}
    evaluate = exact_function(symbols, formulas)
    original = evaluate(list(point.values()))
    signed = [parameter for parameter in model.parameters if domain(parameter) == "real"]
    signed += list(family.vectors.values())[:-1]
    for count in range(MOST_MIRRORED + 1):
        for chosen in itertools.combinations(signed, count):
            flip = {symbol: -symbol for symbol in (model.traits[0], *chosen)}
            # One point rules out most sets, and spares the proof.
            flipped = evaluate([-v if s in flip else v for s, v in point.items()])
            pairs = zip(original, flipped, strict=True)
            is_likely = all(mp.almosteq(a, b, AGREEMENT) for a, b in pairs)
            if is_likely and all(is_zero(e - e.xreplace(flip)) for e in formulas):
                return tuple(parameter.name for parameter in chosen)
    return None

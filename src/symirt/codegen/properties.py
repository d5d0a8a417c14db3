"""What the engine may assume of a model, found from its expressions and never from its name.

Each property is proved, for any number of categories, or else takes the value that is safe to act
on: `unfolding` is then True, so that the search runs, and the others are False or empty.
"""

import itertools
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import mpmath as mp

from symirt.runtime.model import Constraint, Trait
from symirt.symbolic import intercept
from symirt.symbolic.prover import is_zero
from symirt.symbolic.symbols import Expr, category, domain

from .calculus import common_direction, compensation, in_rising_parts, is_above_zero
from .exact import DIGITS
from .families import Family
from .identification import require_identified

MOST_MIRRORED = 3  # parameters that change sign together; the sets to try grow quickly


@dataclass(frozen=True)
class Properties:
    """`runtime.model` says what each means."""

    traits: tuple[Trait, ...]
    constraint: Constraint
    linear: bool
    sufficient: bool
    unimodal: bool
    rising: bool
    unfolding: bool
    mirror: tuple[str, ...] | None


def find_properties(family: Family) -> Properties:
    model, constraint, linear = family.model, _constraint(family), family.is_linear()
    require_identified(family, constraint)
    slopes = [w.diff(trait) for w in family.natural_parameters() or () for trait in model.traits]
    direction = common_direction([*map(in_rising_parts, family.trends())], model.traits[0])
    return Properties(
        traits=tuple(_trait(family, trait) for trait in model.traits),
        constraint=constraint,
        linear=linear,
        sufficient=linear and not any(slope.has(*model.parameters) for slope in slopes),
        unimodal=family.is_unimodal(),
        rising=direction is not None and is_above_zero(direction),
        unfolding=direction is None and not linear,
        mirror=_mirror(family),
    )


def _constraint(family: Family) -> Constraint:
    """Shared intercepts are 0 at both ends if an item's own parameter absorbs their trend."""
    model = family.model
    for move, statistic in family.intercept_moves().items():
        is_shared_trend = intercept in model.shared and statistic == category
        if is_shared_trend and compensation(
            family.determinants(), {move: 1}, model.parameters, model.traits
        ):
            return "ends"
    return "sum" if model.series else "first"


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
    model, moves = family.model, family.intercept_moves()
    velocities = compensation(formulas, move, [*model.parameters, *moves], model.traits)
    shared = {*model.shared, *(moves if intercept in model.shared else ())}
    # A parameter that the items share cannot move by an amount that differs between them.
    if any(p in shared and not c.free_symbols <= shared for p, c in velocities.items()):
        return ()
    return tuple(dict.fromkeys(str(intercept if p in moves else p) for p in velocities))


@mp.workdps(DIGITS)
def _mirror(family: Family) -> tuple[str, ...] | None:
    """The fewest parameters whose change of sign undoes that of the first trait."""
    model, rng = family.model, random.Random(0)
    point = {s: mp.mpf(rng.uniform(0.2, 0.8)) for s in (*model.traits, *model.parameters)}
    original = family.exact_links(list(point.values()))
    signed = [parameter for parameter in model.parameters if domain(parameter) == "real"]
    for count in range(MOST_MIRRORED + 1):
        for chosen in itertools.combinations(signed, count):
            flip = {symbol: -symbol for symbol in (model.traits[0], *chosen)}
            # One point rules out most sets, and spares the proof.
            flipped = family.exact_links([-v if s in flip else v for s, v in point.items()])
            if all(
                mp.almosteq(a, b, 1e-30) for a, b in zip(original, flipped, strict=True)
            ) and all(is_zero(e - e.xreplace(flip)) for e in family.determinants()):
                return tuple(parameter.name for parameter in chosen)
    return None

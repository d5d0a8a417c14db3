"""Whether one item's parameters can be told apart, given the traits."""

import random
from collections.abc import Mapping

import mpmath as mp
import numpy as np

from symirt.errors import DerivationError
from symirt.runtime.model import Constraint
from symirt.symbolic.symbols import Expr, domain

from .exact import DIGITS, TRIAL_CATEGORIES, Exact, Exacts, slopes
from .families import Family

PERSONS = 24
HELD = {None: 0, "first": 1, "sum": 1, "ends": 2}  # how many intercepts each constraint fixes
RANGES = {"real": (-1.0, 1.0), "proportion": (0.2, 0.6)}  # of a typical item; otherwise 0.5 to 2
ROUNDING = 1e-40  # a derivative below this is the rounding error of a difference
NEGLIGIBLE = 1e-11  # a singular value, once each parameter's column has length 1
MOVES = 1e-6  # a parameter with more than this share in such a direction is named in the error


@mp.workdps(DIGITS)
def require_identified(family: Family, constraints: Mapping[Expr, Constraint | None]) -> None:
    """Refuse a model unless the law's derivatives by its parameters have full rank.

    That is local identification (Rothenberg 1971), judged at one random item.
    """
    model, rng = family.model, random.Random(0)
    item = [rng.uniform(*RANGES.get(domain(p), (0.5, 2))) for p in model.parameters]
    free = {at: parameter.name for at, parameter in enumerate(model.parameters)}
    vectors = family.trial_entries(lambda: rng.uniform(*RANGES["real"]))
    for (vector, constraint), entries in zip(constraints.items(), vectors, strict=True):
        # Entries for steps have no constant to fix, so "ends" holds only one of them.
        held = [0, len(entries) - 1][family.lowest_entry : HELD[constraint]]
        for k, entry in enumerate(entries):
            if k not in held:
                free[len(item)] = f"{vector}[{k + family.lowest_entry}]"
            item.append(entry)
    names, exact = list(free.values()), _derivatives(family, item, rng)[:, list(free)]
    if any(mp.im(entry) or not mp.isfinite(entry) for entry in exact.flat):
        raise DerivationError(f"{model.name} is not defined for every value of its parameters")
    # Neither one extreme person nor the unit of a parameter may decide the rank.
    columns = (exact / np.maximum(abs(exact).max(axis=1, keepdims=True), 1)).astype(float)
    lengths = np.linalg.norm(columns, axis=0)
    _, singular, directions = np.linalg.svd(columns / np.where(lengths > ROUNDING, lengths, 1))
    idle = directions[singular < NEGLIGIBLE]
    if len(idle):
        moved = [n for n, share in zip(names, abs(idle).max(axis=0), strict=True) if share > MOVES]
        how, which = ("", "it") if len(moved) == 1 else (" together", f"{len(idle)} of them")
        raise DerivationError(
            f"{model.name} is not identified: {', '.join(moved)} can change{how} without changing "
            f"any probability. Fix or remove {which}"
        )


def _derivatives(family: Family, item: list[float], rng: random.Random) -> Exacts:
    """Each person's coordinates of the law × the parameters and the vectors' entries."""
    model = family.model
    # From 0.03 to 10 on either side, so that some lie on the bend of a steep or a gentle curve.
    persons = [
        [mp.mpf(rng.choice((-1, 1)) * 10 ** rng.uniform(-1.5, 1)) for _ in model.traits]
        for _ in range(PERSONS)
    ]
    scalars, contexts = len(model.parameters), model.categories or TRIAL_CATEGORIES

    def coordinates(at: Exacts) -> list[Exact]:
        found = []
        for index, traits in enumerate(persons):
            links = family.exact_links([*traits, *at[:scalars]])
            before = index % contexts * model.series
            found += family.exact_law(links, list(at[scalars:]), before).coordinates()
        return found

    return slopes(coordinates, np.array([mp.mpf(value) for value in item]))

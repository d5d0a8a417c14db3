"""Whether one item's parameters can be told apart, given the traits."""

import random

import mpmath as mp
import numpy as np

from symirt.errors import DerivationError
from symirt.runtime.model import Constraint
from symirt.symbolic import intercept
from symirt.symbolic.symbols import domain

from .exact import DIGITS, TRIAL_CATEGORIES, Exact, Exacts, slopes
from .families import Family

PERSONS = 24
RANGES = {"real": (-1.0, 1.0), "proportion": (0.2, 0.6)}  # of a typical item; otherwise 0.5 to 2
ROUNDING = 1e-40  # a derivative below this is the rounding error of a difference
NEGLIGIBLE = 1e-11  # a singular value, once each parameter's column has length 1


@mp.workdps(DIGITS)
def require_identified(family: Family, constraint: Constraint) -> None:
    """Refuse a model unless the law's derivatives by its parameters have full rank.

    That is local identification (Rothenberg 1971), judged at one random item.
    """
    model = family.model
    size = (model.categories or TRIAL_CATEGORIES) * model.has_intercepts
    free = range(1, size - (constraint == "ends"))
    names = [*(p.name for p in model.parameters), *(f"{intercept}[{k}]" for k in free)]
    wanted = [*range(len(model.parameters)), *(len(model.parameters) + k for k in free)]
    exact = _derivatives(family, size)[:, wanted]
    if any(mp.im(entry) or not mp.isfinite(entry) for entry in exact.flat):
        raise DerivationError(f"{model.name} is not defined for every value of its parameters")
    # Neither one extreme person nor the unit of a parameter may decide the rank.
    columns = (exact / np.maximum(abs(exact).max(axis=1, keepdims=True), 1)).astype(float)
    lengths = np.linalg.norm(columns, axis=0)
    _, singular, directions = np.linalg.svd(columns / np.where(lengths > ROUNDING, lengths, 1))
    idle = directions[singular < NEGLIGIBLE]
    if len(idle):
        moved = [n for n, share in zip(names, abs(idle).max(axis=0), strict=True) if share > 1e-6]
        how, which = ("", "it") if len(moved) == 1 else (" together", f"{len(idle)} of them")
        raise DerivationError(
            f"{model.name} is not identified: {', '.join(moved)} can change{how} without changing "
            f"any probability. Fix or remove {which}"
        )


def _derivatives(family: Family, size: int) -> Exacts:
    """Each person's coordinates of the law × the parameters and intercepts."""
    model, rng = family.model, random.Random(0)
    kinds = [*map(domain, model.parameters), *["real"] * size]
    item = np.array([mp.mpf(rng.uniform(*RANGES.get(kind, (0.5, 2)))) for kind in kinds])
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

    return slopes(coordinates, item)

"""The last check before writing: every generated function against mpmath, far along the trait.

The reference takes the links, which are proved equal to the definition, through the family's
textbook formulas, and differentiates numerically. The definition itself would not do: to tell
1 − exp(−exp(40)) from 1 takes 10^17 digits.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import NamedTuple

import mpmath as mp
import numpy as np

from symirt.errors import DerivationError
from symirt.runtime.model import Model as EngineModel
from symirt.runtime.types import Values
from symirt.symbolic import Model
from symirt.symbolic.symbols import domain, previous

from .exact import DIGITS, TRIAL_CATEGORIES, Exact, Exacts, exact_function, jet
from .families import Family, family_of
from .families.base import response
from .functions import public_names

TOLERANCE = 1e-10  # relative to the largest entry of a result
SMALLEST_SIZE = 1e-3  # a result nearer zero than this may be crossing it, and is judged as this
REACH = 8.0  # of each trait, on either side of 0
STEEPEST = 4.0  # the largest size of a parameter, since any one may be a slope
GENTLEST = 0.25
POINTS = 12  # evenly along the trait, besides the two hardest
RESOLVED = 1e-20  # a reference is trusted if twice the digits change it by no more than this


class Comparison(NamedTuple):
    function: str
    arguments: Sequence[Values]
    got: Values
    wanted: Exacts | Exact


@mp.workdps(DIGITS)
@np.errstate(all="ignore")
def largest_disagreement(model: Model, module: ModuleType) -> float:
    """The worst relative error of any function, over a seeded sweep of the traits and parameters.

    Raises `DerivationError` if it is over the tolerance.
    """
    comparisons = [_of_functions(family_of(model), module), _of_extras(model, module)]
    if model.adjusted:
        comparisons.append(_of_adjusted(family_of(model.adjusted), module.MODEL.adjusted))
    return max(_error(model, comparison) for part in comparisons for comparison in part)


def _error(model: Model, comparison: Comparison) -> float:
    name, arguments, got, exact = comparison
    where = f"{name}({', '.join(str(np.round(value, 4).tolist()) for value in arguments)})"
    if any(mp.im(entry) or mp.isnan(entry) for entry in np.ravel(exact)):
        raise DerivationError(f"{model.name} is not defined at {where}")
    got, wanted = np.ravel(np.array(got, float)), np.ravel(exact).astype(float)
    if not np.isfinite(wanted).all():  # too large for any code in floats
        return 0.0
    error = abs(got - wanted).max(initial=0) / abs(wanted).max(initial=SMALLEST_SIZE)
    if not error <= TOLERANCE:
        raise DerivationError(
            f"{model.name}: the generated {where} gives {got}, but the definition gives {wanted}. "
            "Write the formula in a form that neither cancels nor overflows there"
        )
    return float(error)


def _sweep(model: Model, count: int = POINTS) -> Iterator[list[float]]:
    """Points: the traits, the parameters, and then the entries of any vectors."""
    rng = random.Random(0)

    def drawn(kind: str) -> float:
        if kind == "proportion":
            return rng.uniform(0.02, 0.98)
        return rng.uniform(GENTLEST, STEEPEST) * (rng.choice((-1, 1)) if kind == "real" else 1)

    for index, first in enumerate([*np.linspace(-REACH, REACH, count).tolist(), -REACH, REACH]):
        others = [rng.uniform(-REACH, REACH) for _ in model.traits[1:]]
        item = [drawn(domain(parameter)) for parameter in model.parameters]
        if index >= count:  # steepest, and with any location on the far side
            hardest = {"real": -first / REACH * STEEPEST, "positive": STEEPEST}
            item = [hardest.get(domain(p), v) for p, v in zip(model.parameters, item, strict=True)]
        vectors = family_of(model).trial_entries(lambda: drawn("real"))
        yield [first, *others, *item, *itertools.chain(*vectors)]


def _fits_a_float(value: Exact) -> bool:
    """A value that does not may have been cut off by `exact`, which makes its derivatives 0."""
    return not abs(value) > np.finfo(float).max


def _exactly(point: Sequence[float]) -> Exacts:
    return np.array([mp.mpf(value) for value in point])


def _of_functions(family: Family, module: ModuleType) -> Iterator[Comparison]:
    model, rng = family.model, random.Random(0)
    variables = [*model.traits, *model.parameters]
    names = public_names(family)
    for index, point in enumerate(_sweep(model)):
        before = index % (model.categories or TRIAL_CATEGORIES) * model.series
        given = dict(zip(variables, point, strict=False)) | dict(family.options)
        vectors = np.array_split(point[len(variables) :], len(family.vectors) or 1)
        given |= {previous: before, **dict(zip(family.vectors.values(), vectors, strict=False))}
        responses = family.trial_responses(rng)
        links, results = _expected(family, point, before, responses)
        yield from _of_links(model, module.MODEL, point, links)
        for x, expected in zip(responses, results, strict=True):
            for name in (name for name in names if name in expected):
                arguments = [(given | {response: x})[symbol] for symbol in family.arguments(name)]
                yield Comparison(name, arguments, getattr(module, name)(*arguments), expected[name])


def _expected(
    family: Family, point: list[float], before: int, responses: list[float]
) -> tuple[list[Exacts], list[dict[str, Exacts]]]:
    """The links with their derivatives, and for each response the functions' values by name."""
    traits, count = len(family.model.traits), len(family.links.links)
    scalars = traits + len(family.model.parameters)

    def outputs(at: Exacts) -> list[Exact]:
        links = family.exact_links(at[:scalars])
        law = family.exact_law(links, list(at[scalars:]), before)
        return [*links, law.mean(), *map(law.log_likelihood, responses)]

    value, first, second = jet(outputs, _exactly(point))
    results = [
        {"log_likelihood": value[row], "gradient": first[row], "hessian": second[row]}
        if _fits_a_float(value[row])
        else {}
        for row in range(count + 1, len(value))
    ]
    law = family.exact_law(list(value[:count]), list(_exactly(point[scalars:])), before)
    by_traits = first[:count, :traits]
    results[0] |= law.values() | {
        "icc": value[count],
        "icc_gradient": first[count],
        "information": by_traits.T @ np.array(law.information()) @ by_traits,
    }
    return [value[:count], first[:count, :scalars], second[:count, :scalars, :scalars]], results


def _of_links(
    model: Model, engine: EngineModel, point: list[float], exact: Sequence[Exacts]
) -> Iterator[Comparison]:
    traits, parameters = len(model.traits), len(model.parameters)
    at = np.array(point[: traits + parameters])
    curvatures = np.zeros((len(exact[0]), parameters, parameters))
    for (link, row, column), entry in engine.link_curvatures(*at).items():
        curvatures[link, row, column] = curvatures[link, column, row] = entry
    found: dict[str, tuple[Values, Exacts]] = {
        "links": (engine.links(*at), exact[0]),
        "link_slopes": (engine.link_slopes(*at), exact[1]),
        "link_curvatures": (curvatures, exact[2][:, traits:, traits:]),
    }
    for name, (got, wanted) in found.items():
        for link, *of_link in zip(exact[0], got, wanted, strict=True):
            if _fits_a_float(link):
                yield Comparison(name, list(at), *of_link)


def _of_adjusted(family: Family, engine: EngineModel) -> Iterator[Comparison]:
    model = family.model
    for point in _sweep(model, POINTS // 3):  # fewer, as it repeats most of the model's own links
        at = _exactly(point[: len(model.traits) + len(model.parameters)])
        yield from _of_links(model, engine, point, jet(family.exact_links, at))


def _of_extras(model: Model, module: ModuleType) -> Iterator[Comparison]:
    """Processes and summaries against their definitions, where those are real and resolved."""
    variables = [*model.traits, *model.parameters]
    extras = {f"process_{key}": (e, 0) for key, e in model.processes.items()}
    extras |= {f"item_{key}": (e, len(model.traits)) for key, e in model.item_summaries.items()}
    for name, (expression, skipped) in extras.items():
        definition = exact_function(variables, [expression])
        for point in (point[: len(variables)] for point in _sweep(model)):
            try:
                [wanted] = definition(_exactly(point))
                with mp.workdps(2 * DIGITS):
                    [finer] = definition(_exactly(point))
            except ZeroDivisionError:  # as at the peak of a curve that only just has none
                continue
            if mp.isfinite(wanted) and not mp.im(wanted) and mp.almosteq(wanted, finer, RESOLVED):
                arguments = point[skipped:]
                yield Comparison(name, arguments, getattr(module, name)(*arguments), wanted)

"""A fit from start to finish: the published model, its adjustment, and what to say of it."""

from dataclasses import replace

import numpy as np

from symirt.likelihood import threads
from symirt.likelihood.marginal import Marginal
from symirt.progress import Progress, quiet
from symirt.reading.words import listed
from symirt.responses import Responses
from symirt.specification.settings import Settings

from .adjustment import WORTH_FITTING, adjusted_settings, approximate_gain, require_adjusted
from .degeneracy.boundary import flat_warnings
from .dependence import design_effects
from .estimate import Estimate
from .optimum import Optimum, find_optimum, needs_search
from .persons import Scores, scores_of
from .problem import set_up
from .sandwich import robust_covariance
from .style import style_warnings

SMALLEST_START = 0.1  # of an adjustment's SD; from nearer to 0 the way up is slow
MOST_LISTED = 30  # unused categories, in one warning


@threads.engine()
def estimate(
    responses: Responses,
    settings: Settings,
    progress: Progress = quiet,
    *,
    near: Estimate | None = None,
) -> tuple[Estimate, Scores]:
    """With `near`, a fit of similar data, the result is the local optimum that it leads to."""
    problem = set_up(responses, settings)
    adjusted = (
        require_adjusted(settings) if settings.adjust is True else adjusted_settings(settings)
    )
    start = None if near is None else problem.carried_from(near.specification, near.point)
    optimum, bic_gain = find_optimum(problem, progress, start, orients=near is None), np.nan
    if settings.adjust and adjusted and (other := _adjusted(optimum, adjusted, progress)):
        # An SD at 0 is no free parameter, but it was estimated all the same.
        is_idle = other.problem.specification.traits[-1].name in other.problem.settings.flat
        gain = optimum.bic - other.bic - is_idle * np.log(problem.n_persons)
        if settings.adjust is True or gain > 0:
            optimum, bic_gain = other, float(gain)
    problem, final, responses = optimum.problem, optimum.final, optimum.problem.responses
    covariance, n_clusters = robust_covariance(optimum.covariance, final, responses)
    allows_dependence = settings.adjust and problem.specification.is_diary and not optimum.faults
    fitted = Estimate(
        specification=problem.specification,
        layout=responses.layout,
        settings=replace(problem.settings, start=None, adjust=False),
        point=final.point,
        covariance=covariance,
        log_likelihood=final.log_likelihood,
        log_posterior=final.value,
        gradient_norm=optimum.gradient_norm,
        bic_gain=bic_gain,
        design_effects=tuple(
            design_effects(final, responses).tolist() if allows_dependence else ()
        ),
        n_persons=problem.n_persons,
        n_clusters=n_clusters,
        faults=tuple(optimum.faults),
        notes=responses.notes,
        warnings=(
            *style_warnings(problem, final),
            *flat_warnings(problem, final.point, covariance),
            *responses.warnings,
            *_unused_categories(final),
            *optimum.notes,
        ),
    )
    return fitted, scores_of(final, fitted.design_effects)


def _adjusted(published: Optimum, settings: Settings, progress: Progress) -> Optimum | None:
    """The optimum with the second trait; None if it is plain that BIC would not take it."""
    problem = set_up(published.problem.responses, settings)
    specification, expected = problem.specification, approximate_gain(problem, published.final)
    needed = np.log(problem.n_persons) / 2
    if settings.adjust is not True and expected.gain < WORTH_FITTING * needed:
        return None
    if needs_search(problem) or problem.sample.is_unimodal:
        # The published model's trait may have taken the second one's place, so it is no start.
        return find_optimum(problem, progress)
    start = problem.carried_from(published.problem.specification, published.final.point)
    specification.population.split(start).log_sds[-1, 0] = np.log(max(expected.sd, SMALLEST_START))
    return find_optimum(problem, progress, start)


def _unused_categories(marginal: Marginal) -> list[str]:
    specification = marginal.specification
    unused = [
        f"{item.word(float(item.decoded(category)))} of {item.name}"
        for item_set, term in zip(specification.item_sets, marginal.item_terms, strict=True)
        for item, intercepts in zip(item_set.items, term.intercepts.T, strict=True)
        for category in np.flatnonzero(intercepts[: item.categories] == -np.inf)
    ]
    verb = "moved to" if specification.is_diary else "chose"
    which = listed(unused, MOST_LISTED)
    message = f"Nobody {verb} category {which}: probability 0, and no estimate."
    return [message] if unused else []

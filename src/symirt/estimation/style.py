"""A check on a fit of sliders: does its trait follow the answers, or the use of the scale?"""

import numpy as np

from symirt.keywords import keyword
from symirt.likelihood.marginal import Marginal

from .orderings import main_orderings, normal_scores
from .problem import Problem

CLEARLY_MORE = 0.05  # in correlation; where most answers are low, the two are nearly one thing
WORTH_SAYING = 0.5  # a weaker correlation with the ends describes no trait


def style_warnings(problem: Problem, marginal: Marginal) -> list[str]:
    responses, items = problem.responses, problem.responses.layout.items
    sliders = [at for at, item in enumerate(items) if not item.support.is_discrete]
    if not sliders or problem.specification.is_diary:
        return []
    # For each person: their answers, and the sums of the distance from the middle and of the ends.
    sums = np.zeros((3, len(responses.rows)))
    for at in sliders:
        distance = abs(responses.values[at] - 0.5)
        sums += distance >= 0, np.fmax(distance, 0), distance >= 0.5 - items[at].censor
    habits = sums[1:] / np.maximum(sums[0], 1)
    scores = normal_scores(problem, marginal.sample.by_person(marginal.posteriors.mean[0]))

    def closest(others: list[np.ndarray]) -> float:
        return float(np.nan_to_num(abs(np.corrcoef(scores, others)[0, 1:])).max())

    with_ends = closest([normal_scores(problem, habit) for habit in habits])
    if with_ends < WORTH_SAYING:
        return []
    with_answers = closest(list(main_orderings(problem)))
    if with_ends < with_answers + CLEARLY_MORE:
        return []
    return [
        f"The scores follow how much people use the ends of the scale (r = {with_ends:.2f}) more "
        f"than they follow the answers' main dimension (r = {with_answers:.2f}), so the trait may "
        "be a style of answering. Look at the item curves before you interpret it. The defaults "
        f"of {keyword('adjust')}, {keyword('censor')} and {keyword('search')} guard against this."
    ]

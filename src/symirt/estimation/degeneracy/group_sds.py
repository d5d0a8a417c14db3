"""A group whose own SD runs to 0, as a small one's may by chance, shares the common SD."""

from dataclasses import replace

import numpy as np

from symirt.likelihood.marginal import Marginal
from symirt.reading.words import listed
from symirt.responses import Responses

COLLAPSED = 0.1  # of the groups' average SD; a narrower one would also need a far finer grid


def collapsed_groups(marginal: Marginal) -> list[int]:
    population = marginal.specification.population
    if not (population.predictors and population.sd_terms):
        return []
    log_sds = population.split(marginal.point).log_sds
    sds = np.exp(log_sds @ population.predictors.sd_terms_by_group)
    average = sds @ [group.share for group in population.predictors.groups]
    is_own = [group.has_own_sd for group in population.predictors.groups]
    return np.flatnonzero((sds < COLLAPSED * average[:, None]).any(axis=0) & is_own).tolist()


def sharing_sd(responses: Responses, collapsed: list[int]) -> Responses:
    predictors = responses.layout.predictors
    assert predictors
    groups = [
        group._replace(has_own_sd=False) if at in collapsed else group
        for at, group in enumerate(predictors.groups)
    ]
    warning = (
        "These groups share the common SD, since an SD of their own ran towards 0: "
        f"{listed(groups[at].name for at in collapsed)}."
    )
    layout = replace(responses.layout, predictors=replace(predictors, groups=groups))
    return replace(responses, layout=layout, warnings=(*responses.warnings, warning))

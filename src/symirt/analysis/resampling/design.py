"""Whether a study's pattern of gaps can be kept while its persons are drawn anew.

In an adaptive test it cannot. New persons would get the items that were chosen for others, and so
answer the hardest of them nearly all wrong. To do better, one would need the rule that chose them.
"""

from itertools import compress

import numpy as np

from symirt.analysis.scoring.scores import posterior
from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.keywords import keyword
from symirt.likelihood import threads
from symirt.reading.words import listed
from symirt.responses import Responses
from symirt.responses.types import present

SELECTED_SDS = 0.5  # how far the mean trait of an item's persons may lie from that expected of them
CLEAR_Z = 4.0  # chance puts it so many standard errors away in under 1 item in 10,000


@threads.engine()
def require_fixed_design(estimate: Estimate, responses: Responses) -> None:
    """Refuse data in which the first trait decided who answered an item."""
    specification, design = estimate.specification, responses.design
    if specification.is_diary or (is_given := present(responses.values)).all():
        return
    marginal = posterior(estimate, responses, verify=False)
    assert marginal  # It was fitted.
    mean, sd, _ = specification.population.moments_by_stratum(estimate.point, design)
    strata = 0 if design.stratum_of is None else design.stratum_of
    scores = marginal.sample.by_person(marginal.posteriors.mean)[0]
    standard = (scores - mean[0, strata]) / sd[0, strata]
    counts = np.maximum(np.count_nonzero(is_given, axis=1), 1)
    shifts = np.abs([standard[persons].sum() for persons in is_given]) / counts
    is_selective = (shifts > SELECTED_SDS) & (shifts * np.sqrt(counts) > CLEAR_Z)
    if is_selective.any():
        raise InputError(
            "data like this cannot be simulated, since the trait decided who answered "
            f"{listed(compress(estimate.names, is_selective))}, as it does in an adaptive test or "
            "after a filter question. The fit's own standard errors and item_fit() still hold. If "
            f"the items were given to known groups, name those with {keyword('group')}"
        )

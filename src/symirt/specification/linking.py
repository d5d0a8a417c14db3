"""Groups are on one scale only if items link them."""

import numpy as np

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import listed
from symirt.responses import Responses
from symirt.responses.arranging.forms import answered_by_person, separate_forms

from .specification import Specification


def require_linked_groups(specification: Specification, responses: Responses) -> None:
    """Two groups are linked by an item that both answered, or by items whose places are given:
    anchored, or tied to other items'."""
    predictors = specification.population.predictors
    if not predictors or len(predictors.groups) < 2:
        return
    answered = answered_by_person(responses)
    group_of = predictors.group_of(responses.background, len(responses.persons))
    groups = range(len(predictors.groups))
    by_group = np.array([answered @ (group_of == at) for at in groups])
    is_given = []
    for item_set in specification.item_sets:
        locations = item_set.rows_for(item_set.model.traits[0].shifts)
        is_own = item_set.table(specification.parameters.is_untied)[locations]
        is_given.append(np.count_nonzero(is_own, axis=0) == 0)
    has_given = (by_group & specification.by_item(is_given)).any(axis=1)
    sets = separate_forms(np.column_stack([by_group, has_given]))
    if len(sets) > 1:
        names = (listed((predictors.groups[at].name for at in each), 5) for each in sets[:5])
        raise InputError(
            f"No item links these sets of groups, so they cannot be compared: "
            f"{' | '.join(names)}. Give them items in common, anchor items of each with "
            f"{keyword('fixed')}, or fit each set alone."
        )

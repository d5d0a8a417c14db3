"""symirt as the benchmarks time it: all of ``fit``, standard errors and person scores included."""

from typing import NamedTuple

import symirt
from benchmarks.measure import measure


class Reached(NamedTuple):
    """Where a fit ended. The objective is the log posterior, or without priors the likelihood."""

    objective: float
    note: str = ""


def run(table, model, options):
    fit = symirt.fit  # Imported here, before memory is counted.

    def call():
        result = fit(table, model, **options)
        return result, result.items, result.persons

    measured = measure(call)
    result = measured.result[0]
    note = "" if result.converged else "not converged"
    return measured._replace(result=Reached(result.log_posterior, note))

"""Each model in R, JAX and Stan against its Python module; then their posteriors against that of
``fit.sample()``. It needs Rscript on PATH, CmdStan, and benchmarks/requirements.txt.
"""

import logging
import sys
import tempfile
from pathlib import Path

from benchmarks import console
from benchmarks.sampling import BOUND, largest_difference
from symirt.api.derive import select
from symirt.time_limit import DEFAULT_SECONDS

from . import posteriors, tools
from .points import TOLERANCE, draws_agree, errors, evaluate, points

TOOLS = {"r": tools.in_r, "jax": tools.in_jax, "stan": tools.in_stan}
SAMPLERS = {"Stan": posteriors.by_stan, "NumPyro": posteriors.by_numpyro}
POSTERIORS = {"brm": ["Stan", "NumPyro"], "variability": ["Stan", "NumPyro"]}
POSTERIORS |= {model: ["Stan"] for model in ("three_pl", "graded", "nominal")}


def functions_agree(modules, languages, folder):
    results = [TOOLS[language](modules, folder) for language in languages]
    console.header("Model", *languages)
    agreed = True
    for name, module in modules.items():
        moments = [evaluate(module, f, points(module))[0] for f in ("icc", "variance")]
        for draws in (result[name].pop("draws") for result in results if "draws" in result[name]):
            if not draws_agree(draws, *moments):
                print(f"The draws of {name} do not follow its law.")
                agreed = False
        found = [list(errors(module, result[name]).values()) for result in results]
        console.row(name, *(f"{max(each):.0e}" for each in found))
        agreed &= all(error <= TOLERANCE for each in found for error in each)
    return agreed


def posterior_agrees(model, folder):
    fit, data = getattr(posteriors, model)()
    own, agreed = fit.sample(rng=1)["posterior"].to_dataset(), True
    # The lowest category has no free parameter.
    own = own.isel(category=slice(1, None), missing_dims="ignore")
    for sampler in POSTERIORS[model]:
        theirs = SAMPLERS[sampler](model, data, folder, own)
        difference = largest_difference(own, theirs, list(own))
        print(f"{model} by {sampler}: the largest difference is {difference:.1f} standard errors")
        agreed &= difference <= BOUND
    return agreed


def main():
    cases = console.parse(__doc__, [*TOOLS, *POSTERIORS]).cases
    logging.getLogger("cmdstanpy").disabled = True
    with tempfile.TemporaryDirectory() as name:
        folder, built_in = Path(name), select([], DEFAULT_SECONDS, None).files
        modules = tools.write_code(built_in, folder)
        languages = [case for case in cases if case in TOOLS]
        agreed = [functions_agree(modules, languages, folder)] if languages else []
        agreed += [posterior_agrees(case, folder) for case in cases if case in POSTERIORS]
    sys.exit(0 if all(agreed) else "Some results differ by more than they may.")


if __name__ == "__main__":
    main()

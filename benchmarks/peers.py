"""Other IRT packages at their defaults, each in a process of its own.

Only a peer's fitting call is timed, whether or not it yields standard errors and person scores.
"""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

from benchmarks.measure import BUDGET, MEASURED_REPEATS, Measurement, isolated, measure


def r_package(package, responses, model, limit):
    with NamedTemporaryFile() as file:
        responses.astype(float).tofile(file.name)
        script = Path(__file__).with_suffix(".R")
        arguments = script, package, model, file.name, responses.shape[1], MEASURED_REPEATS, BUDGET
        command = ["Rscript", *map(str, arguments)]
        output = subprocess.check_output(command, text=True, timeout=limit)
    return Measurement(*map(float, output.splitlines()[-1].split()))


def pypi_mirt(responses, model):
    from mirt import fit_mirt

    name = {"pcm": "PCM", "gpcm": "GPCM", "two_pl": "2PL", "graded": "GRM", "nominal": "NRM"}[model]
    return measure(lambda: float(fit_mirt(responses, name).log_likelihood), warm=True)


def theta_irt(responses, model):
    from theta import fit

    name = {"two_pl": "2PL"}[model]
    return measure(lambda: float(fit(responses, name).loglik), warm=True)


PEERS = {
    "r-mirt": partial(r_package, "mirt"),
    "r-tam": partial(r_package, "TAM"),
    "mirt": partial(isolated, pypi_mirt),
    "theta-irt": partial(isolated, theta_irt),
}


def can_fit(peer, model):
    common = ("pcm", "gpcm", "two_pl")
    able = {"theta-irt": ["two_pl"], "r-tam": common, "mirt": [*common, "graded", "nominal"]}
    return model in able.get(peer, [model])

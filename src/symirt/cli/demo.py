"""`symirt demo`: every stage, from the equations to a report."""

from argparse import Namespace
from typing import Any

from symirt.api import derive, examples
from symirt.api.fitting import fit
from symirt.api.results import FILES, compare

from .terminal import protect, showing_progress
from .verify import tally


def run(arguments: Namespace) -> int:
    protect([], (arguments.out / name for name in FILES))
    print("1. Verifying the derivations")
    with showing_progress("Reading the derivations") as progress:
        verified = derive.verify_installed(progress)
    print(f"   {tally(verified.entries)}")

    print("\n2. Checking the generated functions against the definitions, in high precision")
    for name, error in verified.disagreements.items():
        print(f"   {name:<18} largest relative error {error:.0e}")

    table = examples.sliders()
    print(f"\n3. Fitting simulated data: {len(table)} people, 20 sliders on 0-100, from a BAUM")
    with showing_progress("Fitting") as progress:
        options: dict[str, Any] = {"scale": (0, 100), "group": "stage", "progress": progress}
        # The BRM's items can only rise, so it gets the keying that suits it. The two simpler models
        # are fitted as published: adjusted, some of their misfit would pass for precision.
        fits = [
            fit(table, "brm", reverse="auto", adjust=False, **options),
            fit(table, "bum", high="item_20", adjust=False, **options),
            fit(table, "baum", **options),
        ]
    columns = ["parameters", "log_likelihood", "aic", "bic", "converged"]
    for line in compare(*fits)[columns].rename_axis(None).round(1).to_string().splitlines():
        print(f"   {line}")

    best = min(fits, key=lambda candidate: candidate.aic)
    print(f"\n4. Writing the report of {best.model}, which has the lowest AIC")
    with showing_progress("Writing") as progress:
        best.write(
            arguments.out, note="These answers are simulated, from a BAUM.", progress=progress
        )
    print(f"   Open {arguments.out / 'report.html'}")
    return not all(candidate.converged for candidate in fits)

"""`symirt verify`."""

import shutil
import textwrap
from argparse import Namespace
from pathlib import Path

from symirt.api.derive import Row, select
from symirt.api.registry import is_file_name
from symirt.files import checkout_of

from .terminal import print_json, showing_progress


def run(arguments: Namespace) -> int:
    with showing_progress("Reading the derivations") as progress:
        selection = select(arguments.models, arguments.time_limit, checkout_of(Path.cwd()))
        rows = [row for part in selection.verify(progress).values() for row in part]
        is_sound = all(outcome.verdict == claim.expected for claim, outcome in rows)
        # A new model is identified, and its code right, only if it can be generated.
        is_new = any(map(is_file_name, arguments.models))
        modules = selection.generate(progress) if is_sound and is_new else []
    if arguments.json:
        print_json(list(map(_record, rows)))
    else:
        print(*map(_entry, rows), "", tally(rows), sep="\n")
        for module in modules:
            print(
                f"{module.name} is identified, and its code agrees with its definition "
                f"(largest relative error {module.disagreement:.0e})."
            )
    return not is_sound


def _record(row: Row) -> dict[str, str]:
    claim, outcome = row
    named = {"id": claim.id, "source": claim.source, "statement": claim.statement}
    return named | {"verdict": outcome.verdict, "expected": claim.expected}


def _entry(row: Row) -> str:
    claim, outcome = row
    mark = "" if claim.kind == "claim" else f", {claim.kind}"
    if outcome.verdict != claim.expected:
        mark = f"  <- UNEXPECTED: it should be {claim.expected}"
    width, indent = max(shutil.get_terminal_size((100, 24)).columns, 40), " " * 10
    heading = f"{outcome.verdict:<10}{claim.id}{f' ({claim.source})' if claim.source else ''}{mark}"
    lines = [heading, *(indent + text for text in (claim.statement, outcome.detail) if text)]
    return "\n".join(textwrap.fill(line, width, subsequent_indent=indent) for line in lines)


def tally(rows: list[Row]) -> str:
    expected = [claim.expected for claim, outcome in rows if outcome.verdict == claim.expected]
    return (
        f"{len(rows)} claims: {expected.count('proved')} proved, {expected.count('refuted')} "
        f"refuted as expected, {len(rows) - len(expected)} unexpected."
    )

"""`symirt verify`."""

import shutil
import textwrap
from argparse import Namespace

from symirt.api.derive import Entry, verify

from .terminal import print_json, showing_progress

JSON_KEYS = ("id", "source", "statement", "verdict", "expected")


def run(arguments: Namespace) -> int:
    with showing_progress("Reading the derivations") as progress:
        found = verify(arguments.models, arguments.time_limit, progress)
    if arguments.json:
        print_json([{key: getattr(entry, key) for key in JSON_KEYS} for entry in found.entries])
    else:
        print(*map(_text, found.entries), "", tally(found.entries), sep="\n")
        for name, error in found.disagreements.items():
            print(
                f"{name} is identified, and its code agrees with its definition "
                f"(largest relative error {error:.0e})."
            )
    return any(entry.verdict != entry.expected for entry in found.entries)


def _text(entry: Entry) -> str:
    mark = "" if entry.kind == "claim" else f", {entry.kind}"
    if entry.verdict != entry.expected:
        mark = f"  <- UNEXPECTED: it should be {entry.expected}"
    width, indent = max(shutil.get_terminal_size((100, 24)).columns, 40), " " * 10
    heading = f"{entry.verdict:<10}{entry.id}{f' ({entry.source})' if entry.source else ''}{mark}"
    lines = [heading, *(indent + text for text in (entry.statement, entry.detail) if text)]
    return "\n".join(textwrap.fill(line, width, subsequent_indent=indent) for line in lines)


def tally(entries: list[Entry]) -> str:
    expected = [entry.expected for entry in entries if entry.verdict == entry.expected]
    return (
        f"{len(entries)} claims: {expected.count('proved')} proved, {expected.count('refuted')} "
        f"refuted as expected, {len(entries) - len(expected)} unexpected."
    )

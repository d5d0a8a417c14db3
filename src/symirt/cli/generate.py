"""`symirt generate`."""

import os
import shlex
import sys
from argparse import Namespace

from symirt.api.derive import generate

from .terminal import showing_progress


def run(arguments: Namespace) -> int:
    with showing_progress("Reading the derivations") as progress:
        result = generate(
            arguments.models,
            arguments.out,
            arguments.check,
            arguments.time_limit,
            progress,
            arguments.language,
        )
    if not arguments.check:
        for path in result.stale:
            print(f"Wrote {os.path.relpath(path)}")
    for fault in result.faults:
        print(fault, file=sys.stderr)
    if result.faults and arguments.check:
        print(f"To mend it, run `{_without_check(arguments)}`.", file=sys.stderr)
    if not (result.stale or result.faults):
        print("The generated code is up to date.")
    return bool(result.faults)


def _without_check(arguments: Namespace) -> str:
    words = ["symirt", "generate", *arguments.models]
    if arguments.language != "python":
        words += ["--language", arguments.language]
    if arguments.out:
        words += ["--out", str(arguments.out)]
    return shlex.join(words)

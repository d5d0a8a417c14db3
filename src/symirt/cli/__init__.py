"""The `symirt` command. It parses, calls and prints."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from symirt.errors import InputError
from symirt.keywords import spelled

from .parser import as_flag, parse

REFUSED, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        # A console that cannot show θ should not stop the run.
        getattr(stream, "reconfigure", dict)(errors="backslashreplace")
    try:
        # Imported late, so that --help loads nothing heavy.
        status = import_module(f"symirt.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
        return int(status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (InputError, OSError) as error:
        message = error.message if isinstance(error, InputError) else str(error)
        print(f"symirt: {spelled(message, as_flag)}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        print("symirt: interrupted", file=sys.stderr)
        return INTERRUPTED

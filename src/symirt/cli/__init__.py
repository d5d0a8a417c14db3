"""The `symirt` command. It parses, calls and prints.

`parser` has the commands, and each has a module of its name with a function `run`, which returns
the exit status. `terminal` is what they share.
"""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from symirt.errors import InputError
from symirt.keywords import spelled

from .fit_options import as_flag
from .parser import parse

REFUSED, INTERRUPTED, PIPE_CLOSED = 2, 130, 141
NEW_OBJECTS = 50_000  # between two garbage collections; Python's own limit is 700 or 2,000


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # for a console that cannot show θ
    # pandas and SymPy make many objects that last. Looking through them for garbage again and
    # again, and once more at the exit, would take a tenth of a short command's time.
    gc.set_threshold(NEW_OBJECTS)
    atexit.register(gc.freeze)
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

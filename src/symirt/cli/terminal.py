"""Progress on the error stream, and results on the output stream."""

import json
import math
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symirt.errors import InputError
from symirt.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

PAUSE = 2.0  # seconds between lines of progress, where there is no terminal to redraw


@contextmanager
def showing_progress(first: str) -> Iterator[Progress]:
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status(Text(first)) as status:
            yield lambda message: status.update(Text(message))
        return
    last = time.monotonic()

    def now_and_then(message: str) -> None:
        nonlocal last
        if time.monotonic() - last > PAUSE:
            print(message, file=sys.stderr, flush=True)
            last = time.monotonic()

    yield now_and_then


def with_named_ids(table: pd.DataFrame) -> pd.DataFrame:
    """Rows that came from no column of ids need a heading too."""
    return table.rename_axis("person") if table.index.names == [None] else table


def print_json(value: Any) -> None:
    print(json.dumps(_plain(value), indent=1, default=str))


def _plain(value: Any) -> Any:
    """JSON has no NaN, so what has no value is null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def protect(inputs: Iterable[Path | str | None], outputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, to write over what is being read."""
    sources = [Path(path) for path in inputs if path and os.path.exists(path)]
    sources += [folder / "fit.json" for folder in sources if folder.is_dir()]
    for target in outputs:
        if target.exists() and any(path.exists() and target.samefile(path) for path in sources):
            raise InputError(f"--out would overwrite the input {target}; choose another place")
        if blocking := [folder for folder in target.parents if folder.is_file()]:
            raise InputError(f"{blocking[0]} is a file, and --out needs a folder there")

"""How long work says where it has got to: by messages, or by a bar for work that can be counted."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

type Progress = Callable[[str], None]


def quiet(message: str) -> None:
    """The library's default."""


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], object]]:
    """Yields a function, which takes the number of steps that are done so far, from any thread.

    The bar shows in a terminal or a notebook, and never in redirected output.
    """
    if not _is_watched():
        yield lambda done: None
        return
    # Rich, which the command uses, would need ipywidgets in a notebook.
    from tqdm import tqdm

    layout = "{desc}: {n_fmt} of {total_fmt} |{bar}| {elapsed} so far, {remaining} left"
    with tqdm(desc=label, total=total, bar_format=layout, miniters=1, leave=False) as bar:
        yield lambda done: bar.update(done - bar.n)


def _is_watched() -> bool:
    """A notebook's error stream is ipykernel's, and does not call itself a terminal."""
    stream = sys.stderr
    return stream is not None and (stream.isatty() or "ipykernel" in type(stream).__module__)
